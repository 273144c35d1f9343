"""A lesson taught from the camera: asked for on one thread, carried out on another."""

import secrets
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from edge.errors import EdgeError
from edge.layout import Zone
from edge.live.errors import NotNowError
from edge.memory.names import clean_name
from edge.recogniser import Recogniser
from edge.results import Box, Progress
from edge.sources import Frame
from edge.teaching import Correction, Lesson
from edge.teaching.coach import STRAYED, TOO_DARK
from edge.teaching.pointer import box_in

MAX_FRAMES = 3000
HOLD_SECONDS = 3.0
"""How long a held lesson outlives the last word from whoever holds it."""

type Kind = Literal["lesson", "correction", "denial"]


@dataclass(frozen=True)
class Subject:
    """What a lesson is about. With nothing given, that is whatever is shown to the camera."""

    box: Sequence[float] | None = None
    """In the first frame, in the pixels of the original."""
    frame: Frame | None = None
    """That first frame, if it has already gone by."""
    zone: tuple[str, Zone] | None = None
    """The zone whose state is taught, and its name."""

    def check(self, newest: Frame) -> None:
        if self.box is not None:
            box_in(self.frame or newest, self.box)
        if self.zone and not self.zone[1].fits(newest.size):
            raise EdgeError(f'The zone "{self.zone[0]}" reaches outside the picture. Move it.')


class LiveLesson:
    """Takes camera frames until it has `target` of them.

    Any thread may `hold`, `finish` or `cancel`, which only state a wish. The recognition thread
    acts on it in `advance`, and alone touches the lesson itself.
    """

    def __init__(
        self,
        recogniser: Recogniser,
        name: str,
        frames: int,
        held: bool,
        kind: Kind,
        subject: Subject,
    ) -> None:
        self.id = secrets.token_hex(6)
        self.name = clean_name(name)
        self.zone = subject.zone[0] if subject.zone else None
        self.progress = Progress(0, None, ())
        self.status = "teaching"
        self.ended = threading.Event()
        self._recogniser = recogniser
        self._kind, self._subject = kind, subject
        self._lesson: Lesson | Correction = (
            recogniser.lesson(name)
            if kind == "lesson"
            else recogniser.correction(name, denial=kind == "denial")
        )
        self._in_view = kind == "lesson" or subject.box is not None
        self._left_out = 0
        self._target = frames
        self._held = held
        self._started = self._last_word = time.monotonic()
        self._cancelled = False
        self._reason: str | None = None

    @property
    def box(self) -> Box | None:
        """What is being learned, in the pixels of the latest frame's `rgb`."""
        return self.progress.box

    def busy(self) -> NotNowError:
        return NotNowError(f'"{self.name}" is being taught. Wait for that lesson to end.')

    def advise(self, advice: str) -> None:
        self.progress = replace(self.progress, advice=(*self.progress.advice, advice))

    def hold(self) -> None:
        self._last_word = time.monotonic()

    def finish(self, at_least: int) -> None:
        self._target, self._held = at_least, False

    def cancel(self) -> None:
        """Outranks `finish`, whichever came first, until the lesson is being written."""
        self._cancelled = True

    def advance(self, frame: Frame | None, camera_lost: bool) -> str | None:
        """Learn from a frame, and store the lesson if it is complete. Return how it ends, if so."""
        try:
            if self._cancelled:
                return "cancelled"
            # What was in view after the holder left is anyone's guess, so none of it is kept.
            if self._held and time.monotonic() - self._last_word > HOLD_SECONDS:
                self._reason = "The page that held the lesson went away, so nothing was stored."
                return "cancelled"
            if self.progress.frames < self._target:
                if camera_lost:
                    raise EdgeError("The camera was lost during the lesson, so nothing was stored.")
                if self._subject.frame:
                    self._add(self._subject.frame)
                elif frame and (frame.seconds or 0) >= self._started:
                    self._add(frame)
            complete = self.progress.frames >= self._target
            # Asked last, since a cancel and a finish may both have come during that frame.
            if self._cancelled:
                return "cancelled"
            if not complete:
                return None
            (report,) = self._recogniser.finish(self._lesson)
        except (EdgeError, OSError) as error:
            self._reason = str(error)
            return "failed"
        self.name = report.name
        self._note(Progress(report.frames, None, report.advice))
        self._left_out = report.left_out
        return "finished"

    def end(self, status: str) -> None:
        del self._lesson, self._subject  # nothing seen outlives the lesson
        self.status = status
        self.ended.set()

    def _add(self, frame: Frame) -> None:
        box, self._subject = self._subject.box, Subject(zone=self._subject.zone)
        if self._subject.zone:
            self._subject.check(frame)
            crop = self._subject.zone[1].crop(frame)
            frame = replace(frame, rgb=crop, size=(crop.shape[1], crop.shape[0]))
        self._note(self._lesson.add(frame, box))
        # With no object and no answer there is nothing to correct, and the room would be named.
        if not (self._in_view or self.box or self._recogniser.predict(frame.rgb).label):
            raise EdgeError("Nothing is in view to correct. Show the object, and try again.")
        self._in_view = True

    def _note(self, progress: Progress) -> None:
        if self.zone:  # It cannot be turned, brought closer or pointed at.
            advice = tuple(each for each in progress.advice if each in (TOO_DARK, STRAYED))
            progress = Progress(progress.frames, None, advice)
        self.progress = progress

    def describe(self) -> dict[str, Any]:
        status = self.status  # first, so that a finished lesson comes with its final advice
        return {
            "id": self.id,
            "name": self.name,
            "correction": self._kind != "lesson",
            "denial": self._kind == "denial",
            "zone": self.zone,
            "status": status,
            "frames": self.progress.frames,
            "left_out": self._left_out,
            "target": None if self._held else max(self._target, self.progress.frames),
            "advice": self.progress.advice,
            "reason": self._reason,
        }
