"""Leaves one candidate for each object."""

from collections.abc import Sequence

from edge.boxes import iou, nested
from edge.candidate import KNOWN, Candidate
from edge.results import Box

ONE_OBJECT = 0.5
"""The IoU above which two boxes are on one object."""
INSIDE = 0.55
"""The share of a box inside another of its class above which one is a part, or the other a pair."""


def covered(one: Box | None, other: Box | None, certainly: bool = True) -> bool:
    """Say whether two boxes are on one object: `certainly`, or if they are of one class."""
    if not (one and other):
        return False
    return bool(iou(one, other) > ONE_OBJECT or (not certainly and nested(one, other) > INSIDE))


def suppress(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return those that no better one covers, best first."""
    kept: list[Candidate] = []
    for each in sorted(candidates, key=_merit, reverse=True):
        if not any(covered(each.box, other.box, each.best != other.best) for other in kept):
            kept.append(each)
    return sorted(kept, key=lambda each: -each.top)


def _merit(candidate: Candidate) -> tuple[bool, float]:
    """A part can score as well as the whole, but the outliner is surer of the whole."""
    certainty = candidate.region.certainty if candidate.region else 0.0
    return candidate.top >= KNOWN, candidate.top * certainty**0.5
