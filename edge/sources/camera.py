"""A live source, read on its own thread so that a slow reader gets the newest frame."""

import contextlib
import dataclasses
import logging
import threading
import time
from collections.abc import Iterator

from edge.errors import EdgeError
from edge.sources.feeds import choose_feed
from edge.sources.frame import Frame

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
STALE_SECONDS = 2.0
"""A camera that has been silent this long counts as lost."""


class Camera:
    """A camera's number, a device, an address, "pi", "demo", or files played in a loop.

    Entering waits for the first frame, and raises EdgeError if none comes. After that a camera
    that fails is opened again until it answers.
    """

    def __init__(self, source: str | int = 0) -> None:
        self._feed = choose_feed(str(source))
        self.name = self._feed.name
        self._frame: Frame | None = None
        self._fresh_until = 0.0
        self._failure: Exception | None = None
        self._changed = threading.Condition()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._read, name="camera", daemon=True)

    def __enter__(self) -> Camera:
        self._feed.prepare()
        self._thread.start()
        try:
            with self._changed:
                self._changed.wait_for(lambda: self._frame or self._failure)
            if self._frame is None and self._failure:
                raise self._failure
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._stop.set()
            self._changed.notify_all()
        self._thread.join()  # OpenCV aborts if Python ends under it; every read has a timeout

    def __iter__(self) -> Iterator[Frame]:
        frame = None
        while frame := self.newer_than(frame):
            yield frame

    @property
    def lost(self) -> bool:
        return time.monotonic() > self._fresh_until

    def newer_than(self, seen: Frame | None, timeout: float | None = None) -> Frame | None:
        """Wait for a frame other than `seen`. Return None after `timeout`, or once closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._frame is not seen or self._stop.is_set(), timeout)
            return None if self._frame is seen or self._stop.is_set() else self._frame

    def _read(self) -> None:
        while not self._stop.is_set():
            try:
                with contextlib.closing(self._feed.play(self._stop)) as frames:
                    for frame in frames:
                        if self._stop.is_set():
                            return
                        self._publish(frame)
            except Exception as error:
                self._fail(error)
            self._stop.wait(RETRY_SECONDS)

    def _publish(self, frame: Frame) -> None:
        if self._failure:
            log.info("Frames come from %s again.", self.name)
        now = time.monotonic()
        index = self._frame.index + 1 if self._frame else 0
        with self._changed:
            self._frame = dataclasses.replace(frame, source=self.name, index=index, seconds=now)
            self._fresh_until, self._failure = now + STALE_SECONDS, None
            self._changed.notify_all()

    def _fail(self, error: Exception) -> None:
        if self._frame and not self._failure and not self._stop.is_set():
            cause = error if isinstance(error, EdgeError) else type(error).__name__
            log.warning("Camera lost; trying again until it answers. %s", cause)
        with self._changed:
            self._fresh_until, self._failure = 0.0, error
            self._changed.notify_all()
