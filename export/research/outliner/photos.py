"""Photographs with their objects marked, and the objects cut out of them."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

CUT_SIDE = 200
"""The longer side of a cut-out, at most."""


@dataclass(frozen=True)
class Mark:
    box: np.ndarray
    """x0, y0, x1, y1, from 0 to 1."""
    polygons: list[np.ndarray]
    """Each [n, 2], from 0 to 1."""


@dataclass(frozen=True)
class Photo:
    path: Path
    marks: list[Mark]

    def read(self) -> np.ndarray:
        return np.asarray(cv2.imread(str(self.path), cv2.IMREAD_COLOR_RGB))


def cut_outs(photo: Photo) -> list[np.ndarray]:
    """Return the objects that are large, in one piece and clear of the border, as RGBA."""
    marks = [
        m for m in photo.marks if len(m.polygons) == 1 and m.box.min() > 0.01 and m.box.max() < 0.99
    ]
    picture, found = photo.read() if marks else np.zeros((1, 1)), []
    for mark in marks:
        polygon = np.rint(mark.polygons[0] * picture.shape[1::-1]).astype(np.int32)
        x, y, width, height = cv2.boundingRect(polygon)
        if (
            min(width, height) > 24
            and max(width, height) > 50
            and cv2.contourArea(polygon) > 0.4 * width * height
        ):
            alpha = cv2.fillPoly(np.zeros(picture.shape[:2], np.uint8), [polygon], [255])
            whole = np.dstack([picture, cv2.erode(alpha, np.ones((2, 2), np.uint8))])
            scale = min(1, CUT_SIDE / max(width, height))
            part = whole[y : y + height, x : x + width]
            found.append(cv2.resize(part, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    return found
