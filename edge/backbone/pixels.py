"""The one resize that teaching, recognition and evaluation share."""

import cv2
import numpy as np

from edge.errors import EdgeError


def fit(picture: np.ndarray, size: int) -> np.ndarray:
    """Squash a whole RGB picture, uint8 [height, width, 3], to [size, size, 3]."""
    if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] != 3 or not picture.size:
        raise EdgeError(
            "A picture must be RGB, uint8 [height, width, 3], "
            f"and this one is {picture.dtype} {list(picture.shape)}."
        )
    # OpenCV halves with vector instructions, many times faster than it shrinks by other ratios.
    while min(picture.shape[:2]) >= 4 * size:
        height, width = (side // 2 for side in picture.shape[:2])
        even = picture[: 2 * height, : 2 * width]
        picture = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
    # Each axis gets its own filter, since one may shrink while the other grows.
    height, width = (min(side, size) for side in picture.shape[:2])
    picture = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
    return cv2.resize(picture, (size, size), interpolation=cv2.INTER_CUBIC)
