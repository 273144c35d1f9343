"""All of a memory but its looks."""

import msgspec
from msgspec.structs import replace

from edge.memory.history import BIN_SIZE, UNDO_DEPTH, Binned, Effect, Step, waiting
from edge.memory.ledger import Count, Entry, Ledger, Setup, State, totals
from edge.results import Change, History, Removal


class Document(msgspec.Struct, omit_defaults=True):
    setup: Setup | None = None
    ledger: Ledger = msgspec.field(default_factory=Ledger)
    history: list[Step] = []
    """Oldest first, so the undone steps come last."""
    bin: list[Binned] = []
    """Oldest first."""
    damaged: set[str] = set()
    """Looks that failed their checksum when they were last checked."""
    replaced: list[str] = []
    """Looks that the last edit pooled away. A running learner reads them, to take them out."""
    fleets: dict[str, Count] = {}
    """When it first shared lessons with each fleet."""
    withdrawn: set[str] = set()
    """Lessons undone in format 1, which did not record their classes."""
    edition: Count = 0

    def looks(self) -> set[str]:
        """Return the looks in use, with those that undo, redo and restore may yet need."""
        parts = [part for step in self.history for e in step.effects.values() for part in e.parts]
        parts += [binned.part for binned in self.bin]
        spare = [self.replaced, *self.ledger.pooled.values(), *(part.looks for part in parts)]
        return self.ledger.looks().union(*spare)

    def next_step(self, *, redo: bool) -> Step | None:
        steps = self.history if redo else reversed(self.history)
        return next((step for step in steps if step.undone == redo), None)

    def record(self, step: Step) -> None:
        """Add a change, after which nothing can be redone. What was undone is still in the bin."""
        self.history = [*(each for each in self.history if not each.undone), step][-UNDO_DEPTH:]

    def removals(self) -> dict[tuple[str, int], list[Binned]]:
        """Return the bin by name and stamp, oldest first. A class in use goes by today's name."""
        named = self.ledger.by_name().items() if self.bin else ()
        names = {key: name for name, keys in named for key in keys}
        groups: dict[tuple[str, int], list[Binned]] = {}
        for binned in self.bin:
            name = names.get(binned.class_id, binned.name.text)
            groups.setdefault((name, binned.stamp), []).append(binned)
        return groups

    def overview(self) -> History:
        changes = {
            s.id: Change(s.id, s.description, s.stamp / 1000, s.undone) for s in self.history
        }
        undo, redo = (self.next_step(redo=redo) for redo in (False, True))
        removed = []
        for (name, stamp), group in reversed(self.removals().items()):
            lessons = {
                key: binned.part.lessons[key]
                for binned in group
                for key in waiting(binned.part, self.ledger.entries[binned.class_id])
            }
            removed.append(Removal(name, *totals(lessons.values()), stamp / 1000))
        return History(
            tuple(reversed(changes.values())),
            changes[undo.id] if undo else None,
            changes[redo.id] if redo else None,
            tuple(removed),
        )

    def tidy(self) -> None:
        """Bound the bin, and let go of what is back in use or purged, names included."""
        entries = self.ledger.entries
        self.bin = [each for each in self.bin if waiting(each.part, entries[each.class_id])]
        if len(self.bin) > BIN_SIZE:
            latest = [*dict.fromkeys((b.name.text, b.stamp) for b in reversed(self.bin))]
            stamps = {stamp for _, stamp in latest[:BIN_SIZE]}
            effects = [effect for step in self.history for effect in step.effects.values()]
            undoable = {key for effect in effects for key in effect.removed}
            self.bin = [
                each
                for each in self.bin
                if each.stamp in stamps or not undoable.isdisjoint(each.part.lessons)
            ]
        binned = {each.class_id for each in self.bin}
        for step in self.history:
            step.effects = {
                key: left
                for key, effect in step.effects.items()
                if entries[key].parts or key in binned
                if (left := _unpurged(effect, entries[key])) is not None
            }
        self.history = [step for step in self.history if step.effects]


def _unpurged(effect: Effect, entry: Entry) -> Effect | None:
    if not entry.marks:
        return effect
    purged = {key for key, mark in entry.marks.items() if mark.state == State.PURGED}
    if (lessons := {*effect.added, *effect.removed}) and lessons <= purged:
        return None
    return replace(effect, parts=tuple(p for p in effect.parts if not p.lessons.keys() <= purged))
