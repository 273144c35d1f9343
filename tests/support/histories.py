"""Random histories of three to five devices, checked against a plain model after every step.

    python tests/support/histories.py STEPS [FIRST_SEED]

The devices are real memory files, and the fleet's own exchange runs over a broker that is a
dictionary. Lesson n has n frames, and features along axis n alone, so both the counts and the
pooled statistics show which lessons a class holds. The bounds are made small, to be reached.
"""

import contextlib
import copy
import random
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import numpy as np

from edge import EdgeError
from edge.fleet.exchange import Exchange
from edge.fleet.mirror import Mirror
from edge.fleet.records import Topics
from edge.learner import Summary
from edge.memory import Memory, Setup, Taught
from edge.memory.looks import CLIP, Look
from edge.memory.pools import Pools

STEPS = 125
"""In one history."""
SETUP, TOPICS = Setup("net@1", "net@1", "dyson", 0), Topics("fleet")
AXES = np.eye(STEPS + 1, dtype=np.float32)
ACTIONS = {
    "teach": 10, "correct": 2, "rename": 2, "forget": 2, "undo": 4, "redo": 2, "restore": 2,
    "purge": 1, "merge": 3, "clone": 1, "back_up": 1, "put_back": 1, "switch": 1, "sync": 7,
    "restart_broker": 0.3, "replay": 1,
}  # fmt: skip


@dataclass
class Model:
    """What a device or the broker should know, with no classes, pooling or bounds."""

    lessons: dict[int, tuple[int, bool]] = field(default_factory=dict)
    """For each lesson heard of: how often it has come back, and whether it is removed."""
    changes: dict[str, tuple[set[int], set[int]]] = field(default_factory=dict)
    """What each change added and removed."""

    @property
    def in_use(self):
        return {lesson for lesson, (_, removed) in self.lessons.items() if not removed}

    def hear(self, other):
        for lesson, fate in other.lessons.items():
            self.lessons[lesson] = max(fate, self.lessons.get(lesson, fate))

    def remove(self, lessons):
        self.lessons |= {n: (self.lessons[n][0], True) for n in lessons & self.in_use}

    def bring_back(self, lessons):
        self.lessons |= {n: (self.lessons[n][0] + 1, False) for n in lessons - self.in_use}


class Device(Memory):
    def __init__(self, path, clock):
        super().__init__(path)
        self.create(SETUP)
        self.clock, self.online, self.model, self.backup = clock, True, Model(), None
        self.index, self.axes = None, {}
        self.read()

    def read(self):
        with self.reading() as file:
            document = file.document()
            pools = Pools(file, document.ledger, {}, self.index)
            for key in {key for keys in pools.classes.values() for key in keys} - self.axes.keys():
                self.axes[key] = set(pools.look(key).views["object"].centre.nonzero()[0].tolist())
        self.index, self.ledger, self.past = pools.index, document.ledger, document.overview()
        self.shown = {n: set().union(*map(self.axes.get, k)) for n, k in pools.classes.items()}
        self.present = set().union(*self.shown.values())
        entries = self.ledger.entries.values()
        self.counted = {frames for entry in entries for _, frames in entry.in_use().values()}
        self.lingers = any(entry.lingering() for entry in entries)

    def snapshot(self):
        return self.path.read_bytes(), copy.deepcopy(self.model)

    def become(self, snapshot):
        self.path.write_bytes(snapshot[0])
        self.model = copy.deepcopy(snapshot[1])


class Connection:
    """Stands in for a `Link`."""

    def __init__(self, retained):
        self.retained, self.topics = retained, set()
        self.mirror = Mirror(TOPICS, SETUP.backbone, {})
        self.subscribe([topic for topic in retained if "/ledger/" in topic])

    def publish(self, topic, payload):
        self.retained[topic] = payload
        if not payload:
            del self.retained[topic]
        if "/ledger/" in topic or topic in self.topics:
            self.mirror.receive(topic, payload)

    def subscribe(self, topics):
        self.topics.update(topics)
        for topic in self.retained.keys() & topics:
            self.mirror.receive(topic, self.retained[topic])

    def unsubscribe(self, topics):
        self.topics.difference_update(topics)

    def delivered(self, _):
        pass


class World:
    def __init__(self, folder, seed):
        self.rng, self.step = random.Random(seed), 0
        self.seals, self.purges = seed % 4 == 3, seed % 3 == 2
        self.names = "abcd"[: 2 if self.seals else self.rng.randint(1, 4)]
        clocks = [0, 10**9, 10**18, 10**18, 4 * 10**18]
        count = self.rng.randint(3, 5)
        self.devices = [Device(folder / f"{n}.edge", self.rng.choice(clocks)) for n in range(count)]
        self.actor = self.devices[0]
        self.retained, self.broker, self.old = {}, Model(), ({}, Model())
        self.excused = set()
        """The lessons that someone who had seen them has removed, at any time."""

    def time(self):
        return self.actor.clock + self.step * 10**6

    def act(self):
        self.step += 1
        device = self.actor = self.rng.choice(self.devices)
        (action,) = self.rng.choices(list(ACTIONS), list(ACTIONS.values()))
        before, present = device.model.in_use, device.present
        try:
            getattr(self, action)(device)
        except EdgeError as error:
            if not any(text in str(error) for text in ("no class", "already", "othing")):
                raise
            return
        self.check(device)
        after = device.model.in_use
        if self.seals:
            before, after = present, device.present
        if action in ("undo", "redo"):
            device.model.changes[self.reversed] = after - before, before - after
        elif device.past.undo and device.past.undo.id not in device.model.changes:
            added = {self.step} if action in ("teach", "correct") else after - before
            device.model.changes[device.past.undo.id] = added, before - after

    def check(self, device):
        """With sealing, removals are coarser than the model's. They must still be safe."""
        device.read()
        assert device.model.lessons.keys() - self.excused <= device.present
        if not self.seals:
            assert device.counted == device.model.in_use
            assert device.present >= device.counted
            assert device.present == device.counted or device.lingers

    def name(self, device):
        return self.rng.choice([*self.names, *device.shown])

    def teach(self, device, corrected=0):
        name, view = self.name(device), Summary.of(AXES[[self.step]])
        look = Look(CLIP, views={"object": view}, corrected=corrected)
        device.teach(SETUP, [Taught(name, self.step, [look])])
        device.model.lessons[self.step] = 0, False
        device.read()
        assert self.step in device.shown[name]

    def correct(self, device):
        self.teach(device, self.step)

    def rename(self, device):
        old, new = self.name(device), self.name(device)
        device.rename(old, new)
        moved = device.shown[old]
        device.read()
        assert any(moved <= held for name, held in device.shown.items() if name.startswith(new))

    def forget(self, device):
        device.forget(name := self.name(device))
        self.remove(device, device.shown[name])

    def undo(self, device, verb="undo"):
        change = getattr(device.past, verb)
        getattr(device, verb)(change and change.id)
        self.reversed, (added, removed) = change.id, device.model.changes[change.id]
        self.remove(device, added)
        self.bring_back(device, removed, must=not self.purges)

    def redo(self, device):
        self.undo(device, "redo")

    def restore(self, device):
        name, before = self.name(device), device.model.in_use
        device.restore(name)
        self.bring_back(device, set(device.model.lessons))
        assert self.seals or device.counted > before

    def purge(self, device):
        if self.purges:
            device.purge()
            assert not device.history().removed

    def merge(self, device):
        other = self.rng.choice(self.devices)
        same = f"merging {other.path.name}"
        undone = [
            each.id for each in device.past.changes if each.undone and each.description == same
        ]
        device.merge(other.path)
        # To merge a file again, just after undoing that, is to want it back.
        again = (
            set().union(*(device.model.changes[each][1] for each in undone)) & other.model.in_use
        )
        self.bring_back(device, again, must=not self.purges)
        device.model.hear(other.model)

    def clone(self, device):
        device.become(self.rng.choice(self.devices).snapshot())

    def back_up(self, device):
        device.backup = device.snapshot()

    def put_back(self, device):
        device.become(device.backup or device.snapshot())

    def switch(self, device):
        device.online = not device.online

    def sync(self, device):
        if not device.online:
            return
        link = Connection(self.retained)
        exchange = Exchange("fleet", device, SETUP, link, link.mirror, TOPICS)
        for _ in range(10):
            if not exchange.level:
                exchange.step()
        assert exchange.level
        assert not link.mirror.refused
        device.model.hear(self.broker)
        self.broker.hear(device.model)

    def restart_broker(self, _):
        self.retained, self.broker = {}, Model()

    def replay(self, _):
        """Old messages come late, so the broker has several versions of a class."""
        (retained, model), self.old = self.old, (dict(self.retained), copy.deepcopy(self.broker))
        self.retained |= retained
        self.broker.hear(model)

    def remove(self, device, lessons):
        device.model.remove(lessons)
        self.excused |= lessons

    def bring_back(self, device, allowed, must=False):
        device.read()
        if not self.seals:
            device.model.bring_back(allowed if must else allowed & device.counted)

    def end(self):
        for device in self.devices * 2:
            device.online, self.actor = True, device
            self.sync(device)
            self.check(device)
        first, *rest = self.devices
        assert all((each.ledger, each.shown) == (first.ledger, first.shown) for each in rest)


def run(folder, seed):
    """Play one history, and return how many lessons were in use at its end."""
    with contextlib.ExitStack() as stack:

        def replace(name, value):
            stack.enter_context(patch(name, value))

        replace("edge.memory.file.SETTINGS", ["synchronous = OFF", "journal_mode = MEMORY"])
        replace("edge.fleet.exchange.STANDBY_SECONDS", (0, 0))
        world = World(folder, seed)
        replace("time.time_ns", world.time)
        replace(
            "edge.memory.lessons.APART", world.rng.choice([1, 2] if world.seals else [1, 3, 10])
        )
        replace("edge.memory.lessons.MAX_PARTS", world.rng.choice([6, 64]))
        replace("edge.memory.lessons.MAX_LISTED", 3 if world.seals else STEPS)
        replace("edge.memory.document.BIN_SIZE", world.rng.choice([2, 256]))
        replace("secrets.token_hex", lambda size: world.rng.randbytes(size).hex())
        for _ in range(STEPS):
            world.act()
        world.end()
        return len(world.actor.present)


if __name__ == "__main__":
    steps, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    seeds, kept = range(first, first + -(-steps // STEPS)), 0
    for seed in seeds:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                kept += run(Path(scratch), seed)
            except Exception as error:
                error.add_note(f"The seed was {seed}.")
                raise
    print(f"{len(seeds) * STEPS} steps in {len(seeds)} histories agree; {kept} lessons were left.")
