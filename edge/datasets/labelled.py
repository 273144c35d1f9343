"""What a label file says of a picture, and the same once checked against that picture."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.errors import EdgeError
from edge.sources.pictures import read_orientation, read_still

log = logging.getLogger(__name__)

SLACK_PIXELS, SLACK_SHARE = 2, 0.01
"""How far rounding may push a box over the edge. YOLO's shares may have only two decimals."""


@dataclass(frozen=True, eq=False)
class Labelled:
    """A picture and every object marked in it, of which there may be none."""

    path: Path
    boxes: NDArray[np.float64]
    """[n, 4]: x0, y0, x1, y1 in pixels of the upright picture, inside it and never empty."""
    names: list[str]
    hidden: NDArray[np.bool_]
    """[n]: marked as a crowd or as difficult, so neither a good lesson nor a miss."""


class Mark(NamedTuple):
    name: str
    box: tuple[float, float, float, float]
    hidden: bool = False


@dataclass(frozen=True)
class Claim:
    """What the label file `source` says of one picture."""

    source: Path
    picture: str
    """The picture's name or path as written, which may lack its ending."""
    marks: list[Mark] = field(default_factory=list)
    size: tuple[float, float] = (0, 0)
    """The width and height that were labelled. Zero if not stated."""
    in_shares: bool = False
    """Whether boxes run from 0 to 1 and not in pixels."""


def checked(claim: Claim, path: Path) -> Labelled:
    """Decode the picture, and put the boxes in its upright pixels or say why they do not fit."""
    width, height = read_still(path, at_least=1).size
    limits = np.array([width, height, width, height], float)
    corners = np.array([mark.box for mark in claim.marks], float).reshape(-1, 2, 2)
    if claim.in_shares:
        corners *= (width, height)
    elif all(claim.size) and claim.size != (width, height):
        corners = _turned_upright(corners, claim, path, (width, height))
    boxes = np.sort(corners, axis=1).reshape(-1, 4)  # some tools keep the direction of the drag

    inside = boxes.clip(0, limits)
    fits = np.abs(boxes - inside) <= np.maximum(SLACK_PIXELS, SLACK_SHARE * limits)
    for mark, box, fit in zip(claim.marks, boxes, fits, strict=True):
        if not mark.name.strip():
            raise EdgeError(f"{claim.source} gives a box in {path.name} no name. Name its class.")
        if not fit.all():
            raise EdgeError(
                f"{claim.source} puts {mark.name!r} at {', '.join(f'{n:.0f}' for n in box)}, "
                f"outside {path.name}, which is {width} x {height}. Correct that box."
            )
    kept = (inside[:, 2:] > inside[:, :2]).all(axis=1)
    if not kept.all():
        log.warning("Leaving out a box with no area in %s.", path)
    marks = [mark for mark, keep in zip(claim.marks, kept, strict=True) if keep]
    hidden = np.array([mark.hidden for mark in marks], bool)
    return Labelled(path, inside[kept], [mark.name.strip() for mark in marks], hidden)


def _turned_upright(
    corners: NDArray[np.float64], claim: Claim, path: Path, size: tuple[int, int]
) -> NDArray[np.float64]:
    """Turn the boxes of a tool that showed a photo on its side, as its pixels are stored."""
    orientation = read_orientation(path)
    if claim.size != size[::-1] or orientation not in (5, 6, 7, 8):
        raise EdgeError(
            f"{claim.source} labels {path.name} as {claim.size[0]:g} x {claim.size[1]:g}, and it "
            f"is {size[0]} x {size[1]}. Use the pictures that were labelled, or export again."
        )
    mirrored = [orientation in (6, 7), orientation in (7, 8)]
    return np.where(mirrored, size - corners[..., ::-1], corners[..., ::-1])
