"""Writes H.264 video in the form that browsers and phones play."""

from fractions import Fraction
from pathlib import Path

import av
from av.video.reformatter import ColorRange, Colorspace

from edge.sources.frame import Rgb

TICKS = 90_000
"""To a second."""
BT_709 = 1


class Film:
    """Each frame keeps its own time. The file plays once it is closed."""

    def __init__(self, path: Path) -> None:
        # Without "file:", FFmpeg takes the "12:" of "12:30.mp4" for a protocol.
        self._file = av.open(f"file:{path}", "w", "mp4", options={"movflags": "+faststart"})
        self._stream: av.VideoStream | None = None
        self._held: tuple[Rgb, int] | None = None
        """The latest frame, which waits for the next one to say how long it lasts."""
        self._step = TICKS // 30
        self._steps: dict[int | None, int] = {}

    def add(self, rgb: Rgb, seconds: float) -> None:
        tick = round(seconds * TICKS)
        if self._held:
            self._step = max(1, tick - self._held[1])
            tick = self._held[1] + self._step
            self._encode(*self._held)
        self._held = rgb, tick

    def close(self) -> None:
        with self._file:
            if self._held:
                self._encode(*self._held)
                assert self._stream
                self._mux(self._stream.encode())

    def _encode(self, rgb: Rgb, tick: int) -> None:
        stream = self._stream = self._stream or self._start(rgb)
        frame = av.VideoFrame.from_ndarray(rgb, "rgb24").reformat(
            stream.cctx.width,
            stream.cctx.height,
            "yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
        frame.pts, frame.time_base, self._steps[tick] = tick, Fraction(1, TICKS), self._step
        self._mux(stream.encode(frame))

    def _mux(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            packet.duration = self._steps.pop(packet.pts)
            self._file.mux(packet)

    def _start(self, rgb: Rgb) -> av.VideoStream:
        rate = min(Fraction(TICKS, self._step).limit_denominator(1001), Fraction(240))
        stream = self._file.add_stream("libx264", rate, {"preset": "veryfast", "crf": "20"})
        assert isinstance(stream, av.VideoStream)
        codec = stream.cctx
        codec.height, codec.width = (side + side % 2 for side in rgb.shape[:2])
        codec.pix_fmt, codec.time_base, codec.max_b_frames = "yuv420p", Fraction(1, TICKS), 0
        codec.colorspace = codec.color_primaries = codec.color_trc = BT_709
        return stream
