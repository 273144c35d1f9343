"""One labelled picture and the answer that it got. Boxes are in the pixels of the original."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from edge.answer import threshold
from edge.boxes import iou
from edge.results import Prediction
from edge.scoring import MIN_IOU, Answer, Naming, Outcome, Truth, match


class Pair(NamedTuple):
    """What was there, and what was announced for it. None is nothing."""

    truth: str | None
    said: str | None


@dataclass(frozen=True)
class Named:
    """A picture, or a frame of video, from the folder of one class or of strangers."""

    source: str
    prediction: Prediction
    name: str
    taught: bool

    @property
    def naming(self) -> Naming:
        truth = self.name if self.taught else None
        return Naming(truth, self.prediction.label, self.prediction.best)

    def pairs(self) -> list[Pair]:
        return [Pair(self.name, self.prediction.label)]

    @property
    def faults(self) -> list[Pair]:
        return self.pairs() if self.naming.truth != self.naming.label else []


@dataclass(frozen=True)
class Boxed:
    """A picture in which every object is marked."""

    source: str
    prediction: Prediction
    truths: Sequence[Truth]
    strangers: Sequence[Truth]
    """Marked objects of classes that were never taught."""

    @cached_property
    def outcome(self) -> Outcome:
        answers = (Answer(each.label, each.box, each.score) for each in self.prediction.objects)
        return match(self.truths, answers)

    def pairs(self) -> list[Pair]:
        return [Pair(each.label, each.label) for each in self.outcome.found] + self.faults

    @cached_property
    def faults(self) -> list[Pair]:
        """A false answer that lies on a missed object or a stranger makes one pair with it."""
        outcome, pairs = self.outcome, []
        left = [*outcome.missed, *self.strangers]
        for answer in outcome.false:
            overlaps = iou(answer.box, [truth.box for truth in left])[0]
            under = left.pop(overlaps.argmax()) if overlaps.max(initial=0) >= MIN_IOU else None
            pairs.append(Pair(under.label if under else None, answer.label))
        return pairs + [Pair(truth.label, None) for truth in left if truth not in self.strangers]


type Case = Named | Boxed


def at_caution(case: Case, caution: float) -> Case:
    """Judge a case again from the scores in hand, which lack objects that were not announced."""
    least, before = threshold(caution), case.prediction
    objects = tuple(each for each in before.objects if each.score >= least)
    surest = objects[0].label if objects else None
    label = before.best if before.score >= least else surest
    return replace(case, prediction=replace(before, label=label, objects=objects))
