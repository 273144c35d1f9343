"""One learner for each view, whose labels are the looks in the memory."""

import copy
from functools import partial
from typing import Any

import numpy as np

from edge.errors import EdgeError
from edge.learner import Dyson, SummaryLearner, make_learner
from edge.memory.looks import Look
from edge.views import OBJECT, SCENE


class Panel:
    def __init__(self, learner: str, width: int = 0, **switches: Any) -> None:
        self._make = partial(_make, learner, width, switches)
        self.learners = {view: self._make() for view in (OBJECT, SCENE)}
        self.columns: dict[str, np.ndarray] = {}
        """For each view, the learner's column of each look."""

    def within(self, keys: set[str], gone: dict[str, Look]) -> Panel:
        """Return a panel that knows no look but `keys`, and leave this one as it is.

        A view's learner takes out the looks that are `gone` if it can, and else starts afresh.
        """
        panel = copy.copy(self)
        panel.learners = dict(self.learners)
        for view, learner in self.learners.items():
            if extra := set(learner.labels) - keys:
                rest = None
                if isinstance(learner, Dyson) and extra <= gone.keys():
                    rest = learner.without({key: gone[key].views[view] for key in extra})
                panel.learners[view] = rest or self._make()
        return panel

    def lacks(self, keys: set[str], with_scenes: set[str]) -> set[str]:
        known = {view: set(learner.labels) for view, learner in self.learners.items()}
        return (keys - known[OBJECT]) | (with_scenes - known[SCENE])

    def learn(self, looks: dict[str, Look]) -> None:
        """Learn what is not yet known."""
        for view, learner in self.learners.items():
            new = looks.keys() - learner.labels
            learner.learn_summaries(
                {k: looks[k].views[view] for k in new if view in looks[k].views}
            )

    def arrange(self, keys: list[str]) -> None:
        """Set the order of the scores. A look that lacks a view takes any column there."""
        self.columns = {}
        for view, learner in self.learners.items():
            columns = {key: column for column, key in enumerate(learner.labels)}
            self.columns[view] = np.array([columns.get(key, 0) for key in keys], int)

    def scores(self, view: str, features: np.ndarray) -> np.ndarray:
        """Return a score for each look: [d] to [L], or [n, d] to [n, L]."""
        scores = self.learners[view].scores(np.atleast_2d(features))[:, self.columns[view]]
        return scores.reshape(*features.shape[:-1], -1).astype(float)


def _make(name: str, width: int, switches: dict) -> SummaryLearner:
    learner = make_learner(name, width=width, **switches)
    if not isinstance(learner, SummaryLearner):
        raise EdgeError(f"{name} keeps every frame, so it is for `eval` alone. Choose another.")
    return learner
