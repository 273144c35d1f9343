"""How boxes overlap. Each is x0, y0, x1, y1, and each result is [n, m] for n and m boxes."""

from typing import Any

import numpy as np

type Boxes = Any
"""One box, or a list or an array of them."""


def areas(boxes: Boxes) -> np.ndarray:
    corners = np.reshape(boxes, (-1, 2, 2)).astype(float)
    return (corners[:, 1] - corners[:, 0]).prod(axis=1).clip(1e-9)


def _shared(ones: Boxes, others: Boxes) -> np.ndarray:
    first, second = np.reshape(ones, (-1, 1, 4)), np.reshape(others, (1, -1, 4))
    across, down = (
        np.minimum(first[..., 2 + n], second[..., 2 + n])
        - np.maximum(first[..., n], second[..., n])
        for n in (0, 1)
    )
    return across.clip(0) * down.clip(0)


def iou(ones: Boxes, others: Boxes) -> np.ndarray:
    """Return the area in both over the area in either."""
    shared = _shared(ones, others)
    return shared / (areas(ones)[:, None] + areas(others) - shared)


def nested(ones: Boxes, others: Boxes) -> np.ndarray:
    """Return the share of the smaller box that lies in the other."""
    return _shared(ones, others) / np.minimum(areas(ones)[:, None], areas(others))
