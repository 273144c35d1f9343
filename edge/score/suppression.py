"""Leaves one candidate for each object."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edge.boxes import Boxes, areas, iou, nested
from edge.candidate import KNOWN, Candidate
from edge.score.knowledge import Knowledge

ONE_OBJECT = 0.5
"""The IoU above which two boxes are on one object."""
INSIDE = 0.55
"""The share of a box inside another of its class above which one is a part, or the other a pair."""
MASK_INSIDE, DOUBTFUL = 0.6, 0.5
"""The same for the share of its mask. Both are halved for an outline that has under the second
share of the better one's certainty."""
WITHIN, LARGE, SECOND_CHANCE = 0.8, 0.15, 8.0
"""An outline that lies so far within an unknown subject, and is so large a share of it, is likely
to be a stranger again, or its part. Its odds are divided by the third."""


def doubted(outlines: Sequence[Candidate], subject: Candidate, known: Knowledge) -> list[Candidate]:
    """Lower the scores of outlines that give a rejected subject a second chance.

    A lesson from boxes knows an outline better than a subject, so with one of those none is.
    """
    whole = subject.box
    if known.boxed or subject.top >= KNOWN or not whole:
        return list(outlines)
    boxes = [each.box for each in outlines]
    again = (nested(whole, boxes)[0] >= WITHIN) & (areas(boxes) >= LARGE * areas(whole))

    def lowered(outline: Candidate) -> Candidate:
        ranking = [(name, p / (p + SECOND_CHANCE * (1 - p))) for name, p in outline.ranking]
        return replace(outline, ranking=tuple(ranking))

    return [lowered(each) if it else each for each, it in zip(outlines, again, strict=True)]


def covered(ones: Boxes, others: Boxes, certainly: bool = True) -> np.ndarray:
    """Mark the pairs [n, m] that are on one object: `certainly`, or if they are of one class."""
    same = iou(ones, others) > ONE_OBJECT
    return same if certainly else same | (nested(ones, others) > INSIDE)


def suppress(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return those that no better one covers, best first."""
    kept: list[Candidate] = []
    for each in sorted(candidates, key=_merit, reverse=True):
        near = np.flatnonzero(nested(each.box, [other.box for other in kept]))
        if not any(repeats(each, kept[number]) for number in near):
            kept.append(each)
    return sorted(kept, key=lambda each: -each.top)


def outranks(named: Candidate, other: Candidate) -> bool:
    """Say whether an outline would all but surely be suppressed, however well it came to score."""
    clearer = named.top >= KNOWN and _certainty(named) >= _certainty(other)
    return clearer and repeats(other, named)


def repeats(candidate: Candidate, better: Candidate) -> bool:
    """Say whether an outline is on the same object as a better one."""
    one_class, region, box = candidate.best == better.best, candidate.region, better.box
    if covered(candidate.box, box):
        return True
    if not (one_class and region and box and better.region):
        return False
    ease = 0.5 if region.certainty < DOUBTFUL * better.region.certainty else 1
    if nested(region.box, box) > ease * INSIDE:
        return True
    # A loose box may lie mostly beside an object, and yet its mask be on that object.
    corners = (np.reshape(box, (2, 2)) - region.window[:2]) / region.cell
    (x0, y0), (x1, y1) = np.rint(corners).astype(int).clip(0)
    solid = region.mask > 0.5
    return bool(solid[y0:y1, x0:x1].sum() > ease * MASK_INSIDE * solid.sum())


def _merit(candidate: Candidate) -> tuple[bool, float]:
    """A part can score as well as the whole, but the outliner is surer of the whole."""
    return candidate.top >= KNOWN, candidate.top * _certainty(candidate) ** 0.5


def _certainty(candidate: Candidate) -> float:
    return candidate.region.certainty if candidate.region else 0.0
