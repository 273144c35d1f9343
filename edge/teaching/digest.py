"""A lesson's frames as features, and their reduction to looks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import count, pairwise

import numpy as np

from edge.candidate import LOOK_TRAITS, Traits
from edge.learner import Summary
from edge.memory.looks import CLIP, PHOTOS, Look, capped, pooled
from edge.views import COLOUR, OBJECT, RECIPE

SHORTEST_CLIP = 5
SETTLED = 10
"""Frames of one place that, after a break, show that another clip has begun."""
STRETCH = 300
"""Frames. A longer lesson is summarised as it goes, so that it takes no more space."""
SURE = 0.6
"""The finder's certainty from which a frame is taken to show an object."""
SAME_THING = 0.6
"""The `likeness` to some earlier frame from which a frame shows the same thing."""
UNRELATED = 0.4
"""Pictures are no clip if the thing in them changes at this share of the steps."""


@dataclass(eq=False)
class Sample:
    views: dict[str, np.ndarray]
    traits: Traits
    size: float = 1.0
    """The object's length as a share of the picture's."""
    follows: bool = False
    """Whether it shows the same place as the frame before."""
    moving: bool = False
    given: bool = False
    """Whether it was given as a picture of its own, which must count whatever it shows."""
    thing: int = -1
    """Numbers the different objects of a lesson. -1 if it shows none."""

    @property
    def sure(self) -> bool:
        return bool(self.traits.outlined) or self.traits.certainty >= SURE


def likeness(one: dict[str, np.ndarray], other: dict[str, np.ndarray]) -> float:
    return 0.7 * float(one[OBJECT] @ other[OBJECT]) + 0.3 * float(one[COLOUR] @ other[COLOUR])


class Subject(IntEnum):
    """What a stretch of a clip shows. The clip is about the greatest that any stretch shows."""

    ROOM = 0
    PERSON = 1
    STILL_OBJECT = 2
    MOVING_OBJECT = 3


class Digest:
    """Takes any number of samples, and holds few."""

    def __init__(self) -> None:
        self.kept = 0
        """How many of the summarised samples are in the looks."""
        self._samples: list[Sample] = []
        self._numbers = count()
        self._done: list[Look] = []
        self._clip: list[Look] = []
        self._clip_frames = 0
        self._subject, self._shown = Subject.ROOM, -1

    @property
    def strayed(self) -> bool:
        """Whether the latest frames show another object than the one that was being shown."""
        earlier, latest = self._samples[:-SHORTEST_CLIP], self._samples[-SHORTEST_CLIP:]
        shown = self._shown if self._shown >= 0 else _first_moving(earlier, SHORTEST_CLIP)
        return shown >= 0 and all(s.thing not in (-1, shown) and not s.given for s in latest)

    def add(self, sample: Sample) -> None:
        if sample.sure and not sample.traits.person:
            things = [each for each in self._samples[::-1] if each.thing >= 0]
            nearby = things[:SETTLED] + things[SETTLED :: len(things) // 40 + 1]
            alike = [s.thing for s in nearby if likeness(s.views, sample.views) >= SAME_THING]
            sample.thing = min(alike) if alike else next(self._numbers)
        self._samples.append(sample)
        first, *rest = self._samples[-SETTLED:]
        settled = not first.follows and all(each.follows for each in rest)
        if settled and len(self._samples) >= 2 * SETTLED:
            self._summarise(len(self._samples) - SETTLED)
            if self._subject >= Subject.STILL_OBJECT:  # What moves next does not outrank it.
                self._end_clip(Subject.STILL_OBJECT)
        elif len(self._samples) == 2 * STRETCH:
            # Half is held back, so that the last stretch is never too short to judge.
            self._summarise(STRETCH)

    def cut(self) -> list[Look]:
        """End a file, so that what follows is judged on its own. Return the looks so far."""
        if self._samples:
            self._summarise(len(self._samples))
        self._end_clip(Subject.ROOM)
        return self._done

    def _end_clip(self, least: Subject) -> None:
        self._done = pooled(self._done + self._clip)
        self._subject, self._shown, self._clip, self._clip_frames = least, -1, [], 0

    def _summarise(self, count: int) -> None:
        clip, photos = _split(self._samples[:count])
        del self._samples[:count]
        given = clip if all(sample.given for sample in clip) else []
        new = [look_of(kind, some) for kind, some in ((PHOTOS, photos), (CLIP, given)) if some]
        self._done = pooled(self._done + new)
        self.kept += len(photos) + len(given)
        if given or not clip:
            return
        subject, shown = self._showing(clip)
        if subject > self._subject:
            self.kept -= self._clip_frames
            self._subject, self._clip, self._clip_frames = subject, [], 0
        if subject == self._subject and shown:
            self._clip = pooled([*self._clip, look_of(CLIP, shown)])
            self._clip_frames += len(shown)
            self.kept += len(shown)

    def _showing(self, clip: list[Sample]) -> tuple[Subject, list[Sample]]:
        """Return what the frames are of, and those that show it."""
        enough = min(0.2 * len(clip), 15)
        sure = [sample for sample in clip if sample.sure]
        things = [sample for sample in sure if sample.thing >= 0]
        if len(things) < enough:
            return (Subject.PERSON, sure) if len(sure) >= enough else (Subject.ROOM, clip)
        if self._shown < 0:
            self._shown = _first_moving(things, min(max(3, enough), SHORTEST_CLIP))
        if self._shown < 0:
            return Subject.STILL_OBJECT, things
        return Subject.MOVING_OBJECT, [sample for sample in things if sample.thing == self._shown]


def _first_moving(samples: list[Sample], enough: float) -> int:
    """Return the first thing that moves in enough frames, or -1."""
    counts = Counter(sample.thing for sample in samples if sample.moving and sample.thing >= 0)
    return next((thing for thing, frames in counts.items() if frames >= enough), -1)


def _split(samples: list[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Return the frames that form a clip, and the unrelated photos."""
    follows = [False, *(sample.follows for sample in samples[1:]), False]
    linked = np.array([this or after for this, after in pairwise(follows)])
    changes = [a != b for a, b in pairwise(s.thing for s in samples if s.thing >= 0)]
    if linked.sum() < SHORTEST_CLIP or sum(changes) > UNRELATED * len(samples):
        return [], samples
    first, last = np.flatnonzero(linked)[[0, -1]]
    if linked[first:last].mean() > 0.7:  # The gaps are jolts of the camera.
        linked[first:last] = True
    clip, photos = ([samples[i] for i in np.flatnonzero(flags)] for flags in (linked, ~linked))
    return clip, photos


def look_of(kind: str, samples: Sequence[Sample]) -> Look:
    """Summarise samples that have the same views."""
    views = {
        view: capped(Summary.of([sample.views[view] for sample in samples]))
        for view in samples[0].views
    }
    means = Traits(*np.mean([sample.traits for sample in samples], axis=0).tolist())
    traits = {name: getattr(means, name) for name in LOOK_TRAITS}
    traits["size"] = float(np.median([sample.size for sample in samples]))
    presence = float(np.mean([sample.sure for sample in samples]))
    return Look(kind, presence=presence, views=views, recipe=RECIPE, traits=traits)
