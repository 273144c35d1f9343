"""A look: one appearance of a class, as statistics. A class has a bounded number of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Annotated, Any

import msgspec
import numpy as np

from edge.errors import EdgeError
from edge.learner import Summary
from edge.learner.summary import RANK
from edge.memory.ledger import Count
from edge.memory.records import DamageError
from edge.views import OBJECT, RECIPE, SCENE, VIEWS

CUTOUT = "cutout"
"""The recipe of format 1."""
KNOWN_RECIPES = CUTOUT, RECIPE
CLIP, PHOTOS, NOT = "clip", "photos", "not"
MAX_LOOKS = 6
"""For each group of one class, besides its corrections."""
ALIKE = 0.9
"""The cosine between centres above which two looks are one."""
FEW_CORRECTIONS, MAX_CORRECTIONS = 16, 200
"""For each group of one class. Past the first, repeats are pooled; past the second, refused."""
SAME_VIEW = 0.98
"""The cosine from which a correction repeats another."""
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
    views: Annotated[dict[str, _Stored], msgspec.Meta(min_length=1)]
    corrected: Count = 0
    reach: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.0
    recipe: str = CUTOUT
    traits: dict[str, Annotated[float, msgspec.Meta(ge=-1e30, le=1e30)]] = {}


@dataclass(frozen=True)
class Look:
    kind: str
    """How it was taught, which decides how it is compared. `NOT` says "this is not the class"."""
    scene_weight: float = 0.0
    """How far its whole pictures showed the subject rather than a room."""
    presence: float = 1.0
    """The share of its frames in which an object stood out."""
    views: dict[str, Summary] = field(default_factory=dict)
    """The frames' features in each view of them, each of length at most 1."""
    corrected: int = 0
    """For a correction, its place in an order that all devices agree on. 0 for a lesson."""
    reach: float = 0.0
    """The distance within which a correction overrules any lesson. 0 unless one lay on its view."""
    recipe: str = CUTOUT
    """Names how its features were made: network, crop and pooling."""
    traits: dict[str, float] = field(default_factory=dict)
    """Numbers that its recipe needs. Pooling averages them by weight."""
    unknown: dict[tuple[str, ...], Any] = field(default_factory=dict)
    """Fields from a later release, by their path in the record."""

    @property
    def is_correction(self) -> bool:
        return bool(self.corrected) or self.kind == NOT

    @property
    def group(self) -> tuple:
        """Only looks of one group can be pooled."""
        widths = sorted((view, len(summary.centre)) for view, summary in self.views.items())
        return self.recipe, self.kind, self.is_correction, *widths

    @property
    def weight(self) -> float:
        return max(summary.count for summary in self.views.values())

    def encode(self) -> bytes:
        views = {}
        for view, summary in self.views.items():
            rows = np.vstack([summary.centre, summary.directions]).astype("<f2")
            sizes = float(summary.count), float(summary.leftover), rows.shape[1]
            views[view] = _Stored(*sizes, rows.tobytes())
        shares = float(self.scene_weight), float(self.presence)
        traits = {name: float(value) for name, value in self.traits.items()}
        record = _Record(
            self.kind, *shares, views, self.corrected, float(self.reach), self.recipe, traits
        )
        fields = msgspec.to_builtins(record, builtin_types=[bytes], order="deterministic")
        for (*path, name), value in sorted(self.unknown.items()):
            (fields["views"][path[0]] if path else fields)[name] = value
        return msgspec.msgpack.encode(fields)

    @classmethod
    def decode(cls, data: bytes) -> Look:
        fields = msgspec.msgpack.decode(data, type=dict[str, Any])
        record, views = msgspec.convert(fields, _Record, builtin_types=[bytes]), {}
        unknown: dict[tuple[str, ...], Any]
        unknown = {(name,): fields[name] for name in fields.keys() - _Record.__struct_fields__}
        for view, stored in record.views.items():
            if not stored.rows or len(stored.rows) % (2 * stored.width):
                raise DamageError("a look has the wrong size")
            rows = np.frombuffer(stored.rows, "<f2").reshape(-1, stored.width).astype(np.float32)
            if not np.isfinite(rows).all():
                raise DamageError("a look holds numbers that are not finite")
            views[view] = Summary(stored.count, rows[0].copy(), rows[1:], stored.leftover)
            for name in fields["views"][view].keys() - _Stored.__struct_fields__:
                unknown[view, name] = fields["views"][view][name]
        known: dict[str, Any] = msgspec.structs.asdict(record) | {"views": views}
        return cls(**known, unknown=unknown)

    def checked(self, widths: dict[str, int]) -> Look:
        """Refuse what no lesson can have made, since one such look would spoil every answer.

        `widths` has the object and the scene by name, since both known recipes compute them alike,
        and other views as "recipe/view". It gains those of the known recipes that it lacks.
        """
        expected = {OBJECT, SCENE} if self.scene_weight else {OBJECT}
        if self.recipe == CUTOUT and self.views.keys() != expected:
            raise DamageError("a look lacks a view of its recipe, or has another")
        for view, summary in self.views.items():
            width, name = len(summary.centre), f"{self.recipe}/{view}"
            if self.recipe in KNOWN_RECIPES and view in VIEWS:
                name = view if view in (OBJECT, SCENE) else name
                widths.setdefault(name, width)
            if width != widths.get(name, width) or len(summary.directions) > RANK:
                raise DamageError("a look does not fit the backbone")
            # Features are no longer than 1. The slack is for rounding.
            energy = summary.centre @ summary.centre + summary.trace / summary.count
            if not energy <= 2 or summary.count > 2 * MAX_WEIGHT:
                raise DamageError("a look holds numbers that are too large")
        return self

    def likeness(self, other: Look) -> float:
        """Return the lowest cosine between the centres; -inf if the two cannot be pooled."""
        if self.group != other.group:
            return -np.inf
        pairs = [(self.views[view].centre, other.views[view].centre) for view in self.views]
        return min(float(a @ b) / max(float(a @ a * (b @ b)) ** 0.5, 1e-12) for a, b in pairs)

    def __add__(self, other: Look) -> Look:
        share = other.weight / (self.weight + other.weight)

        def mean(own: float, others: float) -> float:
            return own + share * (others - own)

        both = self.traits.keys() & other.traits.keys()
        traits = {name: mean(self.traits[name], other.traits[name]) for name in both}
        return Look(
            self.kind,
            mean(self.scene_weight, other.scene_weight),
            mean(self.presence, other.presence),
            {view: capped(summary + other.views[view]) for view, summary in self.views.items()},
            max(self.corrected, other.corrected),
            max(self.reach, other.reach),
            self.recipe,
            self.traits | other.traits | traits,
            self.unknown | other.unknown,
        )


def capped(summary: Summary) -> Summary:
    """Return the same mean and covariance, weighing at most `MAX_WEIGHT` frames."""
    share = min(1.0, MAX_WEIGHT / summary.count)
    return replace(
        summary,
        count=summary.count * share,
        directions=summary.directions * np.float32(share**0.5),
        leftover=summary.leftover * share,
    )


def pooled(looks: Iterable[Look]) -> list[Look]:
    """In each group, pool the closest pair for as long as it is alike or there are too many."""
    groups = defaultdict(list)
    for look in looks:
        groups[look.group].append(look)
    for group in groups.values():
        while len(group) > 1:
            pairs = combinations(range(len(group)), 2)
            likeness, first, second = max((group[i].likeness(group[j]), i, j) for i, j in pairs)
            if likeness < ALIKE and len(group) <= MAX_LOOKS:
                break
            group[first] += group.pop(second)
    return [look for group in groups.values() for look in group]


def bounded(looks: Iterable[Look]) -> list[Look]:
    """Return a class's looks as it keeps them: lessons pooled, and corrections apart."""
    groups: dict[tuple, list[Look]] = defaultdict(list)
    for look in sorted(looks, key=lambda look: (look.is_correction, look.corrected)):
        group = groups[look.group]
        if not look.is_correction:
            group[:] = pooled([*group, look])
            continue
        if len(group) >= FEW_CORRECTIONS:
            likeness, nearest = max((look.likeness(each), n) for n, each in enumerate(group))
            look = group.pop(nearest) + look if likeness >= SAME_VIEW else look
        group.append(look)
    return [look for group in groups.values() for look in group]


def pool_records(records: Iterable[bytes], widths: dict[str, int]) -> list[bytes]:
    """Do the same to stored looks, after checking them."""
    return [look.encode() for look in bounded(Look.decode(r).checked(widths) for r in records)]


def check_corrections(name: str, looks: list[Look]) -> None:
    """Refuse more corrections than a class can keep, since a later one must not cancel another."""
    corrections = [look for look in looks if look.is_correction]
    counts = Counter(look.group for look in bounded(corrections))
    if max(counts.values(), default=0) > MAX_CORRECTIONS:
        raise EdgeError(
            f'"{name}" would have more than {MAX_CORRECTIONS} corrected views, which is the limit. '
            "Teach these views as a lesson instead."
        )
