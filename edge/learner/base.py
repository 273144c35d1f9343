"""What every learner offers, and the checks and bookkeeping that they share."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from edge.errors import EdgeError
from edge.learner.arrays import as_features, blocks
from edge.learner.formula import Formula
from edge.learner.summary import Summary


class Learner(Protocol):
    """A classifier of feature rows, to which new labels may come at any time."""

    @property
    def labels(self) -> list[Any]:
        """The classes seen so far, in the order of the score columns."""

    @property
    def nbytes(self) -> int:
        """The size of what must be kept to go on learning."""

    def learn(self, features: ArrayLike, labels: Sequence[Hashable]) -> None:
        """Learn from features [n, d] and their n labels."""

    def scores(self, features: ArrayLike) -> np.ndarray:
        """Return [n, K] scores; higher is better."""

    def predict(self, features: ArrayLike) -> list[Any]:
        """Return the best label for each row."""


@runtime_checkable
class SummaryLearner(Learner, Protocol):
    """A learner that needs no frames, and so can be rebuilt from a memory."""

    def learn_summaries(self, summaries: Mapping[Any, Summary]) -> None:
        """Learn the frames that the summaries stand for, whatever the mapping's order."""

    def copy(self) -> Self:
        """Return a learner that can go on learning while this one is read."""

    def formula(self) -> Formula:
        """Return the arrays that rank the classes."""

    def jacobian(self) -> np.ndarray:
        """Return the slope [p, d] of the map from features to where classes are compared.

        It is scaled so that a learner which leaves the features alone gives the identity.
        """


class Classifier(ABC):
    """Checks the input and numbers the labels, so that a subclass is only its maths."""

    def __init__(self) -> None:
        self._columns: dict[Hashable, int] = {}
        self._dimensions: int | None = None

    @property
    def labels(self) -> list[Any]:
        return list(self._columns)

    def learn(self, features: ArrayLike, labels: Sequence[Hashable]) -> None:
        rows = as_features(features, self._dimensions)
        if isinstance(labels, str) or len(labels) != len(rows):
            found = "one string" if isinstance(labels, str) else len(labels)
            raise EdgeError(f"Expected {len(rows)} labels, one for each row, and found {found}.")
        if len(rows):
            columns = self._number(labels.tolist() if isinstance(labels, np.ndarray) else labels)
            self._dimensions = rows.shape[1]
            self._learn(rows, columns)

    def scores(self, features: ArrayLike) -> np.ndarray:
        rows = as_features(features, self._dimensions)
        scores = np.empty((len(rows), len(self._columns)), np.float32)
        if self._columns:
            for block in blocks(len(rows)):
                scores[block] = self._scores(rows[block])
        return scores

    def predict(self, features: ArrayLike) -> list[Any]:
        rows = as_features(features, self._dimensions)
        labels = self.labels
        if not labels:
            raise EdgeError("The learner knows no class yet. Call learn() first.")
        return [
            labels[column]
            for block in blocks(len(rows))
            for column in self._ranks(rows[block]).argmax(axis=1)
        ]

    def _number(self, labels: Sequence[Hashable]) -> np.ndarray:
        for label in dict.fromkeys(labels):
            self._columns.setdefault(label, len(self._columns))
        return np.array([self._columns[label] for label in labels])

    @abstractmethod
    def _learn(self, rows: np.ndarray, columns: np.ndarray) -> None: ...

    @abstractmethod
    def _scores(self, rows: np.ndarray) -> np.ndarray: ...

    def _ranks(self, rows: np.ndarray) -> np.ndarray:
        """Return anything that orders each row's classes as its scores do."""
        return self._scores(rows)


class SummaryClassifier(Classifier):
    """A classifier that also learns from summaries."""

    def copy(self) -> Self:
        # Labels are not copied one by one, which would take longer than the arrays.
        return copy.deepcopy(self, {id(self._columns): dict(self._columns)})

    def learn_summaries(self, summaries: Mapping[Any, Summary]) -> None:
        if not summaries:
            return
        labels = sorted(summaries, key=repr)  # Labels of mixed types have no order of their own.
        ordered = [summaries[label] for label in labels]
        dimensions = self._dimensions or len(ordered[0].centre)
        for summary in ordered:
            as_features(summary.centre[None], dimensions)
        self._dimensions = dimensions
        self._learn_summaries(ordered, self._number(labels))

    @abstractmethod
    def _learn_summaries(self, summaries: list[Summary], columns: np.ndarray) -> None: ...
