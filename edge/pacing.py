"""When a video is searched, and whether a rough search will do."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edge.blas import one_thread
from edge.candidate import KNOWN, Candidate
from edge.detector import Detector
from edge.find import Survey
from edge.results import Box
from edge.score import Classifier
from edge.track.stillness import StillView

RESTING_SECONDS = 2.0
"""A view that does not change is examined this often."""
THOROUGH_SECONDS = 1.0
"""Everything is examined this often. The searches in between look only at what is new."""
DISTRUST_SECONDS = 3.0
"""After a rough search would have overlooked something, none is used for this long."""


@dataclass
class Round:
    """The latest start of a job that recurs."""

    seconds: float = -math.inf
    view: StillView | None = None

    def due(self, seconds: float, view: StillView, period: float) -> bool:
        still = self.view is not None and self.view.matches(view)
        return not 0 <= seconds - self.seconds < (RESTING_SECONDS if still else period)


@dataclass(frozen=True)
class Followed:
    """What the tracks say of a frame before it is searched."""

    unchanged: list[Candidate]
    """Those whose pixels are as they were when they were read."""
    leaving: list[Candidate]
    """Named ones that have moved, in one piece, to a side of the picture."""
    named: list[Box | None]
    disputed: bool
    """Whether flow holds one that the last search missed, or has lost one that it found."""


class Searches:
    """One video's searches. Rough ones are used while they see all that the full ones find."""

    def __init__(self, detector: Detector, classifier: Classifier) -> None:
        self._detector, self._classifier = detector, classifier
        self._thorough = self._distrusted = -math.inf
        self._trusted = False

    @one_thread()
    def run(
        self, picture: np.ndarray, seconds: float, survey: Callable[[], Survey], tracks: Followed
    ) -> list[Candidate]:
        if not self._classifier.findable.any():
            return []
        if tracks.disputed or seconds - self._thorough >= THOROUGH_SECONDS:
            return self._thoroughly(picture, seconds, survey, tracks)
        search = self._detector.search(
            picture, self._classifier, survey() if self._trusted else None
        )
        search.pass_over(tracks.named, hurried=True)
        whole = [each for each in tracks.unchanged if each.region and not each.region.cut]
        # What was read at a side, and is still there, may be all that will ever show.
        resting = [each for each in tracks.unchanged if not each.within(picture)]
        return search.objects(standing=list(dict.fromkeys([*whole, *resting, *tracks.leaving])))

    def _thoroughly(
        self, picture: np.ndarray, seconds: float, survey: Callable[[], Survey], tracks: Followed
    ) -> list[Candidate]:
        search = self._detector.search(picture, self._classifier)
        search.pass_over(tracks.named, hurried=False)
        found = search.objects(list(filter(_well_read, tracks.unchanged)), tracks.leaving)
        self._thorough = seconds
        whole = [each.box for each in found if each.top >= KNOWN and each.within(picture)]
        if whole and seconds - self._distrusted > DISTRUST_SECONDS:
            self._trusted = self._detector.search(picture, self._classifier, survey()).sees(whole)
            self._distrusted = -math.inf if self._trusted else seconds
        return found


def _well_read(found: Candidate) -> bool:
    return found.region is not None and not (found.region.rough or found.region.cut)
