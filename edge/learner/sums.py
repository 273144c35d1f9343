"""Running sums over a stream: the same, up to rounding, in any order."""

import copy

import numpy as np
from scipy.linalg import LinAlgError, blas, lapack

from edge.learner.arrays import blocks, grown
from edge.learner.summary import Summary


class Centres:
    """The count and the mean of each class."""

    def __init__(self) -> None:
        self.counts: np.ndarray = np.zeros(0)
        self.centres: np.ndarray = np.zeros((0, 0), np.float32)
        """float32 for as long as that is exact: while each class is one summary."""

    @property
    def nbytes(self) -> int:
        return self.counts.nbytes + self.centres.nbytes

    def add(self, rows: np.ndarray, columns: np.ndarray) -> None:
        """Add rows [n, d] to the classes `columns` [n]."""
        present, inverse, counts = np.unique(columns, return_inverse=True, return_counts=True)
        means = np.stack([rows[columns == c].mean(axis=0, dtype=np.float64) for c in present])
        deviations = rows - means.astype(np.float32)[inverse]
        self._spread(deviations, columns, 1.0)
        self._pool(present, counts, means)

    def add_summaries(self, summaries: list[Summary], columns: np.ndarray) -> None:
        counts = np.array([summary.count for summary in summaries], np.float64)
        means = np.array([summary.centre for summary in summaries])
        if columns.min() < len(self.counts):
            return self._pool(columns, counts, means)
        self._grow(columns, means.shape[1])
        self.counts[columns], self.centres[columns] = counts, means

    def _grow(self, columns: np.ndarray, dimensions: int) -> None:
        self.counts = grown(self.counts, columns.max() + 1)
        self.centres = grown(self.centres.reshape(-1, dimensions), len(self.counts))

    def _pool(self, columns: np.ndarray, counts: np.ndarray, means: np.ndarray) -> None:
        """Merge by Chan's update, which unlike raw second moments loses no digits in float32."""
        self._grow(columns, means.shape[1])
        self.centres = self.centres.astype(np.float64, copy=False)
        before = self.counts[columns]
        share = counts / (before + counts)
        gaps = means - self.centres[columns]
        self.centres[columns] += gaps * share[:, None]
        self.counts[columns] += counts
        old = before > 0
        if old.any():
            between = gaps[old] * np.sqrt(before * share)[old, None]
            self._spread(between.astype(np.float32), columns[old], 1.0)

    def _spread(self, deviations: np.ndarray, columns: np.ndarray, weight: float) -> None:
        """Take in deviations from the centres. Only subclasses keep anything of them."""


class Spreads(Centres):
    """Also each class's variance along each dimension."""

    def __init__(self) -> None:
        super().__init__()
        self._squares = np.zeros((0, 0), np.float32)

    @property
    def nbytes(self) -> int:
        return super().nbytes + self._squares.nbytes

    def deviations(self, columns: np.ndarray) -> np.ndarray:
        """Return the standard deviations [n, d] of the classes `columns`."""
        return np.sqrt(self._squares[columns] / self.counts[columns, None].astype(np.float32))

    def _spread(self, deviations: np.ndarray, columns: np.ndarray, weight: float) -> None:
        self._squares = grown(self._squares.reshape(-1, deviations.shape[1]), columns.max() + 1)
        for column in np.unique(columns):
            self._squares[column] += weight * np.square(deviations[columns == column]).sum(axis=0)


class Scatter(Centres):
    """Also the within-class scatter, pooled over the classes.

    The products and the factorisation all go through SciPy. NumPy's wheel has a BLAS of its own,
    and the two pools of threads slow each other down when calls alternate.
    """

    def __init__(self) -> None:
        super().__init__()
        self._lower = np.zeros((0, 0), np.float32)  # Only the lower triangle is filled.
        self._blends = 0.0
        self._subtracted = 0.0

    @property
    def nbytes(self) -> int:
        return super().nbytes + self._lower.nbytes

    @property
    def variance(self) -> float:
        """The mean of the within-class covariance's diagonal."""
        return self._trace / len(self._lower) / self._weight

    @property
    def _trace(self) -> float:
        return float(self._lower.trace(dtype=np.float64))

    @property
    def _weight(self) -> float:
        return float(self.counts.sum()) + self._blends

    def add_summaries(self, summaries: list[Summary], columns: np.ndarray) -> None:
        self._spread_summaries(summaries, columns, 1.0)
        super().add_summaries(summaries, columns)

    def add_blends(self, misses: np.ndarray, weight: float = 1.0) -> None:
        """Count as scatter how far blends [n, d] lie from the same blends of the centres."""
        self._spread(misses, np.zeros(0, int), weight)
        self._blends += weight * len(misses)

    def without(self, summaries: list[Summary], columns: np.ndarray) -> Scatter | None:
        """Return a copy less classes that were each one summary; None if rounding would show."""
        subtracted = sum(summary.trace for summary in summaries)
        if self._subtracted + subtracted >= self._trace - subtracted:
            return None
        rest = copy.copy(self)
        rest.counts, rest.centres = (np.delete(x, columns, 0) for x in (self.counts, self.centres))
        rest._lower, rest._subtracted = self._lower.copy("F"), self._subtracted + subtracted
        rest._spread_summaries(summaries, columns, -1.0)
        return rest

    def tail(self, count: int) -> Scatter:
        """Return the sums of the last `count` dimensions alone."""
        part = copy.copy(self)
        part.centres, part._lower = self.centres[:, -count:], self._lower[-count:, -count:]
        return part

    def whitening(self, factor: np.ndarray, slope: np.ndarray | None = None) -> np.ndarray:
        """Return `L^-1 @ slope`, scaled so that a covariance with no shape changes nothing."""
        slope = np.eye(len(factor), dtype=np.float32) if slope is None else slope
        scale = np.sqrt(np.square(factor).sum(axis=1).mean())
        return scale * whiten(factor, slope.T).T

    def shrunk_factor(self, shrinkage: float | None) -> np.ndarray:
        """Factorise the covariance shrunk towards its mean variance.

        By default the plain metric counts for as many frames as there are dimensions.
        """
        if shrinkage is None:
            dimensions = len(self._lower)
            shrinkage = float(np.clip(dimensions / (dimensions + self.counts.sum()), 0.02, 0.5))
        return self.factor(1 - shrinkage, shrinkage * self.variance)

    def factor(self, scale: float, ridge: float) -> np.ndarray:
        """Return the lower Cholesky factor of `scale * covariance + ridge * I`."""
        # With no scatter at all the metric is the plain one, and rounding never outweighs it.
        rounding = float(np.finfo(np.float32).eps) * len(self._lower) * self.variance
        energy = float(np.einsum("kd,kd->", self.centres, self.centres)) / self.centres.size
        ridge = max(ridge, rounding, 1e-8 * energy) or 1.0
        matrix = self._lower * np.float32(scale / self._weight)
        matrix[np.diag_indices_from(matrix)] += ridge
        # SciPy's own wrapper spends as long on copying the matrix as on factorising it.
        factor, failed = lapack.spotrf(matrix, lower=True, clean=False, overwrite_a=True)
        if failed:
            raise LinAlgError("The covariance is not positive definite.")
        return factor

    def _spread_summaries(self, summaries: list[Summary], columns: np.ndarray, sign: float) -> None:
        for block in blocks(len(summaries), 128):
            directions = np.concatenate([summary.directions for summary in summaries[block]])
            self._spread(directions, columns, sign)
        self._lower[np.diag_indices_from(self._lower)] += sign * sum(s.leftover for s in summaries)

    def _spread(self, deviations: np.ndarray, columns: np.ndarray, weight: float) -> None:
        if not self._lower.size:
            self._lower = np.zeros((deviations.shape[1],) * 2, np.float32, order="F")
        if len(deviations):
            self._lower = blas.ssyrk(
                weight, deviations.T, beta=1.0, c=self._lower, lower=True, overwrite_c=True
            )


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return `left @ right.T` for float32 rows, through SciPy's BLAS (see `Scatter`)."""
    if len(left) == 1:
        return blas.sgemv(1.0, right.T, left[0], trans=True)[None]
    return blas.sgemm(1.0, right.T, left.T, trans_a=True).T


def whiten(factor: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return L^-1 x for each row x, given a covariance's factor L."""
    if len(rows) == 1:  # The live case: the matrix routine would first repack the whole factor.
        return blas.strsv(factor, rows[0], lower=1)[None]
    return blas.strsm(1.0, factor, rows.T, lower=1).T


def unwhiten(factor: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Turn weights on whitened rows into weights on the rows themselves."""
    return blas.strsm(1.0, factor, weights.T, lower=1, trans_a=1).T
