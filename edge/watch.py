"""One video through the pipeline. It searches a few times a second, and follows in between."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Protocol

import numpy as np

from edge.answer import OVERLAPPING, Claim, answer, threshold
from edge.boxes import iou, nested
from edge.candidate import KNOWN, Candidate
from edge.detector import Detector
from edge.pacing import Followed, Round, Searches
from edge.results import Prediction
from edge.score import Classifier
from edge.score.suppression import doubted
from edge.sources import Picture, as_picture
from edge.track import Track, Tracker
from edge.track.flow import Thumbnail
from edge.track.stillness import SWAPPED, UNCHANGED, StillView
from edge.track.tracker import follow

SUBJECT_SECONDS, SEARCH_SECONDS = 0.12, 0.25
"""While anything in view changes, the subject and the other objects are found this often."""
ASIDE_SECONDS = 2.0
"""The subject is found only this often where it is one object among others."""
MOST_STEPS = 8
"""Frames through which what a search found is followed into the present."""


class Settings(Protocol):
    """What may change between any two frames."""

    @property
    def classifier(self) -> Classifier: ...

    @property
    def caution(self) -> float: ...


@dataclass
class _Job:
    future: Future[list[Track]]
    take: Callable[[list[Track], float], None]
    classifier: Classifier
    frames: list[tuple[Thumbnail, float]] = field(default_factory=list)
    """The one that it works on, and those since."""


class Watch:
    """Given a `searcher`, the networks run there, and no frame but the first waits for them."""

    def __init__(self, detector: Detector, settings: Settings, searcher: Executor | None) -> None:
        self._detector, self._settings, self._searcher = detector, settings, searcher
        self._classifier = settings.classifier
        self._tracker, self._searches = Tracker(), Searches(detector, self._classifier)
        self._subject: Track | None = None
        self._last: tuple[Thumbnail, float] | None = None
        self._subject_round, self._search_round = Round(), Round()
        self._job: _Job | None = None
        self._fresh = False

    def predict(self, frame: Picture, seconds: float) -> Prediction:
        """Judge the next frame, which was taken at `seconds` on any steady clock."""
        picture = as_picture(frame)
        now, self._fresh = (Thumbnail(picture), seconds), False
        if self._last and (seconds < self._last[1] or (now[0].size != self._last[0].size).any()):
            self._start_afresh()
        if self._last:
            follow(self._tracks(), self._last[0], now[0], seconds - self._last[1])
        self._last = now
        if self._settings.classifier is not self._classifier:
            self._follow_the_memory()
        self._collect(now)
        self._start(picture, now)
        return self._answer(picture, seconds)

    def _tracks(self) -> list[Track]:
        return [*filter(None, [self._subject]), *self._tracker.tracks]

    def _start_afresh(self) -> None:
        self._tracker.tracks, self._subject, self._last, self._job = [], None, None, None
        self._subject_round, self._search_round = Round(), Round()
        self._searches = Searches(self._detector, self._classifier)

    def _follow_the_memory(self) -> None:
        """Score the features in hand again, so that a change shows at once, and search anew."""
        self._classifier, self._search_round = self._settings.classifier, Round()
        self._searches = Searches(self._detector, self._classifier)
        for track in self._tracks():
            (track.candidate,) = self._classifier.score([track.candidate])
            track.steady.reset()

    def _collect(self, now: tuple[Thumbnail, float]) -> None:
        if not (job := self._job):
            return
        job.frames.append(now)
        if len(job.frames) > MOST_STEPS:
            del job.frames[1:-1:2]
        if job.future.done():
            self._job, found = None, job.future.result()
            for (before, then), (after, later) in zip(job.frames, job.frames[1:], strict=False):
                follow(found, before, after, later - then)
            for track in found if job.classifier is not self._classifier else ():
                (track.candidate,) = self._classifier.score([track.candidate])
            job.take(found, now[1])

    def _start(self, picture: np.ndarray, now: tuple[Thumbnail, float]) -> None:
        subject, seconds, classifier = self._subject, now[1], self._classifier
        if self._job:
            return
        view, detector = StillView(picture), self._detector
        upset = subject is not None and subject.change(picture) > SWAPPED
        held = subject.candidate.box if subject and subject.candidate.top >= KNOWN / 2 else None

        survey = cache(partial(detector.finder.survey, picture))
        shown = [track for track in self._tracker.tracks if track.steady.label]

        def find_subject() -> list[Track]:
            return _tracks_of(picture, [detector.subject(picture, classifier, survey(), held)])

        jobs = []
        aside = classifier.only_things and any(
            subject and track.number != subject.number and not track.misses for track in shown
        )
        period = ASIDE_SECONDS if aside else SUBJECT_SECONDS
        upset = upset and not (aside and subject and not subject.candidate.within(picture))
        if upset or self._subject_round.due(seconds, view, period):
            jobs.append((self._subject_round, find_subject, self._take_subject))
        lost = any(
            not (track.held or track.misses) and track.candidate.within(picture) for track in shown
        )
        period = SUBJECT_SECONDS if lost or (upset and not aside) else SEARCH_SECONDS
        if self._search_round.due(seconds, view, period):
            run = partial(self._searches.run, picture, seconds, survey, self._followed(picture))
            jobs.append(
                (self._search_round, lambda: _tracks_of(picture, run()), self._take_objects)
            )
        for latest, work, take in sorted(jobs, key=lambda job: job[0].seconds):
            latest.seconds, latest.view = seconds, view
            if self._searcher and subject:
                self._job = _Job(self._searcher.submit(work), take, classifier, [now])
                return
            take(work(), seconds)

    def _followed(self, picture: np.ndarray) -> Followed:
        tracks = self._tracker.tracks
        named = [track for track in tracks if track.steady.label]
        inside = {track for track in named if track.candidate.within(picture)}
        return Followed(
            [it.candidate for it in tracks if not it.misses and it.change(picture) < UNCHANGED],
            [track.candidate for track in named if track not in inside and track.leaving(picture)],
            [track.candidate.box for track in named],
            any(track.misses if track.held else not track.misses for track in inside),
        )

    def _take_subject(self, found: list[Track], seconds: float) -> None:
        (new,), earlier, self._fresh = found, self._subject, True
        if earlier:
            boxes = earlier.candidate.box, new.candidate.box
            elsewhere = bool(boxes[0] and boxes[1] and not nested(boxes[0], boxes[1]))
            if not elsewhere or new.candidate.best == earlier.steady.label:
                new.steady = earlier.steady
            if not (elsewhere and any(t.number == earlier.number for t in self._tracker.tracks)):
                new.number = earlier.number
        self._subject = new

    def _take_objects(self, found: list[Track], seconds: float) -> None:
        self._tracker.update(found, seconds)
        self._fresh = True

    def _answer(self, picture: np.ndarray, seconds: float) -> Prediction:
        subject, least = self._subject, threshold(self._settings.caution)
        assert subject
        before = subject.steady.label
        outlines = [track.candidate for track in self._tracker.tracks]
        found = subject.candidate, *doubted(outlines, subject.candidate, self._classifier)
        claims = {
            track: _claim(track, candidate, picture, seconds, least)
            for track, candidate in zip(self._tracks(), found, strict=True)
        }
        if subject.steady.label != before:
            subject.number = None
        self._number(subject, [track for track, claim in claims.items() if claim.announced])
        main, *others = (claim._replace(track=track.number) for track, claim in claims.items())
        return answer(picture, main, others, carried=not self._fresh)

    def _number(self, subject: Track, announced: list[Track]) -> None:
        """Give numbers to what is announced. The subject shares one with the outline that it is."""
        others = [track for track in announced if track is not subject]
        twin = None
        if subject in announced and subject.candidate.box and others:
            boxes = subject.candidate.box, [track.candidate.box for track in others]
            fits = (iou(*boxes) * (nested(*boxes) > OVERLAPPING))[0]
            twin = others[fits.argmax()] if fits.any() else None
        taken = any(track.number == subject.number for track in others if track is not twin)
        if taken:
            subject.number = None
        if twin:
            twin.number = subject.number = (
                twin.number or subject.number or next(self._tracker.numbers)
            )
        for track in announced:
            track.number = track.number or next(self._tracker.numbers)


def _tracks_of(picture: np.ndarray, found: list[Candidate]) -> list[Track]:
    return [Track.of(picture, each) for each in found]


def _claim(
    track: Track, candidate: Candidate, picture: np.ndarray, seconds: float, least: float
) -> Claim:
    box = candidate.region.box_in(picture) if candidate.region and candidate.box else None
    # One search may overlook an object that optical flow still holds.
    gone = track.misses > track.held or (candidate.box and not box)
    if gone:
        track.steady.reset()
        return Claim(tuple((name, 0.0) for name, _ in candidate.ranking), False, None)
    ranking = track.steady.update(candidate.ranking, seconds, least)
    return Claim(ranking, track.steady.label is not None, box)
