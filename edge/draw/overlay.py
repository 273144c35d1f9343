"""Draws one frame's answer on it."""

import colorsys
import zlib
from collections.abc import Sequence

import cv2
import numpy as np

from edge.draw.lettering import Colour, label
from edge.layout import Layout, Line, Reading
from edge.results import Box, Prediction
from edge.sources import Frame, Picture, as_frames, as_picture
from edge.sources.frame import Rgb

PLAIN, RIGHT, WRONG, LINE = (235, 235, 235), (74, 222, 156), (255, 120, 110), (255, 214, 75)


def draw(
    frame: Frame | Picture,
    prediction: Prediction,
    layout: Layout | None = None,
    reading: Reading | None = None,
) -> Rgb:
    """Return a copy of the frame's pixels with its objects, and any zones and lines, drawn on."""
    frame = frame if isinstance(frame, Frame) else next(as_frames(as_picture(frame)))
    canvas, layout, reading = (
        Canvas(frame.rgb, frame.size),
        layout or Layout(),
        reading or Reading(),
    )
    for name, zone in layout.zones.items():
        colour, text = PLAIN, name
        if found := reading.zones.get(name):
            colour, text = colour_of(found.label) if found.label else PLAIN, reading.zone_text(name)
            if zone.expect is not None:
                colour = WRONG if found.missing or found.extra else RIGHT
        short = found.label if found and zone.expect is None else None
        canvas.box(canvas.scaled(zone.box), colour, text, below=True, short=short)
    for name, line in layout.lines.items():
        canvas.line(line, reading.line_text(name) if name in reading.lines else name)
    for each in reversed(prediction.objects):
        canvas.box(each.box, colour_of(each.label), f"{each.label}  {each.score:.0%}")
    return canvas.finished()


def colour_of(name: str) -> Colour:
    """Return a class's own colour, the same on every run, and light enough for black text."""
    hue = zlib.crc32(name.encode(errors="replace")) % 360 / 360
    red, green, blue = (round(255 * part) for part in colorsys.hls_to_rgb(hue, 0.74, 0.95))
    return red, green, blue


class Canvas:
    """Text goes on last, so that no outline runs through it."""

    def __init__(self, rgb: Rgb, original: tuple[int, int], text_size: int = 0) -> None:
        self._rgb = rgb.copy()
        self._scale = np.divide(rgb.shape[1::-1], original)
        self._size = text_size or max(11, round(max(rgb.shape[:2]) / 55))
        self._thickness = max(1, round(self._size / 7))
        self._labels: list[tuple[np.ndarray, int, int]] = []

    def scaled(self, box: Sequence[float]) -> Box:
        """Turn a box in the pixels of the original into one in those drawn on."""
        x0, y0, x1, y1 = np.rint(np.multiply(box, np.tile(self._scale, 2))).astype(int).tolist()
        return x0, y0, x1, y1

    def box(
        self, box: Box, colour: Colour, text: str, below: bool = False, short: str | None = None
    ) -> None:
        """`short` stands in for text that is wider than the box, as in a car park."""
        x0, y0, x1, y1 = box
        cv2.rectangle(self._rgb, (x0, y0), (x1 - 1, y1 - 1), colour, self._thickness)
        strip = label(text, self._size, colour)
        if short and strip.shape[1] > x1 - x0:
            strip = label(short, max(11, round(0.7 * self._size)), colour)
        self._labels.append((strip, x0, (y1 if below else y0) - strip.shape[0]))

    def line(self, line: Line, text: str) -> None:
        """An arrow points the way that counts as +1."""
        x0, y0, x1, y1 = self.scaled((*line.start, *line.end))
        cv2.line(self._rgb, (x0, y0), (x1, y1), LINE, self._thickness, cv2.LINE_AA)
        x, y, angle = (x0 + x1) // 2, (y0 + y1) // 2, np.arctan2(x0 - x1, y1 - y0)
        tip = round(x + 2 * self._size * np.cos(angle)), round(y + 2 * self._size * np.sin(angle))
        cv2.arrowedLine(self._rgb, (x, y), tip, LINE, self._thickness, cv2.LINE_AA, tipLength=0.4)
        self._labels.append((label(text, self._size, LINE), x0, y0))

    def finished(self) -> Rgb:
        height, width = self._rgb.shape[:2]
        for whole, x, y in self._labels:
            strip = whole[:height, :width]
            x, y = max(0, min(x, width - strip.shape[1])), max(0, min(y, height - strip.shape[0]))
            self._rgb[y : y + strip.shape[0], x : x + strip.shape[1]] = strip
        return self._rgb
