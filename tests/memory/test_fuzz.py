"""Memories whose checksums are right and whose contents are not."""

import contextlib
import sqlite3

import msgspec
import numpy as np
import pytest

from edge import EdgeError
from edge.health import examine
from edge.memory import Memory
from edge.memory.records import digest


def rewrite(path, mutate, rng):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        ((document,),) = database.execute("SELECT record FROM document")
        if rng.random() < 0.5:
            document = mutate(document, msgspec.json, rng)
        else:
            looks = database.execute("SELECT * FROM looks").fetchall()
            old, look = looks[rng.integers(len(looks))]
            look = mutate(look, msgspec.msgpack, rng)
            database.execute("INSERT OR IGNORE INTO looks VALUES (?, ?)", (digest(look), look))
            document = document.replace(old.encode(), digest(look).encode())
        database.execute("UPDATE document SET digest = ?, record = ?", (digest(document), document))


@pytest.mark.parametrize("seed", range(2))
def test_a_crafted_memory_is_refused_or_works_and_spoils_no_other(tmp_path, teach, mutate, seed):
    crafted, own = Memory(tmp_path / "crafted.edge"), Memory(tmp_path / "own.edge")
    for number, name in enumerate(["mug", "pen", "mug", "box"]):
        teach(crafted, name, number, frames=3, width=8)
    crafted.undo()
    crafted.rename("pen", "pencil")
    teach(own, "cup", 9, width=8)
    originals, rng, refused = (
        {m: m.path.read_bytes() for m in (crafted, own)},
        np.random.default_rng(seed),
        0,
    )
    uses = [
        lambda: own.merge(crafted.path),
        lambda: examine(crafted.path),
        lambda: teach(crafted, "mug", 0, frames=3, width=8),
        lambda: crafted.forget("pencil"),
        lambda: crafted.restore("mug"),
        crafted.history,
        *[crafted.undo] * 4,
        crafted.redo,
        crafted.purge,
    ]
    for _ in range(50):
        for memory, original in originals.items():
            memory.path.write_bytes(original)
        rewrite(crafted.path, mutate, rng)
        for use in uses:
            try:
                use()
            except EdgeError:
                refused += 1
        if own.path.read_bytes() != originals[own]:
            own.rename("cup", "beaker")
            assert examine(own.path).classes >= 1
    assert 50 < refused < 50 * len(uses)
