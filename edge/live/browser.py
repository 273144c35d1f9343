"""A camera whose frames are sent by the live page."""

import dataclasses
import threading
import time

from edge.live.errors import NotNowError
from edge.sources import Camera, Frame

STALE_SECONDS = 2.0
"""A page that has sent nothing for this long has given the camera up."""


class BrowserCamera:
    """Reads as a `Camera` does. It is lost until a page sends frames. One sends at a time."""

    name = "browser"

    def __init__(self) -> None:
        self.sender: str | None = None
        """The page that sent the newest frame, by a name of its own choosing."""
        self._frame: Frame | None = None
        self._fresh_until = 0.0
        self._changed = threading.Condition()

    @property
    def lost(self) -> bool:
        return time.monotonic() > self._fresh_until

    def newer_than(self, seen: Frame | None, timeout: float | None = None) -> Frame | None:
        """Wait for a frame other than `seen`. Return None after `timeout`."""
        with self._changed:
            fresh = self._changed.wait_for(lambda: self._frame is not seen, timeout)
            return self._frame if fresh else None

    def put(self, frame: Frame, sender: str, *, take_over: bool = False) -> None:
        with self._changed:
            if sender != self.sender and not self.lost and not take_over:
                raise NotNowError("Another page is the camera now.")
            now, index = time.monotonic(), self._frame.index + 1 if self._frame else 0
            self._frame = dataclasses.replace(frame, source=self.name, index=index, seconds=now)
            self.sender, self._fresh_until = sender, now + STALE_SECONDS
            self._changed.notify_all()


LiveCamera = Camera | BrowserCamera
