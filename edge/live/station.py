"""One camera's loop: recognition on its newest frame, on a thread that nothing else holds up."""

import threading
import time
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

from edge.answer import LEAST
from edge.errors import EdgeError
from edge.events import Event, Journal, Presence
from edge.layout import Reading
from edge.live.browser import BrowserCamera, LiveCamera
from edge.live.desk import Desk
from edge.live.known import Refresher
from edge.live.lessons import LiveLesson
from edge.live.places import Places
from edge.live.tally import Tally
from edge.live.watching import Watching
from edge.results import Prediction
from edge.sources import Frame

FIRST_FRAME_SECONDS = 5.0
"""A camera that is still starting is not reported lost for this long."""


def describe(prediction: Prediction, frame: Frame | None) -> dict[str, Any]:
    """Return a prediction as the API gives it."""
    return {
        **(prediction.to_json(frame.in_original) if frame else prediction.to_json()),
        "size": frame and frame.size,
        "ranking": [{"name": name, "score": round(score, 4)} for name, score in prediction.ranking],
    }


@dataclass(frozen=True)
class Seen:
    frame: Frame | None = None
    prediction: Prediction = field(default_factory=Prediction)
    reading: Reading = field(default_factory=Reading)

    def names(self) -> set[str]:
        found, zones = self.prediction, self.reading.zones.values()
        named = [found.label, found.best, *(name for name, _ in found.ranking)]
        named += [each.label for each in found.objects] + [each.label for each in zones]
        return set(filter(None, named))


class Station:
    """Watches a camera, or teaches from it, while `run` lasts."""

    def __init__(
        self, name: str, camera: LiveCamera, places: Places, memory: Refresher, journal: Journal
    ) -> None:
        self.name, self.camera, self.places = name, camera, places
        self.desk = Desk(memory.recogniser, camera)
        self.presence, self.tally = Presence(), Tally()
        self._memory, self._journal = memory, journal
        self._seen = Seen()
        self._beat, self._lost = time.monotonic(), False

    @property
    def silence(self) -> float:
        """Seconds since the loop last went round."""
        return time.monotonic() - self._beat

    @property
    def seen(self) -> Seen:
        """The latest answer, which never holds a stale name."""
        seen = self._seen
        fresh = not self.camera.lost and seen.names() <= self._memory.known.classes.keys()
        return seen if fresh else Seen(seen.frame)

    def state(self) -> dict[str, Any]:
        desk, seen, lost = self.desk.describe(), self.seen, self.camera.lost
        layout = self.places.layout
        zones = seen.reading.to_json()["zones"]
        return {
            "frames": self.tally.frames,
            "frame": seen.frame and seen.frame.index,
            "frames_carried": self.tally.carried,
            "fps": 0 if lost else self.tally.rate,
            **describe(seen.prediction, seen.frame),
            "unsure": seen.prediction.label is None and seen.prediction.score >= LEAST,
            "zones": {name: zones.get(name, _unseen()) for name in layout.zones},
            "lines": self.places.lines(),
            "layout": layout.to_json(),
            **desk,
            "camera": {
                "name": self.name,
                "lost": lost,
                "browser": isinstance(self.camera, BrowserCamera),
            },
        }

    def summary(self) -> dict[str, Any]:
        """Return what events have told so far, which unlike `state` does not flicker."""
        present = self.presence.present
        return {
            "state": {"name": self.presence.name, "camera_lost": self._lost},
            "objects": [{"name": name, "track": track} for track, name in sorted(present.items())],
            **self.places.summary(blind=self._lost),
        }

    def run(self, searcher: Executor, stop: threading.Event) -> None:
        watching, last = Watching(self._memory.recogniser, searcher), None
        due = time.monotonic() + FIRST_FRAME_SECONDS * (not isinstance(self.camera, BrowserCamera))
        try:
            while not stop.is_set():
                frame = self.camera.newer_than(last, timeout=0.1)
                last, self._beat = frame or last, time.monotonic()
                if last or self._beat > due:
                    self._step(watching, frame, last)
        finally:
            if lesson := self.desk.running:
                lesson.end("cancelled")
            self._tell(self.presence.leave("stopped"))

    def _step(self, watching: Watching, frame: Frame | None, last: Frame | None) -> None:
        if (lost := self.camera.lost) != self._lost:
            self._lost = lost
            self._start_afresh(watching)
            events = self.presence.leave("camera_lost")
            self._tell([*events, {"event": "camera_lost" if lost else "camera_back"}])
        if lesson := self.desk.running:
            self._teach(lesson, frame, last)
            if lesson.ended.is_set():  # Nothing was followed meanwhile, so every track is stale.
                self._start_afresh(watching)
        elif lost:
            self._seen = Seen(last)
        elif frame:
            answer = watching.predict(frame)
            self._seen = Seen(frame, answer, self.places.update(frame, answer))
            events = self.presence.update(answer, frame.in_original, frame.seconds or 0.0)
            self._tell([*events, *self._seen.reading.events])
        if frame:
            self.tally.frame(self._beat, self._seen.prediction.carried)
        for name in self.tally.appearances.keys() - self._memory.known.classes.keys():
            del self.tally.appearances[name]

    def _start_afresh(self, watching: Watching) -> None:
        watching.start_afresh()
        self.places.restart()

    def _tell(self, events: list[Event]) -> None:
        self.tally.appearances.update(e["name"] for e in events if e["event"] == "appeared")
        self._journal.add([event | {"camera": self.name} for event in events])

    def _teach(self, lesson: LiveLesson, frame: Frame | None, last: Frame | None) -> None:
        box = lesson.box
        ending = lesson.advance(frame, self.camera.lost)
        self._seen = Seen(last, Prediction(box=box if ending else lesson.box))
        if not ending:
            return
        self._memory.note()  # before the lesson says "finished"
        if ending == "finished" and lesson.zone:
            try:
                self.places.add_state(lesson.zone, lesson.name)
            except EdgeError as error:
                lesson.advise(f"It is stored, but is not yet a state of the zone. {error}")
        self.tally.lessons[ending] += 1
        lesson.end(ending)


def _unseen() -> dict[str, Any]:
    return {"label": None, "score": 0.0, "counts": {}, "missing": {}, "extra": {}}
