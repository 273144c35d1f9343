"""Draws small memories from sets of features, and what the rule would be shown for their tests."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from edge.candidate import Candidate, Traits
from edge.embed.embedder import preview
from edge.find.finder import MOST_SUBJECTS
from edge.memory.looks import CLIP, CUTOUT, Look
from edge.score import Classifier
from edge.score.classifier import Evidence
from edge.score.knowledge import TOKEN_WIDTH
from edge.teaching.digest import Digest, Sample
from edge.views import COLOUR, CONTEXT, OBJECT, POSE, SCENE, SKETCH

QUERIES, FOREIGN = 160, 12
UNTAUGHT, NOTHING = 0.35, 0.9
"""For each query of a taught class: how many show another class, and how many none of the set."""


class Query(NamedTuple):
    truth: str | None
    candidates: list[Candidate]
    """Of one picture, any of which may show the truth; or one outline."""
    folder: str = "test"


@dataclass
class Bank:
    """One set, as features."""

    lessons: dict[str, list[Sample]]
    queries: list[Query]
    outlines: list[Query] = field(default_factory=list)
    strangers: float = 1.0
    """The weight of a class that was left untaught. 0 where the classes are states of one thing."""
    heaps: bool = False
    """Whether a picture may show several of its class."""
    rough: list[Query] = field(default_factory=list)
    """Rough outlines, as read for a first opinion."""
    foreign: list[Query] = field(default_factory=list)
    """Pictures of other sets, which stand for whatever may hide a zone."""


class Episode(NamedTuple):
    evidence: Evidence
    """For all the candidates of all the queries."""
    members: np.ndarray
    """[queries, MOST_SUBJECTS]: each one's candidates, the last repeated."""
    right: np.ndarray
    """[candidates, k]: whether a shortlisted look is of the true class."""
    known: np.ndarray
    """[queries]: whether the true class was taught."""
    weights: np.ndarray


@dataclass
class _Memory:
    classes: dict[str, list[str]]
    looks: dict[str, Look]

    def holds(self, key: str) -> bool:
        return key in self.looks

    def look(self, key: str) -> Look:
        return self.looks[key]


def taught(lessons: dict[str, list[Sample]], first_format: bool = False) -> Classifier:
    memory = _Memory({}, {})
    for name, samples in lessons.items():
        digest = Digest()
        for sample in samples:
            digest.add(replace(sample))
        for look in digest.cut():
            key = f"{len(memory.looks)}"
            memory.looks[key] = _in_first_format(look, samples) if first_format else look
            memory.classes.setdefault(name, []).append(key)
    return Classifier().updated(memory)


def _in_first_format(look: Look, samples: list[Sample]) -> Look:
    """Return the look as format 1 stored it: no colour, and a scene only where that was trusted."""
    _, _, _, agreement, outstanding, *_ = np.array([sample.traits for sample in samples]).T
    close_up, heap = (
        np.interp(agreement, (0.2, 0.5), (0, 0.6)),
        np.interp(outstanding, (0.6, 0.95), (0.98, 0)),
    )
    weight = float(np.maximum(close_up, heap).mean())
    if look.kind == CLIP:
        weight = 0.98 * (look.presence < 0.2)
    weight *= weight >= 0.1 and SCENE in look.views
    views = {view: look.views[view] for view in [OBJECT, *[SCENE] * bool(weight)]}
    return Look(look.kind, weight, look.presence, views, recipe=CUTOUT)


def examine(classifier: Classifier, queries: list[Query], strangers: float = 1.0) -> Episode:
    candidates = [each for query in queries for each in query.candidates]
    allowed = classifier.findable | (not candidates[0].traits.outlined)
    places, evidence = classifier.evidence(candidates, classifier.compare(candidates), allowed)
    counts = np.array([len(query.candidates) for query in queries])
    members = (counts.cumsum() - counts)[:, None] + np.minimum(
        np.arange(MOST_SUBJECTS), counts[:, None] - 1
    )
    truths = np.repeat([query.truth or "" for query in queries], counts)
    right = (np.array(classifier.names)[classifier.owners[places]] == truths[:, None]) & (
        places >= 0
    )
    known = np.array([query.truth in classifier.names for query in queries])
    untaught = ~known & np.array([query.truth is not None for query in queries])
    return Episode(evidence, members, right, known, np.where(untaught, strangers, 1.0))


def draw(bank: Bank, rng: np.random.Generator, quick: bool = False) -> list[Episode]:
    """Teach some of the classes from some of their frames, and put some queries to that memory.

    With `quick` they have only the views that a first opinion has.
    """
    count = min(len(bank.lessons), int(rng.choice([1, 2, 3, 5, 10, 20, 40, 100, 100])))
    names = rng.choice(list(bank.lessons), count, replace=False).tolist()
    style = rng.choice(["whole", "few", "mixed"], p=[0.55, 0.25, 0.2])
    shots = int(rng.choice([1, 2, 3, 5]))
    lessons = {
        name: _lesson(bank.lessons[name], shots, rng)
        if style == "few" or (style == "mixed" and rng.random() < 0.5)
        else bank.lessons[name]
        for name in names
    }
    if rng.random() < 0.25:  # As if shown, or as if boxed.
        lessons = {
            name: [replace(s, views={v: s.views[v] for v in s.views if v != CONTEXT}) for s in some]
            for name, some in lessons.items()
        }
    classifier = taught(lessons, first_format=rng.random() < 0.15)
    # What was taught must be known again.
    again = [
        Query(name, [Candidate(None, sample.views, sample.traits)])
        for name in names[:4]
        if (sample := rng.choice(np.array(lessons[name]))).sure or not sample.follows
    ]
    if quick:
        return _first_opinions(bank, classifier, names, rng)
    episodes = []
    for queries in (bank.queries, bank.outlines):
        if queries and (queries is bank.queries or classifier.findable.any()):
            views = queries[0].candidates[0].views.keys()
            own = [query for query in again if query.candidates[0].views.keys() == views]
            episodes.append(examine(classifier, _some(queries, names, rng) + own, bank.strangers))
    return episodes


def _first_opinions(
    bank: Bank, classifier: Classifier, names: list[str], rng: np.random.Generator
) -> list[Episode]:
    asked, cheaply = [], partial(_cheaply, surveyed=rng.random() < 0.5)
    if classifier.posed.all() and bank.queries:
        foreign = [bank.foreign[n] for n in rng.permutation(len(bank.foreign))[:FOREIGN]]
        asked.append(_some(bank.queries, names, rng) + foreign)
    if classifier.findable.any():
        asked += [_some(each, names, rng) for each in (bank.outlines, bank.rough) if each]
    return [examine(classifier, list(map(cheaply, each)), bank.strangers) for each in asked]


def _cheaply(query: Query, surveyed: bool) -> Query:
    """Return the query as `Embedder.previewed`, `surveyed` or `sketched` would have read it."""
    found = query.candidates[0]
    views, traits = found.views, found.traits
    if found.region and traits.outlined:
        cheap = preview(found.region, views[CONTEXT], views[COLOUR])
    else:
        kept = (SCENE, POSE) if surveyed else ()
        views = {SKETCH: views[SCENE][TOKEN_WIDTH:]} | {view: views[view] for view in kept}
        traits = Traits(0, 0, outstanding=traits.outstanding, people=traits.people)
        cheap = Candidate(None, views, traits if surveyed else Traits(0, 0))
    return query._replace(candidates=[cheap])


def _lesson(samples: list[Sample], shots: int, rng: np.random.Generator) -> list[Sample]:
    """Return a few photos or, now and then, a clip in which next to nothing moves."""
    if samples[-1].follows and rng.random() < 0.3:
        start = rng.integers(len(samples))
        return [replace(each, follows=True) for each in samples[start : start + 2] * 5]
    picks = rng.choice(len(samples), min(shots, len(samples)), replace=False)
    return [replace(samples[pick], follows=False) for pick in picks]


def _some(queries: list[Query], names: list[str], rng: np.random.Generator) -> list[Query]:
    """Draw so that what was taught keeps its share of the queries, however few classes are."""
    known = [query for query in queries if query.truth in names]
    known = [known[n] for n in rng.permutation(len(known))[:QUERIES]]
    count = len(known)
    untaught = [query for query in queries if query.truth not in (None, *names)]
    nothing = [query for query in queries if query.truth is None]
    for others, share in ((untaught, UNTAUGHT), (nothing, NOTHING)):
        if others:
            known += [others[n] for n in rng.integers(len(others), size=int(share * count) + 3)]
    return known
