"""Adds a lesson to a class, and keeps the class within its bounds.

A device's latest lessons stay apart, so that each can be taken back alone, and its older ones are
pooled into one part that lists them. When that list grows long, it is sealed under one identifier.
"""

import secrets
from collections.abc import Sequence
from contextlib import suppress

from edge.errors import EdgeError
from edge.memory.edit import Edit
from edge.memory.history import UNDO_DEPTH, stamp_after
from edge.memory.ledger import Entry, Name, Part, State, totals
from edge.memory.looks import Look, bounded, check_corrections
from edge.memory.records import UNREADABLE, DamageError

APART = UNDO_DEPTH
MAX_PARTS = 64
"""For one class, from all devices together."""
MAX_LISTED = 256


def add_lesson(
    edit: Edit,
    class_ids: Sequence[str],
    name: str,
    counts: tuple[int, int],
    looks: list[Look],
    device: str,
) -> tuple[str, str]:
    """Add to the class that `class_ids` make up, if any. Return its identifier and the lesson's."""
    try:
        looks = [look.checked({}) for look in bounded(looks)]
    except DamageError as error:
        raise EdgeError(f'The lesson for "{name}" cannot be stored: {error}.') from None
    if not looks:
        raise EdgeError(f'The lesson for "{name}" has no pictures.')
    parts = {key: edit.entries[key].parts for key in class_ids}
    if any(look.is_correction for look in looks):
        sound = filter(edit.is_sound, (part for each in parts.values() for part in each))
        held = [Look.decode(edit.look(key)).checked({}) for part in sound for key in part.looks]
        check_corrections(name, held + looks)
    lesson = secrets.token_hex(8)
    own = [key for key in parts if any(part.device == device for part in parts[key])]
    class_id = min(own or class_ids, default=lesson)
    stamp = stamp_after(max((part.stamp for each in parts.values() for part in each), default=0))
    part = Part(stamp, device, {lesson: counts}, edit.keep(map(Look.encode, looks)))
    edit.join(class_id, Entry(Name() if class_ids else Name(stamp, name), (part,)))
    _pool_old(edit, class_id, device)
    return class_id, lesson


def _pool_old(edit: Edit, class_id: str, device: str) -> None:
    entry = edit.entries[class_id]
    old = [part for part in entry.parts if part.device == device][:-APART]
    old += [part for part in entry.parts if part not in old][: 1 - MAX_PARTS]
    old = [part for part in entry.parts if part in old and edit.is_sound(part)]
    if len(old) < 2:
        return
    listed = {key: counts for part in old for key, counts in part.lessons.items()}
    lessons, seals = dict(sorted(listed.items())), Entry()
    if len(listed) > MAX_LISTED:
        used = entry.in_use()
        lessons = {secrets.token_hex(8): totals(used[key] for key in listed if key in used)}
        seals = edit.marks(class_id, listed, State.SEALED, edit.stamp([class_id]))
    with suppress(*UNREADABLE):  # A look that cannot be pooled must not stop the new lesson.
        looks = edit.pool(old)
        edit.join(class_id, seals, Entry(parts=(Part(old[-1].stamp or 1, device, lessons, looks),)))
