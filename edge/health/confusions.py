"""Scores the centre of each lesson, and notes the other classes that it may pass for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched

import numpy as np

from edge.candidate import LOOK_TRAITS, Candidate, Traits
from edge.health.findings import Confusion
from edge.score import Classifier
from edge.views import CONTEXT, OBJECT, VIEWS

FRESH = 0.7
"""A centre fits its own lesson perfectly. A new frame has about this share of its cosines."""
CONTESTED = 0.1
"""The share of all the scores from which another class is a rival to the lesson's own."""
CELLS = 500_000
"""Pairs of looks that are compared at once."""


class Rehearsal(Classifier):
    """Scores a lesson's centre as it would score a new frame of that lesson."""

    def compare(self, candidates: Sequence[Candidate]) -> np.ndarray:
        return FRESH * super().compare(candidates)

    def confusions(self) -> list[Confusion]:
        """Return the pairs of classes, most alike first."""
        numbers = {name: number for number, name in enumerate(self.names)}
        pairs: dict[tuple[int, int], float] = {}
        for places in self._batches():
            centres = list(map(self._centre, places))
            cosines = self.cosines.scores(OBJECT, self.centres(OBJECT, np.array(places)))
            for place, scored, row in zip(places, self.score(centres), cosines, strict=True):
                own = int(self.owners[place])
                least = CONTESTED * sum(score for _, score in scored.ranking)
                for other in {numbers[n] for n, s in scored.ranking if s > least} - {own}:
                    pair = min(own, other), max(own, other)
                    likeness = round(float(row[self.owners == other].max()), 3)
                    pairs[pair] = max(pairs.get(pair, -1), likeness)
        return [
            Confusion((self.names[one], self.names[other]), likeness)
            for (one, other), likeness in sorted(pairs.items(), key=lambda item: -item[1])
        ]

    def _views(self, place: int) -> tuple[str, ...]:
        return tuple(view for view in VIEWS if self.cosines.columns[view][place] >= 0)

    def _batches(self) -> Iterator[tuple[int, ...]]:
        """Yield the places of a few lessons at a time that have the same views."""
        groups = defaultdict(list)
        for place in np.flatnonzero(self.lessons).tolist():
            groups[self._views(place)].append(place)
        for places in groups.values():
            yield from batched(places, min(256, 1 + CELLS // len(self.keys)), strict=False)

    def _centre(self, place: int) -> Candidate:
        look = self.looks[place]
        views = {view: self.centres(view, np.array(place)) for view in self._views(place)}
        kept = {name: look.traits[name] for name in LOOK_TRAITS if name in look.traits}
        traits = Traits(CONTEXT in views, look.presence, **{"outstanding": look.presence} | kept)
        return Candidate(None, views, traits)
