from dataclasses import replace

import msgspec
import numpy as np
import pytest

from edge import EdgeError
from edge.learner import Summary
from edge.memory import Setup, Taught
from edge.memory.looks import CLIP, MAX_CORRECTIONS, MAX_LOOKS, NOT, Look, bounded
from edge.memory.pools import Pools
from edge.score import Knowledge
from edge.views import RECIPE

SETUP = Setup("net@1", "net@1", "dyson", 0)
ROWS = np.eye(256, dtype=np.float32)


def look(row, kind=CLIP, recipe="cutout", **more):
    return Look(kind, views={"object": Summary.of(ROWS[[row]])}, recipe=recipe, **more)


def read(memory):
    with memory.reading() as file:
        pools = Pools(file, file.document().ledger, {})
        return [pools.look(key) for key in pools.classes["mug"]]


def test_each_recipe_and_kind_has_a_bound_of_its_own(a):
    groups = [("cutout", CLIP), ("cutout", "zone"), ("crop", CLIP)]
    for row in range(14):
        a.teach(SETUP, [Taught("mug", 1, [look(row, kind, recipe) for recipe, kind in groups])])
    assert sorted((each.recipe, each.kind) for each in read(a)) == sorted(groups * MAX_LOOKS)
    assert sum(each.weight for each in read(a)) == 14 * len(groups)


def test_looks_pool_only_if_every_view_is_alike_and_traits_go_by_weight():
    def two_views(rows, colour, size):
        views = {"shape": Summary.of(ROWS[rows]), "colour": Summary.of([colour] * len(rows))}
        return Look(CLIP, views=views, recipe="crop", traits={"size": size})

    one, alike = two_views([0], [1, 0], 1), two_views([0, 0, 0], [1, 0], 5)
    assert [each.traits for each in bounded([one, alike])] == [{"size": 4}]
    assert len(bounded([one, two_views([0], [0.85, 0.52], 1)])) == 2


def test_unknown_recipes_and_fields_outlive_pooling_and_merging(a, b):
    fields = msgspec.msgpack.decode(look(0, recipe="later").encode())
    fields["mask"], fields["views"]["object"]["scale"] = b"\1\2", [1, 2]
    for _ in range(13):
        a.teach(SETUP, [Taught("mug", 1, [Look.decode(msgspec.msgpack.encode(fields))])])
    b.merge(a.path)
    fields["views"]["object"]["count"] = 13
    assert [msgspec.msgpack.decode(each.encode()) for each in read(b)] == [fields]


@pytest.mark.parametrize("more", [{}, {"kind": NOT}])
def test_a_later_correction_never_cancels_an_earlier_one(a, more):
    for row in range(20):
        a.teach(SETUP, [Taught("mug", 1, [look(row, corrected=row + 1, **more)])])
    rest = [look(row, corrected=99, **more) for row in range(20, MAX_CORRECTIONS)]
    a.teach(SETUP, [Taught("mug", 1, rest)])
    with pytest.raises(EdgeError, match=f"more than {MAX_CORRECTIONS} corrected views"):
        a.teach(SETUP, [Taught("mug", 1, [look(255, corrected=100, **more)])])
    a.teach(SETUP, [Taught("mug", 1, [look(5, corrected=100, **more)])])  # a repeat
    stamps = {int(each.views["object"].centre.argmax()): each.corrected for each in read(a)}
    assert [stamps[row] for row in range(7)] == [1, 2, 3, 4, 5, 100, 7]
    assert len(read(a)) == len(stamps) == MAX_CORRECTIONS


def test_a_look_that_no_features_could_give_is_not_stored(a):
    long = replace(look(0), views={"object": Summary.of(3 * ROWS[:1])})
    with pytest.raises(EdgeError, match="too large"):
        a.teach(SETUP, [Taught("mug", 1, [long])])
    assert a.classes == []


@pytest.mark.parametrize(
    ("own", "view"), [("cutout", "object"), (RECIPE, "object"), (RECIPE, "colour")]
)
def test_a_merge_refuses_a_view_of_another_width(a, b, own, view):
    whole = dict.fromkeys(["object", view], Summary.of(ROWS[:1]))
    narrow = whole | {view: Summary.of(ROWS[:1, :9])}
    a.teach(SETUP, [Taught("mug", 1, [Look(CLIP, views=whole, recipe=own)])])
    b.teach(SETUP, [Taught("pen", 1, [Look(CLIP, views=narrow, recipe=RECIPE)])])
    with pytest.raises(EdgeError, match="does not fit the backbone"):
        a.merge(b.path)
    assert [info.name for info in a.classes] == ["mug"]


def test_no_lesson_at_all_is_refused(a):
    with pytest.raises(EdgeError, match="no lesson"):
        a.teach(SETUP, [])


def test_what_a_lesson_replaces_can_be_read_once_more_and_other_keys_stay(a, teach):
    teach(a, "pen", 98)
    teach(a, "pen", 99)
    index, before = None, {}
    for seed in range(16):
        teach(a, "mug", seed % 4 if seed % 3 else seed)
        with a.reading() as file:
            pools = Pools(file, file.document().ledger, {}, index)
            assert all(pools.holds(key) for key in before)
            assert {key: pools.look(key).encode() for key in before} == before
            assert pools.classes == Pools(file, file.document().ledger, {}).classes
            keys = [key for each in pools.classes.values() for key in each]
            index, before = pools.index, {key: pools.look(key).encode() for key in keys}


def test_stored_pooled_looks_only_save_work(a, teach, damage):
    for _ in range(3):
        teach(a, "mug", 1, frames=20 + len(a.history().changes))
    (pooled,) = (each.encode() for each in read(a))
    damage(a, pooled)
    assert ([each.encode() for each in read(a)], a.notices()) == ([pooled], [])
    a.undo()
    assert [each.weight for each in read(a)] == [41]
    a.redo()
    a.forget("mug")
    a.purge()
    with a.reading() as file:
        assert file.document().looks() == set()


def test_scoring_passes_over_recipes_that_it_does_not_know(a):
    a.teach(SETUP, [Taught("mug", 1, [look(0), look(1, recipe="later")])])
    a.teach(SETUP, [Taught("pen", 1, [look(2, recipe="later")])])
    with a.reading() as file:
        known = Knowledge(seeded=False).updated(Pools(file, file.document().ledger, {}))
    assert (known.names, len(known.keys)) == (["mug"], 1)


@pytest.mark.parametrize("choice", [("dyson", 0), ("dyson", 64), ("slda", 0), ("dyson-sgd", 0)])
def test_a_snapshot_kept_up_to_date_scores_as_a_fresh_one_and_stays_as_it_was(a, teach, choice):
    for seed in range(6):
        teach(a, str(seed), seed, width=24)
    rows = np.random.default_rng(0).normal(size=(3, 24))

    def scores(known):
        return (known.ranker or known.cosines).scores("object", rows)

    known, index = Knowledge(*choice, seeded=False), None
    for change in (a.undo, lambda: teach(a, "0", 0, 9, width=24), a.undo, lambda: a.forget("1")):
        earlier, before = known, scores(known)
        change()
        with a.reading() as file:
            pools = Pools(file, file.document().ledger, {}, index)
            known, index = known.updated(pools), pools.index
            expected = scores(Knowledge(*choice, seeded=False).updated(pools))
        np.testing.assert_allclose(scores(known), expected, atol=1e-3 * np.abs(expected).max())
        assert np.array_equal(scores(earlier), before)
