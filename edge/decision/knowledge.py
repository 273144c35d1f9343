"""The memory in the form in which it is judged by, kept in step with the file."""

from typing import NamedTuple

import numpy as np

from edge.decision.panel import Panel
from edge.focus import ramp
from edge.memory.looks import CLIP, CUTOUT, NOT, Look
from edge.memory.pools import Pools

SHRINKAGE = 0.5
CLIP_BAR, PHOTO_BAR = 0.72, 0.61
"""The whitened cosine that a look must reach. A clip shows one object; photos, a kind."""
CORRECTION_BAR = 0.8
"""A correction speaks for one view, and must take no other class's."""
LIFT = 0.12
"""The most that the scene adds to a look that showed an object: the room alone is no proof."""
LOOKS_AT_ONCE = 128
ORDERED_LEARNERS = {"dyson-sgd"}
"""These depend on the order of teaching, so they start afresh at each change."""


class _Traits(NamedTuple):
    bar: float
    scene_weight: float
    lift: float
    reach: float
    corrected: int

    @classmethod
    def of(cls, look: Look) -> _Traits:
        bar = CORRECTION_BAR if look.corrected else CLIP_BAR if look.kind == CLIP else PHOTO_BAR
        lift = LIFT + 1 - ramp(look.presence, 0.7, 1)
        return cls(bar, look.scene_weight, lift, look.reach, look.corrected)


class Knowledge:
    """The classes' `names`, and arrays [L] with a place for each look, class by class."""

    def __init__(self, learner: str, width: int) -> None:
        self._choice = None if (learner, width) == ("dyson", 0) else (learner, width)
        self._traits: dict[str, _Traits] = {}
        self._foreign: set[str] = set()
        """Looks that are not for this judge."""
        self.cosines = Panel("dyson", shrinkage=SHRINKAGE)
        self.ranker = Panel(*self._choice) if self._choice else None
        self._arrange({})

    def update(self, pools: Pools) -> None:
        """Follow the memory, reading as few looks as it can."""
        stored = {key for looks in pools.classes.values() for key in looks}
        keys, foreign = stored - self._foreign, stored & self._foreign
        traits = {key: self._traits[key] for key in keys & self._traits.keys()}
        left = self._traits.keys() - keys
        gone = {k: pools.look(k) for k in left if len(left) <= LOOKS_AT_ONCE and pools.holds(k)}
        cosines = self.cosines.within(keys, gone)
        ranker = self.ranker and self.ranker.within(keys, gone)
        if self._choice and self._choice[0] in ORDERED_LEARNERS:
            ranker = Panel(*self._choice)
        panels = [cosines, ranker] if ranker else [cosines]
        with_scenes = {key for key in traits if traits[key].scene_weight}
        unread = sorted((keys - traits.keys()).union(*(p.lacks(keys, with_scenes) for p in panels)))
        for start in range(0, len(unread), LOOKS_AT_ONCE):
            looks = {key: pools.look(key) for key in unread[start : start + LOOKS_AT_ONCE]}
            foreign |= {k for k, it in looks.items() if it.recipe != CUTOUT or it.kind == NOT}
            looks = {key: look for key, look in looks.items() if key not in foreign}
            for panel in panels:
                panel.learn(looks)
            traits |= {key: _Traits.of(look) for key, look in looks.items()}
        self._traits, self.cosines, self.ranker = traits, cosines, ranker
        self._foreign = foreign
        usable = {n: [k for k in looks if k in traits] for n, looks in pools.classes.items()}
        self._arrange({name: looks for name, looks in usable.items() if looks})

    def _arrange(self, classes: dict[str, list[str]]) -> None:
        self.names, counts = list(classes), [len(looks) for looks in classes.values()]
        self.keys = [key for looks in classes.values() for key in looks]
        for panel in filter(None, (self.cosines, self.ranker)):
            panel.arrange(self.keys)
        self.owners = np.repeat(np.arange(len(classes)), counts)
        self.starts = np.cumsum([0, *counts[:-1]])
        """[K], where each class's looks begin."""
        traits = [self._traits[key] for key in self.keys]
        self.bars, self.scene_weights, self.lifts, self.reaches, _ = np.reshape(traits, (-1, 5)).T
        self.reads_scenes = bool(self.scene_weights.any())
        dated = sorted((t.corrected, self.keys[n], n) for n, t in enumerate(traits) if t.corrected)
        self.corrections = np.array([place for *_, place in reversed(dated)], int)
        """The places of the looks that are corrections, latest first."""
        self.latest_correction = dated[-1][0] if dated else 0
