"""When a video is searched, and whether a rough search will do."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from edge.boxes import iou
from edge.candidate import KNOWN, Candidate
from edge.detector import Detector
from edge.find import Survey
from edge.results import Box
from edge.score import Classifier
from edge.score.suppression import covered
from edge.search import SAME_PLACE
from edge.track.stillness import StillView

RESTING_SECONDS = 2.0
"""A view that does not change is examined this often."""
FULL_SECONDS = 1.0
"""While rough searches serve, a full one checks on them this often."""
DISTRUST_SECONDS = 10.0
"""After they have overlooked something, none is used for this long."""


@dataclass
class Round:
    """The latest start of a job that recurs."""

    seconds: float = -math.inf
    view: StillView | None = None

    def due(self, seconds: float, view: StillView, period: float) -> bool:
        still = self.view is not None and self.view.matches(view)
        return not 0 <= seconds - self.seconds < (RESTING_SECONDS if still else period)


class Searches:
    """One video's searches. Rough ones are used while they find all that the full ones do."""

    def __init__(self, detector: Detector, classifier: Classifier) -> None:
        self._detector, self._classifier = detector, classifier
        self._full = self._distrusted = -math.inf
        self._trusted = self._was_rough = False

    def run(
        self,
        picture: np.ndarray,
        seconds: float,
        survey: Callable[[], Survey],
        unchanged: Sequence[Candidate],
        named: Sequence[Box | None],
        fully: bool,
    ) -> list[Candidate]:
        """`named` has the boxes of the objects that are being followed."""
        detector, classifier = self._detector, self._classifier
        was_rough = self._was_rough
        self._was_rough = self._trusted and not fully and seconds - self._full < FULL_SECONDS
        if self._was_rough:
            rough = detector.outliner.roughly(survey())
            return detector.objects(picture, classifier, unchanged, rough)
        self._full, found = seconds, detector.objects(picture, classifier, unchanged)
        whole = [each.box for each in found if each.top >= KNOWN and each.within(picture)]
        if was_rough and not covered(whole, named, certainly=False).any(axis=1).all():
            self._trusted, self._distrusted = False, seconds
        elif whole and seconds - self._distrusted > DISTRUST_SECONDS:
            fits = iou(whole, detector.outliner.roughly(survey()).boxes)
            self._trusted = bool((fits.max(axis=1, initial=0) > SAME_PLACE).all())
        return found
