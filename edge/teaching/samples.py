"""A lesson's frames as features, and their reduction to looks."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

import numpy as np

from edge.learner import Summary
from edge.memory.looks import CLIP, PHOTOS, Look, capped, pooled
from edge.views import OBJECT, SCENE

SHORTEST_CLIP = 5
SETTLED = 10
"""Frames of one place that, after a break, show that another clip has begun."""
STRETCH = 300
"""Frames. A longer lesson is summarised as it goes, so that it takes no more space."""
SURE = 0.6
"""The finder's certainty from which a frame is taken to show an object."""


@dataclass(frozen=True, eq=False)
class Sample:
    features: np.ndarray
    scene: np.ndarray
    scene_weight: float
    certainty: float
    person: bool = False
    follows: bool = False
    """Whether it shows the same place as the frame before."""
    moving: bool = False
    mirrored: Sample | None = None


class Subject(IntEnum):
    """What a stretch of a clip shows. The clip is about the greatest that any stretch shows."""

    ROOM = 0
    PERSON = 1
    STILL_OBJECT = 2
    MOVING_OBJECT = 3


class Digest:
    """Takes any number of samples, and holds few."""

    def __init__(self) -> None:
        self.samples: list[Sample] = []
        self._photos: list[Look] = []
        self._clips: list[Look] = []
        self._earlier_clips: list[Look] = []
        self._subject = Subject.ROOM

    def add(self, sample: Sample) -> None:
        self.samples.append(sample)
        first, *rest = self.samples[-SETTLED:]
        settled = not first.follows and all(each.follows for each in rest)
        if settled and len(self.samples) >= 2 * SETTLED:
            self._summarise(len(self.samples) - SETTLED)
            if self._subject >= Subject.STILL_OBJECT:  # What moves next does not outrank it.
                self._earlier_clips = pooled(self._earlier_clips + self._clips)
                self._subject, self._clips = Subject.STILL_OBJECT, []
        elif len(self.samples) == 2 * STRETCH:
            # Half is held back, so that the last stretch is never too short to judge.
            self._summarise(STRETCH)

    def looks(self) -> list[Look]:
        if self.samples:
            self._summarise(len(self.samples))
        return self._earlier_clips + self._clips + self._photos

    def _summarise(self, count: int) -> None:
        clip, photos = _split(self.samples[:count])
        del self.samples[:count]
        if photos:
            photos += [sample.mirrored for sample in photos if sample.mirrored]
            scene_weight = float(np.mean([sample.scene_weight for sample in photos]))
            self._photos = pooled([*self._photos, look_of(PHOTOS, photos, scene_weight)])
        if clip:
            subject, shown = _subject(clip)
            if subject > self._subject:
                self._subject, self._clips = subject, []
            if subject == self._subject:
                # A clip has one room, so its scene is left out unless it shows nothing else.
                look = look_of(CLIP, shown, 0.98 if subject == Subject.ROOM else 0)
                self._clips = pooled([*self._clips, look])


def _split(samples: list[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Return the frames that form a clip, and the unrelated photos."""
    follows = [*(sample.follows for sample in samples), False]
    linked = np.array([this or after for this, after in pairwise(follows)])
    if linked.sum() < SHORTEST_CLIP:
        return [], samples
    first, last = np.flatnonzero(linked)[[0, -1]]
    if linked[first:last].mean() > 0.7:  # The gaps are jolts of the camera.
        linked[first:last] = True
    clip, photos = ([samples[i] for i in np.flatnonzero(flags)] for flags in (linked, ~linked))
    return clip, photos


def _subject(clip: list[Sample]) -> tuple[Subject, list[Sample]]:
    """Return what the frames are of, and those that show it."""
    enough = min(0.2 * len(clip), 15)
    sure = [sample for sample in clip if sample.certainty >= SURE]
    things = [sample for sample in sure if not sample.person]
    if len(things) < enough:
        return (Subject.PERSON, sure) if len(sure) >= enough else (Subject.ROOM, clip)
    moving = [sample.features for sample in things if sample.moving]
    if len(moving) < max(3, enough):
        return Subject.STILL_OBJECT, things
    # Drop the bystanders that were seen while the object was out of view, or not yet moving.
    anchor = np.sum(moving, axis=0)
    anchor /= np.linalg.norm(anchor)
    return Subject.MOVING_OBJECT, [s for s in things if s.moving or s.features @ anchor > 0.5]


def look_of(kind: str, samples: list[Sample], scene_weight: float) -> Look:
    views = {OBJECT: capped(Summary.of([sample.features for sample in samples]))}
    presence = float(np.mean([sample.certainty >= SURE for sample in samples]))
    if scene_weight < 0.1:
        return Look(kind, 0.0, presence, views)
    views[SCENE] = capped(Summary.of([sample.scene for sample in samples]))
    return Look(kind, scene_weight, presence, views)
