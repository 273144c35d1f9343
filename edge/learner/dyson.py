"""DYSON with its projection solved exactly from running sums: no buffer and no replay."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from edge.errors import EdgeError
from edge.learner.arrays import blocks, lengths
from edge.learner.base import SummaryClassifier
from edge.learner.formula import Formula
from edge.learner.geometry import Geometry
from edge.learner.lift import Lift
from edge.learner.mixup import Mixup
from edge.learner.shapes import Shapes
from edge.learner.solution import Solution
from edge.learner.summary import PAIRS, Summary, points_for
from edge.learner.sums import Scatter, product, whiten

MAX_WIDTH = 16384
SHAPE_WEIGHT = 3
LIFTED_AT_ONCE = 32
"""Summaries, each of which becomes `2 * PAIRS` rows as long as the width."""


class Dyson(SummaryClassifier):
    """Scores are cosines to the class centres, whitened by the within-class covariance C.

    The whitening uses `(1 - shrinkage) * C + shrinkage * mean(diag(C)) * I`, and nothing is
    centred. Unless it is given, the shrinkage falls as frames come.

    With a `width` the scores only rank the classes. The cosine is then taken behind that many
    random ReLU units, about the mean of the centres, and `shapes` adds a quadratic term.
    """

    def __init__(
        self,
        *,
        width: int = 0,
        shrinkage: float | None = None,
        shapes: bool = True,
        mixup: float | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__()
        if not 0 <= width <= MAX_WIDTH:
            raise EdgeError(f"Expected a width from 0 to {MAX_WIDTH}, and found {width}.")
        if shrinkage is not None and not 0 <= shrinkage <= 1:
            raise EdgeError(f"Expected a shrinkage from 0 to 1, and found {shrinkage}.")
        self._width, self._shrinkage, self._seed = width, shrinkage, seed
        self._sums = Scatter()
        self._shapes = Shapes() if shapes and width else None
        self._mixup = None if mixup is None else Mixup(mixup, seed)
        self._geometry = Geometry(seed=seed)
        self._lift: Lift | None = None
        self._solution: Solution | None = None

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (self._sums, self._shapes, self._mixup) if part)

    @property
    def centres(self) -> np.ndarray:
        """The mean of each class [K, d], in the order of `labels`."""
        return self._sums.centres

    @property
    def prototypes(self) -> np.ndarray:
        """The classes' corners [K, p] of the simplex (Eq. 11), in the order of `labels`."""
        return self._geometry.prototypes(self._sums.centres) if self._columns else np.zeros((0, 0))

    def project(self, features: ArrayLike) -> np.ndarray:
        """Return the features [n, p] aligned to the geometry: the paper's g(f).

        The nearest prototype (Eq. 8) is the class with the best score, because all prototypes
        meet at one angle. Scoring therefore never needs to build them.
        """
        return self.scores(features) @ self.prototypes

    def without(self, summaries: Mapping[Any, Summary]) -> Dyson | None:
        """Return a copy less classes that were each one summary; None if it would not be exact."""
        columns = np.array([self._columns[label] for label in summaries], int)
        taken, shapes = list(summaries.values()), None
        if self._mixup:
            return None
        if self._lift:
            plain, taken = self._stand_ins(taken, self._lift)
            if self._shapes and (shapes := self._shapes.without(plain, columns)) is None:
                return None
        if (sums := self._sums.without(taken, columns)) is None:
            return None
        rest = copy.copy(self)
        rest._sums, rest._shapes, rest._solution, rest._columns = sums, shapes, None, {}
        rest._geometry = Geometry(seed=self._seed)
        rest._number([label for label in self._columns if label not in summaries])
        return rest

    def tail(self, count: int) -> Dyson:
        """Return a learner that scores as if it had seen only the last `count` of each row.

        It shares this one's sums, so neither may learn any more. It needs a learner of no width.
        """
        part = Dyson(shrinkage=self._shrinkage, seed=self._seed)
        part._sums, part._dimensions, part._columns = self._sums.tail(count), count, self._columns
        return part

    def formula(self) -> Formula:
        weights = self._solve().weights
        if not self._lift:
            return Formula(weights, np.zeros(len(weights)))
        offsets = -weights @ self._solve().origin
        if not self._shapes:
            return Formula(weights, offsets, self._lift.weights)
        rows, shifts, constants = self._shapes.solution()
        scales = np.full(shifts.shape[1], SHAPE_WEIGHT**0.5)
        scales[0] = SHAPE_WEIGHT
        squares = rows.reshape(*shifts.shape, -1) * scales[:, None], shifts * scales
        return Formula(weights, offsets + SHAPE_WEIGHT * constants, self._lift.weights, squares)

    def whitening(self) -> np.ndarray:
        """Return L^-1 [p, p]. With no width, a score is the formula's over `|L^-1 x|`."""
        factor = self._solve().factor
        return whiten(factor, np.eye(len(factor), dtype=np.float32)).T

    def jacobian(self) -> np.ndarray:
        slope = None
        if self._lift:  # At the middle of the classes, half of the units are on.
            activity = self._solve().origin
            on = activity >= np.median(activity)
            slope = self._lift.weights * on[:, None] / np.float32(on.sum() ** 0.5)
        return self._sums.whitening(self._solve().factor, slope)

    def _begin(self, sample: np.ndarray) -> None:
        self._solution = None
        if self._width and not self._lift:
            self._lift = Lift(sample, self._width, self._seed)

    def _learn(self, rows: np.ndarray, columns: np.ndarray) -> None:
        self._begin(rows)
        order = np.argsort(columns, kind="stable")  # Few classes to a block is less work.
        for block in blocks(len(rows)):
            part, owners = rows[order[block]], columns[order[block]]
            if self._lift:
                part = self._lift.normalised(part)
                if self._shapes:
                    self._shapes.add(part, owners)
                part = self._lift(part)
            self._sums.add(part, owners)
        if self._mixup:
            self._mixup.scatter(self._sums, rows, columns, lift=self._lift)

    def _learn_summaries(self, summaries: list[Summary], columns: np.ndarray) -> None:
        self._begin(np.array([summary.centre for summary in summaries]))
        if self._lift:
            for block in blocks(len(summaries), LIFTED_AT_ONCE):
                plain, lifted = self._stand_ins(summaries[block], self._lift)
                self._sums.add_summaries(lifted, columns[block])
                if self._shapes:
                    self._shapes.add_summaries(plain, columns[block])
        else:
            self._sums.add_summaries(summaries, columns)
        if self._mixup:
            for points in points_for(summaries, columns, self._seed):
                self._mixup.scatter(self._sums, *points, self._lift)

    def _stand_ins(
        self, summaries: list[Summary], lift: Lift
    ) -> tuple[list[Summary], list[Summary]]:
        """Return the sums of points drawn for each summary: before the lift, and behind it."""
        points = lift.normalised(np.vstack([each.draw(PAIRS, self._seed) for each in summaries]))
        counts = [each.count for each in summaries]
        plain, lifted = (
            list(map(Summary.whole, np.split(rows, len(counts)), counts, strict=True))
            for rows in (points, lift(points))
        )
        return plain, lifted

    def _solve(self) -> Solution:
        if self._solution is None:
            self._solution = Solution(self._sums, self._shrinkage, bool(self._width))
        return self._solution

    def _scores(self, rows: np.ndarray) -> np.ndarray:
        if self._width:
            return self._ranks(rows)
        solution = self._solve()
        whitened = whiten(solution.factor, rows)
        return np.clip(product(whitened, solution.directions) / lengths(whitened), -1, 1)

    def _ranks(self, rows: np.ndarray) -> np.ndarray:
        solution = self._solve()
        if not self._lift:
            return product(rows, solution.weights)
        rows = self._lift.normalised(rows)
        ranks = product(self._lift(rows) - solution.origin.astype(np.float32), solution.weights)
        return ranks + SHAPE_WEIGHT * self._shapes.scores(rows) if self._shapes else ranks
