"""What every source yields."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.results import Box

type Rgb = NDArray[np.uint8]
"""An upright picture, [height, width, 3]."""

ENOUGH = 640
"""Pixels on the short side beyond which recognition gains nothing."""


@dataclass(frozen=True, eq=False)
class Frame:
    """A picture, or one frame of a video or a camera."""

    rgb: Rgb
    size: tuple[int, int]
    """Width and height of the upright original, of which `rgb` may be a reduction."""
    source: str = ""
    index: int = 0
    seconds: float | None = None
    """When the frame was shown. None for a picture that stands alone."""

    @property
    def begins_a_file(self) -> bool:
        """Whether it is a picture file, or the first frame of a video file."""
        return bool(self.source) and (self.seconds is None or self.index == 0)

    def in_original(self, box: Box | None) -> Box | None:
        """Turn a box in the pixels of `rgb` into one in the pixels of the original."""
        if box is None:
            return None
        across, down = self.size[0] / self.rgb.shape[1], self.size[1] / self.rgb.shape[0]
        x0, y0, x1, y1 = box
        return round(x0 * across), round(y0 * down), round(x1 * across), round(y1 * down)


def reduction(size: tuple[int, int], at_least: int | None) -> int:
    """Return the largest whole divisor that leaves `at_least` pixels on the short side.

    A ribbon is reduced further, so that its area stays under that of 64 such squares.
    """
    if not at_least:
        return 1
    return max(1, min(size) // at_least, math.ceil(math.sqrt(size[0] * size[1]) / (8 * at_least)))
