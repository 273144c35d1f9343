"""A quadratic score from each class's own strongest directions, on top of the shared spread."""

import numpy as np

from edge.learner.arrays import blocks
from edge.learner.summary import RANK, Summary
from edge.learner.sums import Scatter, product, unwhiten, whiten

MAX_SHARE = 0.25
PRIOR = 4
"""A class of n frames in d dimensions trusts its own directions by n / (n + PRIOR * d)."""


class Shapes:
    """Gaussian log-likelihoods, where a class's covariance is the shared one plus a low rank."""

    def __init__(self) -> None:
        self._sums = Scatter()
        self._summaries: dict[int, Summary] = {}
        self._solution: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None

    @property
    def nbytes(self) -> int:
        own = sum(s.centre.nbytes + s.directions.nbytes for s in self._summaries.values())
        return self._sums.nbytes + own

    def add(self, rows: np.ndarray, columns: np.ndarray) -> None:
        self._sums.add(rows, columns)
        for column in np.unique(columns):
            own = rows[columns == column]
            for block in blocks(len(own), 256):  # The cost of a summary is cubic in its rows.
                self._keep(column, Summary.of(own[block]))

    def add_summaries(self, summaries: list[Summary], columns: np.ndarray) -> None:
        """Take summaries that are `Summary.whole`."""
        self._sums.add_summaries(summaries, columns)
        for summary, column in zip(summaries, columns, strict=True):
            self._keep(column, summary.truncated())

    def without(self, summaries: list[Summary], columns: np.ndarray) -> Shapes | None:
        """As `Scatter.without`."""
        if (sums := self._sums.without(summaries, columns)) is None:
            return None
        rest, kept = Shapes(), np.delete(np.arange(len(self._summaries)), columns)
        rest._sums, rest._summaries = sums, dict(enumerate(self._summaries[k] for k in kept))
        return rest

    def _keep(self, column: int, new: Summary) -> None:
        old, self._solution = self._summaries.get(column), None
        self._summaries[column] = old + new if old else new

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """Return [n, K] log-likelihoods, less a term that is the same for every class."""
        weights, offsets, constants = self.solution()
        terms = product(rows, weights).reshape(len(rows), *offsets.shape) - offsets
        return terms[..., 0] + np.einsum("nkr,nkr->nk", terms[..., 1:], terms[..., 1:]) + constants

    def solution(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the terms' weights [K * (1 + r), d] and offsets [K, 1 + r], and constants [K]."""
        self._solution = self._solution or self._solve()
        return self._solution

    def _solve(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Apply Woodbury's identity: for each class, one linear row and RANK rows to square."""
        counts, centres = self._sums.counts, self._sums.centres.astype(np.float32)
        classes, dimensions = centres.shape
        shares = np.minimum(counts / (counts + PRIOR * dimensions), MAX_SHARE)
        rows = np.zeros((classes, 1 + RANK, dimensions), np.float32)
        rows[:, 0] = centres - centres.mean(axis=0)  # Changes no ranking, and saves digits.
        for column, summary in self._summaries.items():
            own = summary.directions * np.sqrt(shares[column] / counts[column])
            rows[column, 1 : 1 + len(own)] = own
        factor = self._sums.shrunk_factor(None)
        rows = whiten(factor, rows.reshape(-1, dimensions)).reshape(rows.shape)
        distances = np.square(rows[:, 0]).sum(axis=1)
        energies, axes = np.linalg.eigh(rows[:, 1:] @ rows[:, 1:].transpose(0, 2, 1))
        energies = np.maximum(energies, 0)
        rows[:, 1:] = axes.transpose(0, 2, 1) @ rows[:, 1:] / np.sqrt(2 + 2 * energies)[..., None]
        weights = unwhiten(factor, rows.reshape(-1, dimensions))
        offsets = np.einsum("krd,kd->kr", weights.reshape(rows.shape), centres)
        return weights, offsets, (distances - np.log1p(energies).sum(axis=1)) / 2
