"""The reports' figures, as inline SVG."""

import base64
import io
from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle
from typing import Any

import numpy as np
from PIL import Image

from edge.evaluation.runs import Result

COLOURS = ("#0b6bcb", "#d55e00", "#009e73", "#b0569b", "#8a6d00", "#1b2430")
"""Far enough apart for colour-blind readers."""
MAX_CELLS = 1000
"""Along the side of a confusion matrix. With more classes, neighbours share a cell."""


def curves(results: list[Result]) -> str:
    """Draw the mean accuracy after each step, in a band from the worst run to the best."""
    steps = min(len(run.curve) for result in results for run in result.runs)
    bands = [np.array([run.curve[-steps:] for run in result.runs]) for result in results]
    floor = min(int(np.nanmin(bands)) // 10 * 10, 90)
    drawn = plot(
        np.arange(1, steps + 1),
        list(zip(bands, cycle(COLOURS), strict=False)),
        levels={level: f"{level}%" for level in range(floor, 101, 10 if floor < 70 else 5)},
        marks=range(steps, 0, -int(np.ceil(steps / 10))),
        axis="Step",
        size=(800, 350),
    )
    keys = "".join(
        f'<li><i style="background:{colour}"></i>{escape(result.title)}</li>'
        for result, colour in zip(results, cycle(COLOURS), strict=False)
    )
    svg = '<svg viewBox="0 0 800 350" role="img" aria-label="Accuracy after each step">'
    return f'<ul class="keys">{keys}</ul>{svg}{drawn}</svg>'


def plot(
    places: np.ndarray,
    bands: list[tuple[np.ndarray, str]],
    *,
    levels: Mapping[Any, str],
    marks: Sequence[int],
    axis: str,
    size: tuple[int, int],
) -> str:
    """Return the inside of an SVG: for each ([runs, places], colour), its mean within its range.

    `levels` names the grid lines, of which the outermost bound the plot. `marks` label the axis.
    """
    left, right, top, bottom = 52, size[0] - 16, 12, size[1] - 50
    span = min(places[0], *marks), max(places[-1], *marks)

    def across(place: Any) -> np.ndarray:
        return np.interp(place, span, (left, right if span[0] < span[1] else (left + right) / 2))

    def down(value: Any) -> np.ndarray:
        return np.interp(value, (min(levels), max(levels)), (bottom, top))

    def points(at: np.ndarray, values: np.ndarray) -> str:
        pairs = zip(across(at), down(values), strict=True)
        return " ".join(f"{x:.1f},{y:.1f}" for x, y in pairs if np.isfinite(y))

    def centred(x: Any, y: int, words: object) -> str:
        return f'<text x="{x:.1f}" y="{y}" text-anchor="middle">{words}</text>'

    parts = []
    for y, name in zip(down(list(levels)), levels.values(), strict=True):
        parts.append(f'<path class="grid" d="M{left} {y:.1f}H{right}"/>')
        parts.append(f'<text x="{left - 8}" y="{y + 4:.1f}" text-anchor="end">{name}</text>')
    parts += [centred(across(mark), bottom + 20, mark) for mark in marks]
    parts.append(centred((left + right) / 2, bottom + 42, axis))
    for band, colour in bands:
        edge = f"{points(places, band.max(axis=0))} {points(places[::-1], band.min(axis=0)[::-1])}"
        mean = band.mean(axis=0)
        parts.append(f'<polygon points="{edge}" fill="{colour}" opacity=".12"/>')
        parts.append(f'<polyline points="{points(places, mean)}" stroke="{colour}"/>')
        if np.isfinite(y := down(mean[-1])):
            parts.append(
                f'<circle cx="{across(places[-1]):.1f}" cy="{y:.1f}" r="4" fill="{colour}"/>'
            )
    return "".join(parts)


def confusion(truth: np.ndarray, predicted: np.ndarray, classes: list[str]) -> str:
    """Draw, for each true class (a row), the share of its pictures given each answer."""
    side = min(len(classes), MAX_CELLS)
    counts = np.zeros((side, side))
    np.add.at(counts, (truth * side // len(classes), predicted * side // len(classes)), 1)
    # The root keeps rare mistakes visible beside the diagonal.
    ink = np.sqrt(counts / counts.sum(axis=1, keepdims=True).clip(1))[..., None]
    pixels = (1 - ink) * np.array([246, 248, 251]) + ink * np.array([8, 48, 107])
    Image.fromarray(pixels.astype(np.uint8)).save(png := io.BytesIO(), "PNG")
    margin = 110 if side <= 20 else 22
    names = ['<text transform="translate(14 200) rotate(-90)" text-anchor="middle">Truth</text>']
    if side <= 20:
        names = []
        for place, name in enumerate(classes):
            short, middle = escape(name[:15] + "…" * (len(name) > 15)), (place + 0.5) * 400 / side
            turned = f"translate({margin + middle + 4:.1f} 406) rotate(-90)"
            names += [
                f'<text x="{margin - 6}" y="{middle + 4:.1f}" text-anchor="end">{short}</text>',
                f'<text transform="{turned}" text-anchor="end">{short}</text>',
            ]
    else:
        names.append('<text x="222" y="417" text-anchor="middle">Answer</text>')
    return (
        f'<svg viewBox="0 0 {400 + margin} {400 + margin}" role="img" aria-label="Confusions">'
        f'<image x="{margin}" width="400" height="400" '
        f'href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"/>'
        f"{''.join(names)}</svg>"
    )
