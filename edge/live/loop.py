"""Recognition on the camera's newest frame, on a thread that nothing else can hold up."""

import collections
import platform
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from edge.answer import LEAST
from edge.events import Event, Journal, Presence
from edge.fleet import Announcer, Fleet
from edge.live.browser import BrowserCamera, LiveCamera
from edge.live.errors import NotNowError
from edge.live.known import Refresher
from edge.live.lessons import Kind, LiveLesson, Subject
from edge.live.pointing import Pointed, dragged, tapped
from edge.live.tally import Tally
from edge.live.watching import Watching
from edge.memory import clean_name
from edge.recogniser import Recogniser
from edge.results import Prediction
from edge.sources import Frame
from edge.teaching.pointer import box_in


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
        self._memory = Refresher(recogniser)
        self._pointed: Pointed | None = None
        self._lessons: collections.deque[LiveLesson] = collections.deque(maxlen=32)
        self._seen: tuple[Prediction, Frame | None] = Prediction(), None
        self._beat, self._lost = time.monotonic(), False
        self._crash: Exception | None = None
        self._starting = threading.Lock()
        self._stop = threading.Event()
        jobs = {"recognition": self._recognise, "memory": partial(self._memory.run, self._stop)}
        self._threads = [
            threading.Thread(target=self._run, args=[job], name=name, daemon=True)
            for name, job in jobs.items()
        ]

    def __enter__(self) -> Live:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()
        self.stop_pointing()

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
        (prediction, frame), known, lost = self._seen, self._memory.known, self.camera.lost
        named = {prediction.label, prediction.best, *(name for name, _ in prediction.ranking)}
        named.update(each.label for each in prediction.objects)
        if lost or not named - {None} <= known.classes.keys():
            prediction = Prediction()  # never a stale name
        unsure = prediction.label is None and prediction.score >= LEAST
        pointed = self._pointed
        return {
            "frames": self.tally.frames,
            "frame": frame and frame.index,
            "frames_carried": self.tally.carried,
            "fps": 0 if lost else self.tally.rate,
            **describe(prediction, frame),
            "unsure": unsure,
            "pointed": pointed.describe() if pointed and not pointed.dropped.is_set() else None,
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
            "problem": self._memory.problem,
            "device": self.journal.device,
            "broker": self._broker(),
        }

    def start_lesson(
        self,
        name: str,
        frames: int,
        held: bool,
        kind: Kind = "lesson",
        subject: Subject | None = None,
    ) -> LiveLesson:
        subject = subject or Subject()
        lesson = LiveLesson(self.recogniser, name, frames, held, kind, subject)
        with self._starting:
            frame = self._free_camera()
            if subject.box is not None:
                box_in(subject.frame or frame, subject.box)
            self._lessons.append(lesson)
        self.stop_pointing()
        return lesson

    def point(self, place: Sequence[float]) -> Pointed:
        """Follow the object at a point, or in a box, in place of any that was pointed at before."""
        newest, (shown, frame) = self._free_camera(), self._seen
        find = tapped if len(place) == 2 else dragged
        pointed = find(self.recogniser, shown, frame or newest, place)
        with self._starting:
            self._free_camera()
            earlier, self._pointed = self._pointed, pointed
            pointed.start(self.camera)
        if earlier:
            earlier.drop()
        return pointed

    def pointed_at(self, pointed_id: str) -> Subject:
        if not (pointed := self._pointed) or pointed.id != pointed_id or pointed.dropped.is_set():
            raise NotNowError("That object is no longer followed. Point at it again.")
        frame, box = pointed.sighting()
        return Subject(box, frame)

    def stop_pointing(self, pointed_id: str | None = None) -> None:
        if (pointed := self._pointed) and pointed_id in (None, pointed.id):
            pointed.drop()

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
        self._memory.note()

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

    def _free_camera(self) -> Frame:
        """Return the newest frame, or say why nothing can be taught now."""
        if running := self._teaching():
            raise _busy(running)
        if self.camera.lost or not (frame := self.camera.newer_than(None, 0)):
            raise NotNowError("No frames come from the camera. Teach when they do.")
        return frame

    def _run(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:
            self._crash = error
        finally:
            self._stop.set()

    def _recognise(self) -> None:
        try:
            with ThreadPoolExecutor(1, "finder") as searcher:
                watching, last = Watching(self.recogniser, searcher), None
                while not self._stop.is_set():
                    frame = self.camera.newer_than(last, timeout=0.1)
                    self._step(watching, frame, last := frame or last)
        finally:
            if lesson := self._teaching():
                lesson.end("cancelled")
            self._tell(self.presence.leave("stopped"))

    def _step(self, watching: Watching, frame: Frame | None, last: Frame | None) -> None:
        self._beat = time.monotonic()
        self._note_camera()
        if self._lost:
            watching.start_afresh()
        if lesson := self._teaching():
            self._teach(lesson, frame, last)
        elif self._lost:
            self._seen = Prediction(), last
        elif frame:
            answer = watching.predict(frame)
            self._seen = answer, frame
            self._tell(self.presence.update(answer, frame.in_original, frame.seconds or 0.0))
        if frame:
            self.tally.frame(self._beat, self._seen[0].carried)
        for name in self.tally.appearances.keys() - self._memory.known.classes.keys():
            del self.tally.appearances[name]

    def _note_camera(self) -> None:
        if (lost := self.camera.lost) != self._lost:
            self._lost = lost
            events = self.presence.leave("camera_lost")
            self._tell([*events, {"event": "camera_lost" if lost else "camera_back"}])

    def _tell(self, events: list[Event]) -> None:
        self.tally.appearances.update(e["name"] for e in events if e["event"] == "appeared")
        self.journal.add(events)

    def _teach(self, lesson: LiveLesson, frame: Frame | None, last: Frame | None) -> None:
        box = lesson.box
        ending = lesson.advance(frame, self.camera.lost)
        self._seen = Prediction(box=box if ending else lesson.box), last
        if ending:
            self.note_classes()  # before the lesson says "finished"
            self.tally.lessons[ending] += 1
            lesson.end(ending)
