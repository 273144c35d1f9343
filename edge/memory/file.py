"""The memory on disk: one SQLite file, with a JSON document and the looks that it points to.

SQLite makes each change atomic, makes other processes wait their turn, and writes only what
changed. It does not notice damaged contents, so each record is stored under its own digest. Every
class depends on the document, so that is stored twice.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from edge.errors import EdgeError
from edge.memory import format1
from edge.memory.document import Document
from edge.memory.records import UNREADABLE, DamageError, digest

APPLICATION_ID = int.from_bytes(b"EDGE", "big")
FORMAT_VERSION = 2
PATIENCE_SECONDS = 60
SETTINGS = (
    "secure_delete = ON",  # What is purged must not linger in free pages.
    "synchronous = EXTRA",
    "fullfsync = ON",  # On macOS a plain fsync leaves the data in the drive's cache.
    "trusted_schema = OFF",
)
_DOCUMENTS = "document", "document_copy"


def is_memory(path: Path) -> bool:
    """Read SQLite's header, where the application's number starts at byte 68."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(72)
    return head.startswith(b"SQLite") and int.from_bytes(head[68:], "big") == APPLICATION_ID


class Transaction:
    """One consistent view of the file. Format 1 is read as it is, and upgraded by any write."""

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database = database
        self._sound: set[str] = set()
        application = self._row("PRAGMA application_id")[0]
        self._version = self._row("PRAGMA user_version")[0]
        # SQLite would take any file of one byte for an empty database.
        self._blank = not (application or (path.exists() and path.stat().st_size))
        if not self._blank and application != APPLICATION_ID:
            raise EdgeError(f"{path} is not an edge-learn memory. Choose another file.")
        if not self._blank and self._version not in (1, FORMAT_VERSION):
            raise EdgeError(
                f"{path} has memory format {self._version}, and this edge-learn reads formats 1 "
                f"and {FORMAT_VERSION}. Upgrade edge-learn."
            )

    def revision(self) -> str:
        """Return a value that changes whenever the memory does; empty if nothing is stored."""
        if self._blank:
            return ""
        try:
            return repr(self._row("SELECT digest FROM document")[0])
        except DamageError:
            return digest(self._document_record())

    def document(self) -> Document:
        if self._blank:
            return Document()
        if self._version == 1:
            return format1.upgraded(self._document_record())
        document = msgspec.json.decode(self._document_record(), type=Document)
        named = {each.class_id for each in document.bin}
        named.update(*(step.effects for step in document.history))
        if document.setup is None or not named <= document.ledger.entries.keys():
            raise DamageError("its list of classes is incomplete")
        return document

    def holds(self, key: str) -> bool:
        """Say whether a look is there, and sound."""
        if not (self._blank or key in self._sound):
            with suppress(DamageError):
                self.look(key)
        return key in self._sound

    def lacks(self, keys: Iterable[str]) -> set[str]:
        return {key for key in keys if not self.holds(key)}

    def look(self, key: str) -> bytes:
        (record,) = self._row("SELECT record FROM looks WHERE digest = ?", key)
        if not isinstance(record, bytes) or (key not in self._sound and digest(record) != key):
            raise DamageError("a checksum does not match")
        self._sound.add(key)
        return record

    def store(self, document: Document, looks: Mapping[str, bytes]) -> None:
        """Write the document and the looks given, and erase the looks that it no longer needs."""
        run = self._database.execute
        if self._blank or self._version != FORMAT_VERSION:
            run(f"PRAGMA application_id = {APPLICATION_ID}")
            run(f"PRAGMA user_version = {FORMAT_VERSION}")
            for table in (*_DOCUMENTS, "looks"):
                columns = "digest TEXT PRIMARY KEY, record BLOB NOT NULL"
                run(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
            self._blank, self._version = False, FORMAT_VERSION
        needed = document.looks()
        for row, key in run("SELECT rowid, digest FROM looks").fetchall():
            if key not in needed:
                run("DELETE FROM looks WHERE rowid = ?", (row,))
                self._sound.discard(key)
        for key in self.lacks(needed & looks.keys()):
            run("INSERT OR REPLACE INTO looks VALUES (?, ?)", (key, looks[key]))
        document.edition += 1
        record = msgspec.json.encode(document)
        row = digest(record), record
        for table in _DOCUMENTS:
            run(f"DELETE FROM {table}")
            run(f"INSERT INTO {table} VALUES (?, ?)", row)

    def _document_record(self) -> bytes:
        for table in _DOCUMENTS[: self._version]:
            with suppress(DamageError):
                key, record = self._row(f"SELECT digest, record FROM {table}")
                if isinstance(record, bytes) and digest(record) == key:
                    return record
        raise DamageError("its list of classes fails its checksum")

    def _row(self, question: str, *values: str) -> tuple:
        try:
            row = self._database.execute(question, values).fetchone()
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_CORRUPT"):
                raise DamageError(error) from error
            raise
        if row is None:
            raise DamageError("a record is missing")
        return row


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[Transaction]:
    """Open the file. What the block stores is on disk when it ends, or not at all."""
    try:
        if path.is_dir():
            raise EdgeError(f"{path} is a folder. A memory is one file, such as kitchen.edge.")
        if write and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                os.close(os.open(path.resolve(), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        with closing(_connect(path if write or path.exists() else ":memory:")) as database:
            for setting in SETTINGS:
                database.execute(f"PRAGMA {setting}")
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield Transaction(database, path)
            database.execute("COMMIT" if write else "ROLLBACK")
    except (OSError, sqlite3.OperationalError) as error:
        verb = "write" if write else "read"
        raise EdgeError(f"Cannot {verb} the memory {path}: {error}. It is unchanged.") from error
    except (sqlite3.Error, *UNREADABLE) as error:
        raise EdgeError(
            f"{path} is damaged or is not an edge-learn memory ({error}). "
            "Restore a copy, or choose another file."
        ) from error


def shrink(path: Path) -> None:
    """Give free pages back to the disk. They are already zeros, so a failure does no harm."""
    with suppress(sqlite3.Error), closing(_connect(path)) as database:
        for statement in (*(f"PRAGMA {setting}" for setting in SETTINGS), "VACUUM"):
            database.execute(statement)


def _connect(target: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(target, timeout=PATIENCE_SECONDS, isolation_level=None)
    database.text_factory = lambda text: text.decode("latin-1")  # A damaged digest is any bytes.
    return database
