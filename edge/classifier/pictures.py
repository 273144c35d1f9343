"""Resizing and cutting out. A picture is float [3, height, width], in whole levels."""

from typing import NamedTuple

import cv2
import numpy as np
from onnx import TensorProto

from edge.classifier.tensors import Tensor, ramp
from edge.find.regions import EDGE, GREY, MARGIN


class Regions(NamedTuple):
    """Regions along the first axis; or with `at`, one of them."""

    mask: Tensor
    window: Tensor
    box: Tensor
    certainty: Tensor
    """0 for a place-holder, which keeps the tensors from ever being empty."""
    person: Tensor

    def at(self, index: Tensor | int) -> Regions:
        return Regions(*(field[index] for field in self))

    @property
    def length(self) -> Tensor:
        return extent(self.box).max()


def extent(boxes: Tensor) -> Tensor:
    """Turn boxes [..., 4] into widths and heights [..., 2]."""
    return boxes.part(2) - boxes.part(0, 2)


def overlaps(ones: Tensor, others: Tensor) -> tuple[Tensor, Tensor]:
    """Return `iou` and `nested` of `edge.boxes`, for boxes that broadcast."""
    graph = ones.graph
    both = graph.least(ones.part(2), others.part(2)) - graph.most(ones, others).part(0, 2)
    shared, one, other = (
        each.clip(0).to("ReduceProd", [-1], keepdims=0)
        for each in (both, extent(ones), extent(others))
    )
    return shared / (one + other - shared).clip(1e-9), shared / graph.least(one, other).clip(1e-9)


def sides(picture: Tensor) -> Tensor:
    """Return the width and the height."""
    return picture.shape[[2, 1]]


def crop(picture: Tensor, box: Tensor) -> Tensor:
    return picture.to("Slice", box.part(0, 2).whole(), box.part(2).whole(), [2, 1])


def as_pixels(square: Tensor) -> Tensor:
    """Return uint8 [1, size, size, 3], as the networks take it."""
    return square.cast(TensorProto.UINT8).transpose(1, 2, 0).to("Unsqueeze", [0])


def fit(picture: Tensor, size: int) -> Tensor:
    graph = picture.graph
    for axis in (1, 2):  # Means over areas are the differences of a running sum, resized.
        length = picture.shape[axis]
        cells = graph.least(length, size)
        sums = picture.to("Pad", [1, 0], "", [axis]).to("CumSum", axis)
        shape = graph.where(graph.count(3).equals(axis), cells + 1, sums.shape).whole()
        sums = sums.to(
            "Resize", "", "", shape, mode="linear", coordinate_transformation_mode="align_corners"
        )
        picture = (sums.part(1, axis=axis) - sums.part(0, -1, axis)) * (cells / length)
    shrunk = picture.to("Round").to("Unsqueeze", [0])
    grown = shrunk.to("Resize", "", "", [1, 3, size, size], mode="cubic")
    return grown.to("Round").clip(0, 255).reshape(3, size, size)


def pooled(squares: Tensor, side: int, cells: int) -> Tensor:
    """Shrink [..., side, side] to [..., cells, cells], by OpenCV's own weights."""
    weights = cv2.resize(np.eye(side), (side, cells), interpolation=cv2.INTER_AREA)
    return weights @ squares @ weights.T


def cut_out(picture: Tensor, region: Regions, size: int) -> tuple[Tensor, Tensor]:
    """As `Region.cut_out`."""
    graph, grey = picture.graph, GREY[:, None, None]
    side = region.length * MARGIN // 1 + 2
    start = (region.box.part(0, 2) + region.box.part(2) - side) // 2
    inside, before = crop(picture, graph.join(start.clip(0), start + side)), (-start).clip(0)
    margins = graph.join(before, side - before - sides(inside)).whole()
    padded = (inside - grey).to("Pad", margins, "", [2, 1]) + grey

    centres = np.stack(np.meshgrid(*[(np.arange(size) + 0.5) / size] * 2), axis=2)[None]
    grid = 2 * (start + side * centres - region.window.part(0, 2)) / extent(region.window) - 1
    soft = region.mask.to("Unsqueeze", [0, 1]).to("GridSample", grid, mode="cubic")
    cell = extent(region.window).min() / region.mask.shape[0]
    sigma, line = graph.least(0.5 * cell * size / side, size / 20), graph.count(size)
    gaps = (line.reshape(-1, 1) - line) / sigma
    blur = graph.where(gaps * gaps < 25, gaps * gaps / -2, -np.inf).to("Softmax")
    soft = blur @ soft.reshape(size, size) @ blur.transpose(1, 0)
    mask = ramp(soft / soft.max().clip(1e-6), *EDGE)
    return ((fit(padded, size) - grey) * mask + grey).to("Round"), mask
