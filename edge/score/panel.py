"""One learner for each view, whose labels are the looks in the memory."""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched
from typing import Any, cast

import numpy as np

from edge.errors import EdgeError
from edge.learner import Dyson, SummaryLearner, make_learner
from edge.memory.looks import Look
from edge.views import VIEWS

LOOKS_AT_ONCE = 128
ORDERED_LEARNERS = {"dyson-sgd"}
"""These depend on the order of teaching, so they start afresh at each change."""


class Panel:
    """It never changes. `updated` returns another, which shares the learners that it can."""

    def __init__(
        self, learner: str, width: int = 0, views: Sequence[str] = VIEWS, **switches: Any
    ) -> None:
        self._make, self._ordered = (
            partial(_make, learner, width, switches),
            learner in ORDERED_LEARNERS,
        )
        self.learners = {view: self._make() for view in views}
        self.columns = {view: np.zeros(0, int) for view in views}
        """For each view, the learner's column of each look, or -1 if the look lacks the view."""

    def updated(
        self, looks: dict[str, set[str]], read: Callable[[str], Look], gone: dict[str, Look]
    ) -> Panel:
        """Return a panel of `looks`, which gives each one's views by its key.

        A view's learner takes out the looks that are `gone` if it can, and else starts afresh.
        """
        panel, lacking = copy.copy(self), {}
        panel.learners = {}
        for view, learner in self.learners.items():
            keys = {key for key, views in looks.items() if view in views}
            extra = set(learner.labels) - keys
            if extra and isinstance(learner, Dyson) and extra <= gone.keys():
                learner = learner.without({k: gone[k].views[view] for k in extra}) or self._make()
            elif extra or self._ordered:
                learner = self._make()
            elif len(keys) > len(learner.labels):
                learner = copy.deepcopy(learner)
            panel.learners[view], lacking[view] = learner, keys - set(learner.labels)
        for block in batched(sorted(set().union(*lacking.values())), LOOKS_AT_ONCE, strict=False):
            new = {key: read(key).views for key in block}
            for view, learner in panel.learners.items():
                learner.learn_summaries({k: new[k][view] for k in lacking[view] & new.keys()})
        return panel

    def arranged(self, keys: list[str]) -> Panel:
        """Return the same panel, with its scores in the order of `keys`."""
        panel = copy.copy(self)
        panel.columns = {}
        for view, learner in self.learners.items():
            columns = {key: column for column, key in enumerate(learner.labels)}
            panel.columns[view] = np.array([columns.get(key, -1) for key in keys], int)
        return panel

    def tail(self, view: str, count: int) -> Panel:
        """Return a panel that reads only the last `count` features of one view."""
        panel, learner = copy.copy(self), cast(Dyson, self.learners[view])
        panel.learners = {view: learner.tail(count) if learner.labels else learner}
        return panel

    def scores(self, view: str, features: np.ndarray) -> np.ndarray:
        """Turn features [n, d] into a score for each look [n, L]: NaN where it lacks the view."""
        scores = self.learners[view].scores(features)
        return np.pad(scores, [(0, 0), (0, 1)], constant_values=np.nan)[:, self.columns[view]]


def _make(name: str, width: int, switches: dict) -> SummaryLearner:
    learner = make_learner(name, width=width, **switches)
    if not isinstance(learner, SummaryLearner):
        raise EdgeError(f"{name} keeps every frame, so it is for `eval` alone. Choose another.")
    return learner
