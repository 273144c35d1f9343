"""Where an object is, and how it is cut out of the picture."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from edge.backbone import fit
from edge.results import Box

GREY = np.array([124, 116, 104], np.float32)
"""ImageNet's mean colour, which the backbones read as zero."""
MARGIN = 1.1
EDGE = 0.45, 0.85
"""The levels of the mask between which the object fades in."""


@dataclass(frozen=True, eq=False)
class Region:
    box: Box
    mask: np.ndarray
    """Square, from 0 to 1, and stretched over the window."""
    window: tuple[float, float, float, float]
    certainty: float = 1.0
    """The chance that it is an object."""
    prominence: float = 0.0
    """A subject's grows with size and in a hand; an outline's, with unlike surroundings."""
    span: float = 0.0
    """The side of a square of an outline's area, in tokens."""
    rough: bool = False
    """Whether it was outlined from the finder's few tokens."""
    cut: bool = False
    """Whether it reached a side of the picture when it was outlined."""
    person: bool = False

    @property
    def cell(self) -> np.ndarray:
        """The width and height of a cell of the mask, in pixels."""
        return np.subtract(self.window[2:], self.window[:2]) / len(self.mask)

    @property
    def length(self) -> int:
        """The longer side of the box, in pixels."""
        x0, y0, x1, y1 = self.box
        return max(x1 - x0, y1 - y0)

    def moved(self, across: int, down: int) -> Region:
        shift = across, down, across, down
        box, window = (tuple(np.add(each, shift).tolist()) for each in (self.box, self.window))
        return replace(self, box=box, window=window)

    def box_in(self, picture: np.ndarray) -> Box | None:
        """Return the part of the box that lies in the picture, if any does."""
        x0, y0, x1, y1 = np.clip(self.box, 0, 2 * picture.shape[1::-1]).tolist()
        return (x0, y0, x1, y1) if x0 < x1 and y0 < y1 else None

    def cut_out(self, picture: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the object alone, centred on a grey square, and its mask there."""
        x0, y0, x1, y1 = self.box
        side = int(self.length * MARGIN) + 2
        left, top = (x0 + x1 - side) // 2, (y0 + y1 - side) // 2
        inside = picture[max(top, 0) : top + side, max(left, 0) : left + side]
        above, before = max(-top, 0), max(-left, 0)
        below, after = side - above - inside.shape[0], side - before - inside.shape[1]
        padded = cv2.copyMakeBorder(inside, above, below, before, after, 0, value=GREY.tolist())

        step = side / size / self.cell
        origin = np.subtract((left, top), self.window[:2]) / self.cell + step / 2 - 0.5
        onto = np.column_stack([np.diag(step), origin])
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        soft = cv2.warpAffine(self.mask.astype(np.float32), onto, (size, size), flags=flags)
        # A smooth edge a little inside the outline lets no fringe of the room through.
        soft = cv2.GaussianBlur(soft, (0, 0), min(0.5 / step.max(), size / 20))
        mask = ((soft / max(soft.max(), 1e-6) - EDGE[0]) / (EDGE[1] - EDGE[0])).clip(0, 1)
        backdrop = np.tile(GREY.astype(np.uint8), (size, size, 1))
        return cv2.blendLinear(fit(padded, size), backdrop, mask, 1 - mask), mask
