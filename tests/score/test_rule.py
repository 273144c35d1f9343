"""Properties of the shipped scoring rules, on made-up evidence."""

from importlib.resources import files

import numpy as np
import pytest

from edge.backbone.sessions import open_session
from edge.score.classifier import QUICK_RULE, RULE
from edge.views import VIEWS


@pytest.fixture(scope="module", params=[RULE, QUICK_RULE])
def rule(request):
    session = open_session(files("edge_models").joinpath(request.param).read_bytes(), 1, batch=None)
    return lambda evidence: session.run(None, evidence)[0]


@pytest.fixture
def evidence():
    rng, shape = np.random.default_rng(0), (300, 5, len(VIEWS))
    present = rng.random(shape) < 0.7
    present[..., 0] = True
    present &= np.arange(5)[:, None] < rng.integers(1, 6, (300, 1, 1))
    twins = rng.uniform(0, 0.5, (300, 5, 5, len(VIEWS)))
    arrays = {
        "cosines": rng.uniform(0.2, 0.95, shape),
        "present": present,
        "twins": twins + twins.swapaxes(1, 2),
        "looks": rng.random((300, 5, 17)),
        "traits": rng.random((300, 7)),
    }
    return {name: array.astype(np.float32) for name, array in arrays.items()}


def test_chances_add_up_to_at_most_one_and_a_spare_place_has_none(rule, evidence):
    chances = rule(evidence)
    assert chances.min() >= 0
    assert 0.9 < chances.sum(axis=1).max() <= 1 + 1e-5
    assert not chances[evidence["present"][..., 0] == 0].any()


def test_the_order_of_the_shortlist_changes_nothing(rule, evidence):
    turned = {
        name: each if name == "traits" else each[:, ::-1].copy() for name, each in evidence.items()
    }
    turned["twins"] = turned["twins"][:, :, ::-1].copy()
    assert rule(turned)[:, ::-1] == pytest.approx(rule(evidence), abs=1e-5)


def test_a_view_that_is_absent_has_no_say(rule, evidence):
    changed = np.where(evidence["present"], evidence["cosines"], np.float32(0.99))
    assert rule(evidence | {"cosines": changed}) == pytest.approx(rule(evidence), abs=1e-5)


@pytest.mark.parametrize("view", range(len(VIEWS)))
def test_a_closer_match_never_lowers_a_lone_class(rule, evidence, view):
    evidence["present"][:, 1:] = 0
    closer = evidence["cosines"].copy()
    closer[:, 0, view] += 0.05
    gains = rule(evidence | {"cosines": closer}) - rule(evidence)
    assert gains.min() >= -1e-6
    assert gains.max() > 0
