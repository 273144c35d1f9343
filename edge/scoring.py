"""How good a set of answers is, against the truth. Every figure is a percentage, unrounded."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from edge.boxes import iou

MIN_IOU = 0.5
"""The overlap at which a box has found its object, as in Pascal VOC."""


class Truth(NamedTuple):
    """A labelled object. Boxes here are x0, y0, x1, y1."""

    label: str
    box: Sequence[float]
    hidden: bool = False
    """Mostly out of sight, so that neither finding it nor missing it counts."""


class Answer(NamedTuple):
    """An announced object."""

    label: str
    box: Sequence[float]
    score: float


class Naming(NamedTuple):
    """What a picture of one subject shows, what was announced, and the best match regardless."""

    truth: str | None
    label: str | None
    best: str | None


@dataclass(frozen=True)
class Outcome:
    """One picture's answers and objects, sorted by what became of them."""

    found: list[Answer]
    false: list[Answer]
    missed: list[Truth]


def match(truths: Sequence[Truth], answers: Iterable[Answer]) -> Outcome:
    """Give each answer, surest first, the unclaimed object of its class that it overlaps most."""
    ranked = sorted(answers, key=lambda answer: answer.score, reverse=True)
    overlaps = iou([answer.box for answer in ranked], [truth.box for truth in truths])
    labels = np.array([truth.label for truth in truths], object)
    unclaimed = np.ones(len(truths), bool)
    found, false = [], []
    for answer, row in zip(ranked, overlaps, strict=True):
        row = row * unclaimed * (labels == answer.label)
        if row.max(initial=0) < MIN_IOU:
            false.append(answer)
            continue
        unclaimed[row.argmax()] = False
        if not truths[row.argmax()].hidden:
            found.append(answer)
    left = compress(truths, unclaimed)
    return Outcome(found, false, [truth for truth in left if not truth.hidden])


def score_boxes(outcomes: Iterable[Outcome]) -> dict[str, float]:
    """Return `precision`, `recall` and `f1`, pooled over all objects, and `counted`.

    `counted` looks at each class that a picture shows, and asks whether it was announced as many
    times as it is there, wherever the boxes were put.
    """
    found = false = missed = pairs = exact = 0
    for outcome in outcomes:
        hits, extra, lacking = (
            Counter(each.label for each in group)
            for group in (outcome.found, outcome.false, outcome.missed)
        )
        found += hits.total()
        false += extra.total()
        missed += lacking.total()
        shown = hits + lacking
        pairs += len(shown)
        exact += sum(extra[label] == lacking[label] for label in shown)
    return {
        "precision": _percent(found, found + false),
        "recall": _percent(found, found + missed),
        "f1": _percent(2 * found, 2 * found + false + missed),
        "counted": _percent(exact, pairs),
    }


def score_names(namings: Sequence[Naming]) -> dict[str, float]:
    """Return `top1`, and the shares announced `right`, announced `wrong` and left `silent`.

    A picture whose truth is None shows nothing taught: any name for it is wrong, and it has no
    part in `top1`. If all are such, only `wrong` and `silent` are given.
    """
    taught = [each for each in namings if each.truth is not None]
    right = sum(each.label == each.truth for each in taught)
    silent = sum(each.label is None for each in namings)
    known = {
        "top1": _percent(sum(each.best == each.truth for each in taught), len(taught)),
        "right": _percent(right, len(namings)),
    }
    return (known if taught else {}) | {
        "wrong": _percent(len(namings) - right - silent, len(namings)),
        "silent": _percent(silent, len(namings)),
    }


def score_counts(counts: Sequence[tuple[int, int]]) -> dict[str, float]:
    """Return `counted`: the share of frames, each a true and an announced number, that agree."""
    return {"counted": _percent(sum(true == said for true, said in counts), len(counts))}


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0
