"""A class in bounded space: what the memory file keeps in place of its frames."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from edge.errors import EdgeError
from edge.learner.arrays import as_features

RANK = 16
PAIRS = 32
"""Mirrored pairs of points that stand for a summary where its moments are not enough."""


@dataclass(frozen=True, eq=False)
class Summary:
    """The count, the centre and the main directions of the scatter of some frames.

    The scatter, the sum (not the mean) of the outer products of the frames' deviations from the
    centre, is about `directions.T @ directions + leftover * I`, and has exactly that trace.
    """

    count: float
    centre: np.ndarray
    """float32 [d]."""
    directions: np.ndarray
    """float32 [r, d], orthogonal, strongest first. r is 0 for a single frame."""
    leftover: float

    @classmethod
    def of(cls, features: ArrayLike, rank: int = RANK) -> Summary:
        """Summarise features [n, d]."""
        rows = as_features(features).astype(np.float64)
        if not len(rows):
            raise EdgeError("A summary needs at least one row of features, and found none.")
        centre = rows.mean(axis=0)
        return cls(float(len(rows)), centre.astype(np.float32), *_truncate(rows - centre, rank))

    @classmethod
    def whole(cls, rows: np.ndarray, count: float) -> Summary:
        """Keep all the scatter of rows [n, d] that stand for `count` frames: n raw directions."""
        centre = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
        return cls(count, centre, (rows - centre) * np.float32((count / len(rows)) ** 0.5), 0.0)

    def truncated(self) -> Summary:
        """Reduce a `whole` summary to its main directions."""
        return Summary(self.count, self.centre, *_truncate(self.directions.astype(float), RANK))

    @property
    def trace(self) -> float:
        """The sum of the frames' squared distances from the centre."""
        return float(np.vdot(self.directions, self.directions)) + self.leftover * len(self.centre)

    def __add__(self, other: Summary) -> Summary:
        """Pool two summaries: the count, the centre and the trace are exact."""
        as_features(other.centre[None], len(self.centre))
        count = self.count + other.count
        gap = other.centre.astype(np.float64) - self.centre
        between = gap * np.sqrt(self.count * other.count / count)
        directions, leftover = _truncate(
            np.vstack([self.directions, other.directions, between]),
            max(RANK, len(self.directions), len(other.directions)),
        )
        centre = (self.centre + gap * (other.count / count)).astype(np.float32)
        return Summary(count, centre, directions, self.leftover + other.leftover + leftover)

    def draw(self, pairs: int, seed: int) -> np.ndarray:
        """Return [2 * pairs, d] Gaussian points, mirrored so that their mean is the centre.

        They depend on the summary and the seed alone, not on its name or on other classes.
        """
        rng = np.random.default_rng([seed, zlib.crc32(self.centre.tobytes())])
        noise = rng.standard_normal((pairs, len(self.directions)), np.float32) @ self.directions
        noise += self.leftover**0.5 * rng.standard_normal(noise.shape, np.float32)
        noise /= self.count**0.5
        return np.concatenate([self.centre + noise, self.centre - noise]).astype(np.float32)


def points_for(
    summaries: list[Summary], columns: np.ndarray, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Yield rows that stand for each summary, their columns, and the frames that each row is."""
    for summary, column in zip(summaries, columns, strict=True):
        yield summary.draw(PAIRS, seed), np.full(2 * PAIRS, column), summary.count / (2 * PAIRS)


def _truncate(rows: np.ndarray, rank: int) -> tuple[np.ndarray, float]:
    """Fit directions and a leftover to `rows.T @ rows`, as probabilistic PCA does."""
    count, dimensions = rows.shape
    few = count < dimensions  # The smaller of the two Gram matrices has the same eigenvalues.
    energies, vectors = np.linalg.eigh(rows @ rows.T if few else rows.T @ rows)
    kept = min(rank, int(np.sum(energies > 1e-10 * energies[-1])))
    energies, vectors = energies[::-1], vectors[:, ::-1][:, :kept].T
    strongest = energies[:kept, None]
    axes = vectors @ rows / np.sqrt(strongest) if few else vectors
    leftover = max(float(energies[kept:].sum()), 0.0) / max(dimensions - kept, 1)
    # An eigenvector's sign is arbitrary. Fixing it lets equal summaries draw equal points.
    signs = np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))
    directions = axes * signs * np.sqrt(np.maximum(strongest - leftover, 0))
    return directions.astype(np.float32), leftover
