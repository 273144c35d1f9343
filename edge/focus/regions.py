"""Splits the finder's masks into separate objects, and cuts one out of the picture."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge.backbone import fit
from edge.backbone.pixels import resample
from edge.focus.finder import Survey
from edge.results import Box

FAINT = 0.02
"""Below this chance everywhere, nothing is worth cutting out."""
GREY = np.array([124, 116, 104], np.float32)
"""ImageNet's mean colour, which the backbones read as zero."""
MARGIN = 1.1
NO_THING, SURELY_A_PERSON = 0.15, 0.9
HAND, MAYBE_HAND = 0.5, 0.2
HELD_CELLS, FINGER_CELLS = 8, 7
FINER, OUTLINE = 4, 0.4
"""The box goes round this level of the mask, taken on a grid this many times finer."""
EDGE = 0.45, 0.85
"""The levels of the mask between which the object fades in."""
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_FINGERS = np.ones((FINGER_CELLS, FINGER_CELLS), np.uint8)


@dataclass(frozen=True, eq=False)
class Region:
    """One candidate for the object."""

    mask: np.ndarray
    """[44, 44] over the window, from 0 to 1."""
    window: Box
    """The part of the picture that the finder was shown."""
    certainty: float
    """The finder's mean chance inside it."""
    prominence: float
    """Grows with its size, and when a hand holds it."""
    person: bool

    def overlap(self, other: Region) -> float:
        """Return the share of the smaller box that lies in the other."""
        starts, ends = np.hsplit(np.array([self.box, other.box]), 2)
        shared = (ends.min(axis=0) - starts.max(axis=0)).clip(0).prod()
        return float(shared / (ends - starts).prod(axis=1).min())

    @property
    def cell(self) -> np.ndarray:
        """The width and height of a cell of the mask, in pixels."""
        return np.subtract(self.window[2:], self.window[:2]) / len(self.mask)

    @cached_property
    def box(self) -> Box:
        left, top = self.window[:2]
        width, height = self.window[2] - left, self.window[3] - top
        side = FINER * len(self.mask)
        inside = cv2.resize(self.mask, (side, side)) >= OUTLINE
        x, y, across, down = cv2.boundingRect(inside.view(np.uint8))
        right, bottom = -(-(x + across) * width // side), -(-(y + down) * height // side)
        return left + x * width // side, top + y * height // side, left + right, top + bottom

    @property
    def length(self) -> int:
        """The longer side of the box, in pixels."""
        x0, y0, x1, y1 = self.box
        return max(x1 - x0, y1 - y0)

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
        # A smooth edge a little inside the outline lets no fringe of the room through.
        sigma = min(0.5 / step.max(), size / 20)
        soft: np.ndarray = np.pad(self.mask.astype(np.float64), 1)
        for axis in (1, 0):
            soft = resample(soft, 1 + origin[axis] + step[axis] * np.arange(size))
            soft = cv2.GaussianBlur(soft, (1, 0), sigmaX=0, sigmaY=sigma).T
        soft = (soft / max(soft.max(), 1e-6) - EDGE[0]) / (EDGE[1] - EDGE[0])
        mask = np.ascontiguousarray(soft.clip(0, 1), np.float32)
        backdrop = np.tile(GREY, (size, 1))  # A whole row broadcasts faster than three numbers.
        blended = (fit(padded, size) - backdrop) * cv2.merge([mask] * 3) + backdrop
        return np.rint(blended).astype(np.uint8), mask


def find_regions(survey: Survey, window: Box) -> list[Region]:
    """Return the candidates, most prominent first. A person counts only with nothing to show."""
    peak = survey.things.max()
    things = _blobs(survey.things, survey.people, window, person=False) if peak >= FAINT else []
    if peak < NO_THING and survey.people.max() > SURELY_A_PERSON:
        return _blobs(survey.people, np.zeros_like(survey.people), window, person=True)[:1]
    return things


def _blobs(chances: np.ndarray, people: np.ndarray, window: Box, *, person: bool) -> list[Region]:
    inside, hands = (chances > chances.max() / 2).view(np.uint8), people > HAND
    # Fingers across an object do not make it two.
    gaps = (cv2.morphologyEx(inside, cv2.MORPH_CLOSE, _FINGERS) > 0) & (people > MAYBE_HAND)
    count, labels = cv2.connectedComponents(inside | gaps)
    regions = []
    for label in range(1, count):
        core = inside & (labels == label)
        if core.any():
            near = cv2.dilate(core, _NEIGHBOURS)
            mask, own = chances * near, chances[core > 0]
            held = min(1.0, np.count_nonzero(cv2.dilate(near, _NEIGHBOURS)[hands]) / HELD_CELLS)
            prominence = float(np.linalg.norm(own)) * (1 + 2 * held)
            regions.append(Region(mask / mask.max(), window, float(own.mean()), prominence, person))
    return sorted(regions, key=lambda region: -region.prominence)
