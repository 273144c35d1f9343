"""Decode video through OpenCV, quietly. Colour order is settled here."""

import contextlib
import os
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge.errors import EdgeError
from edge.sources.containers import is_blank_before, stated_length
from edge.sources.frame import Frame, reduction

# Both libraries print to the terminal, with a camera's password among what they print.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)

_DAMAGED_RUN = 300
"""How many frames in a row may fail to decode before a video counts as ended."""


@contextlib.contextmanager
def capturing(target: int | str, backend: int, *settings: int) -> Iterator[cv2.VideoCapture]:
    # As bytes, because OpenCV crashes on a string that holds a file name which is not UTF-8.
    name: Any = target if isinstance(target, int) else os.fsencode(target)
    capture = cv2.VideoCapture(name, backend, settings)
    try:
        yield capture
    finally:
        capture.release()


def from_bgr(
    bgr: cv2.typing.MatLike,
    at_least: int | None,
    source: str = "",
    index: int = 0,
    seconds: float | None = None,
) -> Frame:
    height, width = bgr.shape[:2]
    if (divisor := reduction((width, height), at_least)) > 1:
        bgr = cv2.resize(bgr, (width // divisor, height // divisor), interpolation=cv2.INTER_AREA)
    rgb = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB).astype("uint8", copy=False)
    return Frame(rgb, (width, height), source, index, seconds)


def read_video(path: Path, *, at_least: int | None = None) -> Generator[Frame]:
    """Yield every frame of a video file, upright."""
    try:
        if _is_truncated(path):
            raise EdgeError(f"{path} is truncated: its end is missing. Copy or record it again.")
    except OSError as error:
        raise EdgeError(f"Cannot read {path}: {error.strerror}.") from None

    index, seconds = 0, 0.0
    with _opened(path) as capture:
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        rate = capture.get(cv2.CAP_PROP_FPS)
        step = 1 / rate if rate > 0 else 1 / 30
        while any(capture.grab() for _ in range(_DAMAGED_RUN)):
            decoded, bgr = capture.retrieve()
            if not decoded:
                continue
            if index:
                stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                seconds = stamp if stamp > seconds else seconds + step
            yield from_bgr(bgr, at_least, str(path), index, seconds)
            index += 1
    if not index:
        raise EdgeError(f"{path} is empty, damaged or not a video. Save it again as H.264 MP4.")


def _opened(path: Path, *settings: int) -> contextlib.AbstractContextManager[cv2.VideoCapture]:
    # An absolute path, or FFmpeg takes the "12:" of "12:30.mp4" for a protocol.
    return capturing(str(path.absolute()), cv2.CAP_FFMPEG, *settings)


def _is_truncated(path: Path) -> bool:
    if (end := stated_length(path)) > path.stat().st_size:
        return True
    if not is_blank_before(path, end):
        return False
    # Silence and padding are zeros too, so frames must be missing as well. None is decoded here.
    with _opened(path, cv2.CAP_PROP_FORMAT, -1) as capture:
        present = 0
        while capture.grab():
            present += bool(np.any(capture.retrieve()[1]))
        return present < max(1, capture.get(cv2.CAP_PROP_FRAME_COUNT))
