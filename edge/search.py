"""Goes through a picture's outlines, and spends the backbone only on those that are in doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched, islice

import numpy as np

from edge.boxes import areas, iou, nested
from edge.candidate import KNOWN, Candidate
from edge.embed import Embedder
from edge.find import Finder, Outlines, Region
from edge.find.outliner import SIDE
from edge.results import Box
from edge.score import Classifier
from edge.score.suppression import covered, outranks, suppress

PATIENCE = 6
"""The search ends after this many outlines in a row, in order of promise, add nothing."""
HOPELESS = 0.2
"""The score below which an outline counts as nothing."""
REFUTED = 0.02
"""And the score of a cut-out below which no other outline of the same thing is tried."""
WHOLENESS, AGAIN = 0.2, 0.08
"""An outline's promise is its cosine to a class, plus the first times the logarithm of its score,
less the second for each earlier outline in the same place."""
LEAST_PROMISE = -0.1
"""A small object whose class was shown close up can have as little as this."""
SURE, PART, WITHIN = 0.9, 0.7, 0.8
"""Of an object with the first score, an outline is a part if it has under the second share of its
certainty, and the third share of it lies inside."""
SAME_PLACE = 0.6
SLIVER, FAINT = 2.5, 0.35
"""The span of an outline that is only just in view, and the certainty of a poor rough one."""
FILLING = 0.08
"""The share of the picture from which an object at a side may never come wholly into view."""
AT_ONCE = 8
"""Outlines that get their first opinion together."""
HINT = 0.1
"""The first opinion of a rough outline from which a small picture is worth a full search. In a
large one any outline is, since rough tokens hardly tell a small object from furniture."""


def promises(outlines: Outlines, seeds: np.ndarray | None) -> np.ndarray:
    """Say how like any of `seeds` [s, d] each outline's tokens are, and how whole it seems."""
    promise = WHOLENESS * np.log(outlines.certainties)
    return promise if seeds is None else promise + (outlines.contexts @ seeds.T).max(axis=1)


def by_promise(outlines: Outlines, classifier: Classifier) -> Iterator[int]:
    promise = promises(outlines, classifier.seeds)
    while promise.max(initial=-np.inf) > (-np.inf if classifier.seeds is None else LEAST_PROMISE):
        yield (number := int(promise.argmax()))
        promise -= AGAIN * (nested(outlines.boxes[number], outlines.boxes)[0] > SAME_PLACE)
        promise[number] = -np.inf


class Search:
    """One picture's outlines, held against one snapshot of the memory."""

    def __init__(
        self,
        finder: Finder,
        embedder: Embedder,
        picture: np.ndarray,
        outlines: Outlines,
        classifier: Classifier,
    ) -> None:
        self._finder, self._embedder, self._picture = finder, embedder, picture
        self._outlines, self._classifier = outlines, classifier
        self._explained = np.zeros(len(outlines.regions), bool)

    def objects(
        self, unchanged: Sequence[Candidate] = (), standing: Sequence[Candidate] = ()
    ) -> list[Candidate]:
        """Return what may be a taught object, scored.

        An outline that lies on one of `unchanged` takes its features, and costs no network.
        Those that are `standing` are taken as found, and no outline on them is examined.
        """
        boxes, unchanged = self._outlines.boxes, [each for each in unchanged if not each.quick]
        overlaps, taken = iou(boxes, [each.box for each in unchanged]), np.zeros(len(boxes), bool)
        found, misses = list(standing), 0
        for each in standing:
            self._explained |= covered(each.box, boxes)[0]
            taken |= covered(each.box, boxes, certainly=False)[0] & (each.top >= KNOWN)
        for number, candidate in self._first_opinions():
            if taken[number] and any(outranks(each, candidate) for each in found):
                continue
            if overlaps[number].max(initial=0) > SAME_PLACE:
                earlier = unchanged[overlaps[number].argmax()]
                overlaps[:, overlaps[number].argmax()] = 0
                if not earlier.traits.outlined:
                    earlier = replace(earlier, region=candidate.region)
                candidate = earlier
            elif not candidate.settled:
                candidate = self._verify(number)
            if not candidate.quick or candidate.top >= KNOWN:
                found.append(candidate)
            misses = 0 if candidate.top >= HOPELESS and not taken[number] else misses + 1
            if misses == PATIENCE:
                break
            if candidate.top >= KNOWN:
                taken |= covered(boxes[number], boxes, certainly=False)[0]
            if candidate.top > SURE:
                self._explain(number)
            elif candidate.top < REFUTED and not candidate.quick:
                self._explained |= covered(boxes[number], boxes)[0]
        return suppress(found)

    def pass_over(self, named: Sequence[Box | None], hurried: bool) -> None:
        """Leave out what a later frame will show better, unless it lies on one of `named`.

        That is the slivers at the picture's sides and, if `hurried`, all that is faint, or cut and
        small enough to come wholly into view.
        """
        room = hurried * FILLING * self._picture.shape[0] * self._picture.shape[1]
        later = [
            (it.cut and (area < room or it.span < SLIVER)) or (it.rough and it.certainty < FAINT)
            for it, area in zip(self._outlines.regions, areas(self._outlines.boxes), strict=True)
        ]
        followed = covered(self._outlines.boxes, named).any(axis=1)
        self._explained |= np.array(later, bool) & ~followed

    def sees(self, boxes: Sequence[Box | None]) -> bool:
        """Say whether each box has an outline that a first opinion would not rule out."""
        fits = covered(boxes, self._outlines.boxes)
        if not fits.any(axis=1).all():
            return False
        previews = self._previews(fits.argmax(axis=1).tolist())
        return not any(each.settled and each.top < KNOWN for each in previews)

    def hints_at_more(self, subject: Box | None) -> bool:
        """Say whether anything but the subject may be a taught object."""
        if subject and len(fits := covered(subject, self._outlines.boxes)[0].nonzero()[0]):
            self._explained[fits] = True
            self._explain(fits[0])
        if max(self._picture.shape) > SIDE:
            return not self._explained.all()
        others = islice(self._first_opinions(), AT_ONCE)
        return any(each.top >= HINT or not each.ranking for _, each in others)

    def _verify(self, number: int) -> Candidate:
        """Cut an outline out, and score it. Against shown lessons a doubtful one is cut again."""
        outline, shown = self._outlines.regions[number], not self._classifier.boxed

        def read(region: Region) -> Candidate:
            one = Outlines([region], self._outlines.contexts[[number]])
            return self._classifier.score(self._embedder.outlined(self._picture, one))[0]

        first = None if shown and outline.rough else read(outline)
        doubtful = first is None or HOPELESS < first.top < SURE
        if shown and doubtful and (better := self._finder.recut(self._picture, outline)):
            return read(better)
        return first or read(outline)

    def _explain(self, number: int) -> None:
        """Pass over the outlines that are on this one's object, or are doubtful parts of it."""
        boxes, certainties = self._outlines.boxes, self._outlines.certainties
        inside = nested(boxes[number], boxes)[0] > WITHIN
        self._explained |= inside & (certainties < PART * certainties[number])
        self._explained |= covered(boxes[number], boxes)[0]

    def _first_opinions(self) -> Iterator[tuple[int, Candidate]]:
        order = (n for n in by_promise(self._outlines, self._classifier) if not self._explained[n])
        for numbers in batched(order, AT_ONCE, strict=False):
            for number, preview in zip(numbers, self._previews(numbers), strict=True):
                if not self._explained[number]:
                    yield number, preview

    def _previews(self, numbers: Sequence[int]) -> list[Candidate]:
        """With a backbone other than the outliner's they stay unscored: no look is like them."""
        previews = self._embedder.previewed(self._picture, self._outlines.only(numbers))
        return self._classifier.score(previews) if self._embedder.shares_tokens else previews
