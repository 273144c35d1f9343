"""A lesson taught from the camera: asked for on one thread, carried out on another."""

import secrets
import threading
import time
from typing import Any

from edge.errors import EdgeError
from edge.memory import clean_name
from edge.recogniser import Recogniser
from edge.results import Progress
from edge.sources import Frame

MAX_FRAMES = 3000
HOLD_SECONDS = 3.0
"""How long a held lesson outlives the last word from whoever holds it."""


class LiveLesson:
    """Takes camera frames until it has `target` of them.

    Any thread may `hold`, `finish` or `cancel`, which only state a wish. The recognition thread
    acts on it in `advance`, and alone touches the lesson itself.
    """

    def __init__(
        self, recogniser: Recogniser, name: str, frames: int, held: bool, correction: bool
    ) -> None:
        self.id = secrets.token_hex(6)
        self.name = clean_name(name)
        self.progress = Progress(0, None, ())
        self.status = "teaching"
        self.ended = threading.Event()
        self._recogniser = recogniser
        self._correction = correction
        self._lesson = recogniser.correction(name) if correction else recogniser.lesson(name)
        self._target = frames
        self._held = held
        self._started = self._last_word = time.monotonic()
        self._cancelled = False
        self._reason: str | None = None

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
                if frame and (frame.seconds or 0) >= self._started:
                    self.progress = self._lesson.add(frame.rgb)
                    self._check_in_view(frame)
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
        self.name, self.progress = report.name, Progress(report.frames, None, report.advice)
        return "finished"

    def end(self, status: str) -> None:
        del self._lesson  # nothing seen outlives the lesson
        self.status = status
        self.ended.set()

    def _check_in_view(self, frame: Frame) -> None:
        """With no object and no answer there is nothing to correct, and the room would be named."""
        nothing_found = self._correction and self.progress.box is None
        if nothing_found and self._recogniser.predict(frame.rgb).label is None:
            raise EdgeError("Nothing is in view to correct. Show the object, and try again.")

    def describe(self) -> dict[str, Any]:
        status = self.status  # first, so that a finished lesson comes with its final advice
        return {
            "id": self.id,
            "name": self.name,
            "correction": self._correction,
            "status": status,
            "frames": self.progress.frames,
            "target": None if self._held else max(self._target, self.progress.frames),
            "advice": self.progress.advice,
            "reason": self._reason,
        }
