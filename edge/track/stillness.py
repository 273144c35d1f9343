"""Tells when a view, or an object in it, looks as it did, so that its features still hold."""

import cv2
import numpy as np

from edge.find import Region

VIEW_CELLS, VIEW_CHANGE = 64, 8
"""A view is still while no cell of this many to a side changes by this many levels."""
OBJECT_CELLS = 12
UNCHANGED, SWAPPED = 7.0, 30.0
"""Levels of change in an object's pixels: below which its features hold, and above which not even
its name does."""


class StillView:
    def __init__(self, picture: np.ndarray) -> None:
        self._shape, self._cells = picture.shape, _cells(picture, VIEW_CELLS)

    def matches(self, other: StillView) -> bool:
        change = cv2.absdiff(self._cells, other._cells).max()
        return bool(other._shape == self._shape and change < VIEW_CHANGE)


class StillObject:
    """Compares the object alone, wherever it has been followed to."""

    def __init__(self, picture: np.ndarray, region: Region) -> None:
        self._cells = _window(picture, region)
        weights = cv2.resize(region.mask, (OBJECT_CELLS,) * 2, interpolation=cv2.INTER_AREA) ** 2
        self._weights = weights / weights.sum()

    def change(self, picture: np.ndarray, region: Region) -> float:
        """Return the mean change in levels. `region` is the first one, moved."""
        return float(
            (cv2.absdiff(self._cells, _window(picture, region)).max(axis=2) * self._weights).sum()
        )


def _window(picture: np.ndarray, region: Region) -> np.ndarray:
    x0, y0, x1, y1 = region.window
    across, down = np.array([x1 - x0, y1 - y0]) / (4 * OBJECT_CELLS)
    place = np.array([[across, 0, x0], [0, down, y0]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return _cells(
        cv2.warpAffine(picture, place, (4 * OBJECT_CELLS,) * 2, flags=flags), OBJECT_CELLS
    )


def _cells(picture: np.ndarray, count: int) -> np.ndarray:
    """Average out the sensor's noise. Whole ratios take OpenCV's fast path."""
    return cv2.resize(
        cv2.resize(picture, (4 * count,) * 2), (count,) * 2, interpolation=cv2.INTER_AREA
    )
