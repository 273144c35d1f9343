"""What a file keeps for itself and tells no other: its latest changes, and its bin."""

import time

from msgspec import Struct

from edge.memory.ledger import Count, Entry, Name, Part, State

UNDO_DEPTH = 10
BIN_SIZE = 256
"""Removals of a class or a lesson. All that one change removed leaves the bin together."""


def now() -> int:
    """Return the milliseconds since 1970."""
    return max(time.time_ns() // 10**6, 0)


def stamp_after(latest: int) -> int:
    """Return the time in milliseconds, pushed past a stamp from a clock that runs ahead."""
    return max(now(), latest + 1)


class Effect(Struct, omit_defaults=True, gc=False):
    """What a change did to one class."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    parts: tuple[Part, ...] = ()
    """Those that it displaced, or removed a lesson from."""
    before: Name | None = None
    after: Name | None = None

    @classmethod
    def between(cls, before: Entry, after: Entry) -> Effect:
        old, new = before.in_use().keys(), after.in_use().keys()
        gone = old - new
        parts = tuple(p for p in before.parts if p not in after.parts or p.lessons.keys() & gone)
        return cls(tuple(sorted(new - old)), tuple(sorted(gone)), parts, before.name, after.name)

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.before != self.after)


class Step(Struct):
    """A change made to this file. Reversing its effects is undo, and reversing those is redo."""

    id: str
    description: str
    stamp: Count
    effects: dict[str, Effect]
    undone: bool = False


class Binned(Struct, frozen=True, gc=False):
    """A part that went out of use here."""

    class_id: str
    name: Name
    part: Part
    stamp: Count
    """Of the removal."""


def waiting(part: Part, entry: Entry) -> list[str]:
    """Return the lessons of `part` that could be brought back into `entry`."""
    used = entry.in_use()
    return [k for k in part.lessons if k not in used and entry.mark(k).state <= State.REMOVED]
