"""Where one camera's lessons are asked for, and its objects pointed at. Any thread may call."""

import collections
import threading
from collections.abc import Sequence
from typing import Any

from edge.live.browser import BrowserCamera, LiveCamera
from edge.live.errors import NotNowError
from edge.live.lessons import Kind, LiveLesson, Subject
from edge.live.pointing import Pointed, dragged, tapped
from edge.recogniser import Recogniser
from edge.results import Prediction
from edge.sources import Frame


class Desk:
    def __init__(self, recogniser: Recogniser, camera: LiveCamera) -> None:
        self.starting = threading.Lock()
        """No lesson starts while this is held."""
        self._recogniser, self._camera = recogniser, camera
        self._pointed: Pointed | None = None
        self._lessons: collections.deque[LiveLesson] = collections.deque(maxlen=32)

    @property
    def running(self) -> LiveLesson | None:
        return self._lessons[-1] if self._lessons and not self._lessons[-1].ended.is_set() else None

    def describe(self) -> dict[str, Any]:
        pointed = self._pointed
        return {
            "lesson": self._lessons[-1].describe() if self._lessons else None,
            "pointed": pointed.describe() if pointed and not pointed.dropped.is_set() else None,
        }

    def find(self, lesson_id: str) -> LiveLesson | None:
        return next((lesson for lesson in self._lessons.copy() if lesson.id == lesson_id), None)

    def start(
        self,
        name: str,
        frames: int,
        held: bool,
        kind: Kind = "lesson",
        subject: Subject | None = None,
    ) -> LiveLesson:
        subject = subject or Subject()
        lesson = LiveLesson(self._recogniser, name, frames, held, kind, subject)
        with self.starting:
            subject.check(self._free_camera())
            self._lessons.append(lesson)
        self.stop_pointing()
        return lesson

    def point(self, place: Sequence[float], shown: Prediction, frame: Frame | None) -> Pointed:
        """Follow the object at a point, or in a box, in place of any that was pointed at before."""
        newest = self._free_camera()
        find = tapped if len(place) == 2 else dragged
        pointed = find(self._recogniser, shown, frame or newest, place)
        with self.starting:
            self._free_camera()
            earlier, self._pointed = self._pointed, pointed
            pointed.start(self._camera)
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

    def receive(self, frame: Frame, sender: str, *, take_over: bool) -> None:
        """Take a frame from a page. A lesson never goes on with another page's camera."""
        if not isinstance(self._camera, BrowserCamera):
            raise NotNowError("This device has its own camera. Start it with --camera browser.")
        if take_over and sender != self._camera.sender and (running := self.running):
            raise running.busy()
        self._camera.put(frame, sender, take_over=take_over)

    def _free_camera(self) -> Frame:
        """Return the newest frame, or say why nothing can be taught now."""
        if running := self.running:
            raise running.busy()
        if self._camera.lost or not (frame := self._camera.newer_than(None, 0)):
            raise NotNowError("No frames come from the camera. Teach when they do.")
        return frame
