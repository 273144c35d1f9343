"""How boxes overlap. Each is x0, y0, x1, y1, and each result is [n, m] for n and m boxes."""

import numpy as np
from numpy.typing import ArrayLike


def areas(boxes: ArrayLike) -> np.ndarray:
    corners = np.reshape(boxes, (-1, 2, 2)).astype(float)
    return (corners[:, 1] - corners[:, 0]).prod(axis=1).clip(1e-9)


def _shared(ones: ArrayLike, others: ArrayLike) -> np.ndarray:
    first, second = np.reshape(ones, (-1, 1, 4)), np.reshape(others, (1, -1, 4))
    across, down = (
        np.minimum(first[..., 2 + n], second[..., 2 + n])
        - np.maximum(first[..., n], second[..., n])
        for n in (0, 1)
    )
    return across.clip(0) * down.clip(0)


def iou(ones: ArrayLike, others: ArrayLike) -> np.ndarray:
    """Return the area in both over the area in either."""
    shared = _shared(ones, others)
    return shared / (areas(ones)[:, None] + areas(others) - shared)


def nested(ones: ArrayLike, others: ArrayLike) -> np.ndarray:
    """Return the share of the smaller box that lies in the other."""
    return _shared(ones, others) / np.minimum(areas(ones)[:, None], areas(others))
