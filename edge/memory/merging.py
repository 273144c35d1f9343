"""Takes other memory files into this one."""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from edge.memory.edit import Edit
from edge.memory.file import Transaction
from edge.memory.incoming import check_entry, check_identifiers, check_looks
from edge.memory.ledger import Entry, State


@dataclass(frozen=True)
class Offer:
    """What a file gives to a merge. Its bin and its history are not among that."""

    entries: dict[str, Entry]
    looks: dict[str, bytes]
    withdrawn: set[str]
    damaged: list[str]
    """The classes that it cannot give whole."""

    @classmethod
    def read(cls, file: Transaction, widths: dict[str, int]) -> Offer:
        document = file.document()
        ledger = document.ledger
        check_identifiers([*ledger.entries, *document.withdrawn])
        for entry in ledger.entries.values():
            check_entry(entry)
        damaged = file.lacks(ledger.looks())
        looks = {key: file.look(key) for key in ledger.looks() - damaged}
        check_looks(looks.values(), widths)
        entries = {key: _unpurged(entry).without(damaged) for key, entry in ledger.entries.items()}
        return cls(entries, looks, document.withdrawn, ledger.owners(damaged))


def take(edit: Edit, offers: Iterable[Offer], description: str) -> list[str]:
    """Merge, and return what the user would not expect of it."""
    document, versions, remarks = edit.document, dict[str, list[Entry]](), []
    for offer in offers:
        edit.looks |= offer.looks
        document.withdrawn |= offer.withdrawn
        remarks += [f'Damaged lessons of "{name}" were left out.' for name in offer.damaged]
        for key, entry in offer.entries.items():
            versions.setdefault(key, []).append(entry)
    edit.repair({}, document.looks())
    undone = [step for step in document.history if step.undone and step.description == description]
    removed = set()
    for key, entries in versions.items():
        offered = {lesson for entry in entries for lesson in entry.in_use()}
        own = edit.entries.get(key, Entry())
        # To merge a file again, just after undoing that, is to want it back.
        again = offered & {k for s in undone if key in s.effects for k in s.effects[key].removed}
        if again := {lesson for lesson in again if own.mark(lesson).state == State.REMOVED}:
            edit.join(key, *entries, edit.marks(key, again, State.IN_USE, edit.stamp([key])))
        else:
            edit.join(key, *entries)
        joined = edit.entries.get(key, own)
        if any(joined.mark(k).state == State.REMOVED for k in offered | own.in_use().keys()):
            removed.add(key)
    groups = document.removals().items()
    names = {name for (name, _), group in groups if any(b.class_id in removed for b in group)}
    return remarks + [
        f'Lessons of "{name}" had been removed, and are in the bin. Restore it to use them.'
        for name in sorted(names)
    ]


def _unpurged(entry: Entry) -> Entry:
    """A merge can be undone, so it erases nothing: what the other file purged goes to the bin."""
    marks = {
        key: replace(mark, state=State.REMOVED) if mark.state == State.PURGED else mark
        for key, mark in entry.marks.items()
    }
    return replace(entry, marks=marks)
