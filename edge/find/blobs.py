"""Splits the finder's masks into separate objects."""

import cv2
import numpy as np

from edge.find.regions import Region
from edge.results import Box

FAINT = 0.02
"""Below this chance everywhere, nothing is worth cutting out."""
NO_THING, SURELY_A_PERSON = 0.15, 0.9
HAND, MAYBE_HAND = 0.5, 0.2
HELD_CELLS, FINGER_CELLS = 8, 7
FINER, OUTLINE = 4, 0.4
"""The box goes round this level of the mask, taken on a grid this many times finer."""
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_FINGERS = np.ones((FINGER_CELLS, FINGER_CELLS), np.uint8)


def find_regions(things: np.ndarray, people: np.ndarray, window: Box) -> list[Region]:
    """Return the candidates, most prominent first. A person counts only with nothing to show."""
    peak = things.max()
    found = _blobs(things, people, window, person=False) if peak >= FAINT else []
    if peak < NO_THING and people.max() > SURELY_A_PERSON:
        return _blobs(people, np.zeros_like(people), window, person=True)[:1]
    return found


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
            mask /= mask.max()
            box = box_round(mask, window)
            regions.append(Region(box, mask, window, float(own.mean()), prominence, person=person))
    return sorted(regions, key=lambda region: -region.prominence)


def box_round(mask: np.ndarray, window: Box) -> Box:
    left, top = window[:2]
    width, height, side = window[2] - left, window[3] - top, FINER * len(mask)
    inside = cv2.resize(mask, (side, side)) >= OUTLINE
    x, y, across, down = cv2.boundingRect(inside.view(np.uint8))
    right, bottom = -(-(x + across) * width // side), -(-(y + down) * height // side)
    return left + x * width // side, top + y * height // side, left + right, top + bottom
