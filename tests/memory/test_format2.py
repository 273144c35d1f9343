"""A memory written by the first release of format 2. `formats/README.md` says what it holds."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from edge.memory import Memory
from edge.memory.pools import Pools
from edge.score import Knowledge

STORED = Path(__file__).parent / "formats" / "2.edge"


@pytest.fixture
def memory(tmp_path):
    return Memory(shutil.copy(STORED, tmp_path))


def lessons(memory):
    return {info.name: info.lessons for info in memory.classes}


def described(memory):
    """Return what each look is, and for each view the cosines of each look's centre to all."""
    with memory.reading() as file:
        pools = Pools(file, file.document().ledger, {})
        known = Knowledge().updated(pools)
        looks = [pools.look(key) for key in known.keys]
    facts = [
        [known.names[owner], look.kind, look.is_correction, look.weight, sorted(look.views)]
        for owner, look in zip(known.owners, looks, strict=True)
    ]
    cosines = {}
    for view in sorted({view for look in looks for view in look.views}):
        places = np.flatnonzero([view in look.views for look in looks])
        cosines[view] = known.cosines.scores(view, known.centres(view, places))[:, places]
    return facts, cosines


def test_its_looks_are_what_they_were_and_give_the_cosines_that_they_gave(memory):
    memory.undo()
    memory.undo()
    (facts, cosines), pins = described(memory), json.loads(STORED.with_suffix(".json").read_text())
    assert (facts, cosines.keys()) == (pins["looks"], pins["cosines"].keys())
    for view, pinned in pins["cosines"].items():
        np.testing.assert_allclose(cosines[view], pinned, atol=5e-4)


def test_its_changes_can_be_undone_and_redone_and_its_bin_restored(memory, contents):
    assert (lessons(memory), memory.notices()) == ({"ball": 1, "mug": 1}, [])
    assert [each.name for each in memory.history().removed] == ["bottle", "vase"]
    states = [contents(memory)]
    while memory.history().undo:
        memory.undo()
        states.append(contents(memory))
    assert (len(states), list(states[-2]), states[-1]) == (11, ["cup"], {})
    for state in reversed(states[:-1]):
        memory.redo()
        assert contents(memory) == state
    memory.restore("vase")
    assert lessons(memory) == {"ball": 1, "mug": 1, "vase": 4}


def test_it_merges_whole_into_a_new_memory(memory, b, contents):
    assert b.merge(memory.path) == []
    assert contents(b) == contents(memory)
