"""Reads a memory, and looks for classes that are too alike or too narrow."""

import logging
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from edge.decision import Judge
from edge.health.findings import Confusion, Health, Spot
from edge.health.layout import lay_out
from edge.health.probe import probe
from edge.learner import Summary
from edge.learner.arrays import blocks
from edge.memory import Memory
from edge.memory.notices import notices
from edge.memory.pools import Pools
from edge.teaching.coach import ONE_SIDED
from edge.views import OBJECT, SCENE

log = logging.getLogger(__name__)

CONFUSABLE = 0.15
"""The margin by which one class's look would pass for another class."""
FEWEST_FRAMES = 3
MOST_PROBED = 1000
MOST_DRAWN = 48


@dataclass(frozen=True)
class _Class:
    main: Summary | None
    """The object view of its weightiest look, if the class is one of those probed."""
    place: int
    """That look's place among the judge's."""
    centre: np.ndarray
    """Of all its frames."""


def examine(path: str | Path | None = None) -> Health:
    with Memory(path).reading() as file:
        document = file.document()
        if not document.setup:
            return Health()
        judge = Judge(document.setup.learner, document.setup.width)
        pools = Pools(file, document.ledger, {})
        for notice in notices(document.ledger, pools.damaged):
            log.warning("%s", notice)
        judge.update(pools)
        if not judge.names:
            return Health()
        probed = np.random.default_rng(0).permutation(len(judge.names))[:MOST_PROBED].tolist()
        classes, centres = _read(judge, pools, set(probed))

    confusions = _confusions(judge, centres)
    lengths = [float(np.linalg.norm(each.centre)) for each in classes]
    frames = {info.name: info.frames for info in document.ledger.classes()}
    few_views = [
        name
        for name, length in zip(judge.names, lengths, strict=True)
        if frames[name] < FEWEST_FRAMES or length > ONE_SIDED
    ]
    # Those in trouble are drawn first.
    troubled = [name for confusion in confusions for name in confusion.names] + few_views
    numbers = {name: number for number, name in enumerate(judge.names)}
    drawn = sorted(numbers[name] for name in [*dict.fromkeys(troubled + judge.names)][:MOST_DRAWN])
    places = [classes[number].place for number in drawn]
    points = lay_out(judge.cosines.scores(OBJECT, centres[OBJECT][places])[:, places])
    spots = [
        Spot(judge.names[number], x, y, round(max(1 - lengths[number] ** 2, 0) ** 0.5, 3))
        for number, (x, y) in zip(drawn, points.round(3).tolist(), strict=True)
    ]
    mains = {each.place: each.main for each in classes if each.main}
    plasticity = probe(judge, mains) if len(classes) > 1 else None
    return Health(len(classes), confusions, few_views, plasticity, spots)


def _read(
    judge: Judge, pools: Pools, probed: set[int]
) -> tuple[list[_Class], dict[str, np.ndarray]]:
    """Return the classes, and each view's centres [L, d], with zeros where a look lacks it."""
    classes, centres = [], {}
    for number, (start, end) in enumerate(pairwise([*judge.starts, len(judge.keys)])):
        looks = [pools.look(key) for key in judge.keys[start:end]]
        for place, look in enumerate(looks, start):
            for view, summary in look.views.items():
                if view not in centres:
                    centres[view] = np.zeros((len(judge.keys), len(summary.centre)), np.float32)
                centres[view][place] = summary.centre
        summaries = [look.views[OBJECT] for look in looks]
        counts = [summary.count for summary in summaries]
        centre = np.average([summary.centre for summary in summaries], axis=0, weights=counts)
        main = int(np.argmax(counts))
        classes.append(_Class(summaries[main] if number in probed else None, start + main, centre))
    return classes, centres


def _confusions(judge: Judge, centres: dict[str, np.ndarray]) -> list[Confusion]:
    """Show the judge the centre of each lesson, and note the other class that it would pass for."""
    pairs: dict[tuple[int, int], float] = {}
    lessons = np.delete(np.arange(len(judge.keys)), judge.corrections)
    for block in blocks(len(lessons), 256):
        places = lessons[block]
        shown = {view: centres[view][places] for view in (OBJECT, SCENE) if view in centres}
        shares = judge.scene_shares(judge.scene_weights[places, None])
        margins, nearness = judge.margins(shown.__getitem__, shares)
        likeness = np.maximum.reduceat(nearness, judge.starts, axis=1)
        margins[np.arange(len(places)), judge.owners[places]] = -np.inf
        for row, (own, other) in enumerate(
            zip(judge.owners[places], margins.argmax(1), strict=True)
        ):
            if margins[row, other] > CONFUSABLE:
                pair = min(own, other), max(own, other)
                pairs[pair] = max(pairs.get(pair, 0), round(float(likeness[row, other]), 3))
    return [
        Confusion((judge.names[one], judge.names[other]), likeness)
        for (one, other), likeness in sorted(pairs.items(), key=lambda item: -item[1])
    ]
