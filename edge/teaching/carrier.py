"""Lets a frame of video stand for the next few, which would add nothing to a lesson."""

import numpy as np

from edge.candidate import Candidate
from edge.track import Track
from edge.track.flow import Thumbnail
from edge.track.stillness import SWAPPED
from edge.track.tracker import follow

SECONDS = 0.12
"""For how long features are carried, at most."""
LITTLE = SWAPPED / 2
"""Levels of change in the object's pixels, above which it is read again however soon."""


class Carrier:
    def __init__(self) -> None:
        self._last: tuple[Track, Thumbnail, float] | None = None

    def start(self, picture: np.ndarray, seconds: float | None, found: Candidate) -> None:
        self._last = None
        if seconds is not None and found.region:
            self._last = Track.of(picture, found), Thumbnail(picture), seconds

    def carry(self, picture: np.ndarray, seconds: float | None) -> Candidate | None:
        """Return the last candidate, moved to where it now is, if it still holds."""
        if not self._last or seconds is None or not 0 < seconds - self._last[2] < SECONDS:
            return None
        (track, before, then), after = self._last, Thumbnail(picture)
        follow([track], before, after, 1)
        self._last = track, after, then
        return track.candidate if track.held and track.change(picture) < LITTLE else None
