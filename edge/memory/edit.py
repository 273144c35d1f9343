"""One change to a memory, in the making. It only goes forward, so it can be told to others."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from edge.memory import format1
from edge.memory.document import Document
from edge.memory.file import Transaction
from edge.memory.history import Binned, Effect, Step, stamp_after, waiting
from edge.memory.ledger import Entry, Mark, Name, Part, State, union
from edge.memory.records import UNREADABLE, digest

MAX_REPLACED = 128


class Edit:
    def __init__(self, file: Transaction, document: Document) -> None:
        self.file, self.document, self.entries = file, document, document.ledger.entries
        self.looks: dict[str, bytes] = {}
        """New ones, and sound copies of damaged ones."""
        self.before: dict[str, Entry] = {}
        """The classes that it has touched, as they were."""
        self.effects: dict[str, Effect] | None = None
        """What undo is to reverse, where that is not the whole difference."""
        self.changed = False
        self.revision = ""
        """Set once the edit is stored."""
        self._binned = {(each.class_id, *each.part.lessons) for each in document.bin}

    def look(self, key: str) -> bytes:
        return self.looks.get(key) or self.file.look(key)

    def keep(self, records: Iterable[bytes]) -> tuple[str, ...]:
        """Take new looks in hand, and return their digests."""
        new = {digest(record): record for record in records}
        self.looks |= new
        return tuple(new)

    def pool(self, parts: Iterable[Part]) -> tuple[str, ...]:
        from edge.memory.looks import pool_records  # It loads NumPy.

        return self.keep(pool_records((self.look(k) for part in parts for k in part.looks), {}))

    def is_sound(self, part: Part) -> bool:
        return all(key in self.looks or self.file.holds(key) for key in part.looks)

    def join(self, class_id: str, *others: Entry) -> None:
        """Add to what is known of a class. The parts that this puts out of use go to the bin."""
        old = self.entries.get(class_id, Entry())
        whole = union(old, *others)
        if self.document.withdrawn:
            whole = format1.withdraw(whole, self.document.withdrawn)
        new = whole.settled(self.document.damaged)
        if new != old:
            self.before.setdefault(class_id, old)
            self.entries[class_id], self.changed = new, True
        dropped = []
        for part in whole.parts:
            identity = class_id, *part.lessons
            if part in new.parts or identity in self._binned:
                continue
            if (lessons := waiting(part, new)) and (part in old.parts or self.is_sound(part)):
                stamp = max(whole.mark(key).stamp for key in lessons)
                dropped.append(Binned(class_id, whole.name, part, stamp))
                self._binned.add(identity)
        self.document.bin += sorted(dropped, key=lambda each: each.stamp)
        self.changed |= bool(dropped)

    def stamp(self, class_ids: Iterable[str]) -> int:
        """Return one stamp for all that this change does to these classes."""
        entries = [self.entries[key] for key in class_ids]
        stamps = [mark.stamp for entry in entries for mark in entry.marks.values()]
        return stamp_after(max(stamps + [entry.name.stamp for entry in entries], default=0))

    def marks(self, class_id: str, lessons: Iterable[str], state: State, stamp: int) -> Entry:
        """Return what, once joined, puts these lessons in `state`."""
        entry, back = self.entries[class_id], state == State.IN_USE
        return Entry(marks={k: Mark(entry.mark(k).turn + back, state, stamp) for k in lessons})

    def remove(self, class_ids: Sequence[str]) -> None:
        stamp = self.stamp(class_ids)
        for key in class_ids:
            self.join(key, self.marks(key, self.entries[key].in_use(), State.REMOVED, stamp))

    def restore(self, group: Sequence[Binned]) -> None:
        stamp = self.stamp({each.class_id for each in group})
        for each in group:
            key, entry = each.class_id, self.entries[each.class_id]
            back = self.marks(key, waiting(each.part, entry), State.IN_USE, stamp)
            self.join(key, back, Entry(entry.name if entry.parts else each.name, (each.part,)))

    def purge(self, group: Sequence[Binned]) -> None:
        stamp = self.stamp({each.class_id for each in group})
        for each in group:
            lessons = waiting(each.part, self.entries[each.class_id])
            self.join(each.class_id, self.marks(each.class_id, lessons, State.PURGED, stamp))

    def rename(self, class_ids: Sequence[str], text: str, origin: str) -> None:
        name = Name(self.stamp(class_ids), text, origin)
        for key in class_ids:
            self.join(key, Entry(name))

    def reverse(self, step: Step) -> None:
        """Undo or redo a step, as far as other devices have left it standing."""
        stamp = self.stamp(step.effects)
        others = {e.name.text for key, e in self.entries.items() if key not in step.effects}
        for key, effect in step.effects.items():
            entry, name = self.entries[key], effect.before or Name()
            used = entry.in_use().keys()
            out = used & {*effect.added}
            # Sealed lessons come back only in exchange for what they were sealed in.
            states = State.IN_USE, State.REMOVED, State.SEALED if out else State.REMOVED
            held = {*entry.held()}.union(*(part.lessons for part in effect.parts))
            back = [k for k in held & {*effect.removed} - used if entry.mark(k).state in states]
            if entry.parts:
                renamed = name.text and effect.after and name != effect.after
                if renamed and effect.after and entry.name.text == effect.after.text:
                    origin = digest(entry.name.text.encode()) if name.text in others else None
                    name = replace(name, stamp=stamp, origin=origin or name.origin)
                else:
                    name = entry.name
            self.join(
                key,
                self.marks(key, out, State.REMOVED, stamp),
                self.marks(key, back, State.IN_USE, stamp),
                Entry(name, effect.parts if name.text else ()),
            )
        done = self.difference()
        step.effects = {key: done.get(key, Effect()) for key in step.effects}
        step.undone, self.changed = not step.undone, True

    def repair(self, looks: Mapping[str, bytes], suspects: set[str]) -> None:
        """Take these looks in hand, and note which of the `suspects` are still damaged."""
        self.looks |= looks
        bad = self.file.lacks((suspects | self.document.damaged) & self.document.looks())
        left = bad - self.looks.keys()
        self.changed |= not bad == left == self.document.damaged
        self.document.damaged = left

    def difference(self) -> dict[str, Effect]:
        effects = {k: Effect.between(old, self.entries[k]) for k, old in self.before.items()}
        return {key: effect for key, effect in effects.items() if effect}

    def store(self) -> None:
        document = self.document
        document.tidy()
        document.replaced = [
            look
            for key, old in self.before.items()
            for part in old.parts
            if part not in self.entries[key].parts
            if part.lessons.keys() <= self.entries[key].in_use().keys()
            for look in part.looks
        ][:MAX_REPLACED]
        for key, old in self.before.items():
            if self.entries[key].parts != old.parts:
                self._pool(key)
        self.file.store(document, self.looks)

    def _pool(self, class_id: str) -> None:
        entry, pooled = self.entries[class_id], self.document.ledger.pooled
        pooled.pop(class_id, None)
        if len(entry.parts) > 1:
            with suppress(*UNREADABLE):  # Whoever reads the class will say so.
                pooled[class_id] = self.pool(entry.parts)
