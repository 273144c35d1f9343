"""Who taught what under which name, kept so that memories can be joined in any order.

The ledger holds no statistics, only the digests of the looks that do. Every lesson has an
identifier for good. A part lists the lessons that it holds, and a mark says what has become of one.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Set
from enum import IntEnum
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from edge.memory.names import MAX_NAME_LENGTH
from edge.results import ClassInfo

MAX_MARKS = 1000
"""For one class, of lessons that it no longer holds. A copy older than those brings its back."""
Count = Annotated[int, Meta(ge=0, lt=2**62)]
Lessons = dict[str, tuple[Count, Count]]
"""By identifier: how many lessons it stands for, which is 1 unless they are sealed, and frames."""


class Setup(Struct, frozen=True):
    """What is chosen once, when a memory is first made."""

    backbone: str
    """The backbone's identity, which is the same for every precision and provider."""
    source: str
    """The name or file that opens that backbone."""
    learner: str
    width: Count


class Name(Struct, frozen=True, order=True, array_like=True, gc=False):
    """Of two names for one class, the greater wins on every device."""

    stamp: Count = 0
    """Milliseconds since 1970, pushed past the stamp of the name that this one replaces."""
    text: str = ""
    origin: str = ""
    """Empty for a name given in teaching. After a rename, a digest of the name before."""


class State(IntEnum):
    IN_USE = 0
    REMOVED = 1
    PURGED = 2
    SEALED = 3
    """It lives on under another identifier, which stands for many lessons."""


class Mark(Struct, frozen=True, order=True, array_like=True, gc=False):
    """What has become of a lesson. The greater mark wins on every device."""

    turn: Count = 0
    """How often it has been brought back. A removal does not reach a turn that it has not seen."""
    state: State = State.IN_USE
    stamp: Count = 0


UNMARKED = Mark()


class Part(Struct, frozen=True, gc=False):
    """One lesson, or several old ones pooled."""

    stamp: Count
    """Of its latest lesson. 0 if it comes from format 1."""
    device: str
    lessons: Annotated[Lessons, Meta(min_length=1)]
    looks: Annotated[tuple[str, ...], Meta(min_length=1)]

    @property
    def order(self) -> tuple:
        return self.stamp, self.looks, self.device, sorted(self.lessons.items())


class Entry(Struct, frozen=True, omit_defaults=True, gc=False):
    """All that devices tell each other of one class. With no lesson in use it has no name."""

    name: Name = Name()
    parts: tuple[Part, ...] = ()
    """Oldest first."""
    marks: dict[str, Mark] = {}
    generation: Count = 0
    """Format 1 forgot a class without naming its lessons, by making this odd."""

    def mark(self, lesson: str) -> Mark:
        return self.marks.get(lesson, UNMARKED)

    def held(self) -> Lessons:
        return {key: counts for part in self.parts for key, counts in part.lessons.items()}

    def in_use(self) -> Lessons:
        held = self.held()
        return {k: n for k, n in held.items() if not self.mark(k).state} if self.marks else held

    def lingering(self) -> list[str]:
        """Return the lessons that were removed after being pooled with others that were not."""
        removed = State.REMOVED, State.PURGED
        return [key for key in self.held() if self.mark(key).state in removed] if self.marks else []

    def looks(self) -> list[str]:
        return [look for part in self.parts for look in part.looks]

    def without(self, looks: Set[str]) -> Entry:
        """Leave out the parts that have any of these looks."""
        parts = tuple(part for part in self.parts if looks.isdisjoint(part.looks))
        return self if len(parts) == len(self.parts) else replace(self, parts=parts).settled()

    def settled(self, damaged: Set[str] = frozenset()) -> Entry:
        """Drop the parts that are out of use or held by others, and the oldest marks.

        A part that is damaged, or holds a removed lesson, gives way to clean ones and never takes
        their place. So whatever is dropped would be dropped again, and devices come to agree.
        """
        used = self.in_use().keys()

        def rank(part: Part) -> tuple:
            return len(part.lessons.keys() & used), -len(part.lessons), part.order

        sound = [part for part in self.parts if damaged.isdisjoint(part.looks)]
        clean = [part for part in sound if part.lessons.keys() <= used]
        covered = {key for part in clean for key in part.lessons}
        kept: list[Part] = []
        for part in sorted(self.parts, key=rank, reverse=True):
            own, peers = part.lessons.keys() & used, clean if part in clean else sound
            held = any(own <= other.lessons.keys() and other in peers for other in kept)
            if not (held or part in kept or (peers is sound and own <= covered)):
                kept.append(part)
        kept.sort(key=lambda part: part.order)
        entry = replace(self, name=self.name if kept else Name(), parts=tuple(kept))
        return entry._trimmed() if len(self.marks) > MAX_MARKS else entry

    def _trimmed(self) -> Entry:
        """The marks of one change share a stamp, and go together."""
        held = self.held()
        stamps = sorted(mark.stamp for key, mark in self.marks.items() if key not in held)
        oldest = min(stamps[-MAX_MARKS:], default=0)
        marks = {k: mark for k, mark in self.marks.items() if k in held or mark.stamp >= oldest}
        return replace(self, marks=marks)


def union(*entries: Entry) -> Entry:
    """Put versions of one class together. The result is not settled."""
    marks: dict[str, Mark] = {}
    for entry in entries:
        for key, mark in entry.marks.items():
            marks[key] = max(mark, marks.get(key, mark))
    parts = tuple(part for entry in entries for part in entry.parts)
    generation = max(entry.generation for entry in entries)
    if generation % 2:
        forgotten = Mark(generation // 2, State.REMOVED)
        for key in (key for part in parts if not part.stamp for key in part.lessons):
            marks[key] = max(forgotten, marks.get(key, forgotten))
    return Entry(max(entry.name for entry in entries), parts, marks, generation)


def totals(lessons: Iterable[tuple[int, int]]) -> tuple[int, int]:
    """Return the number of lessons, and of frames."""
    count = frames = 0
    for more, more_frames in lessons:
        count, frames = count + more, frames + more_frames
    return count, frames


class Ledger(Struct):
    entries: dict[str, Entry] = {}
    """By class identifier."""
    pooled: dict[str, tuple[str, ...]] = {}
    """The looks of each class with several parts, pooled. They only save work on opening."""

    def looks(self) -> set[str]:
        return {look for e in self.entries.values() for part in e.parts for look in part.looks}

    def by_name(self) -> dict[str, list[str]]:
        """Return the identifiers behind each name, with the names in alphabetical order.

        Classes that were taught under one name act as one. A class that a rename has brought to
        another's name is kept apart, with a number after it.
        """
        groups = defaultdict(list)
        for key, entry in self.entries.items():
            if entry.parts:
                groups[entry.name.text, entry.name.origin].append(key)
        named, taken = {}, {text for text, _ in groups}
        for text, origin in sorted(groups):
            name = text
            if name in named:
                stem = text[: MAX_NAME_LENGTH - 10].rstrip()
                numbered = (f"{stem} ({number})" for number in itertools.count(2))
                taken.add(name := next(each for each in numbered if each not in taken))
            named[name] = sorted(groups[text, origin])
        return {name: named[name] for name in sorted(named, key=str.casefold)}

    def classes(self) -> list[ClassInfo]:
        infos = []
        for name, keys in self.by_name().items():
            lessons, frames = totals(n for k in keys for n in self.entries[k].in_use().values())
            infos.append(ClassInfo(name, frames, lessons))
        return infos

    def owners(self, looks: Set[str]) -> list[str]:
        """Name the classes that have any of these looks."""
        found = self.by_name().items() if looks else ()
        return [n for n, keys in found if any(looks & {*self.entries[k].looks()} for k in keys)]
