"""The object that someone has pointed at, followed until they have named it."""

import secrets
import threading
import time
from collections.abc import Sequence
from typing import Any

from edge.boxes import areas, iou
from edge.errors import EdgeError
from edge.live.browser import LiveCamera
from edge.live.errors import NotNowError
from edge.recogniser import Recogniser
from edge.results import Box, Detection, Prediction
from edge.sources import Frame
from edge.teaching.pointer import box_in

KEPT_SECONDS = 120.0
"""Following takes time from recognition, so a pointer that nobody uses is dropped."""
SAME_OBJECT = 0.5
"""The overlap from which a dragged box means an object that is already named."""

type Sighting = tuple[Frame, Sequence[float]]
"""A frame, and a box in the pixels of its original."""


class Pointed:
    """Follows the object on a thread of its own, from `start` until `drop`."""

    def __init__(self, recogniser: Recogniser, seen: Sighting, label: str | None) -> None:
        self.id, self.label = secrets.token_hex(6), label
        self.dropped = threading.Event()
        self._seen: Sighting | None = seen
        # It is never stored. What it follows is then just what the real lesson will follow.
        self._rehearsal = recogniser.lesson("pointed at")
        self._thread: threading.Thread | None = None

    def start(self, camera: LiveCamera) -> None:
        self._thread = threading.Thread(target=self._follow, args=[camera], name="pointer")
        self._thread.start()

    def drop(self) -> None:
        self.dropped.set()
        if self._thread:
            self._thread.join()

    def sighting(self) -> Sighting:
        """Return where it was in the latest frame looked at, for a lesson to start from."""
        if (seen := self._seen) is None:
            raise NotNowError("The object pointed at is out of view. Point at it again.")
        return seen

    def describe(self) -> dict[str, Any]:
        seen = self._seen
        return {"id": self.id, "box": seen and seen[1], "label": self.label}

    def _follow(self, camera: LiveCamera) -> None:
        (last, box), until = self.sighting(), time.monotonic() + KEPT_SECONDS
        try:
            self._rehearsal.add(last, box)
            while not (self.dropped.is_set() or camera.lost or time.monotonic() > until):
                if frame := camera.newer_than(last, timeout=0.1):
                    if frame.size != last.size:
                        break
                    found = frame.in_original(self._rehearsal.add(frame).box)
                    last, self._seen = frame, found and (frame, found)
        finally:
            self.dropped.set()
            self._seen = None
            del self._rehearsal


def tapped(
    recogniser: Recogniser, shown: Prediction, frame: Frame, point: Sequence[float]
) -> Pointed:
    """A tap in a named box means that box, and elsewhere whatever object lies there."""
    (x, y), (width, height) = point, frame.size
    if not (0 <= x <= width and 0 <= y <= height):
        raise EdgeError(f"The point {x:g},{y:g} lies outside the picture, of {width} x {height}.")
    x, y = x * frame.rgb.shape[1] / width, y * frame.rgb.shape[0] / height
    under = [each for each in _outlined(shown, frame) if _holds(each.box, x, y)]
    named = min(under, key=lambda each: areas(each.box).item(), default=None)
    box = frame.in_original(named.box if named else recogniser.object_at(frame.rgb, x, y))
    if box is None:
        raise NotNowError("No object was found there. Drag a box round it.")
    return Pointed(recogniser, (frame, box), named.label if named else None)


def dragged(
    recogniser: Recogniser, shown: Prediction, frame: Frame, box: Sequence[float]
) -> Pointed:
    objects = _outlined(shown, frame)
    overlaps = iou(box_in(frame, box), [each.box for each in objects])[0]
    label = objects[overlaps.argmax()].label if overlaps.max(initial=0) > SAME_OBJECT else None
    return Pointed(recogniser, (frame, [round(each) for each in box]), label)


def _outlined(shown: Prediction, frame: Frame) -> list[Detection]:
    """Leave out a name for the whole picture, which would take every tap."""
    return [each for each in shown.objects if each.box != (0, 0, *frame.rgb.shape[1::-1])]


def _holds(box: Box, x: float, y: float) -> bool:
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]
