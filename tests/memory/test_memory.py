import itertools
import shutil

import msgspec
import numpy as np
import pytest

from edge import EdgeError
from edge.errors import UnknownClassError
from edge.memory import Memory, Setup, clean_name
from edge.memory.looks import MAX_LOOKS
from edge.memory.pools import Pools


def frames(memory):
    return {info.name: info.frames for info in memory.classes}


def test_reading_makes_no_file(a):
    assert (a.classes, a.setup, a.exists) == ([], None, False)
    with pytest.raises(EdgeError, match="no memory"):
        a.forget("mug")
    with pytest.raises(EdgeError, match="nothing to undo"):
        a.undo()
    assert not list(a.path.parent.iterdir())


def test_lessons_add_up_in_one_file(a, teach):
    teach(a, "mug", 1)
    teach(a, " mug ", 2, frames=5)
    assert [(c.name, c.frames, c.lessons) for c in a.classes] == [("mug", 25, 2)]
    assert list(a.path.parent.iterdir()) == [a.path]


def test_a_class_stops_growing(a, teach, monkeypatch):
    monkeypatch.setattr("edge.memory.lessons.MAX_LISTED", 8)
    monkeypatch.setattr("edge.memory.ledger.MAX_MARKS", 20)
    monkeypatch.setattr("edge.memory.document.BIN_SIZE", 3)
    sizes = []
    for seed in range(160):
        teach(a, "mug", seed, width=24)
        if seed % 5 == 0:
            a.undo()
        with a.reading() as file:
            document = file.document()
        sizes.append((len(msgspec.json.encode(document)), len(document.looks())))
    assert (np.max(sizes[120:], axis=0) <= np.max(sizes[40:80], axis=0) * 1.05).all()
    assert frames(a) == {"mug": 128 * 20}
    with a.reading() as file:
        assert len(Pools(file, document.ledger, {}).classes["mug"]) == MAX_LOOKS


def test_a_class_stops_growing_however_many_devices_teach_it(a, teach, monkeypatch):
    monkeypatch.setattr("edge.memory.lessons.MAX_PARTS", 12)
    for seed in range(20):
        monkeypatch.setattr("platform.node", f"container {seed}".__str__)
        teach(a, "mug", seed, width=24)
    with a.reading() as file:
        assert [len(each.parts) for each in file.document().ledger.entries.values()] == [12]
    assert frames(a) == {"mug": 400}


def test_rename_keeps_the_looks_and_refuses_a_taken_name(a, teach, contents):
    teach(a, "mug", 1)
    teach(a, "pen", 2)
    before = contents(a)
    a.rename("mug", "cup")
    assert contents(a) == {"cup": before["mug"], "pen": before["pen"]}
    with pytest.raises(EdgeError, match='already a class "pen"'):
        a.rename("cup", "pen")
    with pytest.raises(UnknownClassError, match="Did you mean 'cup'"):
        a.rename("cups", "bowl")


def test_undo_takes_back_ten_changes_of_every_kind(a, b, teach, contents):
    teach(b, "box", 9)
    teach(a, "first", 0)
    changes = [
        lambda: teach(a, "mug", 1),
        lambda: teach(a, "mug", 2),
        lambda: a.rename("mug", "cup"),
        lambda: a.merge(b.path),
        lambda: teach(a, "box", 3),
        lambda: a.forget("box"),
        lambda: teach(a, "box", 4),
        lambda: a.forget("cup"),
        lambda: a.rename("box", "cup"),
        lambda: teach(a, "cup", 5),
    ]
    states = []
    for change in changes:
        states.append(contents(a))
        change()
    last = contents(a)
    for state in reversed(states):
        Memory(a.path).undo()
        assert contents(a) == state
    with pytest.raises(EdgeError, match="nothing to undo"):
        a.undo()
    for state in [*states[1:], last]:
        a.redo()
        assert contents(a) == state
    with pytest.raises(EdgeError, match="nothing to redo"):
        a.redo()
    for _ in changes:
        a.undo()
    a.merge(b.path)
    assert frames(a) == {"box": 20, "first": 20}


def test_merging_counts_nothing_twice(a, b, teach):
    teach(a, "mug", 1)
    shutil.copy(a.path, b.path)
    teach(a, "mug", 2, frames=3)
    teach(b, "mug", 3, frames=4)
    a.merge(b.path)
    once = a.path.read_bytes()
    a.merge(b.path, a.path)
    assert frames(a) == {"mug": 27}
    assert a.path.read_bytes() == once


@pytest.mark.parametrize("take_back", [Memory.undo, lambda memory: memory.forget("mug")])
def test_a_copy_does_not_bring_back_what_was_taken_back(a, b, teach, take_back):
    teach(a, "mug", 1)
    b.merge(a.path)
    take_back(a)
    a.merge(b.path)
    b.merge(a.path)
    assert frames(a) == frames(b) == {}


def test_forgetting_spares_a_namesake_that_was_never_seen(a, b, teach):
    teach(b, "mug", 1, frames=7)
    teach(a, "mug", 2)
    a.forget("mug")
    a.merge(b.path)
    assert frames(a) == {"mug": 7}


def test_a_restored_backup_loses_neither_branch(a, b, teach, contents):
    teach(a, "mug", 1)
    backup = a.path.read_bytes()
    lost = teach(a, "mug", 2)
    b.merge(a.path)
    a.path.write_bytes(backup)
    later = teach(a, "mug", 3)
    a.merge(b.path)
    assert {lost, later} <= set(contents(a)["mug"][1])


@pytest.mark.parametrize("seed", range(8))
def test_any_histories_merge_alike_in_any_order(tmp_path, teach, contents, seed):
    rng = np.random.default_rng(seed)
    devices = [Memory(tmp_path / f"{number}.edge") for number in range(3)]
    for device in devices:
        teach(device, "a", rng.integers(1000))
    for step in range(30):
        device, other = rng.choice(devices, 2)
        name, new = map(str, rng.choice(list("abcd"), 2))
        action = rng.choice(["teach", "teach", "forget", "rename", "merge", "merge", "undo"])
        try:
            if action == "teach":
                teach(device, name, step)
            else:
                words = {"forget": [name], "rename": [name, new], "merge": [other.path], "undo": []}
                getattr(device, action)(*words[action])
        except EdgeError as error:
            assert any(text in str(error) for text in ("no class", "already", "nothing to undo"))
    outcomes = []
    for number, order in enumerate(itertools.permutations(devices)):
        merged = Memory(tmp_path / f"merged{number}.edge")
        for device in order:
            merged.merge(device.path)
        outcomes.append(contents(merged))
    assert all(outcome == outcomes[0] for outcome in outcomes)


def test_another_backbone_is_refused_by_name(a, b, teach):
    other = Setup("other@2", "other@2", "dyson", 0)
    teach(a, "mug", 1)
    teach(b, "pen", 2, setup=other)
    before = a.path.read_bytes()
    with pytest.raises(EdgeError, match=r"other@2.*net@1"):
        a.merge(b.path)
    with pytest.raises(EdgeError, match=r"net@1.*other@2"):
        teach(a, "pen", 2, setup=other)
    assert a.path.read_bytes() == before


@pytest.mark.parametrize("typed", ["café mug", "cafe\u0301 mug", "\ufeff café\u00a0 mug\r\n"])
def test_a_name_has_one_spelling(typed):
    assert clean_name(typed) == "café mug"


@pytest.mark.parametrize("typed", ["", " \t", "\u200b", "a\x00", "\x1b[0m", "\udcff", "x" * 201, 3])
def test_a_bad_name_is_refused(typed):
    with pytest.raises(EdgeError, match="name"):
        clean_name(typed)


@pytest.mark.parametrize("name", ["unknown", " Unknown", "un\u200bknown", "\u3164", "\u2800\ufe0f"])
def test_a_new_class_needs_a_name_that_shows_but_a_stored_one_works(a, teach, name):
    teach(a, "mug", 0)
    with pytest.raises(EdgeError, match="name"):
        teach(a, name, 1)
    with pytest.raises(EdgeError, match="name"):
        a.rename("mug", name)
    with a.editing("") as edit:  # As an earlier release could.
        edit.rename(list(edit.entries), clean_name(name), "")
    teach(a, name, 1)
    a.rename(name, "seen")
    assert frames(a) == {"seen": 40}
