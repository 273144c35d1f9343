"""Read a video file whole, or say what it lacks."""

import functools
import logging
from collections.abc import Generator
from pathlib import Path

import av

from edge.errors import EdgeError
from edge.sources.damage import inspect
from edge.sources.decoding import Decoder, video_of
from edge.sources.frame import Frame

log = logging.getLogger(__name__)

BEARABLE_LOSS = 0.2
"""The share of a video that may be damaged, with a warning, before it is refused."""


def read_video(path: Path, *, at_least: int | None = None) -> Generator[Frame]:
    """Yield every sound frame of a video file, upright."""
    address = f"file:{path}"  # or FFmpeg takes the "12:" of "12:30.mp4" for a protocol
    try:
        with av.open(address, "r") as container:
            truncated, lost = inspect(container, path)
        if truncated:
            raise EdgeError(
                f"{path} is truncated or damaged: it stops before its stated end. "
                "Copy or record it again."
            )
        _refuse_if_unbearable(path, lost)
        with av.open(address, "r") as container:
            stream = video_of(container)
            stream.cctx.thread_type = "AUTO"
            decoder = Decoder(stream, at_least, str(path))
            for packet in container.demux(stream):
                yield from decoder.decode(packet)
        if not decoder.decoded:
            raise av.InvalidDataError(0, "no frames")
    except (av.FFmpegError, OSError) as error:
        if isinstance(error, FileNotFoundError | PermissionError):
            raise EdgeError(f"Cannot read {path}: {error.strerror}.") from None
        raise EdgeError(
            f"{path} is truncated, damaged or not a video. Copy it again, or save it as H.264 MP4."
        ) from error
    if loss := max(lost, decoder.damaged / (decoder.damaged + decoder.decoded)):
        _refuse_if_unbearable(path, loss)
        _warn_once(f"{path} is damaged in places. Frames that cannot be read were left out.")


def _refuse_if_unbearable(path: Path, loss: float) -> None:
    if loss > BEARABLE_LOSS:
        raise EdgeError(
            f"{path} is damaged: about {loss:.0%} of it cannot be read. Copy or record it again."
        )


@functools.lru_cache(maxsize=64)  # a video that stands in for a camera is read in a loop
def _warn_once(text: str) -> None:
    log.warning("%s", text)
