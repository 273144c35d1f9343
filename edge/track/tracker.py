"""Keeps each object under one number, from search to search."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from edge.boxes import areas, iou
from edge.candidate import KNOWN, Candidate
from edge.score.suppression import repeats
from edge.track.flow import Thumbnail
from edge.track.steady import Steady
from edge.track.stillness import StillObject
from edge.views import CONTEXT

KEPT_SECONDS = 2.0
"""How long a named object that has gone from view keeps its number."""
REACH = 1.5
"""How far, in its own lengths, a hidden object may turn up from where it was expected."""
ALIKE = 0.6
"""The cosine from which two candidates may be one object."""
NEVER = 1e6


@dataclass(eq=False)
class Track:
    candidate: Candidate
    """As it was last found, with its region moved to where it is now."""
    pixels: StillObject | None = None
    """As they were when it was embedded."""
    seen: float = 0.0
    number: int | None = None
    """Given when it is first announced."""
    steady: Steady = field(default_factory=Steady)
    misses: int = 0
    """Searches in a row that did not find it."""
    held: bool = True
    """Whether optical flow has held it ever since it was last found."""
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))
    """Pixels a second."""
    _remainder: np.ndarray = field(default_factory=lambda: np.zeros(2))

    @classmethod
    def of(cls, picture: np.ndarray, found: Candidate) -> Track:
        return cls(found, StillObject(picture, found.region) if found.region else None)

    def move(self, shift: np.ndarray) -> None:
        if region := self.candidate.region:
            whole = np.rint(self._remainder + shift)
            self._remainder = self._remainder + shift - whole
            self.candidate = replace(
                self.candidate, region=region.moved(*whole.astype(int).tolist())
            )

    def leaving(self, picture: np.ndarray) -> bool:
        """Say whether it was read whole, and flow has since carried it partly out of view."""
        region = self.candidate.region
        partly = region and not region.cut and region.box_in(picture) not in (None, region.box)
        return bool(partly and self.held)

    def change(self, picture: np.ndarray) -> float:
        """Return by how many levels its pixels differ from those that were embedded."""
        region = self.candidate.region
        return self.pixels.change(picture, region) if self.pixels and region else 0.0


def follow(tracks: Sequence[Track], before: Thumbnail, after: Thumbnail, seconds: float) -> None:
    """Move tracks on by a frame that took `seconds`. One that is hidden goes on as it was going."""
    placed = [(track, region) for track in tracks if (region := track.candidate.region)]
    shifts, holds = before.shifts(after, [region for _, region in placed])
    for (track, _), shift, holding in zip(placed, shifts, holds, strict=True):
        track.held &= bool(holding)
        if holding and (track.held or not track.misses):
            track.velocity = (track.velocity + shift / max(seconds, 1e-3)) / 2
            track.move(shift)
        else:
            track.move(track.velocity * seconds)


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self.numbers = itertools.count(1)

    def update(self, found: Sequence[Track], seconds: float) -> None:
        """Take in a search's objects, already followed into the present frame."""
        from scipy.optimize import linear_sum_assignment  # slow to import, and only video needs it

        costs = self._costs(found)
        pairs = {
            n: self.tracks[m]
            for m, n in zip(*linear_sum_assignment(costs), strict=True)
            if costs[m, n] < NEVER
        }
        for number, earlier in pairs.items():
            new = found[number]
            new.number, new.steady = earlier.number, earlier.steady
            if not earlier.held:
                gap = np.subtract(_centres([new]), _centres([earlier]))[0]
                new.velocity = earlier.velocity + gap / max(seconds - earlier.seen, 0.2) / 2
            elif not new.velocity.any():
                new.velocity = earlier.velocity
            if earlier.candidate.views is new.candidate.views:
                new.pixels = earlier.pixels  # or slow change would never add up
        missed = [track for track in self.tracks if track not in pairs.values()]
        for track in missed.copy():
            track.misses += 1
            # An object that was just found in its place is the same one, outlined otherwise.
            named = (new for new in found if track.held and new.candidate.top >= KNOWN)
            same = [new for new in named if repeats(track.candidate, new.candidate)]
            if same:
                missed.remove(track)
                if same[0].number is None:
                    same[0].number, same[0].steady = track.number, track.steady
        for track in found:
            track.seen = seconds
        self.tracks = [*found, *(t for t in missed if t.number and seconds - t.seen < KEPT_SECONDS)]

    def _costs(self, found: Sequence[Track]) -> np.ndarray:
        if not (found and self.tracks):
            return np.zeros((len(self.tracks), len(found)))
        sides = self.tracks, found
        old, new = ([track.candidate.box for track in side] for side in sides)
        before, now = (np.array([t.candidate.views[CONTEXT] for t in side]) for side in sides)
        overlaps, likeness = iou(old, new), before @ now.T
        gaps = np.linalg.norm(_centres(self.tracks)[:, None] - _centres(found), axis=2)
        gaps /= np.sqrt(np.maximum(areas(old)[:, None], areas(new)))
        held = np.array([track.held and not track.misses for track in self.tracks])[:, None]
        named = np.array([track.number is not None for track in self.tracks])[:, None]
        near = np.where(held, overlaps > 0.2, (gaps < REACH) & (likeness > ALIKE))
        return np.where(near, 2 - overlaps - likeness + 0.3 * gaps - 0.5 * named, NEVER)


def _centres(tracks: Sequence[Track]) -> np.ndarray:
    return np.reshape([track.candidate.box for track in tracks], (-1, 2, 2)).mean(axis=1)
