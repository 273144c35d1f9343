import json
from xml.etree import ElementTree

import numpy as np
import pytest

from edge.diagnostics import Verdict
from edge.health import as_svg, as_text, examine
from edge.health.layout import ROOM, lay_out
from edge.health.probe import probe
from edge.learner import Summary
from edge.learner.arrays import unit
from edge.memory import Memory, Setup, Taught
from edge.memory.looks import CLIP, Look
from edge.memory.pools import Pools
from edge.score import Knowledge
from edge.views import RECIPE

WIDTH = 96


@pytest.fixture
def memory(tmp_path, teach_features):
    memory = Memory(tmp_path / "memory.edge")
    for seed in range(5):
        teach_features(memory, f"part {seed}", seed)
    return memory


def test_a_sound_memory_needs_nothing(memory):
    before, health = memory.path.read_bytes(), examine(memory.path)
    assert (health.classes, health.confusions, health.few_views) == (5, [], [])
    assert health.plasticity.verdict is Verdict.NEITHER
    assert health.advice == ["Nothing needs doing."]
    assert health.plasticity.collapse.disagreement == 0
    assert memory.path.read_bytes() == before


def test_twins_and_narrow_classes_are_named_and_drawn_together(memory, teach_features):
    name = '<b>&"twin"\uffff</b>'
    teach_features(memory, name, 3, frames=15)
    teach_features(memory, "one photo", 7, frames=1)
    teach_features(memory, "one side", 0, rows=np.arange(WIDTH) + np.eye(30, WIDTH))
    health = examine(memory.path)
    assert [each.names for each in health.confusions] == [(name, "part 3")]
    assert health.few_views == ["one photo", "one side"]
    assert f'"{name}" and "part 3"' in health.advice[0]

    places = {spot.name: np.array([spot.x, spot.y]) for spot in health.map}
    twin = places.pop(name)
    assert min(places, key=lambda other: np.linalg.norm(places[other] - twin)) == "part 3"
    titles = ElementTree.fromstring(as_svg(health)).findall(".//{*}g/{*}title")
    assert name.replace("\uffff", "\ufffd") in [title.text for title in titles]
    assert all(mark in "".join(as_text(health)) for mark in ("!part 3", "?one side", "*part 0"))


@pytest.mark.parametrize("names", [[], ["a"], ["a", "b"]])
def test_none_one_and_identical_classes_give_finite_figures(tmp_path, teach_features, names):
    memory = Memory(tmp_path / "memory.edge")
    for name in names:
        teach_features(memory, name, 0, frames=1)
    health = examine(memory.path)
    assert json.loads(json.dumps(health.figures(), allow_nan=False))["classes"] == len(names)
    assert ElementTree.fromstring(as_svg(health)) is not None


@pytest.mark.parametrize("choice", [("ncm", 0), ("slda", 0), ("dyson-sgd", 0), ("dyson", 256)])
def test_every_learner_is_examined(tmp_path, teach_features, choice):
    memory = Memory(tmp_path / "memory.edge")
    for seed in range(3):
        teach_features(memory, str(seed), seed, setup=Setup("net@1", "gone.onnx", *choice))
    assert examine(memory.path).plasticity.verdict is Verdict.NEITHER


@pytest.mark.parametrize(
    ("learner", "found"), [("slda", Verdict.CHAOS), ("dyson", Verdict.NEITHER)]
)
def test_whitening_with_little_shrinkage_is_found_chaotic(tmp_path, teach_features, learner, found):
    """Lessons that varied in few directions leave the others stretched almost without limit."""
    memory, rng = Memory(tmp_path / "memory.edge"), np.random.default_rng(0)
    basis, setup = np.eye(24), Setup("net@1", "gone.onnx", learner, 0)
    for number in range(8):
        rows = (rng.normal(size=12) + 0.4 * rng.normal(size=(30, 12))) @ basis[:12]
        teach_features(memory, str(number), 0, rows=rows + 0.2 * basis[12 + number], setup=setup)
    health = examine(memory.path)
    assert health.plasticity.verdict is found
    assert ("may not take" in health.advice[-1]) == (found is Verdict.CHAOS)


def test_a_projection_that_has_lost_its_rank_is_found_collapsed(memory):
    with memory.reading() as file:
        pools = Pools(file, file.document().ledger, {})
        known = Knowledge("dyson-sgd").updated(pools)
        mains = {n: pools.look(key).views["object"] for n, key in enumerate(known.keys)}
    assert probe(known, mains).verdict is Verdict.NEITHER
    learner = known.ranker.learners["object"]
    unseen = np.linalg.svd([summary.centre for summary in mains.values()])[2][-1]
    learner.projection = np.outer(learner.projection[0], unseen)
    assert probe(known, mains).verdict in (Verdict.COLLAPSE, Verdict.BOTH)


@pytest.mark.parametrize("count", [2, 10, 48])
def test_names_on_the_map_keep_apart(count):
    rows = unit(np.random.default_rng(count).normal(size=(count, 8)))
    points = lay_out(rows @ rows.T)
    gaps = np.abs(points[:, None] - points) / ROOM
    assert (gaps.max(axis=2) + np.eye(count)).min() > 0.9
    assert 0 <= points.min() <= points.max() <= 1


def teach_views(memory, name, thing, scene, shaking=0.02, presence=1.0, **traits):
    """Teach a clip of one side of a thing. The seeds `thing` and `scene` give the features."""
    noise, views = np.random.default_rng(list(name.encode())), {}
    for view, seed, spread in (("object", thing, 0.1), ("scene", scene, shaking)):
        centre = np.random.default_rng(seed).normal(size=WIDTH)
        views[view] = Summary.of(unit(centre + spread * noise.normal(size=(20, WIDTH))))
    look = Look(CLIP, presence=presence, views=views, recipe=RECIPE, traits=traits)
    memory.teach(Setup("net@1", "gone.onnx", "dyson", 0), [Taught(name, 20, [look])])


def test_only_an_object_is_said_to_need_more_views(tmp_path):
    memory = Memory(tmp_path / "memory.edge")
    teach_views(memory, "held", 1, 11, shaking=0.3)
    teach_views(memory, "lid open", 2, 12)
    teach_views(memory, "empty bench", 3, 13, shaking=0.3, presence=0)
    teach_views(memory, "wave", 4, 14, shaking=0.3, people=0.95)
    health = examine(memory.path)
    assert (health.few_views, health.confusions, len(health.advice)) == (["held"], [], 1)
