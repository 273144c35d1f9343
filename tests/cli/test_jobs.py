"""`predict --layout`, `predict --draw` and `test`, through the real networks."""

import json
import shutil

import pytest
from PIL import Image

from edge import Recogniser
from edge.draw.film import Film
from edge.results import Prediction
from edge.sources import open_files, read_picture

LAYOUT = """
[zones.shelf]
box = [0, 0, 640, 480]
states = ["mug", "bottle"]
expect = { bottle = 1 }

[lines.gate]
from = [5, 0]
to = [5, 480]
"""


@pytest.fixture
def layout(tmp_path):
    (tmp_path / "layout.toml").write_text(LAYOUT)
    return tmp_path / "layout.toml"


def test_a_picture_has_zones_and_lines_and_is_drawn(run, memory, shots, layout, tmp_path):
    words = "--layout", layout, "--json", "--draw", tmp_path / "out.png"
    answer = json.loads(run("predict", shots / "mug.png", *words).stdout)
    shelf = answer["zones"]["shelf"]
    assert (shelf["label"], shelf["missing"], answer["lines"]) == (
        "mug",
        {"bottle": 1},
        {"gate": {}},
    )
    assert shelf["counts"] == shelf["extra"] == {"mug": len(answer["objects"])}
    assert Image.open(tmp_path / "out.png").getpixel((639, 100)) == (255, 120, 110)


def test_a_video_tells_of_its_zones_and_is_drawn(run, memory, shots, layout, tmp_path):
    film, times = Film(tmp_path / "mug.mp4"), [0, 0.3, 0.6]
    for seconds in times:
        film.add(read_picture(shots / "mug.png"), seconds)
    film.close()
    outputs = "--draw", tmp_path / "out", "--totals", tmp_path / "totals.csv"
    result = run("predict", tmp_path / "mug.mp4", "--layout", layout, "--events", *outputs)
    events = {event["event"]: event for event in map(json.loads, result.stdout.splitlines())}
    assert events["zone_state"]["label"] == events["appeared"]["name"] == "mug"
    assert events["zone_counts"]["missing"] == {"bottle": 1}
    with open_files([tmp_path / "out" / "mug.mp4"]) as frames:
        assert [frame.seconds for frame in frames] == pytest.approx(times)
    assert (tmp_path / "totals.csv").read_text("utf-8-sig").startswith('"line","class"')


def test_a_layout_that_does_not_fit_is_refused(refused, memory, shots, layout):
    for right, wrong, message in [
        ('"mug"', '"mugg"', "Did you mean 'mug'"),
        ("640", "641", "640 x 480"),
    ]:
        layout.write_text(LAYOUT.replace(right, wrong))
        assert message in refused("predict", shots / "mug.png", "--layout", layout)


def test_the_memory_is_scored_and_left_alone(run, memory, taught, shots, tmp_path):
    (folder := tmp_path / "pictures" / "mug").mkdir(parents=True)
    for name in "mug.png", "bottle.png":
        shutil.copy(shots / name, folder)
    figures = json.loads(
        run("test", folder.parent, "--json", "--report", tmp_path / "r.html").stdout
    )
    assert [figures[key] for key in ("top1", "right", "wrong", "silent")] == [50, 50, 50, 0]
    assert "mug: taken for bottle" in (tmp_path / "r.html").read_text("utf-8")
    assert memory.read_bytes() == taught


def test_a_zone_of_a_large_picture_is_judged_on_all_its_pixels(run, memory, layout, monkeypatch):
    shapes = []
    monkeypatch.setattr(Recogniser, "predict", lambda *_: Prediction())
    monkeypatch.setattr(
        Recogniser, "judge", lambda _, crop, __: shapes.append(crop.shape) or Prediction()
    )
    Image.new("RGB", (2000, 1300)).save(large := layout.with_name("large.jpg"))
    assert run("predict", large, "--layout", layout).exit_code == 0
    assert shapes == [(480, 640, 3)]
