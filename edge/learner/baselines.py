"""The learners that DYSON is measured against."""

import numpy as np
from scipy.linalg import cho_solve

from edge.learner.arrays import blocks, unit
from edge.learner.base import Classifier, SummaryClassifier
from edge.learner.formula import Formula
from edge.learner.mixup import Mixup
from edge.learner.summary import Summary, points_for
from edge.learner.sums import Centres, Scatter, product


class _Discriminant[Sums: Centres](SummaryClassifier):
    """Scores `w.x - w.c / 2` for each class's centre c and weights w, from running sums."""

    def __init__(self, sums: Sums) -> None:
        super().__init__()
        self._sums = sums
        self._solution: Formula | None = None

    @property
    def nbytes(self) -> int:
        return self._sums.nbytes

    def _learn(self, rows: np.ndarray, columns: np.ndarray) -> None:
        self._solution = None
        for block in blocks(len(rows)):
            self._sums.add(rows[block], columns[block])

    def _learn_summaries(self, summaries: list[Summary], columns: np.ndarray) -> None:
        self._solution = None
        self._sums.add_summaries(summaries, columns)

    def _weights(self, centres: np.ndarray) -> np.ndarray:
        return centres

    def formula(self) -> Formula:
        if self._solution is None:
            centres = self._sums.centres.astype(np.float32)
            weights = self._weights(centres)
            self._solution = Formula(weights, -np.einsum("kd,kd->k", weights, centres) / 2)
        return self._solution

    def _scores(self, rows: np.ndarray) -> np.ndarray:
        return product(rows, self.formula().weights) + self.formula().offsets


class NearestCentre(_Discriminant[Centres]):
    """The nearest class mean. Scores are minus the squared Euclidean distances."""

    def __init__(self) -> None:
        super().__init__(Centres())

    def jacobian(self) -> np.ndarray:
        return np.eye(self._sums.centres.shape[1], dtype=np.float32)

    def _scores(self, rows: np.ndarray) -> np.ndarray:
        return 2 * super()._scores(rows) - np.square(rows).sum(axis=1, keepdims=True)


class StreamingLda(_Discriminant[Scatter]):
    """Streaming LDA (Hayes and Kanan, 2020), with the covariance kept exactly."""

    SHRINKAGE = 1e-4

    def __init__(self, *, mixup: float | None = None, seed: int = 0) -> None:
        super().__init__(Scatter())
        self._mixup, self._seed = None if mixup is None else Mixup(mixup, seed), seed

    @property
    def nbytes(self) -> int:
        return super().nbytes + (self._mixup.nbytes if self._mixup else 0)

    def jacobian(self) -> np.ndarray:
        return self._sums.whitening(self._factor())

    def _learn(self, rows: np.ndarray, columns: np.ndarray) -> None:
        super()._learn(rows, columns)
        if self._mixup:
            self._mixup.scatter(self._sums, rows, columns)

    def _learn_summaries(self, summaries: list[Summary], columns: np.ndarray) -> None:
        super()._learn_summaries(summaries, columns)
        if self._mixup:
            for points in points_for(summaries, columns, self._seed):
                self._mixup.scatter(self._sums, *points)

    def _factor(self) -> np.ndarray:
        return self._sums.factor(1 - self.SHRINKAGE, self.SHRINKAGE)

    def _weights(self, centres: np.ndarray) -> np.ndarray:
        return cho_solve((self._factor(), True), centres.T, check_finite=False).T


class NearestNeighbours(Classifier):
    """A vote of the ten nearest frames by cosine. It keeps every frame, so is for evaluation."""

    NEIGHBOURS = 10
    TEMPERATURE = 0.07
    """Votes weigh exp(cosine / temperature), so that a class with one frame can still win."""

    def __init__(self) -> None:
        super().__init__()
        self._buffer: list[tuple[np.ndarray, np.ndarray]] = []

    @property
    def nbytes(self) -> int:
        return sum(rows.nbytes + columns.nbytes for rows, columns in self._buffer)

    def _learn(self, rows: np.ndarray, columns: np.ndarray) -> None:
        self._buffer.append((unit(rows), columns))

    def _scores(self, rows: np.ndarray) -> np.ndarray:
        if len(self._buffer) > 1:
            kept, columns = zip(*self._buffer, strict=True)
            self._buffer = [(np.concatenate(kept), np.concatenate(columns))]
        frames, owners = self._buffer[0]
        count = min(self.NEIGHBOURS, len(frames))
        votes = np.zeros((len(rows), len(self._columns)), np.float32)
        for block in blocks(len(rows), 128):
            cosines = unit(rows[block]) @ frames.T
            nearest = np.argpartition(cosines, -count, axis=1)[:, -count:]
            weights = np.exp(np.take_along_axis(cosines, nearest, axis=1) / self.TEMPERATURE)
            np.add.at(votes[block], (np.arange(len(nearest))[:, None], owners[nearest]), weights)
        return votes / votes.sum(axis=1, keepdims=True)
