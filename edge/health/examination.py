"""Reads a memory, and looks for classes that are too alike or too narrow."""

import logging
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.health.confusions import Rehearsal
from edge.health.findings import Health, Spot
from edge.health.layout import lay_out
from edge.health.probe import probe
from edge.memory import Memory
from edge.memory.looks import CLIP, NOT
from edge.memory.notices import notices
from edge.memory.pools import Pools
from edge.score.knowledge import FINDABLE, Knowledge
from edge.teaching.coach import ONE_SIDED, POSING
from edge.views import OBJECT, SCENE

log = logging.getLogger(__name__)

FEWEST_FRAMES = 3
STILL = 0.99
"""The length of a clip's mean scene from which nothing moved in it."""
MOST_PROBED = 250
MOST_DRAWN = 48


class _Class(NamedTuple):
    place: int
    """Of its weightiest look."""
    variety: float
    few_views: bool


def examine(path: str | Path | None = None) -> Health:
    with Memory(path).reading() as file:
        document = file.document()
        if not document.setup:
            return Health()
        pools = Pools(file, document.ledger, {})
        for notice in notices(document.ledger, pools.damaged):
            log.warning("%s", notice)
        setup = document.setup
        classifier = Rehearsal(setup.learner, setup.width, seeded=False).updated(pools)
        names, keys = classifier.names, classifier.keys
        if not names:
            return Health()
        places = np.split(np.arange(len(keys)), classifier.starts[1:])
        classes = {n: _class_of(classifier, own) for n, own in zip(names, places, strict=True)}
        probed = np.random.default_rng(0).permutation([each.place for each in classes.values()])
        mains = {n: pools.look(keys[n]).views[OBJECT] for n in probed[:MOST_PROBED].tolist()}

    confusions = classifier.confusions()
    few_views = [name for name, each in classes.items() if each.few_views]
    troubled = [name for confusion in confusions for name in confusion.names] + few_views
    drawn = sorted([*dict.fromkeys(troubled + names)][:MOST_DRAWN])
    shown = np.array([classes[name].place for name in drawn])
    cosines = classifier.cosines.scores(OBJECT, classifier.centres(OBJECT, shown))
    spots = [
        Spot(name, x, y, classes[name].variety)
        for name, (x, y) in zip(drawn, lay_out(cosines[:, shown]).round(3).tolist(), strict=True)
    ]
    plasticity = probe(classifier, mains) if len(names) > 1 else None
    return Health(len(names), confusions, few_views, plasticity, spots)


def _class_of(known: Knowledge, places: np.ndarray) -> _Class:
    shown = np.array([place for place in places if known.looks[place].kind != NOT] or places)
    counts = known.weights[shown]
    centre = np.average(known.centres(OBJECT, shown), axis=0, weights=counts)
    length, main = float(np.linalg.norm(centre)), int(shown[counts.argmax()])
    narrow = bool(counts.sum() < FEWEST_FRAMES) or length > ONE_SIDED
    variety = round(max(1 - length**2, 0) ** 0.5, 3)
    return _Class(main, variety, narrow and _can_be_turned(known, main))


def _can_be_turned(known: Knowledge, place: int) -> bool:
    """Say whether a look is of an object. A place, a pose or a state has no other side to show."""
    look = known.looks[place]
    still = look.kind == CLIP and np.linalg.norm(known.centres(SCENE, np.array(place))) >= STILL
    posed = look.traits.get("person", 0) > 0.5 or look.traits.get("people", 0) >= POSING
    return look.presence >= FINDABLE and not (posed or still)
