import pytest

from edge import EdgeError
from edge.layout import (
    Layout,
    Line,
    Zone,
    read_layout,
    remove_line,
    remove_zone,
    save_line,
    save_zone,
)

TYPED = """\
# The bench by the window
[zones.door]
box = [410, 60, 560, 330]  # the frame too
states = ["open", "closed"]

[lines.gate]
from = [320, 0]
to = [320, 360]

[zones.tray]
box = [0, 200, 400, 480]
expect = { bolt = 4, bracket = 1 }  # one kit
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "layout.toml").write_text(TYPED)
    return tmp_path / "layout.toml"


def test_a_layout_is_read_as_windows_saves_it_too(path):
    door = Zone((410, 60, 560, 330), ("open", "closed"))
    tray = Zone((0, 200, 400, 480), expect={"bolt": 4, "bracket": 1})
    expected = Layout({"door": door, "tray": tray}, {"gate": Line((320, 0), (320, 360))})
    assert read_layout(path) == expected
    path.write_text(TYPED, "utf-8-sig", newline="\r\n")
    assert read_layout(path) == expected


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("zones.door", "zone.door", "no setting \"zone\". Did you mean 'zones'"),
        ("[zones.door]", "[zones]", r"a heading of its own: \[zones.NAME\]"),
        ("states", "States", r"\[zones.door\].*\"States\". Did you mean 'states'"),
        ("560, 330", "150, 270", r"\[zones.door\].*not a width and a height"),
        ("410, 60, 560, 330", "0.1, 0.1, 0.9, 0.9", "not shares of the picture"),
        ("410, 60, ", "410, ", "Expected 4 numbers"),
        ("410", "-5", "outside the picture"),
        ("410", "nan", "outside the picture"),
        ('["open", "closed"]', '"open"', "a list of names"),
        ('"closed"', '" open"', '"open" is given twice'),
        ('"closed"', "closed", "not valid TOML.*line 4"),
        ("bolt = 4", "bolt = true", r"\[zones.tray\].*a whole number"),
        ("to = [320, 360]", "", r"\[lines.gate\]: to is missing"),
        ("320, 360", "320, 0", "two ends"),
        ("zones.tray", "zones.door", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(path, right, wrong, message):
    path.write_text(TYPED.replace(right, wrong))
    with pytest.raises(EdgeError, match=f"layout.toml.*{message}"):
        read_layout(path)


def test_saving_changes_only_what_differs(path):
    save_zone(path, "door", Zone((400, 60, 560, 330), ("open", "closed")))
    assert path.read_text() == TYPED.replace("410", "400")


def test_any_name_is_saved_and_removed_and_the_comments_stay(path):
    name, zone = 'Tür "2".a]', Zone((1, 2, 3, 4), expect={"m3 nut": 2})
    before = read_layout(path)
    assert save_zone(path, name, zone).zones == {**before.zones, name: zone}
    assert save_line(path, name, {"from": [0, 5], "to": [9, 5]}) == read_layout(path)
    remove_zone(path, name)
    assert remove_line(path, name) == before
    assert path.read_text().split() == TYPED.split()


@pytest.mark.parametrize(
    "typed", [None, "zones = { a = { box = [0, 0, 5, 5] } }", "zones.a.box = [0, 0, 5, 5]"]
)
def test_a_zone_is_saved_into_a_new_file_or_any_form_of_toml(tmp_path, typed):
    path, zone = tmp_path / "new.toml", Zone((1, 2, 3, 4), ("on", "off"), {"a": 1})
    if typed:
        path.write_text(typed)
    save_zone(path, "b", zone)
    assert save_zone(path, "a", zone).zones == {"a": zone, "b": zone}


def test_a_refused_change_leaves_the_file_alone(path):
    with pytest.raises(EdgeError, match="is empty"):
        save_zone(path, "door", {"box": [5, 5, 5, 5]})
    with pytest.raises(EdgeError, match="Did you mean 'door'"):
        remove_zone(path, "dor")
    assert path.read_text() == TYPED
