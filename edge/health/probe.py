"""Asks whether the learner's projection has come to help or to harm, using no pictures.

Only a projection that presses or pulls strongly can harm, so only then is its accuracy tried.
Points drawn from each class's statistics stand for what was taught. The same points, moved as
another class's frames moved and in directions that none did, stand for fresh views. The healthy
reference has no projection: it compares the features as they are.
"""

import numpy as np

from edge.diagnostics import Verdict, Vitals, lyapunov_exponents, neural_collapse, verdict
from edge.diagnostics.verdicts import STRETCH, tails
from edge.health.findings import Plasticity
from edge.learner import Summary
from edge.learner.arrays import blocks, unit
from edge.score import Knowledge
from edge.score.panel import Panel
from edge.views import OBJECT

POINTS = 2000
LEAST_NOVELTY = 0.1
"""The squared distance that a fresh view moves in unseen directions, for features of length 1."""


def probe(known: Knowledge, mains: dict[int, Summary]) -> Plasticity:
    """`mains` has a look of each of two or more classes, by its place in `known`."""
    rng, places, summaries = np.random.default_rng(0), list(mains), list(mains.values())
    pairs = int(np.clip(POINTS // (2 * len(mains)), 2, 50))
    labels = np.repeat(np.arange(len(mains)), 2 * pairs)
    centres = np.array([summary.centre for summary in summaries])
    taught = np.concatenate([summary.draw(pairs, 0) for summary in summaries])
    unseen = unit(np.asarray(rng.standard_normal(taught.shape, np.float32)))
    columns = known.cosines.columns[OBJECT][places]
    weights = known.cosines.learners[OBJECT].formula().weights[columns]
    collapse = neural_collapse(taught, labels, weights)

    panel = known.ranker or known.cosines
    exponents = _exponents(panel, centres, unseen[:: 2 * pairs])
    low, high = tails(exponents).tolist()
    rounded = round(low, 2), round(high, 2)
    if max(-low, high) < np.log(STRETCH):
        return Plasticity(Verdict.NEITHER, rounded, collapse)

    moves = taught - centres[labels]
    novelty = max(float(np.square(moves).sum(axis=1).mean()), LEAST_NOVELTY)
    fresh = taught + np.roll(moves, 2 * pairs, axis=0) + novelty**0.5 * unseen
    learned = [_scores(panel, points, places) for points in (taught, fresh)]
    plain = [points @ unit(centres).T for points in (taught, fresh)]
    a, b, c, d = (float(np.mean(scores.argmax(axis=1) == labels)) for scores in learned + plain)
    found = verdict(Vitals(exponents, a, b), Vitals([0.0], c, d))
    return Plasticity(found, rounded, collapse, *(round(100 * each, 1) for each in (a, b, c, d)))


def _exponents(panel: Panel, centres: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    """Return the stretch along each class's way to its nearest rival, and along `unseen`."""
    cosines = unit(centres) @ unit(centres).T - 2 * np.eye(len(centres))
    gaps = centres - centres[cosines.argmax(axis=1)]
    directions = np.vstack([unit(gaps[gaps.any(axis=1)]), unseen])
    return lyapunov_exponents((directions @ panel.learners[OBJECT].jacobian().T)[:, :, None])


def _scores(panel: Panel, points: np.ndarray, places: list[int]) -> np.ndarray:
    parts = [panel.scores(OBJECT, points[some])[:, places] for some in blocks(len(points), 128)]
    return np.vstack(parts)
