"""Memories written by the last release of format 1. `formats/README.md` says what they hold."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from edge.learner import make_learner
from edge.memory import Memory
from edge.memory.pools import Pools

FORMATS = Path(__file__).parent / "formats"


def opened(name, folder):
    return Memory(shutil.copy(FORMATS / name, folder))


def lessons(memory):
    return {info.name: info.lessons for info in memory.classes}


def version(memory):
    with closing(sqlite3.connect(memory.path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize("upgraded", [False, True])
@pytest.mark.parametrize("view", ["object", "scene"])
def test_the_looks_give_the_cosines_that_they_gave(tmp_path, view, upgraded):
    memory = opened("photos/1.edge", tmp_path)
    if upgraded:
        memory.undo()
        memory.redo()
    with memory.reading() as file:
        pools = Pools(file, file.document().ledger, {})
        looks = {key: pools.look(key) for keys in pools.classes.values() for key in keys}
    assert version(memory) == 1 + upgraded
    learner = make_learner("dyson", shrinkage=0.5)
    learner.learn_summaries(
        {k: look.views[view] for k, look in looks.items() if view in look.views}
    )
    features = np.load(FORMATS / "photos/features.npz")[view].astype(np.float32)
    pins = json.loads((FORMATS / "photos/pins.json").read_text())
    for row, pin in zip(learner.scores(features), pins, strict=True):
        cosines = dict(zip(learner.labels, row, strict=True))
        assert pools.classes.keys() == pin["cosines"][view].keys()
        for name, keys in pools.classes.items():
            found = sorted(cosines[key] for key in keys if key in cosines)
            assert found == pytest.approx(pin["cosines"][view][name], abs=5e-4)


def test_its_changes_can_be_undone_and_redone_and_its_forget_restored(tmp_path, contents):
    memory = opened("photos/1.edge", tmp_path)
    assert [each.name for each in memory.history().removed] == ["coins"]
    states = [contents(memory)]
    for _ in range(10):
        memory.undo()
        states.append(contents(memory))
    assert lessons(memory) == {}
    assert [frames for frames, _ in states[5].values()] == [1, 2, 1, 6]
    assert list(states[5]) == ["astronaut", "coffee", "kitten", "rocket"]
    for state in reversed(states[:-1]):
        memory.redo()
        assert contents(memory) == state
    memory.restore("coins")
    assert contents(memory) == states[1]


def test_purge_erases_what_format_1_had_forgotten(tmp_path):
    memory = opened("photos/1.edge", tmp_path)
    memory.purge()
    assert b"coins" not in memory.path.read_bytes()


@pytest.mark.parametrize("by_fleet", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_devices_that_upgrade_apart_agree_as_format_1_would_have(tmp_path, order, by_fleet):
    one, other = [opened(f"fleet/{name}.edge", tmp_path) for name in ("ahead", "behind")][::order]
    for giver, taker in [(one, other), (other, one), (one, other)]:
        if by_fleet:
            with giver.reading() as file:
                document = file.document()
                looks = {key: file.look(key) for key in document.ledger.looks()}
            taker.absorb(document.setup, document.ledger.entries, looks)
        else:
            taker.merge(giver.path)
    expected = {"back": 1, "long": 76, "new name": 1, "own": 1, "undone": 1}
    assert lessons(one) == lessons(other) == expected
