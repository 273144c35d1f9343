"""Joins what is known of a picture's subject and of its other objects into one prediction."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.boxes import nested
from edge.candidate import Candidate, Ranking
from edge.results import Box, Detection, Prediction

LEAST = 0.1
"""The score below which nothing is announced, whatever the caution."""
OVERLAPPING = 0.55


class Claim(NamedTuple):
    """What is said of one object. If it is announced, the ranking starts with its label."""

    ranking: Ranking
    announced: bool
    box: Box | None
    track: int | None = None

    @classmethod
    def of(cls, candidate: Candidate, caution: float) -> Claim:
        return cls(candidate.ranking, candidate.top >= threshold(caution), candidate.box)

    @property
    def label(self) -> str | None:
        return self.ranking[0][0] if self.announced else None

    @property
    def score(self) -> float:
        return self.ranking[0][1] if self.ranking else 0.0


def threshold(caution: float) -> float:
    return max(caution, LEAST)


def answer(
    picture: np.ndarray, subject: Claim, others: Sequence[Claim], carried: bool = False
) -> Prediction:
    """The main subject is the subject if that is announced, and else the surest object."""
    objects = sorted((each for each in others if each.announced), key=lambda each: -each.score)
    main, whole = subject, (0, 0, picture.shape[1], picture.shape[0])
    if subject.announced and subject not in objects:
        shares = nested(subject.box or whole, [each.box or whole for each in objects])[0]
        under = [each for each, share in zip(objects, shares, strict=True) if share > OVERLAPPING]
        if subject.box and len(under) == 1 and under[0].label != subject.label:
            # They name one thing differently, and the subject has the whole picture to go by.
            objects.remove(under.pop())
        if not any(each.label == subject.label or subject.box for each in under):
            objects.append(subject._replace(box=subject.box or whole))
        elif subject.box:  # The finder takes objects that touch for one.
            main = next((each for each in under if each.label == subject.label), under[0])
            if main.label == subject.label and subject.score > main.score:
                objects.remove(main)
                objects.append(main := main._replace(ranking=subject.ranking))
    elif objects and not subject.announced:
        main = objects[0]
    found = [
        Detection(each.ranking[0][0], each.score, each.box or whole, each.track) for each in objects
    ]
    best = main.ranking[0][0] if main.ranking else None
    surest = tuple(sorted(found, key=lambda each: -each.score))
    return Prediction(main.label, best, main.score, main.box, main.ranking, carried, surest)
