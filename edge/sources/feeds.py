"""What `--camera` may name. Each feed yields frames at its own pace until it fails."""

import functools
import itertools
import re
import stat
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2

from edge.errors import EdgeError
from edge.sources import demo
from edge.sources.files import read_files
from edge.sources.frame import ENOUGH, Frame
from edge.sources.video import capturing, from_bgr

TIMEOUT_MS = 5000
STILL_RATE = 15
"""Frames a second at which pictures are played."""
PHOTO_SECONDS = 2
"""How long a picture stays in view when it does not continue a clip."""

Frames = Generator[Frame]


@dataclass(frozen=True)
class Feed:
    name: str
    """Safe to show: it holds no password."""
    play: Callable[[threading.Event], Frames]
    """Opens the source. The event cuts short any wait between frames."""


def choose_feed(source: str) -> Feed:
    if source == "demo":
        return Feed("the demo scene", lambda stop: _paced(demo.frames(), stop))
    if re.fullmatch(r"[0-9]{1,2}", source):
        return Feed(f"camera {source}", lambda _: _device(int(source), f"camera {source}"))
    if re.match(r"(?i)(rtsps?|https?)://", source):
        return Feed(without_secrets(source), functools.partial(_stream, source))
    path = Path(source)
    if not source or "://" in source or not path.exists():
        raise EdgeError(
            f"There is no camera or file {without_secrets(source)!r}. Give a camera's number, "
            "a device, an rtsp:// or http:// address, a video, a picture, a folder, or 'demo'."
        )
    if stat.S_ISCHR(path.stat().st_mode):
        return Feed(source, lambda _: _device(source, source))
    return Feed(path.resolve().name, functools.partial(_replay, path))


def without_secrets(address: str) -> str:
    """Keep an address's scheme, host and port. Cameras take passwords in all its other parts."""
    scheme, separator, rest = address.partition("://")
    if not separator:
        return re.sub(r"(?s)^.*:.*@", "", address).partition("?")[0]
    if "@" in rest and not re.match(r"[^/?#]*@[^@]*$", rest):
        return f"{scheme}://..."  # no telling whether the last @ ends a password or is in one
    return f"{scheme}://{re.split(r'[/?#]', rest.rpartition('@')[2])[0]}"


def _device(target: int | str, name: str) -> Frames:
    linux = sys.platform == "linux"
    with capturing(target, cv2.CAP_V4L2 if linux else cv2.CAP_ANY) as capture:
        yield from _captured(capture)
    node = Path(f"/dev/video{target}" if isinstance(target, int) else target)
    if linux and not node.exists():
        raise EdgeError(f"There is no {name}. Plug one in, or try --camera demo, which needs none.")
    raise EdgeError(
        f"No picture comes from {name}: it is busy, forbidden or not a camera. Close other "
        "programs that use it and check your permissions, or try --camera demo."
    )


def _stream(address: str, stop: threading.Event) -> Frames:
    settings = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, TIMEOUT_MS]
    settings += [cv2.CAP_PROP_READ_TIMEOUT_MSEC, TIMEOUT_MS]
    settings += [cv2.CAP_PROP_N_THREADS, 1]  # each further thread would hold a frame back
    while True:
        count = 0
        with capturing(address, cv2.CAP_FFMPEG, *settings) as capture:
            # Only a recording knows its length. It arrives as fast as it is read.
            recording = capture.get(cv2.CAP_PROP_FRAME_COUNT) > 1
            gap = 1 / max(1, capture.get(cv2.CAP_PROP_FPS)) if recording else 0
            for frame in _paced(((frame, gap) for frame in _captured(capture)), stop):
                count += 1
                yield frame
        if count == 1:  # an address that gives a snapshot each time it is asked
            stop.wait(1 / STILL_RATE)
        elif not (recording and count):
            break
    raise EdgeError(
        f"No video comes from {without_secrets(address)}. "
        "Check that the camera is on, and its address and password."
    )


def _captured(capture: cv2.VideoCapture) -> Iterator[Frame]:
    while (read := capture.read())[0]:
        yield from_bgr(read[1], ENOUGH)


def _replay(path: Path, stop: threading.Event) -> Frames:
    return _paced(_timed(_looped(path)), stop)


def _looped(path: Path) -> Iterator[Frame]:
    while True:
        yield from read_files([path], at_least=ENOUGH)


def _timed(frames: Iterable[Frame]) -> Iterator[tuple[Frame, float]]:
    """Pair each frame with the seconds between it and the frame before."""
    before = None
    for frame in frames:
        if frame.seconds is None:
            repeats = 1 if before and _continues(before, frame) else PHOTO_SECONDS * STILL_RATE
            yield from itertools.repeat((frame, 1 / STILL_RATE), repeats)
        elif frame.index and before and before.seconds is not None:
            yield frame, frame.seconds - before.seconds
        else:
            yield frame, 1 / 30
        before = frame


def _continues(before: Frame, frame: Frame) -> bool:
    """Guess whether two pictures are neighbouring frames of a clip."""
    if before.size != frame.size or before.source == frame.source:
        return False
    one, other = (
        cv2.resize(f.rgb, (16, 16), interpolation=cv2.INTER_AREA) for f in (before, frame)
    )
    return bool(cv2.absdiff(one, other).mean() < 20)


def _paced(timed: Iterable[tuple[Frame, float]], stop: threading.Event) -> Frames:
    due = time.monotonic()
    for frame, gap in timed:
        now = time.monotonic()
        due = max(due + min(gap, 1), now)  # a machine that falls behind plays slowly, not in bursts
        stop.wait(due - now)
        yield frame
