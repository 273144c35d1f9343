"""One zone's state on video. It is judged when it has changed, and has come to rest."""

import math
from concurrent.futures import Executor, Future
from typing import TYPE_CHECKING

import cv2
import numpy as np

from edge.answer import threshold
from edge.candidate import Ranking
from edge.results import Prediction
from edge.track.steady import Steady
from edge.track.stillness import VIEW_CELLS, StillView

if TYPE_CHECKING:
    from edge.recogniser import Recogniser

REST_SECONDS = 0.25
"""A changed zone is judged once it has been still this long, so that a passer-by is not."""
RESTLESS_SECONDS = 1.0
"""Or after this long, since a state may be one that moves, such as a running fan."""
MEMORY_SECONDS, HOLD_SECONDS = 1.0, 3.0
"""See `Steady`: a new state takes over in about the first, and a hidden one lasts the second."""
CELL = 6
"""Pixels to a side that are averaged, so that a small zone's noise is not taken for change."""


class State:
    def __init__(
        self, recogniser: Recogniser, states: tuple[str, ...], executor: Executor | None
    ) -> None:
        self._recogniser, self._states, self._executor = recogniser, states, executor
        self._classifier = recogniser.classifier
        self._steady = Steady(MEMORY_SECONDS, HOLD_SECONDS)
        self._ranking: Ranking | None = None
        self._job: Future[Prediction] | None = None
        self._judged: StillView | None = None
        self._resting: StillView | None = None
        self._matched = self._moved = -math.inf
        self._afresh = True

    def update(self, crop: np.ndarray, seconds: float) -> tuple[str | None, float] | None:
        """Return the state and its score, or None until the first judgement is in."""
        if self._recogniser.classifier is not self._classifier:
            self._follow_the_memory()
        if self._job and self._job.done():
            job, self._job = self._job, None
            self._take(job.result())
        view = _view(crop)
        if self._due(view, seconds) and not self._job:
            self._judged, self._matched = view, seconds
            if self._executor:
                self._job = self._executor.submit(self._recogniser.judge, crop, self._states)
            else:
                self._take(self._recogniser.judge(crop, self._states))
        if self._ranking is None:
            return None
        ranking = self._steady.update(self._ranking, seconds, threshold(self._recogniser.caution))
        return self._steady.label, ranking[0][1] if ranking else 0.0

    def _follow_the_memory(self) -> None:
        """The state stands until it is judged again, unless its class is gone."""
        if self._job:
            self._job.cancel()
        self._classifier, self._afresh = self._recogniser.classifier, True
        self._job = self._judged = None
        if any(name not in self._classifier.names for name, _ in self._ranking or ()):
            self._ranking = ()
            self._steady.reset()

    def _take(self, judged: Prediction) -> None:
        if self._afresh:
            self._steady.reset()
        self._ranking, self._afresh = judged.ranking, False

    def _due(self, view: StillView, seconds: float) -> bool:
        if not (self._resting and self._resting.matches(view)):
            self._resting, self._moved = view, seconds
        if self._judged is None:
            return True
        if self._judged.matches(view):
            self._matched = seconds
            return False
        return seconds - self._moved >= REST_SECONDS or seconds - self._matched >= RESTLESS_SECONDS


def _view(crop: np.ndarray) -> StillView:
    cells = np.clip(np.array(crop.shape[1::-1]) // CELL, 1, VIEW_CELLS).tolist()
    return StillView(cv2.resize(crop, cells, interpolation=cv2.INTER_AREA))
