"""An object's colours, which the networks are trained to overlook."""

import cv2
import numpy as np

SIDE = 22
DARK = 60.0
"""Levels added to a pixel's sum, so that the noise in a black one has no hue."""
OPPONENTS = np.array([[1, -1, 0], [1, 1, -2]], np.float32).T / np.float32([2**0.5, 6**0.5])
LIGHTNESS = 0.16
"""How far a doubling of the light moves a colour. Little, since the light does change."""


def _palette() -> tuple[np.ndarray, np.ndarray]:
    """Return the bins' centres [53, 3] and widths [53]: five greys, and rings of twelve hues."""
    greys = [(0, 0, level, 0.055) for level in np.linspace(-3, 0, 5)]
    hues = [
        (radius * np.cos(angle), radius * np.sin(angle), level, width)
        for radius, width in ((0.14, 0.055), (0.36, 0.09))
        for level in (-2.0, -0.8)
        for angle in np.arange(12) * np.pi / 6
    ]
    bins = np.array(greys + hues, np.float32)
    return bins[:, :3] * np.float32([1, 1, LIGHTNESS]), bins[:, 3]


CENTRES, WIDTHS = _palette()
_SQUARES = np.square(CENTRES).sum(axis=1)


def colours(cutout: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return the root of a soft histogram of the pixels under the mask. It has unit length."""
    small = (cv2.resize(x, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for x in (cutout, mask))
    pixels, weights = next(small).reshape(-1, 3).astype(np.float32), next(small).ravel() ** 2
    sums = pixels.sum(axis=1, keepdims=True) + DARK
    points = np.hstack([pixels @ OPPONENTS / sums, LIGHTNESS * np.log2(sums / (765 + DARK))])
    squares = np.square(points).sum(axis=1)[:, None] - 2 * points @ CENTRES.T + _SQUARES
    # The floor keeps clear of the denormal numbers that slow a CPU tenfold.
    shares = np.exp((squares / (-2 * WIDTHS**2)).clip(-69))
    histogram = ((weights + 1e-6) / shares.sum(axis=1)) @ shares
    return np.sqrt(histogram / histogram.sum())
