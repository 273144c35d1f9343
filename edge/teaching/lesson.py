"""A lesson in progress. Its frames' features live here, and no longer than it does."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from edge.blas import one_thread
from edge.boxes import nested
from edge.candidate import Candidate, Traits
from edge.detector import Detector
from edge.errors import EdgeError
from edge.find import Region
from edge.learner.arrays import unit
from edge.memory.looks import Look
from edge.results import Progress, Report
from edge.sources import Frame, Picture
from edge.teaching.carrier import Carrier
from edge.teaching.coach import STRAYED, Coach, looks_like
from edge.teaching.digest import Digest, Sample
from edge.teaching.motion import Motion
from edge.teaching.pointer import Pointer, as_frame, box_in

type Lookalike = Callable[[Candidate], str | None]


class Lesson:
    """Takes frames one at a time. `lookalike` names another class that a candidate resembles."""

    verb = "teaching"

    def __init__(
        self, name: str, detector: Detector, lookalike: Lookalike, digest: Digest | None = None
    ) -> None:
        self.name, self.frames, self.coach = name, 0, Coach()
        self._detector, self._lookalike = detector, lookalike
        self._digest = digest or Digest()
        self._motion, self._carrier = Motion(), Carrier()
        self._moving = False
        self._followed: Region | None = None
        self._pointer: Pointer | None = None
        self._in_video = False
        self._traits: dict[frozenset[str], Traits] = {}
        """The latest, for each set of views."""

    @property
    def learned(self) -> int:
        """How many of the frames are in the summary."""
        return self._digest.kept

    @one_thread()
    def add(self, picture: Picture | Frame, box: Sequence[float] | None = None) -> Progress:
        """Take the next frame or photo. A `box` points at the object, which is then followed."""
        frame = as_frame(picture)
        given, video = bool(frame.source) and frame.seconds is None, frame.seconds is not None
        if frame.begins_a_file and (video or self._in_video):
            self._cut()
        self._in_video = video
        if box is not None:
            if not self._pointer:
                self._cut()
            self._pointer = Pointer(self._detector, frame.rgb, box_in(frame, box))
            return self.take(self._pointer.candidate, frame.rgb, follows=False)
        if self._pointer and not given:
            if found := self._pointer.follow(frame.rgb):
                return self.take(found, frame.rgb, follows=True)
            self.frames += 1
            return Progress(self.frames, None, (STRAYED,))
        if self._pointer:
            self._cut()
        return self._take_shown(frame.rgb, frame.seconds, given)

    def take(self, found: Candidate, picture: np.ndarray, follows: bool = False) -> Progress:
        """Take an object that a box pointed at, and that `Detector.boxed` has read."""
        return self._note(found, picture, follows=follows, given=True)

    @one_thread()
    def summarise(self) -> list[Look]:
        """Reduce the frames so far to all that the memory will keep of them, and return that."""
        if not self.frames:
            raise EdgeError(f'The lesson for "{self.name}" has no pictures.')
        return self._cut()

    def report(self) -> Report:
        """Say how the lesson went, once it is summarised."""
        look = max(self._digest.cut(), key=lambda each: each.weight)
        centres = {view: unit(each.centre[None])[0] for view, each in look.views.items()}
        other = self._lookalike(Candidate(None, centres, self._traits[frozenset(centres)]))
        advice = self.coach.overall() + ([looks_like(other)] if other else [])
        return Report(self.name, self.learned, tuple(advice), self.frames - self.learned)

    def _cut(self) -> list[Look]:
        self._motion, self._followed, self._pointer = Motion(), None, None
        self._carrier = Carrier()
        return self._digest.cut()

    def _take_shown(self, picture: np.ndarray, seconds: float | None, given: bool) -> Progress:
        moved = self._motion.add(picture)
        found = None if moved is None else self._carrier.carry(picture, seconds)
        if not found:
            finder, embedder = self._detector.finder, self._detector.embedder
            survey = finder.survey(picture)
            region = max(survey.regions, key=lambda each: self._appeal(each, moved), default=None)
            self._followed = region and finder.closer(picture, region)
            found = embedder.subject(picture, embedder.whole(picture, survey), self._followed)
            self._moving = region is not None and _moving_share(region, moved) > 0.12
            self._carrier.start(picture, seconds, found)
        return self._note(
            found, picture, follows=moved is not None, moving=self._moving, given=given
        )

    def _note(self, found: Candidate, picture: np.ndarray, **facts: bool) -> Progress:
        size = found.region.length / max(picture.shape[:2]) if found.region else 1.0
        # Only a box vouches for a size: a stray speck must not slow every later search.
        sample = Sample(found.views, found.traits, size if found.traits.outlined else 1.0, **facts)
        self._digest.add(sample)
        self._traits[frozenset(found.views)] = found.traits
        self.frames += 1
        self.coach.watch(found, picture, self._lookalike(found))
        advice = [STRAYED] if self._digest.strayed else self.coach.now()
        return Progress(self.frames, found.box, tuple(advice))

    def _appeal(self, region: Region, moved: np.ndarray | None) -> float:
        """Of several objects, the one being shown moves, and is the one of the frame before."""
        if moved is None:
            return region.prominence
        followed = nested(region.box, self._followed.box).item() if self._followed else 0.0
        movement = min(_moving_share(region, moved), 0.3)
        return region.prominence * (0.03 + movement) * (1 + 2 * followed)


def _moving_share(region: Region, moved: np.ndarray | None) -> float:
    if moved is None:
        return 0.0
    cells = cv2.resize(moved, region.mask.shape, interpolation=cv2.INTER_AREA)
    return float((cells * region.mask).sum() / region.mask.sum())
