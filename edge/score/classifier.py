"""From features to a ranking of classes.

Each view's whitened cosines pick a shortlist. A small fitted rule, models/rule.onnx, then weighs
the views pair by pair of rivals, and says how likely it is that the winner is really there.
A second one, models/quick.onnx, gives a first opinion of candidates that have no object view yet.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, Self

import numpy as np

from edge.backbone.sessions import open_session
from edge.blas import one_thread
from edge.candidate import POSED, Candidate, Ranking, Traits
from edge.learner.arrays import unit
from edge.score.corrections import RULED, denied, nearness, ruling
from edge.score.knowledge import Knowledge, Looks
from edge.score.panel import Panel
from edge.stopwatch import stage
from edge.views import COLOUR, CONTEXT, OBJECT, SCENE, TAILS, VIEWS

RULE, QUICK_RULE = "rule.onnx", "quick.onnx"
RANKED = 5
PASSES_FOR = 0.7
RULED_OUT, RULED_IN = 0.15, 0.9
"""A first opinion below the one, or above the other, stands."""
DISPUTED = 0.1
"""Unless a correction's cosine comes this close to the best lesson's."""
SHORTLISTING = np.float32([1, 0.15, 0.35, 0.25, 0.3])
"""Each view's say in which classes, and which look of each, the rule is shown."""


class Evidence(NamedTuple):
    """The rule's inputs, for n candidates and the k = 5 looks that are shortlisted for each."""

    cosines: np.ndarray
    """[n, k, views]."""
    present: np.ndarray
    """[n, k, views]: 1 where both have the view. A spare place has none."""
    twins: np.ndarray
    """[n, k, k, views]: the plain cosines between the looks' centres."""
    looks: np.ndarray
    """[n, k, traits]."""
    traits: np.ndarray
    """[n, traits]."""


@cache
def _rule(name: str) -> Any:
    return open_session(files("edge_models").joinpath(name).read_bytes(), threads=1, batch=None)


def _slot(view: str) -> int:
    return VIEWS.index(OBJECT if view in TAILS else view)


class Classifier(Knowledge):
    _tails: dict[str, Panel]

    def updated(self, memory: Looks) -> Self:
        later = super().updated(memory)
        later._tails = {}
        return later

    @stage("decide")
    @one_thread()
    def score(
        self, candidates: Sequence[Candidate], among: Collection[str] | None = None
    ) -> list[Candidate]:
        """Return the candidates with their rankings. All must have the same views."""
        allowed = self.allowed(among)
        if not (candidates and allowed.any()):
            return [replace(each, ranking=()) for each in candidates]
        cosines = self.compare(candidates)
        if candidates[0].traits.outlined:
            allowed = allowed & (self.findable | ~self.lessons)
        places, evidence = self.evidence(candidates, cosines, allowed)
        quick = candidates[0].quick
        (chances,) = _rule(QUICK_RULE if quick else RULE).run(None, evidence._asdict())
        if quick:
            return self._first_opinions(candidates, cosines[..., 0], places, chances)
        rows = zip(candidates, nearness(self, cosines), places, chances, strict=True)
        return [
            replace(each, ranking=self._ranking(each, near, own[own >= 0], odds[own >= 0], allowed))
            for each, near, own, odds in rows
        ]

    def allowed(self, among: Collection[str] | None) -> np.ndarray:
        """Mark the looks [L] of these classes, or of all."""
        if among is None:
            return np.ones(len(self.keys), bool)
        return np.array([name in among for name in self.names], bool)[self.owners]

    def lookalike(self, name: str, candidate: Candidate) -> str | None:
        """Return a class other than `name` that this would pass for, by the object alone.

        The scene is left out, since two gestures in one place are no lookalikes.
        """
        views = {view: candidate.views[view] for view in (OBJECT, COLOUR)}
        if candidate.traits.people > POSED or candidate.traits.certainty < 0.3:
            return None
        alone = Candidate(None, views, Traits(0, 1, outstanding=1))
        (scored,) = self.score([alone], set(self.names) - {name})
        return scored.best if scored.top > PASSES_FOR else None

    def compare(self, candidates: Sequence[Candidate]) -> np.ndarray:
        """Return the whitened cosines [n, L, views]: NaN where either lacks the view."""
        cosines = np.full((len(candidates), len(self.keys), len(VIEWS)), np.nan, np.float32)
        for view in candidates[0].views:
            rows = np.array([each.views[view] for each in candidates])
            if (whole := TAILS.get(view)) and view not in self._tails:
                self._tails[view] = self.cosines.tail(whole, rows.shape[1])
            panel = self._tails[view] if whole else self.cosines
            cosines[..., _slot(view)] = panel.scores(whole or view, rows)
        return cosines

    def evidence(
        self, candidates: Sequence[Candidate], cosines: np.ndarray, allowed: np.ndarray
    ) -> tuple[np.ndarray, Evidence]:
        """Return the places [n, k] of the shortlisted looks, -1 if spare, and the rule's inputs."""
        present, cosines = np.isfinite(cosines), np.nan_to_num(cosines)
        merits = (cosines @ SHORTLISTING) / (present @ SHORTLISTING).clip(1e-9)
        # A correction speaks for its own view alone, unless it is all that its class has.
        merits[:, self.corrections] -= (
            2 * np.isin(self.owners, self.owners[self.lessons])[self.corrections]
        )
        merits[:, self.denials] = merits[:, ~allowed] = -np.inf
        places, rows = np.zeros((len(merits), RANKED), int), np.arange(len(merits))
        for column in places.T:
            best = merits.argmax(axis=1)
            column[:] = np.where(np.isfinite(merits[rows, best]), best, -1)
            merits[self.owners == self.owners[best, None]] = -np.inf
        present = present[rows[:, None], places] & (places >= 0)[..., None]
        twins = np.zeros((*places.shape, RANKED, len(VIEWS)), np.float32)
        for view, features in candidates[0].views.items():
            centres = self.centres(TAILS.get(view, view), places.ravel())[:, -len(features) :]
            centres = unit(centres).reshape(*places.shape, -1)
            twins[..., _slot(view)] = centres @ centres.mT
        traits = np.array([each.traits for each in candidates], np.float32)
        shown = cosines[rows[:, None], places], present.astype(np.float32)
        return places, Evidence(*shown, twins, self.traits[places], traits)

    def _first_opinions(
        self,
        candidates: Sequence[Candidate],
        cosines: np.ndarray,
        places: np.ndarray,
        chances: np.ndarray,
    ) -> list[Candidate]:
        """Corrections and a user's own choice of learner need the object view to have a say."""
        best, rival = (
            np.fmax.reduce(cosines[:, looks], axis=1, initial=-1)
            for looks in (self.lessons, ~self.lessons)
        )
        tops = chances.max(axis=1)
        # A lesson that was shown has no context, without which a lookalike passes for it.
        winners = places[np.arange(len(places)), chances.argmax(axis=1)]
        enough = (self.cosines.columns[CONTEXT][winners] >= 0) | (not candidates[0].traits.outlined)
        decisive = (tops < RULED_OUT) | ((tops > RULED_IN) & enough & (not self.ranker))
        settled = (decisive & (rival < best - DISPUTED)).tolist()
        return [
            replace(each, ranking=self._named(self._scores(own, odds)), settled=stands)
            for each, own, odds, stands in zip(candidates, places, chances, settled, strict=True)
        ]

    def _scores(self, places: np.ndarray, chances: np.ndarray) -> dict[int, float]:
        real = places >= 0
        return dict(zip(self.owners[places[real]].tolist(), chances[real].tolist(), strict=True))

    def _named(self, scores: dict[int, float]) -> Ranking:
        ordered = sorted(scores.items(), key=lambda item: -item[1])[:RANKED]
        return tuple((self.names[number], score) for number, score in ordered)

    def _ranking(
        self,
        candidate: Candidate,
        near: np.ndarray,
        places: np.ndarray,
        chances: np.ndarray,
        allowed: np.ndarray,
    ) -> Ranking:
        if self.ranker and len(places):
            best, chosen = int(chances.argmax()), self._chosen(candidate, places)
            chances[[best, chosen]] = chances[[chosen, best]]
        scores = self._scores(places, chances)
        scores |= dict.fromkeys(denied(self, near) & scores.keys(), 0.0)
        if (look := ruling(self, near, allowed)) is not None:
            owner = int(self.owners[look])
            own = max(scores.get(owner, 0), RULED)
            scores = {number: min(score, 1 - own) for number, score in scores.items()} | {
                owner: own
            }
        return self._named(scores)

    def _chosen(self, candidate: Candidate, places: np.ndarray) -> int:
        """Return which of the shortlisted looks the user's own choice of learner prefers."""
        assert self.ranker
        ranks = np.zeros(len(places))
        # A clip has one room, so its scene is not for a learner that cannot tell when to trust it.
        photos = not self.traits[places, 0].any()
        for view in [OBJECT, *[SCENE] * (photos and SCENE in candidate.views)]:
            scores = self.ranker.scores(view, candidate.views[view][None])[0, places]
            if np.isfinite(scores).all():
                ranks += (scores - scores.mean()) / (scores.std() + 1e-12)
        return int(ranks.argmax())
