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
from edge.memory.looks import CLIP, NOT, Look
from edge.memory.notices import notices
from edge.memory.pools import Pools
from edge.score.knowledge import FINDABLE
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
        classes = {
            name: _class_of([pools.look(key) for key in keys[start:end]], start)
            for name, start, end in zip(
                names, classifier.starts, [*classifier.starts[1:], len(keys)], strict=True
            )
        }
        probed = np.random.default_rng(0).permutation([each.place for each in classes.values()])
        mains = {n: pools.look(keys[n]).views[OBJECT] for n in probed[:MOST_PROBED].tolist()}
        confusions = classifier.confusions(pools.look)

    few_views = [name for name, each in classes.items() if each.few_views]
    troubled = [name for confusion in confusions for name in confusion.names] + few_views
    drawn = sorted([*dict.fromkeys(troubled + names)][:MOST_DRAWN])
    places = np.array([classes[name].place for name in drawn])
    cosines = classifier.cosines.scores(OBJECT, classifier.centres(OBJECT, places))
    spots = [
        Spot(name, x, y, classes[name].variety)
        for name, (x, y) in zip(drawn, lay_out(cosines[:, places]).round(3).tolist(), strict=True)
    ]
    plasticity = probe(classifier, mains) if len(names) > 1 else None
    return Health(len(names), confusions, few_views, plasticity, spots)


def _class_of(looks: list[Look], start: int) -> _Class:
    shown = [look for look in looks if look.kind != NOT] or looks
    counts = [look.views[OBJECT].count for look in shown]
    centre = np.average([look.views[OBJECT].centre for look in shown], axis=0, weights=counts)
    length, main = float(np.linalg.norm(centre)), shown[int(np.argmax(counts))]
    narrow = sum(counts) < FEWEST_FRAMES or length > ONE_SIDED
    return _Class(
        start + next(number for number, look in enumerate(looks) if look is main),
        round(max(1 - length**2, 0) ** 0.5, 3),
        narrow and _can_be_turned(main),
    )


def _can_be_turned(look: Look) -> bool:
    """Say whether it is of an object. A place, a pose or a state has no other side to show."""
    scene = look.views.get(SCENE)
    still = look.kind == CLIP and scene and np.linalg.norm(scene.centre) >= STILL
    posed = look.traits.get("person", 0) > 0.5 or look.traits.get("people", 0) >= POSING
    return look.presence >= FINDABLE and not (posed or still)
