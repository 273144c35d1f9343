"""Optical flow, which carries outlines into later frames for far less than a search costs."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from edge.find import Region

SIDE = 400
"""The longer side, in pixels, at which frames are compared."""
POINTS = 12
UNLIKE = 14
"""The mean change in grey levels round a point above which it was not found again."""
TEXTURED = 12
"""The mean difference between neighbouring pixels at which a point is as good as any."""
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_PLACES = (np.mgrid[:6, :6].reshape(2, -1).T + 0.5) / 6


def flow(
    before: np.ndarray, after: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return where points [n, 2] went, and how much each changed: infinity if it was lost."""
    start = np.ascontiguousarray(points, np.float32)
    moved, found, change = cv2.calcOpticalFlowPyrLK(before, after, start, start.copy())
    return moved, np.where(found.ravel() > 0, change.ravel(), np.inf)


class Thumbnail:
    """A frame, small and grey."""

    def __init__(self, picture: np.ndarray) -> None:
        self.size = np.array(picture.shape[1::-1])
        self.scale = min(1.0, SIDE / self.size.max())
        small = np.maximum(np.rint(self.size * self.scale), 1).astype(int).tolist()
        self.grey = cv2.cvtColor(cv2.resize(picture, small), cv2.COLOR_RGB2GRAY)

    def shifts(self, later: Thumbnail, regions: Sequence[Region]) -> tuple[np.ndarray, np.ndarray]:
        """Return how far each region went [n, 2], and whether it held together [n]."""
        if not regions or (self.size != later.size).any():
            return np.zeros((len(regions), 2)), np.zeros(len(regions), bool)
        points = np.array([self._points(region) for region in regions])
        moved, changes = flow(self.grey, later.grey, points.reshape(-1, 2))
        steps = moved.reshape(points.shape) - points
        shifts = np.median(steps, axis=1)
        lengths = np.array([region.length for region in regions])[:, None]
        near = np.linalg.norm(steps - shifts[:, None], axis=2) < 1.5 + 0.04 * lengths * self.scale
        held = (near & (changes.reshape(near.shape) < UNLIKE)).mean(axis=1) >= 0.5
        return shifts / self.scale, held

    def _points(self, region: Region) -> np.ndarray:
        """Return points on the object, by choice textured ones: a blank face does not flow."""
        corner, size = np.array(region.box[:2]), np.subtract(region.box[2:], region.box[:2])
        points = corner + _PLACES * size
        cells = ((points - region.window[:2]) / region.cell).astype(int)
        across, down = cells.clip(0, len(region.mask) - 1).T
        x, y = (points * self.scale).astype(int).clip(0, np.array(self.grey.shape[::-1]) - 1).T
        merits = region.mask[down, across] ** 2 * (1 + np.minimum(self._texture[y, x], TEXTURED))
        return points[np.argsort(-merits)[:POINTS]] * self.scale

    @cached_property
    def _texture(self) -> np.ndarray:
        return cv2.blur(cv2.morphologyEx(self.grey, cv2.MORPH_GRADIENT, _NEIGHBOURS), (9, 9))
