"""A lesson in progress. Its frames' features live here, and no longer than it does."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from edge.errors import EdgeError
from edge.focus import Eye, Motion, Region, Sight
from edge.memory.looks import Look
from edge.results import Progress
from edge.sources import as_picture
from edge.teaching.coach import Coach
from edge.teaching.samples import Digest, Sample

FEW_PHOTOS = 5
"""The first photos of a lesson are learned mirrored too, which stands in for another side."""


class Lesson:
    """Takes frames one at a time. `lookalike` names another class that a sight resembles."""

    verb = "teaching"

    def __init__(self, name: str, eye: Eye, lookalike: Callable[[Sight], str | None]) -> None:
        self.name, self.frames, self.coach = name, 0, Coach()
        self._eye, self._lookalike = eye, lookalike
        self._motion = Motion()
        self._followed: Region | None = None
        self._digest = Digest()

    def add(self, picture: np.ndarray) -> Progress:
        """Take the next RGB frame or photo."""
        picture = as_picture(picture)
        moved = self._motion.add(picture)
        sight, sample = self._sample(picture, moved)
        if moved is None and self.frames < FEW_PHOTOS:
            sample = replace(sample, mirrored=self._sample(cv2.flip(picture, 1), None)[1])
        self._followed = sight.region
        self._digest.add(sample)
        self.frames += 1
        self.coach.watch(sight, self._lookalike(sight))
        return Progress(self.frames, sight.box, tuple(self.coach.now()))

    def summarise(self) -> list[Look]:
        """Reduce the frames so far to all that the memory will keep of them, and return that."""
        if not self.frames:
            raise EdgeError(f'The lesson for "{self.name}" has no pictures.')
        self._motion = Motion()
        return self._digest.looks()

    def _sample(self, picture: np.ndarray, moved: np.ndarray | None) -> tuple[Sight, Sample]:
        glance = self._eye.glance(picture)
        region = max(glance.regions, key=lambda each: self._appeal(each, moved), default=None)
        sight = glance.sight(region)
        return sight, Sample(
            sight.features,
            glance.scene,
            sight.scene_weight,
            sight.certainty,
            person=sight.region is not None and sight.region.person,
            follows=moved is not None,
            moving=region is not None and _moving_share(region, moved) > 0.12,
        )

    def _appeal(self, region: Region, moved: np.ndarray | None) -> float:
        """Of several objects, the one being shown moves, and is the one of the frame before."""
        if moved is None:
            return region.prominence
        followed = region.overlap(self._followed) if self._followed else 0.0
        movement = min(_moving_share(region, moved), 0.3)
        return region.prominence * (0.03 + movement) * (1 + 2 * followed)


def _moving_share(region: Region, moved: np.ndarray | None) -> float:
    if moved is None:
        return 0.0
    cells = cv2.resize(moved, region.mask.shape, interpolation=cv2.INTER_AREA)
    return float((cells * region.mask).sum() / region.mask.sum())
