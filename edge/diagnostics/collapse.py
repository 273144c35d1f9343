"""The four measures of neural collapse (Papyan, Han and Donoho, 2020). Each is 0 at collapse.

Every class weighs the same in the global mean, however many samples it has.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from edge.diagnostics.checks import numbers
from edge.errors import EdgeError

RESOLUTION = 1e-6
"""Differences smaller than this share of the centres' size are float32's rounding, not geometry."""
MOST_VARIABILITY = RESOLUTION**-2
"""NC1 of classes that have a spread but share one centre, for which the ratio is infinite."""


@dataclass(frozen=True)
class Collapse:
    variability: float
    """NC1: spread within the classes against spread between them."""
    equal_norm: float
    """NC2: how unequal the centres' distances from their mean are."""
    equal_angle: float
    """NC2: how far the cosines between centres are from the simplex's."""
    self_duality: float
    """NC3: how far the classifier's weights are from the centres, 0 to 2."""
    disagreement: float | None = None
    """NC4: the share of samples on which classifier and nearest centre differ. Needs samples."""

    @classmethod
    def from_moments(
        cls,
        centres: ArrayLike,
        within: ArrayLike,
        weights: ArrayLike,
        disagreement: float | None = None,
    ) -> Collapse:
        """NC1 to NC3 from centres [C, d], the within-class covariance [d, d] and weights [C, d]."""
        return cls(
            variability(centres, within),
            equal_norm(centres),
            equal_angle(centres),
            self_duality(centres, weights),
            disagreement,
        )


def neural_collapse(
    features: ArrayLike, labels: ArrayLike, weights: ArrayLike, biases: ArrayLike | None = None
) -> Collapse:
    """Measure features [n, d] against a linear classifier: weights [C, d] and biases [C].

    `labels` [n] are rows of `weights`. A class with no samples is left out of every measure.
    """
    features = numbers("features", features, "n", "d")
    weights = numbers("weights", weights, "classes", features.shape[1])
    biases = numbers("biases", np.zeros(len(weights)) if biases is None else biases, len(weights))
    labels = numbers("labels", labels, len(features))
    if not np.isin(labels, np.arange(len(weights))).all():
        raise EdgeError(f"Expected labels from 0 to {len(weights) - 1}: the rows of the weights.")
    present, places, counts = np.unique(labels.astype(int), return_inverse=True, return_counts=True)
    weights, biases = weights[present], biases[present]

    centres = np.zeros_like(weights)
    np.add.at(centres, places, features)
    centres /= counts[:, None]
    residuals = features - centres[places]
    nearest = (features @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
    chosen = (features @ weights.T + biases).argmax(axis=1)
    within = residuals.T @ residuals / len(features)
    return Collapse.from_moments(centres, within, weights, float(np.mean(nearest != chosen)))


def variability(centres: ArrayLike, within: ArrayLike) -> float:
    """NC1: trace(within @ pinv(between)) / C, for centres [C, d] and a covariance [d, d]."""
    spokes = _spokes(centres)
    within = numbers("a covariance", within, spokes.shape[1], spokes.shape[1])
    if not spokes.any():
        return MOST_VARIABILITY if len(spokes) > 1 and within.any() else 0.0
    # between = spokes.T @ spokes / C. Its eigenvectors come from the smaller Gram matrix.
    wide = spokes.shape[1] > len(spokes)
    squares, axes = np.linalg.eigh(spokes @ spokes.T if wide else spokes.T @ spokes)
    kept = squares > squares[-1] * RESOLUTION**2
    squares, axes = squares[kept], axes[:, kept]
    if wide:
        axes = spokes.T @ axes / np.sqrt(squares)
    return float(np.clip(np.sum(within @ axes * axes / squares), 0, MOST_VARIABILITY))


def equal_norm(centres: ArrayLike) -> float:
    """NC2: the standard deviation of the centres' distances from their mean, over the average."""
    lengths = np.linalg.norm(_spokes(centres), axis=1)
    return float(lengths.std() / lengths.mean()) if lengths.any() else 0.0


def equal_angle(centres: ArrayLike) -> float:
    """NC2: the mean of |cosine + 1 / (C - 1)| over pairs of centres, seen from their mean."""
    spokes = _spokes(centres)
    if (classes := len(spokes)) == 1:
        return 0.0
    directions = _unit(spokes, axis=1)
    cosines = (directions @ directions.T)[np.triu_indices(classes, 1)]
    return float(np.abs(cosines + 1 / (classes - 1)).mean())


def self_duality(centres: ArrayLike, weights: ArrayLike) -> float:
    """NC3: the Frobenius distance between weights and centres [C, d], each centred and scaled to 1.

    Adding one vector to every class's weights changes no answer, so it changes no measure either.
    """
    spokes = _spokes(centres)
    weights = numbers("weights", weights, *spokes.shape)
    return float(np.linalg.norm(_unit(_spokes(weights)) - _unit(spokes)))


def _spokes(centres: ArrayLike) -> np.ndarray:
    """Return the centres less their mean, and exact zeros where only rounding would be left."""
    centres = numbers("centres", centres, "classes", "d")
    spokes = centres - centres.mean(axis=0)
    spokes[np.abs(spokes).max(axis=1) <= RESOLUTION * np.abs(centres).max()] = 0
    return spokes


def _unit(array: np.ndarray, axis: int | None = None) -> np.ndarray:
    lengths = np.linalg.norm(array, axis=axis, keepdims=True)
    return array / np.where(lengths > 0, lengths, 1)
