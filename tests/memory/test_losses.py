"""Ways in which a lesson could be lost, with merges standing for the fleet."""

import shutil

import numpy as np
import pytest

from edge import EdgeError
from edge.memory import Memory
from edge.memory.pools import Pools


def lessons(memory):
    return {info.name: info.lessons for info in memory.classes}


def sync(one, other):
    """As the fleet does it, which leaves nothing to undo."""
    for giver, taker in ((one, other), (other, one)):
        with giver.reading() as file:
            document = file.document()
            looks = {key: file.look(key) for key in document.ledger.looks()}
        taker.absorb(document.setup, document.ledger.entries, looks)
    assert lessons(one) == lessons(other)
    return lessons(one)


@pytest.mark.parametrize("more", [2, 20])
def test_undo_on_a_clone_takes_one_lesson(a, b, teach, more):
    teach(a, "mug", 0)
    shutil.copy(a.path, b.path)
    for seed in range(more):
        teach(a, "mug", 1 + seed)
    sync(a, b)
    b.undo()
    assert sync(a, b) == {"mug": more}
    assert ["traces" in notice for notice in a.notices()] == [True] * (more > 10)
    a.restore("mug")
    assert (sync(a, b), b.notices()) == ({"mug": more + 1}, [])


def test_a_forget_spares_the_lesson_that_it_had_not_seen(a, b, teach, contents):
    teach(a, "mug", 1)
    sync(a, b)
    a.forget("mug")
    later = teach(b, "mug", 2)
    sync(a, b)
    assert contents(a) == {"mug": (20, [later])}


def test_what_another_device_forgot_is_restored_from_a_backup(a, b, teach):
    teach(a, "mug", 1)
    backup = shutil.copy(a.path, a.path.with_name("backup.edge"))
    b.merge(a.path)
    b.forget("mug")
    a.path.unlink()
    a.merge(b.path)
    assert a.history().removed == ()
    (remark,) = a.merge(backup)
    assert '"mug" had been removed, and are in the bin' in remark
    a.restore("mug")
    assert sync(a, b) == {"mug": 1}


@pytest.mark.parametrize("cows", [1, 15, 30])
def test_an_undone_merge_stays_undone(a, b, teach, contents, tmp_path, monkeypatch, cows):
    monkeypatch.setattr("edge.memory.lessons.MAX_LISTED", 12)
    teach(a, "mug", 0)
    before, other = contents(a), Memory(tmp_path / "other.edge")
    original = a.path.read_bytes()
    for seed in range(cows):
        teach(a, "mug", 1 + seed)
    shutil.move(a.path, other.path)
    a.path.write_bytes(original)
    a.merge(other.path)
    sync(a, b)
    a.undo()
    sync(a, b)
    assert contents(a) == contents(b) == before


@pytest.mark.parametrize("purged", [False, True])
def test_undoing_the_merge_of_a_forget_lasts(a, b, teach, purged):
    teach(a, "mug", 1)
    b.merge(a.path)
    b.forget("mug")
    if purged:
        b.purge()
    a.merge(b.path)
    assert lessons(a) == {}
    a.undo()
    assert sync(a, b) == {"mug": 1}


def test_a_lesson_on_an_old_backup_is_kept_and_nothing_counts_twice(a, b, teach, contents):
    teach(a, "mug", 0, width=24)
    backup = a.path.read_bytes()
    for seed in range(65):
        teach(a, "mug", 1 + seed, width=24)
    sync(a, b)
    a.path.write_bytes(backup)
    last = teach(a, "mug", 99, width=24)
    assert sync(a, b) == {"mug": 67}
    assert last in contents(b)["mug"][1]


def test_both_branches_of_a_backup_are_kept_after_each_is_pooled(a, b, teach):
    axes = np.eye(40)
    teach(a, "mug", 0, rows=axes[:1])
    backup = a.path.read_bytes()
    for branch in (range(1, 20), range(20, 40)):
        a.path.write_bytes(backup)
        for axis in branch:
            teach(a, "mug", 0, rows=axes[[axis]])
        sync(a, b)
    assert lessons(b) == {"mug": 40}
    with b.reading() as file:
        pools = Pools(file, file.document().ledger, {})
        assert sum(pools.look(key).views["object"].centre for key in pools.classes["mug"]).all()


def test_a_second_click_on_undo_or_redo_is_refused(a, teach):
    for seed, name in enumerate(["mug", "pen", "box"]):
        teach(a, name, seed)
    for verb in ("undo", "undo", "redo"):
        change = getattr(a.history(), verb)
        assert getattr(a, verb)(change.id) == change.description
        with pytest.raises(EdgeError, match=f"no longer the change to {verb}"):
            getattr(a, verb)(change.id)
    assert lessons(a) == {"mug": 1, "pen": 1}
    teach(a, "cup", 4)
    found = a.history()
    assert (found.redo, [(r.name, r.lessons, r.frames) for r in found.removed]) == (
        None,
        [("box", 1, 20)],
    )


def test_a_rename_onto_an_unseen_name_keeps_both_classes_and_says_so(a, b, teach):
    teach(a, "cup", 1)
    teach(a, "cup", 2)
    sync(a, b)
    a.rename("cup", "part 7")
    teach(b, "part 7", 3)
    assert sync(a, b) == {"part 7": 1, "part 7 (2)": 2}
    assert 'one is shown as "part 7 (2)"' in b.notices()[0]
    b.rename("part 7 (2)", "part 7")
    assert (sync(a, b), a.notices()) == ({"part 7": 3}, [])
    b.undo()
    assert sync(a, b) == {"part 7": 1, "part 7 (2)": 2}


def test_restore_leaves_an_earlier_mistake_in_the_bin(a, teach, contents):
    good = teach(a, "mug", 1)
    teach(a, "mug", 2)
    a.undo()
    a.forget("mug")
    a.restore("mug")
    assert contents(a) == {"mug": (20, [good])}
    assert len(a.history().removed) == 1


def test_the_bin_is_bounded_and_keeps_what_undo_needs(a, teach, monkeypatch):
    monkeypatch.setattr("edge.memory.document.BIN_SIZE", 2)
    for seed in range(14):
        teach(a, str(seed), seed)
    for seed in range(14):
        a.forget(str(seed))
    assert len(a.history().removed) == 10
    for _ in range(10):
        a.undo()
    assert len(lessons(a)) == 10


def test_purge_leaves_no_byte_and_spares_the_rest(a, teach):
    numbers = [teach(a, "hidden", seed)[100:140] for seed in range(13)]
    a.rename("hidden", "secret")
    teach(a, "pen", 20)
    teach(a, "box", 21)
    for name in ("secret", "pen"):
        a.forget(name)
    assert numbers[-1] in a.path.read_bytes()
    a.purge("secret")
    assert not any(trace in a.path.read_bytes() for trace in [*numbers, b"secret", b"hidden"])
    assert a.undo() == 'forgetting "pen"'
    assert lessons(a) == {"box": 1, "pen": 1}


def test_a_copy_has_no_bin_and_removes_nothing_when_it_comes_back(a, b, teach, tmp_path):
    numbers = teach(a, "secret", 1)[100:140]
    teach(a, "pen", 2)
    work = Memory(shutil.copy(a.path, tmp_path / "work.edge"))
    work.forget("secret")
    work.copy(b.path)
    assert not any(trace in b.path.read_bytes() for trace in (numbers, b"secret"))
    assert b.history().changes == b.history().removed == ()
    assert sync(a, b) == {"pen": 1, "secret": 1}
