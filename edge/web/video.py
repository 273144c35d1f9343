"""The cameras as Motion JPEG, for as many viewers as is sensible."""

import threading
from collections.abc import AsyncIterator
from dataclasses import replace

import anyio
import cv2
from starlette.responses import Response

from edge.draw import draw
from edge.live import Station
from edge.results import Prediction
from edge.sources import Frame
from edge.sources.frame import Rgb
from edge.web.streams import Stream

MAX_VIEWERS = 16
RATE = 15
"""Frames a second at most. A browser on the same device takes its time from recognition."""

_BOUNDARY = b"--frame\r\n"


class Video(Stream):
    def __init__(self) -> None:
        content_type = b"multipart/x-mixed-replace; boundary=frame"
        super().__init__(content_type, MAX_VIEWERS, "viewers are watching")
        self._channels: dict[tuple[str, bool], _Channel] = {}

    def of(self, station: Station, drawn: bool) -> Response:
        channel = self._channels.setdefault((station.name, drawn), _Channel(station, drawn))
        return self.answer(channel.parts())


class _Channel:
    """Each viewer pulls the newest frame, which is encoded once for all."""

    def __init__(self, station: Station, drawn: bool) -> None:
        self._station, self._drawn = station, drawn
        self._encoded: tuple[int, bytes] = -1, b""
        self._encoding = threading.Lock()

    async def parts(self) -> AsyncIterator[bytes]:
        frame, part = None, _BOUNDARY
        while True:
            due = anyio.current_time() + 1 / RATE
            yield part
            await anyio.sleep_until(due)
            frame, part = await anyio.to_thread.run_sync(self._part_after, frame)

    def _part_after(self, seen: Frame | None) -> tuple[Frame | None, bytes]:
        frame = self._station.camera.newer_than(seen, timeout=0.25)
        if frame is None:
            return seen, b""
        with self._encoding:
            if frame.index > self._encoded[0]:
                self._encoded = frame.index, _part(self._draw(frame) if self._drawn else frame)
            return frame, self._encoded[1]

    def _draw(self, frame: Frame) -> Frame:
        """The newest frame takes the latest answer, so that a slow answer slows no video."""
        seen, places = self._station.seen, self._station.places
        fits = seen.frame is not None and seen.frame.rgb.shape == frame.rgb.shape
        reading = replace(seen.reading, lines=places.lines())
        rgb = draw(frame, seen.prediction if fits else Prediction(), places.layout, reading)
        return replace(frame, rgb=rgb)


def as_jpeg(rgb: Rgb) -> bytes:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()


def _part(frame: Frame) -> bytes:
    jpeg = as_jpeg(frame.rgb)
    head = b"Content-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
    return head + jpeg + b"\r\n" + _BOUNDARY  # a browser shows a part once it sees it closed
