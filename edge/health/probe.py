"""Asks whether the learner's projection has come to help or to harm, using no pictures.

Points drawn from each class's statistics stand for what was taught. The same points, moved as
another class's frames moved and in directions that none did, stand for fresh views. The healthy
reference has no projection: it compares the features as they are.
"""

import numpy as np

from edge.diagnostics import Vitals, lyapunov_exponents, neural_collapse, verdict
from edge.health.findings import Plasticity
from edge.learner import Summary
from edge.learner.arrays import blocks, unit
from edge.score import Knowledge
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
    moves = taught - centres[labels]
    novelty = max(float(np.square(moves).sum(axis=1).mean()), LEAST_NOVELTY)
    unseen = unit(np.asarray(rng.standard_normal(taught.shape, np.float32)))
    fresh = taught + np.roll(moves, 2 * pairs, axis=0) + novelty**0.5 * unseen

    panel = known.ranker or known.cosines
    learned = [
        np.vstack(
            [panel.scores(OBJECT, points[some])[:, places] for some in blocks(len(points), 128)]
        )
        for points in (taught, fresh)
    ]
    plain = [points @ unit(centres).T for points in (taught, fresh)]
    accuracies = [float(np.mean(scores.argmax(axis=1) == labels)) for scores in learned + plain]

    # The stretch along each class's way to its nearest rival, and along as many unseen directions.
    cosines = unit(centres) @ unit(centres).T - 2 * np.eye(len(centres))
    gaps = centres - centres[cosines.argmax(axis=1)]
    directions = np.vstack([unit(gaps[gaps.any(axis=1)]), unseen[:: 2 * pairs]])
    pushed = directions @ panel.learners[OBJECT].jacobian().T
    now = Vitals(lyapunov_exponents(pushed[:, :, None]), accuracies[0], accuracies[1])
    found = verdict(now, Vitals([0.0], accuracies[2], accuracies[3]))

    columns = known.cosines.columns[OBJECT][places]
    weights = known.cosines.learners[OBJECT].formula().weights[columns]
    low, high = now.tails().round(2).tolist()
    a, b, c, d = (round(100 * accuracy, 1) for accuracy in accuracies)
    return Plasticity(found, (low, high), a, b, c, d, neural_collapse(taught, labels, weights))
