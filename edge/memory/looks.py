"""A look: one appearance of a class, as statistics. A class has a bounded number of them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Annotated

import msgspec
import numpy as np

from edge.learner import Summary
from edge.learner.summary import RANK
from edge.memory.file import DamageError
from edge.memory.ledger import Count
from edge.views import OBJECT, SCENE

CLIP, PHOTOS = "clip", "photos"
MAX_LOOKS = 6
"""For one class, from one device, besides its corrections."""
MAX_CORRECTIONS = 16
"""For one class. An older one stays as an ordinary look."""
ALIKE = 0.9
"""The cosine between centres above which two looks are one."""
MAX_WEIGHT = 300.0
"""Frames. A longer lesson counts as this many, so that it cannot drown a later, shorter one."""


class _Stored(msgspec.Struct):
    count: Annotated[float, msgspec.Meta(ge=1, le=1e9)]
    leftover: Annotated[float, msgspec.Meta(ge=0, le=1e9)]
    width: Annotated[int, msgspec.Meta(ge=1)]
    rows: bytes
    """Little-endian float16 [1 + r, width]: the centre, then the directions."""


class _Record(msgspec.Struct, omit_defaults=True):
    kind: str
    scene_weight: Annotated[float, msgspec.Meta(ge=0, lt=1)]
    presence: Annotated[float, msgspec.Meta(ge=0, le=1)]
    views: dict[str, _Stored]
    corrected: Count = 0
    reach: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.0


@dataclass(frozen=True)
class Look:
    kind: str
    """How it was taught, which decides how it is compared."""
    scene_weight: float
    """How far its whole pictures showed the subject rather than a room."""
    presence: float
    """The share of its frames in which an object stood out."""
    views: dict[str, Summary]
    """The frames' features in each view of them."""
    corrected: int = 0
    """For a correction, its place in an order that all devices agree on. 0 for a lesson."""
    reach: float = 0.0
    """The distance within which a correction overrules any lesson. 0 unless one lay on its view."""

    def encode(self) -> bytes:
        views = {}
        for view, summary in self.views.items():
            rows = np.vstack([summary.centre, summary.directions]).astype("<f2")
            views[view] = _Stored(summary.count, summary.leftover, rows.shape[1], rows.tobytes())
        record = _Record(
            self.kind, self.scene_weight, self.presence, views, self.corrected, self.reach
        )
        return msgspec.msgpack.encode(record, order="deterministic")

    @classmethod
    def decode(cls, data: bytes) -> Look:
        record, views = msgspec.msgpack.decode(data, type=_Record), {}
        for view, stored in record.views.items():
            if not stored.rows or len(stored.rows) % (2 * stored.width):
                raise DamageError("a look has the wrong size")
            rows = np.frombuffer(stored.rows, "<f2").reshape(-1, stored.width).astype(np.float32)
            if not np.isfinite(rows).all():
                raise DamageError("a look holds numbers that are not finite")
            views[view] = Summary(stored.count, rows[0].copy(), rows[1:], stored.leftover)
        return cls(
            record.kind, record.scene_weight, record.presence, views, record.corrected, record.reach
        )

    def checked(self, widths: dict[str, int]) -> Look:
        """Refuse what no lesson can have made, since one such look would spoil every answer.

        A view that `widths` lacks gets the width that it first comes with.
        """
        views = {OBJECT, SCENE} if self.scene_weight else {OBJECT}
        if self.kind not in (CLIP, PHOTOS) or self.views.keys() != views:
            raise DamageError("a look is of no known kind")
        for view, summary in self.views.items():
            width = len(summary.centre)
            if width != widths.setdefault(view, width) or len(summary.directions) > RANK:
                raise DamageError("a look does not fit the backbone")
            # Features have unit length. The slack is for rounding.
            energy = summary.centre @ summary.centre + summary.trace / summary.count
            if energy > 2 or summary.count > 2 * MAX_WEIGHT:
                raise DamageError("a look holds numbers that are too large")
        return self

    def likeness(self, other: Look) -> float:
        """Return the mean cosine between the centres; -inf if the two cannot be pooled."""
        if (self.kind, self.views.keys()) != (other.kind, other.views.keys()):
            return -np.inf
        pairs = [(self.views[view].centre, other.views[view].centre) for view in self.views]
        return float(np.mean([a @ b / max(np.sqrt(a @ a * (b @ b)), 1e-12) for a, b in pairs]))

    def __add__(self, other: Look) -> Look:
        counts = [max(summary.count for summary in look.views.values()) for look in (self, other)]
        shares = [(look.scene_weight, look.presence) for look in (self, other)]
        scene_weight, presence = np.average(shares, axis=0, weights=counts).clip(0, 1).tolist()
        views = {view: capped(summary + other.views[view]) for view, summary in self.views.items()}
        return Look(self.kind, scene_weight, presence, views)


def capped(summary: Summary) -> Summary:
    """Return the same mean and covariance, weighing at most `MAX_WEIGHT` frames."""
    share = min(1.0, MAX_WEIGHT / summary.count)
    return replace(
        summary,
        count=summary.count * share,
        directions=summary.directions * np.float32(share**0.5),
        leftover=summary.leftover * share,
    )


def pooled(looks: list[Look]) -> list[Look]:
    """Pool the closest pair of looks for as long as it is alike or there are too many."""
    looks = list(looks)
    while len(looks) > 1:
        pairs = combinations(range(len(looks)), 2)
        likeness, first, second = max((looks[i].likeness(looks[j]), i, j) for i, j in pairs)
        if likeness == -np.inf or (likeness < ALIKE and len(looks) <= MAX_LOOKS):
            break
        looks[first] += looks.pop(second)
    return looks


def bounded(looks: Iterable[Look]) -> list[Look]:
    """Return a class's looks as it keeps them: lessons pooled, and the latest corrections apart."""
    ordered = sorted(looks, key=lambda look: look.corrected)
    corrections = [look for look in ordered[-MAX_CORRECTIONS:] if look.corrected]
    lessons: list[Look] = []
    for look in ordered[: len(ordered) - len(corrections)]:
        lessons = pooled([*lessons, replace(look, corrected=0, reach=0.0)])
    return lessons + corrections


def fold(new: list[Look], records: list[bytes]) -> list[bytes]:
    """Add looks to stored ones."""
    return [look.encode() for look in bounded([*map(Look.decode, records), *new])]
