"""Pictures and videos on disk as one stream of frames, with none skipped."""

import contextlib
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from edge.errors import EdgeError
from edge.sources.folders import is_video, list_media
from edge.sources.frame import Frame
from edge.sources.pictures import read_still
from edge.sources.video import read_video

AHEAD = 8
"""Frames decoded before they are asked for."""

Paths = Iterable[str | os.PathLike[str]]
OnError = Callable[[EdgeError], None] | None


@contextlib.contextmanager
def open_files(
    paths: Paths, *, at_least: int | None = None, on_error: OnError = None
) -> Iterator[Iterator[Frame]]:
    """Give the frames of pictures, videos and folders, in order, decoded ahead on a thread.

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
            for file in list_media(path):
                with reported():
                    if is_video(file):
                        yield from read_video(file, at_least=at_least)
                    else:
                        yield read_still(file, at_least=at_least)
