"""Teach, rename, forget, merge, undo and the rest, each as one transaction on the file."""

import os
import platform
import secrets
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from edge.errors import EdgeError, UnknownClassError, suggestion
from edge.memory.copying import in_use
from edge.memory.document import Document
from edge.memory.edit import Edit
from edge.memory.file import Transaction, shrink, transaction
from edge.memory.history import Binned, Effect, Step, now
from edge.memory.ledger import Entry, Setup, State
from edge.memory.names import check_new_name, clean_name
from edge.memory.notices import notices
from edge.memory.records import digest
from edge.paths import default_memory
from edge.results import ClassInfo, History

if TYPE_CHECKING:
    from edge.memory.looks import Look

MAX_CLASSES = 10_000


@dataclass(frozen=True)
class Taught:
    """A lesson on its way into the memory."""

    name: str
    frames: int
    looks: Sequence[Look]
    verb: str = "teaching"
    """Goes before the name when `undo` says what it took back."""


class Memory:
    """A memory file. It keeps nothing in hand, so any number of processes may share one."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = (default_memory() if path is None else Path(path)).expanduser().absolute()

    @property
    def device(self) -> str:
        """Identifies this file on this machine."""
        return digest(f"{platform.node()} {uuid.getnode()} {self.path.resolve()!a}".encode())

    @property
    def exists(self) -> bool:
        return bool(self.revision)

    @property
    def revision(self) -> str:
        """A value that changes whenever the memory does."""
        with transaction(self.path) as file:
            return file.revision()

    @property
    def setup(self) -> Setup | None:
        with transaction(self.path) as file:
            return file.document().setup

    @property
    def classes(self) -> list[ClassInfo]:
        with transaction(self.path) as file:
            return file.document().ledger.classes()

    def notices(self, *, thorough: bool = True) -> list[str]:
        """Return what needs the user's attention. To be `thorough` is to read every look."""
        with transaction(self.path) as file:
            document = file.document()
            suspects = document.ledger.looks() if thorough else document.damaged
            return notices(document.ledger, file.lacks(suspects))

    def history(self) -> History:
        with transaction(self.path) as file:
            return file.document().overview()

    def check_writable(self) -> None:
        """Fail before a lesson is given, where it could not be stored afterwards."""
        folder = next(parent for parent in self.path.parents if parent.exists())
        places = [folder, self.path] if self.path.exists() else [folder]
        for place in places:
            if not folder.is_dir() or not os.access(place, os.W_OK):
                raise EdgeError(
                    f"Cannot write the memory {self.path}: {place} is read-only or not a folder."
                )

    def create(self, setup: Setup) -> None:
        """Make the file, with no classes, unless it is there."""
        with self.editing("", setup):
            pass

    def teach(self, setup: Setup, lessons: Sequence[Taught]) -> None:
        from edge.memory.lessons import add_lesson  # It loads NumPy.

        if not lessons:
            raise EdgeError("There is no lesson to store.")
        named: dict[str, list[Taught]] = {}
        for lesson in lessons:
            named.setdefault(clean_name(lesson.name), []).append(lesson)
        what = f'"{min(named)}"' if len(named) == 1 else f"{len(named)} classes"
        device = self.device
        with self.editing(f"{lessons[0].verb} {what}", setup) as edit:
            known, edit.effects = edit.document.ledger.by_name(), {}
            for name, group in named.items():
                if name not in known:
                    check_new_name(name)
                counts = len(group), sum(lesson.frames for lesson in group)
                looks = [look for lesson in group for look in lesson.looks]
                key, added = add_lesson(edit, known.get(name, []), name, counts, looks, device)
                edit.effects[key] = Effect((added,))

    def rename(self, old: str, new: str) -> None:
        old, new = clean_name(old), clean_name(new)
        with self.editing(f'renaming "{old}" to "{new}"') as edit:
            known = edit.document.ledger.by_name()
            ids = _class_ids(known, old)
            name, origin = edit.entries[ids[0]].name, digest(old.encode())
            if new not in known:
                check_new_name(new)
            elif new != old:
                if name.text != new:
                    raise EdgeError(f'There is already a class "{new}". Choose another name.')
                origin = edit.entries[known[new][0]].name.origin  # Namesakes, now made one.
            if not old == new == name.text:
                edit.rename(ids, new, origin)

    def forget(self, name: str) -> None:
        name = clean_name(name)
        with self.editing(f'forgetting "{name}"') as edit:
            edit.remove(_class_ids(edit.document.ledger.by_name(), name))

    def restore(self, name: str) -> None:
        """Bring back what was last removed under this name, by any device."""
        name = clean_name(name)
        with self.editing(f'restoring "{name}"') as edit:
            ids = edit.document.ledger.by_name().get(name, [])
            lingering = {key: left for key in ids if (left := edit.entries[key].lingering())}
            for key, lessons in lingering.items():
                edit.join(key, edit.marks(key, lessons, State.IN_USE, edit.stamp(ids)))
            if not lingering:
                edit.restore(_removals(edit.document, name)[-1])

    def purge(self, name: str | None = None) -> None:
        """Erase what is in the bin under this name, or all of it. This cannot be undone."""
        with self.editing("") as edit:
            groups = [edit.document.bin]
            if name is not None:
                groups = _removals(edit.document, clean_name(name))
            edit.purge([binned for group in groups for binned in group])
            edit.changed = True
        shrink(self.path)

    def undo(self, change: str | None = None) -> str:
        """Take back the latest change, and say what it was. Given an id, refuse any other."""
        return self._reverse("undo", change)

    def redo(self, change: str | None = None) -> str:
        """Make the change last undone again, and say what it was. Given an id, refuse any other."""
        return self._reverse("redo", change)

    def merge(self, *paths: str | Path, setup: Setup | None = None) -> list[str]:
        """Take in other memories, counting nothing twice. Return remarks for the user."""
        from edge.memory.incoming import check_looks  # These load NumPy.
        from edge.memory.merging import Offer, take

        offers, widths = [], dict[str, int]()
        with self.reading() as file:
            document = file.document()
            setup = setup or document.setup
            check_looks(map(file.look, filter(file.holds, document.ledger.looks())), widths)
        for other in map(Memory, paths):
            with other.reading() as file:
                if (theirs := file.document().setup) is None:
                    raise EdgeError(f"There is no memory at {other.path}.")
                setup = setup or theirs
                other.check(theirs, setup)
                offers.append(Offer.read(file, widths))
        description = f"merging {', '.join(ascii(Path(path).name)[1:-1] for path in paths)}"
        with self.editing(description, setup) as edit:
            return take(edit, offers, description)

    def copy(self, path: str | Path) -> None:
        """Write a new memory with the classes in use, and nothing of the bin or the history."""
        if (target := Memory(path)).path.exists():
            raise EdgeError(f"{target.path} already exists. Choose another file.")
        with self.reading() as file:
            document = file.document()
            if document.setup is None:
                raise self._absent()
            entries, looks = in_use(file, document.ledger)
        target.absorb(document.setup, entries, looks)

    def absorb(
        self,
        setup: Setup,
        entries: Mapping[str, Entry],
        looks: Mapping[str, bytes],
        damaged: set[str] | None = None,
    ) -> tuple[str, str]:
        """Take in changes that other devices made, which are not this device's to undo.

        `damaged` are the looks known to need repair. Return the revisions before and after.
        """
        with self.editing("", setup) as edit:
            before = edit.file.revision()
            edit.repair(looks, damaged or set())
            for key, entry in entries.items():
                edit.join(key, entry)
        return before, edit.revision

    def check(self, found: Setup | None, wanted: Setup | None) -> None:
        """Refuse to mix the features of two backbones."""
        if found and wanted and found.backbone != wanted.backbone:
            raise EdgeError(
                f"{self.path} was taught with backbone {found.backbone}, and cannot be used with "
                f"{wanted.backbone}."
            )

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with transaction(self.path) as file:
            yield file

    @contextmanager
    def editing(self, description: str, setup: Setup | None = None) -> Iterator[Edit]:
        """Store the block's edit. With a description it can be undone."""
        if setup is None and not self.exists:
            raise self._absent()
        with transaction(self.path, write=True) as file:
            document = file.document()
            edit = Edit(file, document)
            self.check(document.setup, setup)
            if document.setup is None:
                document.setup, edit.changed = setup, True
            yield edit
            grown = any(edit.entries[k].parts and not old.parts for k, old in edit.before.items())
            many = grown and len(edit.entries) > MAX_CLASSES
            if many and (count := len(document.ledger.by_name())) > MAX_CLASSES:
                raise EdgeError(f"That would make {count} classes; the limit is {MAX_CLASSES}.")
            if description and (effects := edit.effects or edit.difference()):
                document.record(Step(secrets.token_hex(8), description, now(), effects))
            if edit.changed:
                edit.store()
            edit.revision = file.revision()

    def _reverse(self, verb: str, change: str | None) -> str:
        if self.exists:
            with self.editing("") as edit:
                if step := edit.document.next_step(redo=verb == "redo"):
                    if change not in (None, step.id):
                        raise EdgeError(
                            f"That is no longer the change to {verb}: {step.description} is."
                        )
                    sealed = any(
                        edit.entries[key].mark(lesson).state == State.SEALED
                        for key, effect in step.effects.items()
                        for lesson in effect.added
                    )
                    edit.reverse(step)
                    return step.description + ", but for lessons long since pooled" * sealed
        raise EdgeError(f"There is nothing to {verb}.")

    def _absent(self) -> EdgeError:
        return UnknownClassError(f"There is no memory at {self.path}. Teach something first.")


def _class_ids(known: dict[str, list[str]], name: str) -> list[str]:
    if name not in known:
        raise UnknownClassError(f'There is no class "{name}".{suggestion(name, known)}')
    return known[name]


def _removals(document: Document, name: str) -> list[list[Binned]]:
    """Return what is in the bin under a name, oldest first."""
    removals = document.removals()
    if groups := [group for (each, _), group in removals.items() if each == name]:
        return groups
    hint = suggestion(name, {each for each, _ in removals})
    raise UnknownClassError(f'Nothing called "{name}" is in the bin.{hint}')
