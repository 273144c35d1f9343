"""A correction: "no, this is the blue mug". It speaks for the views it was shown, and no others."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from edge.errors import EdgeError
from edge.focus import Sight
from edge.memory.looks import CLIP, Look, bounded, check_corrections
from edge.results import Progress
from edge.sources import as_picture
from edge.teaching.samples import STRETCH, Sample, look_of
from edge.views import OBJECT, SCENE

WHOLE_PICTURE = 0.7
"""The scene weight above which nothing stands out, so that the view is the whole picture."""
SAME_VIEW = 0.8
CLOSING, ON_TOP = 0.62, 0.01
"""A lesson lies on the view if averaging the frames cuts their distance from it to this share, so
that jitter was most of it, or to this. A lookalike stays about as far as it was."""
REACH, LEAST_REACH, MOST_REACH = 2.5, 0.05, 0.15
"""The correction then rules within this many times the frames' distance, between these limits."""

Distances = Callable[[dict[str, np.ndarray], float], np.ndarray]
"""Given rows [n, d] for each view, and a scene weight: 1 - cosine to the nearest lesson, [n]."""


class Correction:
    """Takes frames as a lesson does. `attend` gives the sight that an answer would be about."""

    verb = "the correction to"

    def __init__(
        self, name: str, attend: Callable[[np.ndarray], Sight], distances: Distances, stamp: int
    ) -> None:
        self.name, self.frames = name, 0
        self._attend, self._distances, self._stamp = attend, distances, stamp
        self._view: list[Sample] = []
        self._looks: list[Look] = []

    def add(self, picture: np.ndarray) -> Progress:
        sight = self._attend(as_picture(picture))
        whole = sight.scene_weight > WHOLE_PICTURE
        scene = sight.glance.scene if whole else np.zeros(0)
        sample = Sample(sight.features, scene, sight.scene_weight * whole, sight.certainty)
        if self._view and (len(self._view) == STRETCH or not _same_view(self._view[0], sample)):
            self.summarise()
        self._view.append(sample)
        self.frames += 1
        return Progress(self.frames, sight.box, ())

    def summarise(self) -> list[Look]:
        """Reduce the frames so far to a look for each view, and return those."""
        if not self.frames:
            raise EdgeError(f'The correction to "{self.name}" has no pictures.')
        if self._view:
            look = look_of(CLIP, self._view, min(sample.scene_weight for sample in self._view))
            look = replace(look, corrected=self._stamp, reach=self._reach(look))
            self._looks, self._view = bounded([*self._looks, look]), []
            check_corrections(self.name, self._looks)
        return self._looks

    def _reach(self, look: Look) -> float:
        frames = {OBJECT: [s.features for s in self._view], SCENE: [s.scene for s in self._view]}
        rows = {view: np.array([each.centre, *frames[view]]) for view, each in look.views.items()}
        centre, *others = self._distances(rows, look.scene_weight)
        typical = float(np.mean(others))
        mistaught = centre <= max(CLOSING * typical, ON_TOP)
        return min(max(REACH * typical, LEAST_REACH), MOST_REACH) if mistaught else 0.0


def _same_view(one: Sample, other: Sample) -> bool:
    if one.scene.size or other.scene.size:
        return one.scene.size == other.scene.size and one.scene @ other.scene >= SAME_VIEW
    return one.features @ other.features >= SAME_VIEW
