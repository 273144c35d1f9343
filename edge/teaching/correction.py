"""A correction: "no, this is the blue mug", or "not this". It speaks for the views shown."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edge.candidate import KNOWN, POSED, Candidate
from edge.detector import Detector
from edge.errors import EdgeError
from edge.memory.history import stamp_after
from edge.memory.looks import CLIP, NOT, Look, bounded, check_corrections
from edge.results import Progress, Report
from edge.score import Classifier
from edge.score.corrections import SAME_VIEW, nearness
from edge.sources import Frame, Picture
from edge.teaching.digest import STRETCH, Sample, look_of
from edge.teaching.pointer import Pointer, as_frame, box_in
from edge.views import COLOUR, CONTEXT, OBJECT, SCENE

CLOSING, ON_TOP = 0.62, 0.01
"""A lesson lies on the view if averaging the frames cuts their distance from it to this share, so
that jitter was most of it, or to this. A lookalike stays about as far as it was."""
REACH, LEAST_REACH, MOST_REACH = 2.5, 0.05, 0.15
"""The correction then rules within this many times the frames' distance, between these limits."""


class Correction:
    """Takes frames as a lesson does. With `denial`, they show what is not the class."""

    def __init__(
        self, name: str, detector: Detector, classifier: Classifier, denial: bool = False
    ) -> None:
        self.name, self.frames, self.learned = name, 0, 0
        self.verb = '"not this" for' if denial else "the correction to"
        self._detector, self._classifier, self._denial = detector, classifier, denial
        self._stamp = stamp_after(classifier.latest_correction)
        self._pointer: Pointer | None = None
        self._view: list[Sample] = []
        self._looks: list[Look] = []

    def add(self, picture: Picture | Frame, box: Sequence[float] | None = None) -> Progress:
        """With no box, it is about what the answer was about."""
        frame, found = as_frame(picture), None
        self.frames += 1
        if box is not None:
            self._pointer = Pointer(self._detector, frame.rgb, box_in(frame, box))
            found = self._pointer.candidate
        elif self._pointer:
            found = self._pointer.follow(frame.rgb)
        else:
            found = self._answered(frame.rgb)
        if found:
            self._note(found)
        return Progress(self.frames, found.box if found else None, ())

    def summarise(self) -> list[Look]:
        """Reduce the frames so far to a look for each view, and return those."""
        if not self.frames:
            raise EdgeError(f'The correction to "{self.name}" has no pictures.')
        if self._view:
            look = look_of(NOT if self._denial else CLIP, self._view)
            look = replace(look, corrected=self._stamp, reach=self._reach(look))
            self._looks, self._view = bounded([*self._looks, look]), []
            check_corrections(self.name, self._looks)
        return self._looks

    def report(self) -> Report:
        return Report(self.name, self.learned, (), self.frames - self.learned)

    def _answered(self, picture: np.ndarray) -> Candidate:
        subject, objects = self._detector.everything(picture, self._classifier)
        main = next((each for each in [subject, *objects] if each.top >= KNOWN), subject)
        return self._detector.in_full(picture, main)

    def _note(self, found: Candidate) -> None:
        sample = Sample(found.views, found.traits)
        if sample.sure and found.traits.people < POSED:
            sample.views = {
                v: found.views[v] for v in (OBJECT, COLOUR, CONTEXT) if v in found.views
            }
        if self._view and (len(self._view) == STRETCH or not _same_view(self._view[0], sample)):
            self.summarise()
        self._view.append(sample)
        self.learned += 1

    def _reach(self, look: Look) -> float:
        known, centres = self._classifier, {v: each.centre for v, each in look.views.items()}
        if not known.lessons.any():
            return 0.0
        shown = [centres, *(sample.views for sample in self._view)]
        cosines = known.compare([Candidate(None, views, self._view[0].traits) for views in shown])
        centre, *others = 1 - nearness(known, cosines)[:, known.lessons].max(axis=1)
        typical = float(np.mean(others))
        mistaught = centre <= max(CLOSING * typical, ON_TOP)
        return min(max(REACH * typical, LEAST_REACH), MOST_REACH) if mistaught else 0.0


def _same_view(one: Sample, other: Sample) -> bool:
    view = SCENE if SCENE in one.views else OBJECT
    return (
        one.views.keys() == other.views.keys() and one.views[view] @ other.views[view] >= SAME_VIEW
    )
