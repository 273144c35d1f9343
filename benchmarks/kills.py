"""Kill a process that is teaching, again and again, and check the memory after each kill.

    python benchmarks/kills.py [--kills 1000] [--upgrades 200] [--commands 20]

The quick kills hit a forked process that does nothing but store real lessons, so most land inside a
transaction. Some of them are aimed at its first write to a memory of format 1, which upgrades the
file. The others hit the whole `edge-learn teach` command, around the time that it stores.
"""

import argparse
import itertools
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path

from PIL import Image

from edge import Recogniser
from edge.memory import Memory, Taught
from edge.sources.demo import Scene

FORMAT_1 = Path(__file__).parents[1] / "tests/memory/formats/photos/1.edge"


def lessons_in(memory):
    """Open the memory, read every look against its checksum, and count the lessons."""
    with memory.reading() as file:
        document = file.document()
        for key in document.looks():
            file.look(key)
    return sum(info.lessons for info in document.ledger.classes())


def store_until_killed(memory, looks, rng, longest=0.08):
    """Return how many lessons the child confirmed."""
    reading, writing = os.pipe()
    first, setup = rng.randrange(20), memory.setup
    if not (child := os.fork()):
        try:
            for number in itertools.count(first):
                lesson = Taught(f"part {number % 20}", 8, rng.choice(looks))
                memory.teach(setup, [lesson])
                os.write(writing, b".")
        finally:
            os._exit(1)
    os.close(writing)
    time.sleep(rng.uniform(0, longest))
    os.kill(child, signal.SIGKILL)
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != -signal.SIGKILL:
        raise SystemExit("The writer failed by itself.")
    with os.fdopen(reading, "rb") as confirmations:
        return len(confirmations.read())


def command_until_killed(memory, picture, seconds):
    command = [sys.executable, "-m", "edge", "teach", "mug", picture, "--memory", memory.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stderr.readline()  # The model has loaded.
        start = time.perf_counter()
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            process.kill()
        return int(b"Taught" in process.stdout.read()), time.perf_counter() - start


def check(memory, title, count, run):
    held, confirmed, interrupted = lessons_in(memory), 0, 0
    for _ in range(count):
        new = run()
        interrupted += Path(f"{memory.path}-journal").exists()
        before, held = held, lessons_in(memory)
        if held - before not in (new, new + 1):
            raise SystemExit(f"{new} lessons were confirmed, and {held - before} were kept.")
        confirmed += new
    print(f"{title}: {count} kills, {interrupted} inside a write; all {confirmed} confirmed kept")


def check_upgrades(memory, count, looks, rng):
    """The delay follows the moment of the upgrade, so that the kills gather around it."""
    outcomes, longest = Counter(), 0.02
    for _ in range(count):
        Path(f"{memory.path}-journal").unlink(missing_ok=True)
        shutil.copy(FORMAT_1, memory.path)
        held, classes = lessons_in(memory), memory.classes
        new = store_until_killed(memory, looks, rng, longest)
        interrupted = Path(f"{memory.path}-journal").exists()
        if lessons_in(memory) - held not in (new, new + 1) or {*classes} - {*memory.classes}:
            raise SystemExit("A kill during the upgrade lost a lesson.")
        with closing(sqlite3.connect(memory.path)) as database:
            upgraded = database.execute("PRAGMA user_version").fetchone() != (1,)
        outcomes["after" if upgraded else "inside" if interrupted else "before"] += 1
        longest *= 0.9 if upgraded else 1.05
    told = ", ".join(f"{outcomes[when]} {when}" for when in ("before", "inside", "after"))
    print(f"Upgrading from format 1: {count} kills, {told} the upgrade; nothing lost")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--upgrades", type=int, default=200)
    parser.add_argument("--commands", type=int, default=20)
    args = parser.parse_args()
    rng, scene = random.Random(0), Scene()
    with tempfile.TemporaryDirectory() as scratch:
        recogniser, looks = Recogniser(Path(scratch, "killed.edge")), []
        recogniser.save()
        for start in (1, 13, 25, 37):
            lesson = recogniser.lesson("model")
            for step in range(8):
                lesson.add(scene.at(start + step / 4))
            looks.append(lesson.summarise())
        memory, picture = Memory(recogniser.memory.path), Path(scratch, "mug.png")
        check(memory, "Storing", args.kills, lambda: store_until_killed(memory, looks, rng))
        check_upgrades(Memory(Path(scratch, "old.edge")), args.upgrades, looks, rng)

        Image.fromarray(scene.at(1)).save(picture)
        _, whole = command_until_killed(memory, picture, None)
        run = partial(command_until_killed, memory, picture)
        check(memory, "edge-learn teach", args.commands, lambda: run(rng.uniform(0, whole))[0])


if __name__ == "__main__":
    main()
