"""What a copy for sharing takes from a memory."""

from msgspec.structs import replace

from edge.errors import EdgeError
from edge.memory.file import Transaction
from edge.memory.ledger import Entry, Ledger, State
from edge.memory.notices import damage, notices

_KEPT = State.IN_USE, State.SEALED


def in_use(file: Transaction, ledger: Ledger) -> tuple[dict[str, Entry], dict[str, bytes]]:
    """Return the classes and their looks, with no trace of what was removed, or refuse."""
    for problem in damage(ledger, file.lacks(ledger.looks())):
        raise EdgeError(problem)
    entries = {}
    for key, entry in ledger.entries.items():
        if entry.lingering():
            raise EdgeError(" ".join(notices(Ledger({key: entry}), set())))
        if entry.parts:
            marks = {k: mark for k, mark in entry.marks.items() if mark.state in _KEPT}
            entries[key] = replace(entry, marks=marks)
    return entries, {key: file.look(key) for key in ledger.looks()}
