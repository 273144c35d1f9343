"""Leaves one candidate for each object."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edge.boxes import areas, iou, nested
from edge.candidate import KNOWN, Candidate
from edge.results import Box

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


def doubted(outline: Candidate, subject: Candidate) -> Candidate:
    """Lower the scores of an outline that gives a rejected subject a second chance."""
    box, whole = outline.box, subject.box
    if subject.top >= KNOWN or not (box and whole):
        return outline
    if nested(box, whole) < WITHIN or areas(box) < LARGE * areas(whole):
        return outline
    ranking = [(name, p / (p + SECOND_CHANCE * (1 - p))) for name, p in outline.ranking]
    return replace(outline, ranking=tuple(ranking))


def covered(one: Box | None, other: Box | None, certainly: bool = True) -> bool:
    """Say whether two boxes are on one object: `certainly`, or if they are of one class."""
    if not (one and other):
        return False
    return bool(iou(one, other) > ONE_OBJECT or (not certainly and nested(one, other) > INSIDE))


def suppress(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return those that no better one covers, best first."""
    kept: list[Candidate] = []
    for each in sorted(candidates, key=_merit, reverse=True):
        if not any(_repeats(each, other) for other in kept):
            kept.append(each)
    return sorted(kept, key=lambda each: -each.top)


def _repeats(candidate: Candidate, better: Candidate) -> bool:
    one_class, region, box = candidate.best == better.best, candidate.region, better.box
    if covered(candidate.box, box, certainly=not one_class):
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
    certainty = candidate.region.certainty if candidate.region else 0.0
    return candidate.top >= KNOWN, candidate.top * certainty**0.5
