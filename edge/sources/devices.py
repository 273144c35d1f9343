"""Webcams and capture cards, through OpenCV."""

import contextlib
import logging
import os
import re
import shutil
import sys
import threading
import time
from collections.abc import Generator, Iterator
from pathlib import Path

import cv2
import numpy as np

from edge.errors import EdgeError
from edge.sources.frame import ENOUGH, Frame, reduction

log = logging.getLogger(__name__)

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)

SILENCE_SECONDS = 5.0
PERMISSION_TRIES, PERMISSION_PAUSE = 15, 2.0
DRIVERS = Path("/sys/class/video4linux")


def device_frames(target: int | str, name: str, stop: threading.Event) -> Generator[Frame]:
    """Play a device until it has given no picture for a while. A damaged frame is passed over."""
    with _opened(target) as capture:
        latest = time.monotonic()
        while capture.isOpened() and time.monotonic() - latest < SILENCE_SECONDS:
            if (bgr := _read(capture)) is not None:
                yield _from_bgr(bgr)
                latest = time.monotonic()
            elif stop.wait(0.02):
                return
    raise EdgeError(_explain(target, name))


def ask_permission(target: int | str) -> None:
    """On macOS, wait for the user to allow the camera.

    The first open only puts the question, and fails. It can do so only on the main thread.
    """
    for attempt in range(PERMISSION_TRIES if sys.platform == "darwin" else 0):
        with _opened(target) as capture:
            if capture.isOpened():
                return
        if not attempt:
            log.info("Waiting for the camera. If macOS asks, allow it.")
        time.sleep(PERMISSION_PAUSE)


@contextlib.contextmanager
def _opened(target: int | str) -> Iterator[cv2.VideoCapture]:
    backend = cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY
    # As bytes, because OpenCV crashes on a string that holds a file name which is not UTF-8.
    name = target if isinstance(target, int) else os.fsencode(target)
    capture = cv2.VideoCapture(name, backend)  # type: ignore[arg-type]
    try:
        yield capture
    finally:
        capture.release()


def _read(capture: cv2.VideoCapture) -> np.ndarray | None:
    with contextlib.suppress(cv2.error):
        return capture.read()[1]
    return None


def _from_bgr(bgr: np.ndarray) -> Frame:
    height, width = bgr.shape[:2]
    if (divisor := reduction((width, height), ENOUGH)) > 1:
        bgr = cv2.resize(bgr, (width // divisor, height // divisor), interpolation=cv2.INTER_AREA)
    return Frame(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB).astype("uint8", copy=False), (width, height))


def _explain(target: int | str, name: str) -> str:
    nothing, instead = f"No picture comes from {name}", "or try --camera demo"
    if sys.platform != "linux":
        return (
            f"{nothing}. Plug it in, allow this terminal to use the camera in the system's privacy "
            f"settings and close other programs that use it, {instead}."
        )
    node = Path(f"/dev/video{target}" if isinstance(target, int) else target)
    label = DRIVERS / node.resolve().name / "name"
    driver = label.read_text(errors="replace") if label.is_file() else ""
    if re.match("unicam|rp1-cfe", driver):
        return f"{nothing}: it is a Raspberry Pi's ribbon camera. Use --camera pi."
    if driver.startswith("vi-output"):
        return f"{nothing}: it is a Jetson's ribbon camera. See docs/hardware.md for its route."
    if shutil.which("rpicam-vid"):
        instead = "or use --camera pi for a ribbon camera"
    if not node.exists():
        return f"There is no {name}. Plug one in, {instead}."
    if not os.access(node, os.R_OK | os.W_OK):
        return f"{nothing}: this user may not open {node}. Join the video group, and log in again."
    return f"{nothing}: it is busy or not a camera. Close other programs that use it, {instead}."
