"""Who taught what under which name, kept so that any two memories merge in any order.

The ledger holds no statistics, only the identifiers of the looks that do.
"""

from collections import defaultdict
from typing import Annotated

from msgspec import Meta, Struct

from edge.results import ClassInfo

REMEMBERED_LESSONS = 64
Count = Annotated[int, Meta(ge=0, lt=2**62)]


class Setup(Struct, frozen=True):
    """What is chosen once, when a memory is first made."""

    backbone: str
    """The backbone's identity, which is the same for every precision and provider."""
    source: str
    """The name or file that opens that backbone."""
    learner: str
    width: Count


class Entry(Struct, frozen=True, order=True):
    """A class's name. Of two entries for one class, the greater wins on every device."""

    generation: Count
    """Odd once forgotten, and even again when that is undone, so no rename outranks a forget."""
    stamp: Count
    """Milliseconds since 1970, pushed past the stamp of the entry that this one replaces."""
    name: str

    @property
    def forgotten(self) -> bool:
        return self.generation % 2 == 1


class Contribution(Struct, frozen=True):
    """All that one device has taught one class. Each lesson replaces it with a successor."""

    class_id: str
    device: str
    origin: str
    """The identifier of the first lesson."""
    recent: Annotated[tuple[str, ...], Meta(min_length=1, max_length=REMEMBERED_LESSONS)]
    """The identifiers of the latest lessons. The last one identifies the contribution."""
    lessons: Count
    frames: Count
    looks: Annotated[tuple[str, ...], Meta(min_length=1)]

    @property
    def id(self) -> str:
        return self.recent[-1]

    def succeeds(self, other: Contribution) -> bool:
        """Say whether this holds all of `other`, which has the same origin.

        A backup that was restored and taught anew is a fork: neither side succeeds the other.
        """
        return other.id in self.recent[:-1] or self.lessons - other.lessons >= REMEMBERED_LESSONS


class Ledger(Struct):
    entries: dict[str, Entry] = {}
    """By class identifier. Classes that share a name act as one."""
    contributions: list[Contribution] = []
    withdrawn: set[str] = set()
    """Lessons that were undone."""

    def copy(self) -> Ledger:
        return Ledger(dict(self.entries), list(self.contributions), set(self.withdrawn))

    def looks(self) -> set[str]:
        return {look for part in self.contributions for look in part.looks}

    def absorb(self, other: Ledger) -> None:
        """Take in another ledger. Neither order nor repetition changes the outcome."""
        for class_id, entry in other.entries.items():
            self.entries[class_id] = max(entry, self.entries.get(class_id, entry))
        self.withdrawn |= other.withdrawn
        self.contributions += other.contributions
        self.settle()

    def settle(self) -> None:
        """Drop what is repeated, forgotten, undone or succeeded."""
        lines: dict[str, dict[str, Contribution]] = defaultdict(dict)
        for part in self.contributions:
            if not self.entries[part.class_id].forgotten and self.withdrawn.isdisjoint(part.recent):
                lines[part.origin].setdefault(part.id, part)
        self.contributions = [
            part
            for _, line in sorted(lines.items())
            for _, part in sorted(line.items())
            if not any(other.succeeds(part) for other in line.values())
        ]

    def by_name(self) -> dict[str, list[Contribution]]:
        """Return each class's contributions, with the names in alphabetical order."""
        groups = defaultdict(list)
        for part in self.contributions:
            groups[self.entries[part.class_id].name].append(part)
        return {name: groups[name] for name in sorted(groups, key=lambda n: (n.casefold(), n))}

    def classes(self) -> list[ClassInfo]:
        return [
            ClassInfo(name, sum(p.frames for p in parts), sum(p.lessons for p in parts))
            for name, parts in self.by_name().items()
        ]
