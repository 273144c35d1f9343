"""One learner for each view, whose labels are the looks in the memory."""

import copy
from collections.abc import Mapping, Sequence, Set
from functools import partial
from typing import Any, cast

import numpy as np

from edge.errors import EdgeError
from edge.learner import Dyson, SummaryLearner, make_learner
from edge.memory.looks import Look
from edge.views import VIEWS

ORDERED_LEARNERS = {"dyson-sgd"}
"""These depend on the order of teaching, so they start afresh at each change."""


class Panel:
    """`less` starts a later panel, which may `learn` until it is `arranged`. Then it is fixed."""

    def __init__(
        self, learner: str, width: int = 0, views: Sequence[str] = VIEWS, **switches: Any
    ) -> None:
        self._make = partial(_make, learner, width, switches)
        self._ordered = learner in ORDERED_LEARNERS
        self.learners = {view: self._make() for view in views}
        self.columns = {view: np.zeros(0, int) for view in views}
        """For each view, the learner's column of each look, or -1 if the look lacks the view."""
        self._shared: set[str] = set()
        """The views whose learners an earlier panel still reads."""

    def less(self, left: Set[str], gone: Mapping[str, Look]) -> Panel:
        """Return a panel without the looks that have `left`, of which `gone` could be read.

        A view's learner takes them out if it can, and else starts afresh.
        """
        panel = copy.copy(self)
        panel.learners, panel._shared = dict(self.learners), set()
        for view, learner in self.learners.items():
            extra = sorted(left & set(learner.labels)) if left else []
            if extra and isinstance(learner, Dyson) and gone.keys() >= set(extra):
                rest = learner.without({key: gone[key].views[view] for key in extra})
                panel.learners[view] = rest or self._make()
            elif extra or self._ordered:
                panel.learners[view] = self._make()
            else:
                panel._shared.add(view)
        return panel

    def lacks(self, looks: Mapping[str, Set[str]]) -> set[str]:
        """Return those of `looks`, given as each one's views, that a fresh learner must read."""
        fresh = {view for view, learner in self.learners.items() if not learner.labels}
        return {key for key, views in looks.items() if not fresh.isdisjoint(views)}

    def learn(self, looks: Mapping[str, Look]) -> None:
        """Give each view's learner those of the looks that it does not have."""
        for view, learner in self.learners.items():
            keys = looks.keys() - learner.labels
            if new := {key: looks[key].views[view] for key in keys if view in looks[key].views}:
                if view in self._shared:
                    self._shared.remove(view)
                    self.learners[view] = learner.copy()
                self.learners[view].learn_summaries(new)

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
