"""Scores the centre of each lesson, and notes the other classes that it may pass for."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from edge.candidate import LOOK_TRAITS, Candidate, Traits
from edge.health.findings import Confusion
from edge.learner.arrays import blocks
from edge.memory.looks import Look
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

    def confusions(self, read: Callable[[str], Look]) -> list[Confusion]:
        """Return the pairs of classes, most alike first."""
        numbers = {name: number for number, name in enumerate(self.names)}
        pairs: dict[tuple[int, int], float] = {}
        for places, centres in self._centres(read):
            cosines = self.cosines.scores(OBJECT, np.array([c.views[OBJECT] for c in centres]))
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

    def _centres(self, read: Callable[[str], Look]) -> Iterator[tuple[list[int], list[Candidate]]]:
        """Yield a few lessons at a time that have the same views, with their places."""
        lessons = np.flatnonzero(self.lessons)
        for block in blocks(len(lessons), min(256, 1 + CELLS // len(self.keys))):
            groups: dict[frozenset[str], dict[int, Candidate]] = defaultdict(dict)
            for place in lessons[block].tolist():
                centre = _centre(read(self.keys[place]))
                groups[frozenset(centre.views)][place] = centre
            yield from ((list(group), list(group.values())) for group in groups.values())


def _centre(look: Look) -> Candidate:
    kept = {name: look.traits[name] for name in LOOK_TRAITS if name in look.traits}
    traits = Traits(CONTEXT in look.views, look.presence, **{"outstanding": look.presence} | kept)
    return Candidate(None, {v: each.centre for v, each in look.views.items() if v in VIEWS}, traits)
