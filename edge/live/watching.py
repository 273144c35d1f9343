"""A camera's frames through the pipeline, with track numbers that are never used twice."""

from concurrent.futures import Executor
from dataclasses import replace

from edge.recogniser import Recogniser
from edge.results import Prediction
from edge.sources import Frame


class Watching:
    def __init__(self, recogniser: Recogniser, searcher: Executor) -> None:
        self._recogniser, self._searcher = recogniser, searcher
        self._highest = 0
        self.start_afresh()

    def start_afresh(self) -> None:
        """Forget what was in view. A new watch counts from 1, so its numbers are raised."""
        self._watch, self._raised = self._recogniser.watch(self._searcher), self._highest

    def predict(self, frame: Frame) -> Prediction:
        answer = self._watch.predict(frame.rgb, frame.seconds or 0.0)
        objects = tuple(
            replace(o, track=o.track and o.track + self._raised) for o in answer.objects
        )
        self._highest = max([self._highest, *(each.track or 0 for each in objects)])
        return replace(answer, objects=objects)
