"""One picture through the pipeline: find, embed, score. It keeps nothing between pictures."""

import threading
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from edge.blas import one_thread
from edge.boxes import iou, nested
from edge.candidate import KNOWN, Candidate
from edge.embed import Embedder
from edge.find import Finder, Outliner, Outlines, Region
from edge.find.outliner import TINY
from edge.results import Box
from edge.score import Classifier
from edge.score.suppression import covered, doubted, suppress

PATIENCE = 6
"""The search ends after this many outlines in a row, in order of promise, add nothing."""
HOPELESS = 0.2
"""The score below which an outline counts as nothing."""
WHOLENESS, AGAIN = 0.2, 0.08
"""An outline's promise is its cosine to a class, plus the first times the logarithm of its score,
less the second for each earlier outline in the same place."""
LEAST_PROMISE = 0.2
"""Below this lay at most about 2% of the named objects, in every set that was tried."""
SURE, PART = 0.9, 0.7
"""Inside an object with the first score, outlines under this share of its certainty are parts."""
SAME_PLACE = 0.6


class Detector:
    """Holds the networks. Threads may share one."""

    def __init__(self, backbone: str, provider: str, threads: int | None = None) -> None:
        self.finder = Finder(provider, threads)
        self.embedder = Embedder(backbone, self.finder.trunk, provider, threads)
        self._options, self._opening = (provider, threads), threading.Lock()
        self._outliner: Outliner | None = None

    def outliner(self) -> Outliner:
        """Open it on first use, since teaching by showing needs none."""
        with self._opening:
            self._outliner = self._outliner or Outliner(*self._options)
            return self._outliner

    @one_thread()
    def subject(
        self,
        picture: np.ndarray,
        classifier: Classifier,
        among: Collection[str] | None = None,
        held: Box | None = None,
    ) -> Candidate:
        """Return the most prominent thing that is known, or else the most prominent.

        On video, what lies in the box that is `held` comes first.
        """
        survey = self.finder.survey(picture)
        whole = self.embedder.whole(picture, survey)
        regions = sorted(survey.subjects, key=lambda r: not (held and nested(r.box, held) > 0.3))
        best = None
        choices: Sequence[Region | None] = regions or (None,)
        for region in choices:
            closer = region and self.finder.closer(picture, region)
            found = self.embedder.subject(picture, whole, closer, lesser=best is not None)
            (found,) = classifier.score([found], among)
            if best is None or found.top > max(best.top, KNOWN / 2):
                best = found
            if best.top >= KNOWN or not classifier.names:
                break
        assert best
        return best

    @one_thread()
    def objects(
        self, picture: np.ndarray, classifier: Classifier, unchanged: Sequence[Candidate] = ()
    ) -> list[Candidate]:
        """Return the outlines that were worth embedding, scored.

        An outline that lies on one of `unchanged` takes its features, and costs no network.
        """
        if not classifier.findable.any():
            return []
        outlines = self.outliner().search(picture, tiled=classifier.smallest < TINY)
        boxes = [region.box for region in outlines.regions]
        overlaps = iou(boxes, [each.box for each in unchanged])
        found: list[Candidate] = []
        sure: list[Region] = []
        misses = 0
        for number in by_promise(outlines, classifier):
            region, context = outlines.regions[number], outlines.contexts[number]
            if any(_adds_nothing(region, each) for each in sure):
                continue
            if overlaps[number].max(initial=0) > SAME_PLACE:
                earlier = unchanged[overlaps[number].argmax()]
                overlaps[:, overlaps[number].argmax()] = 0
                read = [replace(earlier, region=region)]
            else:
                read = self.embedder.outlined(picture, [region], [context])
            (candidate,) = classifier.score(read)
            again = any(covered(region.box, each.box, False) for each in found if each.top >= KNOWN)
            found.append(candidate)
            sure += [region] * (candidate.top > SURE)
            misses = 0 if candidate.top >= HOPELESS and not again else misses + 1
            if misses == PATIENCE:
                break
        return suppress(found)

    def everything(
        self, picture: np.ndarray, classifier: Classifier
    ) -> tuple[Candidate, list[Candidate]]:
        """Return a picture's subject, and its objects."""
        subject = self.subject(picture, classifier)
        # Lessons that were shown know the subject by more views than an outline has.
        trusted = subject.box and (subject.top > SURE or not classifier.boxed)
        found = self.objects(picture, classifier, [subject] if trusted else [])
        return subject, found if classifier.boxed else [doubted(each, subject) for each in found]

    @one_thread()
    def boxed(self, picture: np.ndarray, boxes: np.ndarray) -> list[Candidate]:
        """Read the objects in boxes [n, 4] that a user gave, as a search would have read them."""
        outlines = self.outliner().within(picture, np.asarray(boxes, float))
        return self.embedder.outlined(picture, outlines.regions, list(outlines.contexts))


def _adds_nothing(region: Region, sure: Region) -> bool:
    """Say whether an outline is on an object that is already named, or is a doubtful part of it."""
    part = nested(region.box, sure.box) > 0.8 and region.certainty < PART * sure.certainty
    return bool(part) or covered(region.box, sure.box)


def by_promise(outlines: Outlines, classifier: Classifier) -> Iterator[int]:
    """Order the outlines by how like something taught their tokens are, and how whole they seem."""
    boxes = np.array([region.box for region in outlines.regions])
    promise = WHOLENESS * np.log([region.certainty for region in outlines.regions])
    if classifier.seeds is not None and len(promise):
        promise += (outlines.contexts @ classifier.seeds.T).max(axis=1)
    while promise.max(initial=-np.inf) > (-np.inf if classifier.seeds is None else LEAST_PROMISE):
        yield (number := int(promise.argmax()))
        promise -= AGAIN * (nested(boxes[number], boxes)[0] > SAME_PLACE)
        promise[number] = -np.inf
