import pickle
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import takewhile
from subprocess import PIPE

import numpy as np
import pytest

from edge import EdgeError
from edge.memory import Memory
from edge.memory.pools import Pools

WRITER = """
import itertools, os, signal, sys
import numpy as np
from edge.learner import Summary
from edge.memory import Memory, Setup, Taught
from edge.memory.looks import Look

def write():
    memory = Memory(sys.argv[1])
    for number in itertools.count(len(memory.classes)):
        centre = np.random.default_rng().normal(0, 0.001, 100_000)
        view = Summary(1, centre, np.zeros((0, 100_000)), 0)
        lesson = Taught(str(number), 1, [Look("clip", views={"wide": view}, recipe="made up")])
        memory.teach(Setup("net@1", "net@1", "dyson", 0), [lesson])
        os.write(1, b"%d\\n" % number)
"""
KILLER = """
while sys.stdin.readline():
    if not (child := os.fork()):
        try:
            write()
        finally:
            os.write(1, b"failed\\n")
            os._exit(1)
    sys.stdin.readline()
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    os.write(1, b"killed\\n")
"""


@pytest.fixture
def memory(tmp_path, teach):
    memory = Memory(tmp_path / "my memory? #1 é.edge")
    teach(memory, "mug", 1)
    teach(memory, "pen", 2)
    return memory


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_kill_at_any_moment_loses_no_confirmed_lesson(tmp_path, contents):
    """Each line of input starts a writer, or kills it."""
    memory, pipes = Memory(tmp_path / "killed.edge"), {"stdin": PIPE, "stdout": PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WRITER + KILLER, memory.path], **pipes) as killer:
        for delay in np.random.default_rng(0).uniform(0, 0.05, 5):
            print(file=killer.stdin, flush=True)
            first = killer.stdout.readline()
            time.sleep(delay)
            print(file=killer.stdin, flush=True)
            confirmed = [first, *takewhile("killed\n".__ne__, killer.stdout)]
            assert set(map(str.strip, confirmed)) <= set(contents(memory))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_keeps_the_last_good_state(memory, contents):
    before = contents(memory)
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))"
    command = [sys.executable, "-c", limit + WRITER + "write()", memory.path]
    assert "Cannot write the memory" in subprocess.run(command, capture_output=True).stderr.decode()
    assert contents(memory) == before


def test_simultaneous_writers_lose_nothing(memory, teach):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda seed: teach(Memory(memory.path), "mug", seed), range(12)))
    assert memory.classes[0].frames == 13 * 20


def test_damage_is_named_and_spares_the_other_classes_and_a_merge_repairs_it(memory, contents):
    good, expected = memory.path.read_bytes(), contents(memory)
    (backup := memory.path.with_name("backup.edge")).write_bytes(good)
    rng, outcomes = np.random.default_rng(0), Counter()
    used = np.flatnonzero(np.frombuffer(good, np.uint8))
    damaged = [good[:length] for length in rng.integers(2, len(good) - 4096, 10)]
    for place in [*range(0, 120, 3), *rng.choice(used, 300)]:
        damaged.append(good[:place] + bytes([good[place] ^ 1 << place % 8]) + good[place + 1 :])
    for data in damaged:
        memory.path.write_bytes(data)
        try:
            named = [name for name in expected if f'"{name}" is damaged' in str(memory.notices())]
            with memory.reading() as file:
                pools = Pools(file, file.document().ledger, {})
                found = {n: [pools.look(k).encode() for k in v] for n, v in pools.classes.items()}
            assert found == {name: expected[name][1] for name in expected if name not in named}
            if named:
                memory.merge(backup)
                assert (contents(memory), memory.notices()) == (expected, [])
            outcomes[len(named)] += 1
        except EdgeError as error:  # SQLite's own header, schema or index.
            assert str(memory.path) in str(error)
            outcomes["refused"] += 1
    assert outcomes[1] > 200
    assert outcomes["refused"] < 60


def test_one_damaged_copy_of_the_document_does_no_harm(memory, contents, teach):
    good, expected = memory.path.read_bytes(), contents(memory)
    for place in (good.index(b'"mug"'), good.rindex(b'"mug"')):
        memory.path.write_bytes(good[: place + 1] + b"b" + good[place + 2 :])
        assert contents(memory) == expected
        teach(memory, "box", 3)
        assert b'"bug"' not in memory.path.read_bytes()


def test_a_damaged_file_gives_its_sound_classes_and_no_copy(tmp_path, teach, damage):
    memory, other = Memory(tmp_path / "a.edge"), Memory(tmp_path / "b.edge")
    teach(memory, "pen", 2)
    damage(memory, teach(memory, "mug", 1))
    assert other.merge(memory.path) == ['Damaged lessons of "mug" were left out.']
    assert [info.name for info in other.classes] == ["pen"]
    with pytest.raises(EdgeError, match='"mug" is damaged'):
        memory.copy(tmp_path / "copy.edge")
    for seed in range(15):
        teach(memory, "mug", 10 + seed)
    memory.forget("mug")
    assert memory.notices() == []


def test_an_older_backup_repairs_what_it_has_of_pooled_lessons(tmp_path, teach, damage):
    memory, backup = Memory(tmp_path / "a.edge"), tmp_path / "backup.edge"
    for seed in range(13):
        teach(memory, "mug", seed)
        if seed == 4:
            shutil.copy(memory.path, backup)
    with memory.reading() as file:
        (entry,) = file.document().ledger.entries.values()
        pooled = file.look(entry.parts[0].looks[0])
    damage(memory, pooled)
    memory.merge(backup)
    assert (memory.notices(), memory.classes[0].lessons) == ([], 13)


@pytest.mark.skipif(sys.platform == "win32", reason="needs permission bits")
def test_a_new_memory_and_its_copy_are_their_owners_alone(memory):
    memory.copy(copy := memory.path.with_name("copy.edge"))
    assert {path.stat().st_mode & 0o777 for path in (memory.path, copy)} == {0o600}


@pytest.mark.parametrize("data", [b"x", b"my notes\n" * 100, pickle.dumps({"mug": 1})])
def test_someone_elses_file_is_left_alone(tmp_path, teach, data):
    (path := tmp_path / "file").write_bytes(data)
    with pytest.raises(EdgeError, match="not an edge-learn memory"):
        teach(Memory(path), "mug", 1)
    assert path.read_bytes() == data


@pytest.mark.parametrize(
    ("pragma", "message"),
    [("user_version = 3", "format 3.*Upgrade"), ("application_id = 7", "not an edge-learn memory")],
)
def test_a_newer_or_foreign_database_is_left_alone(memory, teach, pragma, message):
    with closing(sqlite3.connect(memory.path)) as database:
        database.execute(f"PRAGMA {pragma}")
    before = memory.path.read_bytes()
    with pytest.raises(EdgeError, match=message):
        teach(memory, "box", 3)
    assert memory.path.read_bytes() == before


def test_a_path_that_cannot_be_a_file_is_named(memory, teach):
    with pytest.raises(EdgeError, match="is a folder"):
        teach(Memory(memory.path.parent), "mug", 1)
    with pytest.raises(EdgeError, match="Cannot write the memory"):
        teach(Memory(memory.path / "inside.edge"), "mug", 1)
