"""Turn a video's packets into upright RGB frames, for files and network cameras alike."""

from collections.abc import Iterator

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from edge.sources.frame import Frame, reduction


def video_of(container: InputContainer) -> av.VideoStream:
    """Return the main video, and not a cover picture or a second angle."""
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream):
        raise av.InvalidDataError(0, "no video")
    return stream


class Decoder:
    """Passes over damaged frames and counts them. Each frame keeps its own size."""

    def __init__(self, stream: av.VideoStream, at_least: int | None, source: str = "") -> None:
        self.decoded = self.damaged = 0
        self._stream, self._at_least, self._source = stream, at_least, source
        self._step = 1 / float(stream.guessed_rate or 30)
        self._seconds = 0.0
        self._stamp: float | None = None
        self._reducer, self._converter = VideoReformatter(), VideoReformatter()

    def decode(self, packet: av.Packet) -> Iterator[Frame]:
        try:
            pictures = self._stream.decode(packet)
        except av.FFmpegError:
            self.damaged += 1
            return
        for picture in pictures:
            if picture.is_corrupt:
                self.damaged += 1
            else:
                yield self._frame(picture)

    def _frame(self, picture: av.VideoFrame) -> Frame:
        before, self._stamp = self._stamp, picture.time
        if self.decoded:  # raw streams have no times, and joined ones start again
            gap = 0 if before is None or picture.time is None else picture.time - before
            self._seconds += gap if gap > 0 else self._step
        self.decoded += 1

        size = picture.width, picture.height
        width, height = (max(1, side // reduction(size, self._at_least)) for side in size)
        turns = round(picture.rotation / 90)
        if picture.format.name.startswith(("yuv", "nv")):  # Two steps take under half as long.
            picture = self._reducer.reformat(picture, width, height, interpolation="AREA")
        rgb = self._converter.reformat(picture, width, height, "rgb24", interpolation="AREA")
        upright = np.ascontiguousarray(np.rot90(rgb.to_ndarray(), turns))
        size = size[::-1] if turns % 2 else size
        return Frame(upright, size, self._source, self.decoded - 1, self._seconds)
