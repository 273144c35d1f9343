"""Pictures and videos on disk as one stream of frames, with none skipped."""

import contextlib
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from edge.errors import EdgeError
from edge.sources.archives import Member, is_archive, list_members
from edge.sources.folders import is_video, list_media
from edge.sources.frame import Frame
from edge.sources.pictures import read_still

AHEAD = 8
"""Frames decoded before they are asked for."""

Paths = Iterable[str | os.PathLike[str] | Member]
OnError = Callable[[EdgeError], None] | None


@contextlib.contextmanager
def open_files(
    paths: Paths, *, at_least: int | None = None, on_error: OnError = None
) -> Iterator[Iterator[Frame]]:
    """Give the frames of pictures, videos, folders and zips, in order, decoded ahead on a thread.

    A bad file raises EdgeError when its turn comes. With `on_error` the error goes there, on the
    decoding thread, and the other files are still read.
    """
    frames = read_files(paths, at_least=at_least, on_error=on_error)
    decoder = ThreadPoolExecutor(1, "decode")

    def in_order() -> Iterator[Frame]:
        queue = [decoder.submit(next, frames, None) for _ in range(AHEAD)]
        while (frame := queue.pop(0).result()) is not None:
            queue.append(decoder.submit(next, frames, None))
            yield frame

    try:
        yield in_order()
    finally:
        decoder.shutdown(cancel_futures=True)
        frames.close()


def read_files(
    paths: Paths, *, at_least: int | None = None, on_error: OnError = None
) -> Generator[Frame]:
    """Yield the frames that `open_files` gives, on the caller's thread."""

    @contextlib.contextmanager
    def reported() -> Iterator[None]:
        try:
            yield
        except EdgeError as error:
            if on_error is None:
                raise
            on_error(error)

    for path in paths:
        with reported():
            for file in [path] if isinstance(path, Member) else list_input(path):
                with reported():
                    yield from _read(file, at_least)


def list_input(path: str | os.PathLike[str]) -> Sequence[Path | Member]:
    """Do as `list_media`, and also look into a zip that is named itself."""
    return list_members(Path(path)) if is_archive(Path(path)) else list_media(path)


def _read(file: Path | Member, at_least: int | None) -> Iterable[Frame]:
    if isinstance(file, Member):
        return [file.read(at_least)]
    if not is_video(file):
        return [read_still(file, at_least=at_least)]
    from edge.sources.video import read_video  # loads FFmpeg, which pictures do not need

    return read_video(file, at_least=at_least)
