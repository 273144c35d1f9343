"""Optical flow, which carries outlines into later frames for far less than a search costs."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.find import Region

SIDE = 400
"""The longer side, in pixels, at which frames are compared."""
POINTS = 12
UNLIKE = 14
"""The mean change in grey levels round a point above which it was not found again."""
_PLACES = (np.mgrid[:5, :5].reshape(2, -1).T + 0.5) / 5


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
        points = np.array([_points(region) for region in regions]) * self.scale
        moved, changes = flow(self.grey, later.grey, points.reshape(-1, 2))
        steps = moved.reshape(points.shape) - points
        shifts = np.median(steps, axis=1)
        lengths = np.array([region.length for region in regions])[:, None]
        near = np.linalg.norm(steps - shifts[:, None], axis=2) < 1.5 + 0.04 * lengths * self.scale
        held = (near & (changes.reshape(near.shape) < UNLIKE)).mean(axis=1) >= 0.5
        return shifts / self.scale, held


def _points(region: Region) -> np.ndarray:
    """Return points spread over the part of the box that the mask is surest of."""
    corner, size = np.array(region.box[:2]), np.subtract(region.box[2:], region.box[:2])
    points = corner + _PLACES * size
    cells = ((points - region.window[:2]) / region.cell).astype(int).clip(0, len(region.mask) - 1)
    merits = region.mask[cells[:, 1], cells[:, 0]] - 0.1 * np.abs(_PLACES - 0.5).sum(axis=1)
    return points[np.argsort(-merits)[:POINTS]]
