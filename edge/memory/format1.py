"""Reads the document of format 1. Its looks need no change.

The outcome depends on the document alone, so devices that upgrade apart agree afterwards.
"""

import msgspec
from msgspec.structs import replace

from edge.memory.document import Document
from edge.memory.history import Binned, Effect, Step, waiting
from edge.memory.ledger import Count, Entry, Ledger, Mark, Name, Part, Setup, State, union
from edge.memory.records import DamageError, digest


class _Entry(msgspec.Struct):
    generation: Count
    stamp: Count
    name: str


class _Contribution(msgspec.Struct):
    """All that one device had taught one class, known by the last of its `recent` lessons."""

    class_id: str
    device: str
    recent: tuple[str, ...]
    lessons: Count
    frames: Count
    looks: tuple[str, ...]

    @property
    def part(self) -> Part:
        return Part(0, self.device, {self.recent[-1]: (self.lessons, self.frames)}, self.looks)


class _Ledger(msgspec.Struct):
    entries: dict[str, _Entry]
    contributions: list[_Contribution]
    withdrawn: set[str]


class _Change(msgspec.Struct):
    description: str
    entries: dict[str, _Entry | None]
    added: list[str]
    removed: list[_Contribution]


class _Document(msgspec.Struct):
    setup: Setup
    ledger: _Ledger
    history: list[_Change]


def upgraded(record: bytes) -> Document:
    old = msgspec.json.decode(record, type=_Document)
    gone = [each for change in old.history for each in change.removed]
    everything = old.ledger.contributions + gone
    if not all(c.class_id in old.ledger.entries and c.recent and c.looks for c in everything):
        raise DamageError("its list of classes is incomplete")
    entries = {
        key: Entry(Name(entry.stamp, entry.name), generation=entry.generation)
        for key, entry in old.ledger.entries.items()
    }
    for each in gone:
        entries[each.class_id] = _with(entries[each.class_id], each, State.REMOVED)
    for each in old.ledger.contributions:
        entries[each.class_id] = _with(entries[each.class_id], each, State.IN_USE)
    for key, entry in entries.items():
        if entry.marks or len(entry.parts) != 1:
            entries[key] = entry.settled()
    document = Document(old.setup, Ledger(entries), withdrawn=old.ledger.withdrawn)
    _add_history(document, old, {each.recent[-1]: each.class_id for each in everything})
    document.tidy()
    return document


def _with(entry: Entry, contribution: _Contribution, state: State) -> Entry:
    turn, (*earlier, last) = entry.generation // 2, contribution.recent
    marks = entry.marks | dict.fromkeys(earlier, Mark(turn, State.SEALED))
    if state == State.IN_USE:
        marks.pop(last, None)
    if turn or state != State.IN_USE:
        marks.setdefault(last, Mark(turn, state))
    return replace(entry, parts=(*entry.parts, contribution.part), marks=marks)


def _add_history(document: Document, old: _Document, classes: dict[str, str]) -> None:
    """Walk back through the changes, since each records only the names that it replaced."""
    entries = document.ledger.entries
    names = {key: Name(entry.stamp, entry.name) for key, entry in old.ledger.entries.items()}
    for number, change in reversed([*enumerate(old.history)]):
        effects: dict[str, Effect] = {}
        for key, before in change.entries.items():
            if before and key in entries:
                effects[key] = Effect(before=Name(before.stamp, before.name), after=names[key])
                names[key] = Name(before.stamp, before.name)
        for lesson in filter(classes.__contains__, change.added):
            effects.setdefault(classes[lesson], Effect()).added += (lesson,)
        for each in change.removed:
            key, stamp = each.class_id, old.ledger.entries[each.class_id].stamp
            effect = effects.setdefault(key, Effect(before=names[key], after=names[key]))
            effect.removed += each.recent[-1:]
            effect.parts += (each.part,)
            if waiting(each.part, entries[key]):
                document.bin.insert(0, Binned(key, names[key], each.part, stamp))
        identifier = digest(f"{number} {change.added}".encode())
        document.history.insert(0, Step(identifier, change.description, 0, effects))


def withdraw(entry: Entry, withdrawn: set[str]) -> Entry:
    """Remove what format 1 undid, from the union of a class with a copy that had not heard.

    The contribution that the undone lesson replaced comes back.
    """
    marks, old = {}, [part for part in entry.parts if not part.stamp]
    for part in old:
        lesson = min(part.lessons)
        if lesson in withdrawn and entry.mark(lesson) == Mark(entry.generation // 2):
            marks[lesson] = Mark(entry.generation // 2, State.REMOVED)
            line = [
                (counts, key)
                for other in old
                for key, counts in other.lessons.items()
                if other.device == part.device and key not in withdrawn
            ]
            if line and (mark := entry.mark(last := max(line)[1])).state == State.SEALED:
                marks[last] = Mark(mark.turn + 1)
    return union(entry, Entry(marks=marks))
