"""What `--camera` may name. Each feed yields frames at its own pace until it fails."""

import contextlib
import functools
import itertools
import re
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2

from edge.errors import EdgeError
from edge.sources import demo
from edge.sources.addresses import without_secrets
from edge.sources.devices import ask_permission, device_frames
from edge.sources.files import read_files
from edge.sources.frame import ENOUGH, Frame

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
    prepare: Callable[[], None] = lambda: None
    """Called once before `play`, on the thread that opens the camera."""


def choose_feed(source: str) -> Feed:
    if source == "demo":
        return Feed("the demo scene", lambda stop: _paced(demo.frames(), stop))
    if source == "pi":
        return Feed("the Raspberry Pi camera", functools.partial(_stream, None))
    if re.fullmatch(r"[0-9]{1,2}", source):
        return _device(int(source), f"camera {source}")
    if scheme := re.match(r"(?i)(rtsps?|https?|tcp)://", source):
        address = scheme[0].lower() + source[scheme.end() :]
        return Feed(without_secrets(source), functools.partial(_stream, address))
    if not source or "://" in source or not Path(source).exists():
        if re.search(r"\w*src\b.*!", source):
            raise EdgeError(
                "A GStreamer pipeline cannot be a camera. On a Raspberry Pi use --camera pi. "
                "Elsewhere serve it at tcp://, as docs/hardware.md says."
            )
        raise EdgeError(
            f"There is no camera or file {without_secrets(source)!r}. Give a camera's number, "
            "a device, an rtsp:// or http:// address, a video, a picture, a folder, or 'demo'."
        )
    path = Path(source)
    if path.is_char_device():
        return _device(source, source)
    return Feed(path.resolve().name, functools.partial(_replay, path))


def _device(target: int | str, name: str) -> Feed:
    play = functools.partial(device_frames, target, name)
    return Feed(name, play, functools.partial(ask_permission, target))


def _stream(address: str | None, stop: threading.Event) -> Frames:
    from edge.sources.streams import network_frames, pi_frames  # loads FFmpeg

    with contextlib.closing(network_frames(address, stop) if address else pi_frames(stop)) as timed:
        yield from _paced(timed, stop)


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
