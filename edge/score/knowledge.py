"""A snapshot of the memory, as arrays. It never changes, so any thread may read it."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from itertools import batched
from typing import NamedTuple, Protocol, Self, cast

import numpy as np

from edge.candidate import LOOK_TRAITS, POSED
from edge.learner import Dyson
from edge.learner.arrays import centred_unit
from edge.memory.looks import CLIP, CUTOUT, NOT, Look
from edge.score.panel import Panel
from edge.views import CONTEXT, OBJECT, POSE, RECIPE, SCENE, VIEWS

SHRINKAGE = 0.5
FINDABLE = 0.5
"""A look is searched for if an object stood out in this share of its frames."""
TOKEN_WIDTH = 384
LOOKS_AT_ONCE = 128


class Looks(Protocol):
    """A reading of a memory, as `edge.memory.pools.Pools` gives."""

    classes: dict[str, list[str]]

    def holds(self, key: str) -> bool: ...

    def look(self, key: str) -> Look: ...


class _Facts(NamedTuple):
    views: set[str]
    traits: np.ndarray
    """What the scoring rule knows of it besides its features."""
    findable: bool
    gesture: bool
    size: float
    denial: bool
    corrected: int
    reach: float
    weight: float
    bare: Look
    """All of it but its views."""

    @classmethod
    def of(cls, look: Look) -> _Facts | None:
        if look.recipe not in (CUTOUT, RECIPE) or OBJECT not in look.views:
            return None
        traits = [look.kind == CLIP, np.log(look.weight) / 5, look.presence, look.scene_weight]
        traits += [look.traits.get(name, 0) for name in LOOK_TRAITS]
        traits += [view in look.views for view in VIEWS[1:]]
        # Features have unit length, so a shorter centre means more varied frames.
        centres = [look.views[view].centre if view in look.views else np.ones(1) for view in VIEWS]
        traits += [2 * max(1 - float(centre @ centre), 0) ** 0.5 for centre in centres]
        return cls(
            look.views.keys() & VIEWS,
            np.array(traits, np.float32),
            look.presence >= FINDABLE,
            look.traits.get("people", 0) > POSED,
            look.traits.get("size", 1.0),
            look.kind == NOT,
            look.corrected,
            look.reach,
            look.weight,
            replace(look, views={}),
        )


class Knowledge:
    """The classes' `names`, and arrays [L] with a place for each look, class by class."""

    def __init__(self, learner: str = "dyson", width: int = 0, seeded: bool = True) -> None:
        """`seeded` says that the object view ends in the tokens that the outliner reads too."""
        self._facts: dict[str, _Facts | None] = {}
        self._seeded = seeded
        self.cosines = Panel("dyson", shrinkage=SHRINKAGE)
        chosen = (learner, width) != ("dyson", 0)
        self.ranker = Panel(learner, width, (OBJECT, SCENE)) if chosen else None
        self._arrange({})

    def updated(self, memory: Looks) -> Self:
        """Return the snapshot of a later reading, having read as few looks as it can."""
        keys = {key for looks in memory.classes.values() for key in looks}
        left = {key for key in self._facts.keys() - keys if self._facts[key]}
        gone = {k: memory.look(k) for k in left if len(left) <= LOOKS_AT_ONCE and memory.holds(k)}
        later = copy.copy(self)
        later._facts = {key: facts for key, facts in self._facts.items() if key in keys}
        later.cosines = self.cosines.less(left, gone)
        later.ranker = self.ranker and self.ranker.less(left, gone)
        panels = list(filter(None, [later.cosines, later.ranker]))
        views = {key: facts.views for key, facts in later._facts.items() if facts}
        unread = (keys - later._facts.keys()).union(*(panel.lacks(views) for panel in panels))
        for block in batched(later._read(memory, unread), LOOKS_AT_ONCE, strict=False):
            for panel in panels:
                panel.learn(dict(block))
        later._arrange(memory.classes)
        return later

    def _read(self, memory: Looks, keys: set[str]) -> Iterator[tuple[str, Look]]:
        """Note the facts of each look, and yield those that can be used."""
        for key in sorted(keys):
            self._facts[key] = _Facts.of(look := memory.look(key))
            if self._facts[key]:
                yield key, look

    def centres(self, view: str, places: np.ndarray) -> np.ndarray:
        """Return the centres [..., d] of the looks at `places`: zeros where one lacks the view."""
        columns = self.cosines.columns[view][places]
        centres = cast(Dyson, self.cosines.learners[view]).centres
        if not len(centres):
            return np.zeros((*columns.shape, 1), np.float32)
        return np.asarray(centres[columns] * (columns >= 0)[..., None], np.float32)

    def _arrange(self, classes: dict[str, list[str]]) -> None:
        usable = {name: [k for k in keys if self._facts[k]] for name, keys in classes.items()}
        usable = {name: keys for name, keys in usable.items() if keys}
        self.names, counts = list(usable), [len(keys) for keys in usable.values()]
        self.keys = [key for keys in usable.values() for key in keys]
        self.cosines = self.cosines.arranged(self.keys)
        self.ranker = self.ranker and self.ranker.arranged(self.keys)
        facts = [cast(_Facts, self._facts[key]) for key in self.keys]
        self.owners = np.repeat(np.arange(len(counts)), counts)
        self.starts = np.cumsum([0, *counts[:-1]])
        """[K], where each class's looks begin."""
        self.traits = np.array([each.traits for each in facts])
        self.weights = np.array([each.weight for each in facts])
        self.looks = [each.bare for each in facts]
        """Without their views, of which `centres` gives what is kept."""
        self.reaches = np.array([each.reach for each in facts])
        self.denials = np.flatnonzero([each.denial for each in facts])
        """The places of the looks that say "not this"."""
        self.lessons = np.array([not (each.corrected or each.denial) for each in facts], bool)
        dated = sorted((f.corrected, self.keys[n], n) for n, f in enumerate(facts) if f.corrected)
        self.corrections = np.array([n for *_, n in dated[::-1] if not facts[n].denial], int)
        """The places of the looks that are corrections, latest first."""
        self.latest_correction = dated[-1][0] if dated else 0
        self.findable = np.array([f.findable and not f.denial for f in facts], bool)
        self.only_things = all(f.denial or (f.findable and not f.gesture) for f in facts)
        """Whether nothing was taught that needs the whole picture, as a gesture or a place does."""
        self.smallest = min((each.size for each in facts if not each.denial), default=1.0)
        """The least length of a taught object, as a share of its picture's."""
        self.boxed = bool((self.cosines.columns[CONTEXT][self.lessons] >= 0).any())
        """Whether any lesson was given by boxes."""
        self.only_boxed = self.boxed and bool((self.cosines.columns[CONTEXT] >= 0).all())
        self.posed = self.cosines.columns[POSE] >= 0
        """Marks the looks that have the views of a whole picture."""
        self.seeds = self._seeds() if self.findable.any() else None
        """[s, d] of unit length, to hold against the outliner's tokens. None if none can be."""

    def _seeds(self) -> np.ndarray | None:
        places = np.flatnonzero(self.findable)
        boxed = self.cosines.columns[CONTEXT][places] >= 0
        if not (self._seeded or boxed.all()):
            return None
        parts = self.centres(CONTEXT, places[boxed]), self.centres(OBJECT, places[~boxed])
        return centred_unit(np.vstack([part[:, -TOKEN_WIDTH:] for part in parts if len(part)]))
