"""One picture through the pipeline: find, embed, score. It keeps nothing between pictures."""

from collections.abc import Collection, Sequence

import numpy as np

from edge.blas import one_thread
from edge.boxes import nested
from edge.candidate import KNOWN, Candidate
from edge.embed import Embedder, Whole
from edge.find import Finder, Outliner, Outlines, Region, Survey
from edge.find.outliner import TINY
from edge.results import Box
from edge.score import Classifier
from edge.score.suppression import doubted
from edge.search import SURE, Search
from edge.views import CONTEXT


class Detector:
    """Holds the networks. Threads may share one."""

    def __init__(self, backbone: str, provider: str, threads: int | None = None) -> None:
        self.finder, self.outliner = Finder(provider, threads), Outliner(provider, threads)
        self.embedder = Embedder(backbone, self.finder.trunk, provider, threads)

    @one_thread()
    def everything(
        self, picture: np.ndarray, classifier: Classifier
    ) -> tuple[Candidate, list[Candidate]]:
        """Return a picture's subject, and its objects."""
        if not classifier.findable.any():
            return self.subject(picture, classifier), []
        if classifier.only_boxed:
            found = self.search(picture, classifier).objects()
            if known := [each for each in found if each.top >= KNOWN]:
                return max(known, key=lambda each: each.traits.certainty), found
            return self.subject(picture, classifier), found
        survey = self.finder.survey(picture)
        subject = self.subject(picture, classifier, survey)
        if not (
            classifier.boxed or self.search(picture, classifier, survey).hints_at_more(subject.box)
        ):
            return subject, []
        # Lessons that were shown know the subject by more views than an outline has.
        trusted = subject.box and (subject.top > SURE or not classifier.boxed)
        found = self.search(picture, classifier).objects([subject] if trusted else [])
        return subject, doubted(found, subject, classifier)

    @one_thread()
    def subject(
        self,
        picture: np.ndarray,
        classifier: Classifier,
        survey: Survey | None = None,
        held: Box | None = None,
    ) -> Candidate:
        """Return the most prominent thing that is known, or else the most prominent.

        On video, what lies in the box that is `held` comes first.
        """
        survey = survey or self.finder.survey(picture)
        regions = sorted(survey.subjects, key=lambda r: not (held and nested(r.box, held) > 0.3))
        return self._best(picture, classifier, self.embedder.whole(picture, survey), regions)

    @one_thread()
    def state(
        self, picture: np.ndarray, classifier: Classifier, among: Collection[str]
    ) -> Candidate:
        """Return the subject among a few classes, by the cheapest views that leave no doubt."""

        def decided(candidate: Candidate) -> Candidate | None:
            (scored,) = classifier.score([candidate], among)
            return scored if scored.settled and scored.top >= KNOWN else None

        quickly = self.embedder.sketches and classifier.posed[classifier.allowed(among)].all()
        if quickly and (found := decided(self.embedder.sketched(picture))):
            return found
        whole = self.embedder.whole(picture, survey := self.finder.survey(picture))
        if quickly and (found := decided(whole.uncut())):
            return found
        return self._best(picture, classifier, whole, survey.subjects, among)

    def search(
        self, picture: np.ndarray, classifier: Classifier, rough: Survey | None = None
    ) -> Search:
        """Outline a picture in full, or roughly from its survey."""
        tiled = classifier.smallest < TINY
        outlines = self.outliner.roughly(rough) if rough else self.outliner.search(picture, tiled)
        return Search(self.finder, self.embedder, picture, outlines, classifier)

    @one_thread()
    def boxed(self, picture: np.ndarray, boxes: np.ndarray) -> list[Candidate]:
        """Read the objects in boxes [n, 4] that a user gave, as a search would have read them."""
        outlines = self.outliner.within(picture, np.asarray(boxes, float))
        return self.embedder.outlined(picture, outlines)

    def in_full(self, picture: np.ndarray, found: Candidate) -> Candidate:
        """Give an outline that has had only a first opinion all its views."""
        if not (found.quick and found.region):
            return found
        outline = Outlines([found.region], found.views[CONTEXT][None])
        return self.embedder.outlined(picture, outline)[0]

    def _best(
        self,
        picture: np.ndarray,
        classifier: Classifier,
        whole: Whole,
        regions: Sequence[Region | None],
        among: Collection[str] | None = None,
    ) -> Candidate:
        best = None
        for region in regions or (None,):
            closer = region and self.finder.closer(picture, region)
            found = self.embedder.subject(picture, whole, closer, lesser=best is not None)
            (found,) = classifier.score([found], among)
            if best is None or found.top > max(best.top, KNOWN / 2):
                best = found
            if best.top >= KNOWN or not classifier.names:
                break
        assert best
        return best
