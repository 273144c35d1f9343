"""Changes made on this device, recorded so that they can be taken back."""

import time

from msgspec import Struct

from edge.memory.ledger import Contribution, Entry, Ledger

UNDO_DEPTH = 10


def stamp_after(latest: int) -> int:
    """Return the time in milliseconds, pushed past a stamp from a clock that runs ahead."""
    return max(time.time_ns() // 10**6, latest + 1)


def renamed(entry: Entry | None, name: str) -> Entry:
    """Return an entry that outranks `entry`. An empty name forgets the class."""
    entry = entry or Entry(0, 0, "")
    generation = entry.generation + (entry.forgotten == bool(name))
    return Entry(generation, stamp_after(entry.stamp), name)


class Change(Struct):
    """The difference between two ledgers."""

    description: str
    merged: bool
    """Whether it came from other memories rather than from this device's user."""
    entries: dict[str, Entry | None]
    """The entries it changed, as they were before."""
    added: list[str]
    removed: list[Contribution]
    withdrawn: set[str]

    @classmethod
    def between(cls, before: Ledger, after: Ledger, description: str, merged: bool) -> Change:
        old, new = ({part.id for part in ledger.contributions} for ledger in (before, after))
        changed = [key for key, entry in after.entries.items() if entry != before.entries.get(key)]
        return cls(
            description,
            merged,
            entries={key: before.entries.get(key) for key in changed},
            added=sorted(new - old),
            removed=[part for part in before.contributions if part.id not in new],
            withdrawn=after.withdrawn - before.withdrawn,
        )

    def __bool__(self) -> bool:
        return bool(self.entries or self.added or self.removed or self.withdrawn)

    def revert(self, ledger: Ledger) -> None:
        """Take the change back.

        The user's own change is outranked, so that a copy of it elsewhere cannot bring it back. A
        merge is only lifted out, so that it can be made again.
        """
        added = set(self.added)
        ledger.contributions = [p for p in ledger.contributions if p.id not in added] + self.removed
        ledger.withdrawn -= self.withdrawn
        if not self.merged:
            ledger.withdrawn |= added
        in_use = {part.class_id for part in ledger.contributions}
        restored = {part.class_id for part in self.removed}
        for key, entry in self.entries.items():
            now = ledger.entries.get(key)
            if now and now.forgotten and key not in restored and not self.merged:
                continue  # Another device has forgotten it since.
            if entry is not None:
                ledger.entries[key] = entry if self.merged else renamed(now, entry.name)
            elif key not in in_use:
                ledger.entries.pop(key, None)
        ledger.settle()
