"""Recognition on the camera's newest frame, on a thread that nothing else can hold up."""

import collections
import logging
import platform
import threading
import time
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any

from edge.errors import EdgeError
from edge.events import Event, Journal, Presence
from edge.fleet import Announcer, Fleet
from edge.live.browser import BrowserCamera
from edge.live.errors import NotNowError
from edge.live.known import Known
from edge.live.lessons import LiveLesson
from edge.live.tally import Tally
from edge.memory import clean_name
from edge.recogniser import Recogniser
from edge.results import Prediction
from edge.sources import Camera, Frame

log = logging.getLogger(__name__)

REFRESH_SECONDS = 0.1


LiveCamera = Camera | BrowserCamera


def describe(prediction: Prediction, frame: Frame | None) -> dict[str, Any]:
    """Return a prediction as the API gives it."""
    return {
        **(prediction.to_json(frame.in_original) if frame else prediction.to_json()),
        "size": frame and frame.size,
        "ranking": [{"name": name, "score": round(score, 4)} for name, score in prediction.ranking],
    }


def _busy(lesson: LiveLesson) -> NotNowError:
    return NotNowError(f'"{lesson.name}" is being taught. Wait for that lesson to end.')


class Live:
    """Watches a camera, or teaches from it, while entered."""

    def __init__(
        self,
        recogniser: Recogniser,
        camera: LiveCamera,
        journal: Journal | None = None,
        announcer: Announcer | None = None,
        fleet: Fleet | None = None,
    ) -> None:
        self.recogniser = recogniser
        self.camera = camera
        self.journal, self.fleet = journal or Journal(platform.node()), fleet
        self.presence, self.tally = Presence(), Tally()
        self._announcer = announcer
        self._runtime = recogniser.describe()
        self._known = Known()
        self._lessons: collections.deque[LiveLesson] = collections.deque(maxlen=32)
        self._seen: tuple[Prediction, Frame | None] = Prediction(), None
        self._beat, self._lost = time.monotonic(), False
        self._problem: str | None = None
        self._crash: Exception | None = None
        self._lock, self._starting = threading.Lock(), threading.Lock()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="recognition", daemon=True)
        self.note_classes()

    def __enter__(self) -> Live:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def wait(self) -> None:
        """Block until recognition stops, and raise what stopped it."""
        while not self._stop.wait(0.5):  # Windows cannot interrupt an endless wait
            pass
        if self._crash:
            raise self._crash

    @property
    def silence(self) -> float:
        """Seconds since the loop last went round."""
        return time.monotonic() - self._beat

    def state(self) -> dict[str, Any]:
        lesson = self._lessons[-1].describe() if self._lessons else None
        (prediction, frame), known, lost = self._seen, self._known, self.camera.lost
        named = {prediction.label, prediction.best, *(name for name, _ in prediction.ranking)}
        if lost or not named - {None} <= known.classes.keys():
            prediction = Prediction()  # never a stale name
        return {
            "frames": self.tally.frames,
            "frames_carried": self.tally.carried,
            "fps": 0 if lost else self.tally.rate,
            **describe(prediction, frame),
            "classes": [vars(info) for info in known.classes.values()],
            "undo": known.history.undo and vars(known.history.undo),
            "redo": known.history.redo and vars(known.history.redo),
            "removed": [vars(removal) for removal in known.history.removed],
            "notices": known.notices,
            "revision": known.revision,
            "lesson": lesson,
            "caution": self.recogniser.caution,
            "camera": {
                "name": self.camera.name,
                "lost": lost,
                "browser": isinstance(self.camera, BrowserCamera),
            },
            "runtime": self._runtime,
            "problem": self._problem,
            "device": self.journal.device,
            "broker": self._broker(),
        }

    def start_lesson(
        self, name: str, frames: int, held: bool, correction: bool = False
    ) -> LiveLesson:
        lesson = LiveLesson(self.recogniser, name, frames, held, correction)
        with self._starting:
            if running := self._teaching():
                raise _busy(running)
            if self.camera.lost:
                raise NotNowError("No frames come from the camera. Teach when they do.")
            self._lessons.append(lesson)
        return lesson

    def rename(self, old: str, new: str) -> None:
        """Rename a class, unless a lesson under way would then be stored under the wrong name."""
        with self._starting:
            if (running := self._teaching()) and running.name in map(clean_name, (old, new)):
                raise _busy(running)
            self.recogniser.rename(old, new)

    def receive(self, frame: Frame, sender: str, *, take_over: bool) -> None:
        """Take a frame from a page. A lesson never goes on with another page's camera."""
        if not isinstance(self.camera, BrowserCamera):
            raise NotNowError("This device has its own camera. Start it with --camera browser.")
        if take_over and sender != self.camera.sender and (running := self._teaching()):
            raise _busy(running)
        self.camera.put(frame, sender, take_over=take_over)

    def find_lesson(self, lesson_id: str) -> LiveLesson | None:
        return next((lesson for lesson in self._lessons.copy() if lesson.id == lesson_id), None)

    def note_classes(self) -> None:
        """Call after changing the memory. `state` reads a copy, so as never to wait on a frame."""
        with self._lock:
            self._known = self._known.updated(self.recogniser)

    def _broker(self) -> dict[str, Any] | None:
        links = [link for link in (self.fleet, self._announcer) if link]
        if not links:
            return None
        return {
            "name": links[0].broker.name,
            "fleet": self.fleet and self.fleet.name,
            "connected": all(link.connected for link in links),
            "problem": next(filter(None, (link.problem for link in links)), None),
        }

    def _teaching(self) -> LiveLesson | None:
        return self._lessons[-1] if self._lessons and not self._lessons[-1].ended.is_set() else None

    def _run(self) -> None:
        try:
            with ThreadPoolExecutor(1, "finder") as searcher:
                self._recognise(searcher)
        except Exception as error:
            self._crash = error
        finally:
            self._stop.set()
            if lesson := self._teaching():
                lesson.end("cancelled")
            self._tell(self.presence.leave("stopped"))

    def _recognise(self, searcher: Executor) -> None:
        last, watch, refreshed = None, None, 0.0
        while not self._stop.is_set():
            frame = self.camera.newer_than(last, timeout=0.1)
            if frame and last and frame.rgb.shape != last.rgb.shape:  # as when a phone is turned
                watch = None
            last, self._beat = frame or last, time.monotonic()
            self._note_camera()
            if lesson := self._teaching():
                self._teach(lesson, frame, last)
                watch = None
            elif self._lost:
                watch, self._seen = None, (Prediction(), last)
            elif frame:
                watch, seconds = watch or self.recogniser.watch(searcher), frame.seconds or 0.0
                answer = watch.predict(frame.rgb, seconds)
                self._seen = answer, frame
                self._tell(self.presence.update(answer, frame.in_original, seconds))
            if frame:
                self.tally.frame(self._beat, self._seen[0].carried)
            if time.monotonic() - refreshed > REFRESH_SECONDS:
                self._refresh()
                refreshed = time.monotonic()

    def _note_camera(self) -> None:
        if (lost := self.camera.lost) != self._lost:
            self._lost = lost
            events = self.presence.leave("camera_lost")
            self._tell([*events, {"event": "camera_lost" if lost else "camera_back"}])

    def _tell(self, events: list[Event]) -> None:
        self.tally.appearances.update(e["name"] for e in events if e["event"] == "appeared")
        self.journal.add(events)

    def _teach(self, lesson: LiveLesson, frame: Frame | None, last: Frame | None) -> None:
        box = lesson.progress.box
        ending = lesson.advance(frame, self.camera.lost)
        self._seen = Prediction(box=box if ending else lesson.progress.box), last
        if ending:
            self.note_classes()  # before the lesson says "finished"
            self.tally.lessons[ending] += 1
            lesson.end(ending)

    def _refresh(self) -> None:
        """Pick up what other processes have taught. A bad file leaves the last good state."""
        try:
            self.recogniser.refresh()
        except (EdgeError, OSError) as error:
            if str(error) != self._problem:
                log.warning("%s", error)
            self._problem = str(error)
        else:
            self._problem = None
        self.note_classes()
        for name in self.tally.appearances.keys() - self._known.classes.keys():
            del self.tally.appearances[name]
