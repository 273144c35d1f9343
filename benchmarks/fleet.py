"""Time and weigh the fleet, against a real mosquitto on loopback.

    python benchmarks/fleet.py VIDEO [--devices 50] [--classes 1000]

The delay is between two live processes. The simulated devices are the fleet's own code, each with a
memory file and a connection, but with no camera and made-up features of the default size.
"""

import argparse
import contextlib
import statistics
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
from classes import teach_many
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from services import device, mosquitto, until

from edge.choice import choose
from edge.embed import widths_of
from edge.fleet import Fleet
from edge.learner import Summary
from edge.learner.arrays import unit
from edge.memory import Memory
from edge.memory.looks import CLIP, Look
from edge.views import COLOUR, OBJECT, POSE, RECIPE, SCENE


@contextlib.contextmanager
def traffic(broker, fleet):
    """Yield the sizes, topic included, of the messages that are sent meanwhile."""
    client, sizes, ready = Client(CallbackAPIVersion.VERSION2), [], []
    client.on_message = lambda _, __, m: sizes.append(len(m.topic) + len(m.payload))
    client.on_subscribe = lambda *_: ready.append(True)
    client.connect("127.0.0.1", broker.port)
    client.subscribe(f"edge-learn/fleets/{fleet}/#")
    client.loop_start()
    until(lambda: ready)
    yield sizes
    client.disconnect()
    client.loop_stop()


@cache
def shown_look():
    """Return a look with the views and the size of a shown lesson's."""
    rng, widths, views = np.random.default_rng(0), widths_of("default"), {}
    for view in OBJECT, COLOUR, SCENE, POSE:
        width = widths[f"{RECIPE}/{view}"]
        views[view] = Summary.of(unit(rng.normal(size=width) + 0.5 * rng.normal(size=(30, width))))
    return Look(CLIP, views=views, recipe=RECIPE)


def teach(memory, names, rng):
    teach_many(memory, choose(memory), [shown_look()], names, rng)


def two_benches(folder, broker, video):
    words = "--camera", video, "--broker", broker.address, "--fleet", "benches"
    with (
        device(folder / "a.edge", *words) as (_, teacher),
        device(folder / "b.edge", *words) as (_, pupil),
        traffic(broker, "benches") as sizes,
    ):

        def knows(name):
            return name in [each["name"] for each in pupil.get("/api/state").json()["classes"]]

        delays = []
        for number in range(10):
            teacher.post(
                "/api/lessons", json={"name": str(number), "wait": True}
            ).raise_for_status()
            delays.append(1000 * until(partial(knows, str(number))))
        typical, worst = statistics.median(delays), max(delays)
        print(f"Known at the other bench after {typical:.0f} ms, and {worst:.0f} at worst")
        print(f"A lesson of 30 frames: {sum(sizes) / 10:.0f} bytes in {len(sizes) / 10:g} messages")
        sizes.clear()
        teacher.post("/api/rename", json={"old": "0", "new": "renamed"}).raise_for_status()
        until(lambda: knows("renamed") and sizes)
        print(f"A rename: {sum(sizes)} bytes")


def many_devices(folder, broker, count, rng):
    memories = [Memory(folder / f"device {number}.edge") for number in range(count)]

    def agree(classes):
        time.sleep(0.2)
        ledgers = []
        for memory in memories:
            with memory.reading() as file:
                ledgers.append(file.document().ledger)
        return len(ledgers[0].by_name()) == classes and all(each == ledgers[0] for each in ledgers)

    with contextlib.ExitStack() as stack:
        for number, memory in enumerate(memories):
            stack.enter_context(Fleet(broker.address, "many", memory.path))
            teach(memory, [f"first {number}"], rng)
        until(lambda: agree(count))
        broker.stop()
        for number, memory in enumerate(memories):  # All teach, and some edit, while it is away.
            teach(memory, [f"second {number}", "common"], rng)
            if number % 10 == 0:
                memory.forget(f"first {number + 1}")
                memory.rename("first 2", f"renamed by {number}")
        broker.start()
        with traffic(broker, "many") as sizes:
            seconds = until(lambda: agree(2 * count + 1 - len(range(0, count, 10))), 600)
        print(
            f"{count} devices agree {seconds:.1f} s after a restart; {sum(sizes) / 1e6:.1f} MB sent"
        )
        teach(memories[0], ["late"], rng)
        seconds = until(lambda: all("late" in [c.name for c in m.classes] for m in memories))
        print(f"One more lesson is in all {count} files after {seconds:.2f} s")


def large_memory(folder, broker, count, rng):
    full, empty = Memory(folder / "full.edge"), Memory(folder / "empty.edge")
    teach(full, [f"part {number}" for number in range(count)], rng)
    for title, memory in (("Sending", full), ("Catching up on", empty), ("Rejoining with", empty)):
        start = time.perf_counter()
        with Fleet(broker.address, "large", memory.path) as fleet:
            fleet.wait()
        print(f"{title} {len(memory.classes)} classes: {time.perf_counter() - start:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video")
    parser.add_argument("--devices", type=int, default=50, help="a multiple of ten")
    parser.add_argument("--classes", type=int, nargs="+", default=[1000])
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    for run in (
        partial(two_benches, video=args.video),
        partial(many_devices, count=args.devices, rng=rng),
        *(partial(large_memory, count=count, rng=rng) for count in args.classes),
    ):
        with tempfile.TemporaryDirectory() as scratch, mosquitto(Path(scratch)) as broker:
            run(Path(scratch), broker)


if __name__ == "__main__":
    main()
