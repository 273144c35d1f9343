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
        if classifier.only_boxed:
            found = self.objects(picture, classifier)
            if known := [each for each in found if each.top >= KNOWN]:
                return max(known, key=lambda each: each.traits.certainty), found
            return self.subject(picture, classifier), found
        survey = self.finder.survey(picture)
        subject = self.subject(picture, classifier, survey)
        if not (classifier.boxed or self._accompanied(picture, classifier, survey, subject)):
            return subject, []
        # Lessons that were shown know the subject by more views than an outline has.
        trusted = subject.box and (subject.top > SURE or not classifier.boxed)
        found = self.objects(picture, classifier, [subject] if trusted else [])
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
            return scored if scored.settled and scored.top > SURE else None

        quickly = self.embedder.sketches and classifier.posed[classifier.allowed(among)].all()
        if quickly and (found := decided(self.embedder.sketched(picture))):
            return found
        whole = self.embedder.whole(picture, survey := self.finder.survey(picture))
        if quickly and (found := decided(whole.uncut())):
            return found
        return self._best(picture, classifier, whole, survey.subjects, among)

    @one_thread()
    def objects(
        self,
        picture: np.ndarray,
        classifier: Classifier,
        unchanged: Sequence[Candidate] = (),
        outlines: Outlines | None = None,
    ) -> list[Candidate]:
        """Return what may be a taught object, among `outlines` or those of a full search."""
        if not classifier.findable.any():
            return []
        outlines = outlines or self.outliner.search(picture, tiled=classifier.smallest < TINY)
        return Search(self.embedder, picture, outlines, classifier).objects(unchanged)

    @one_thread()
    def boxed(self, picture: np.ndarray, boxes: np.ndarray) -> list[Candidate]:
        """Read the objects in boxes [n, 4] that a user gave, as a search would have read them."""
        outlines = self.outliner.within(picture, np.asarray(boxes, float))
        return self.embedder.outlined(picture, outlines)

    def _accompanied(
        self, picture: np.ndarray, classifier: Classifier, survey: Survey, subject: Candidate
    ) -> bool:
        if not classifier.findable.any():
            return False
        rough = Search(self.embedder, picture, self.outliner.roughly(survey), classifier)
        return rough.hints_at_more(subject.box)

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
