"""Checks on what comes from other memories and devices, made before any of it is stored."""

import re
from collections.abc import Iterable

from edge.errors import EdgeError
from edge.memory.ledger import Entry
from edge.memory.looks import Look
from edge.memory.names import clean_name
from edge.memory.records import DamageError

LARGEST = 2**53
"""For any count or stamp. It leaves room to count on, within what the file can hold."""
MOST_PARTS = 1000
"""For one class. More than the usual bound meet when many devices have taught it apart."""
_IDENTIFIER = re.compile(r"[0-9a-f]{16,24}")


def check_identifiers(identifiers: Iterable[str]) -> None:
    if not all(map(_IDENTIFIER.fullmatch, identifiers)):
        raise DamageError("an identifier is malformed")


def check_entry(entry: Entry) -> None:
    name = entry.name
    try:
        expected = clean_name(name.text) if entry.parts else ""
    except EdgeError:
        expected = None
    if name.text != expected:
        raise DamageError("a class has a name that is not allowed")
    if len(entry.parts) > MOST_PARTS:
        raise DamageError(f"a class has more than {MOST_PARTS} parts")
    check_identifiers([*entry.marks, *filter(None, [name.origin])])
    numbers = [entry.generation, name.stamp]
    numbers += [number for mark in entry.marks.values() for number in (mark.turn, mark.stamp)]
    for part in entry.parts:
        check_identifiers([part.device, *part.lessons, *part.looks])
        numbers += part.stamp, sum(frames for _, frames in part.lessons.values())
        if not all(1 <= lessons <= frames for lessons, frames in part.lessons.values()):
            raise DamageError("a lesson's counts do not add up")
    if max(numbers) > LARGEST:
        raise DamageError("a count or a date is out of range")


def check_looks(records: Iterable[bytes], widths: dict[str, int]) -> None:
    for look in map(Look.decode, records):
        if look.checked(widths).corrected > LARGEST:
            raise DamageError("a correction's date is out of range")
