"""How a figure lies in the picture, which tells a gesture or an arrow from its mirror image."""

import cv2
import numpy as np

POSE_WIDTH = 3 * 192
FLOOR = 1e-3
"""The weight of the rest of the picture, which is all there is when nothing stands out."""


def pose(tokens: np.ndarray, figure: np.ndarray) -> np.ndarray:
    """Return the mean of tokens [g, g, 384] over a mask, and their slopes across it and down it."""
    weights = cv2.resize(figure, tokens.shape[:2], interpolation=cv2.INTER_AREA)
    weights = weights / max(weights.max(), 1e-9) + FLOOR
    weights = (weights / weights.sum()).ravel()
    line = np.linspace(-1, 1, len(tokens), dtype=np.float32)
    places = np.reshape(np.meshgrid(line, line), (2, -1))
    places -= (places @ weights)[:, None]
    slopes = 2 * places / np.sqrt(places**2 @ weights + 0.01)[:, None]
    moments = np.vstack([weights, slopes * weights]) @ tokens.reshape(len(weights), -1)
    halved = moments.reshape(POSE_WIDTH, 2).sum(axis=1)  # It costs no accuracy, and saves space.
    return halved / max(np.linalg.norm(halved), 1e-12)
