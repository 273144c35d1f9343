import contextlib
import getpass
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from edge.learner import Summary
from edge.learner.arrays import unit
from edge.memory import Setup, Taught
from edge.memory.looks import CLIP, Look

MADE_UP = Setup("net@1", "net@1", "dyson", 0)

# The developer's own settings must not aim a test at their memory or their broker.
for variable in [name for name in os.environ if name.startswith("EDGE_LEARN_")]:
    if variable not in ("EDGE_LEARN_CACHE", "EDGE_LEARN_DATA"):
        del os.environ[variable]

# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of real footage and photos; tests that need it skip without it."""
    folder = Path(os.environ.get("EDGE_LEARN_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set EDGE_LEARN_DATA to the folder of real footage")
    return folder


@pytest.fixture(scope="session")
def until():
    """Wait for a condition, and return its value."""

    def wait(condition):
        deadline = time.monotonic() + 60
        while not (outcome := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return outcome

    return wait


@pytest.fixture(scope="session")
def teach_features():
    """Teach made-up features that a seed or `rows` gives, and return the look as it is stored."""

    def run(memory, name, seed, frames=20, setup=MADE_UP, width=96, rows=None):
        if rows is None:
            rng = np.random.default_rng(seed)
            rows = rng.normal(size=width) + 0.3 * rng.normal(size=(frames, width))
        look = Look(CLIP, 0.0, 1.0, {"object": Summary.of(unit(rows))})
        memory.teach(setup, [Taught(name, len(rows), [look])])
        return look.encode()

    return run


@pytest.fixture(scope="session")
def contents():
    """Return all that decides a memory's answers: each class's frames and looks."""

    def read(memory):
        with memory.reading() as file:
            ledger = file.document().ledger
            looks = {
                name: sorted(
                    file.look(look) for key in keys for look in ledger.entries[key].looks()
                )
                for name, keys in ledger.by_name().items()
            }
        return {info.name: (info.frames, looks[info.name]) for info in ledger.classes()}

    return read


@pytest.fixture(scope="session")
def damage():
    """Flip a bit of a stored look, wherever SQLite has put it."""

    def flip(memory, look):
        data = bytearray(memory.path.read_bytes())
        pieces = (look[start : start + 32] for start in range(200, len(look), 32))
        data[data.index(next(piece for piece in pieces if data.count(piece) == 1))] ^= 1
        memory.path.write_bytes(data)

    return flip


class Mosquitto:
    """A real broker on loopback. It keeps nothing across a restart."""

    def __init__(self, program, folder, until):
        self.program, self.folder, self.until, self.process = program, folder, until, None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address = f"mqtt://127.0.0.1:{self.port}"

    def start(self, settings="allow_anonymous true"):
        self.stop()
        config = f"user {getpass.getuser()}\nlistener {self.port} 127.0.0.1\n{settings}\n"
        (self.folder / "mosquitto.conf").write_text(config)
        command = [self.program, "-c", "mosquitto.conf"]
        self.process = subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True)
        assert any(line.endswith(" running\n") for line in self.process.stderr)
        threading.Thread(target=self.process.stderr.read, daemon=True).start()

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    @contextlib.contextmanager
    def spy(self, topic="#"):
        """Yield a client that has had what is retained, and the (topic, payload) pairs it gets."""
        client, heard, answers = Client(CallbackAPIVersion.VERSION2), [], []
        client.on_message = lambda _, __, message: heard.append((message.topic, message.payload))
        client.on_subscribe = lambda *_: answers.append(True)
        client.connect("127.0.0.1", self.port)
        client.loop_start()
        for count, wanted in enumerate([topic, "nothing"]):
            client.subscribe(wanted)
            self.until(lambda count=count: len(answers) > count)
        yield client, heard
        client.disconnect()
        client.loop_stop()

    def retained(self):
        with self.spy() as (_, heard):
            return dict(heard)


@pytest.fixture
def broker(tmp_path, until):
    program = shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin")
    broker = Mosquitto(program or pytest.skip("needs mosquitto"), tmp_path, until)
    broker.start()
    yield broker
    broker.stop()


@pytest.fixture(scope="session")
def mutate():
    """Spoil a record: flip or cut its bytes, or put an odd value anywhere in its structure."""
    odd = [
        None,
        True,
        -1,
        0,
        0.5,
        2**53 + 1,
        2**63 - 1,
        1e300,
        "",
        "x",
        "0" * 16,
        "\0",
        [],
        [""],
        {},
    ]

    def run(record, codec, rng):
        place = rng.integers(len(record))
        if (kind := rng.integers(5)) == 0:
            return record[:place]
        if kind == 1:
            return record[:place] + bytes([rng.integers(256)]) + record[place + 1 :]
        node = root = codec.decode(record)
        while True:
            keys = list(node) if isinstance(node, dict) else range(len(node))
            key = keys[rng.integers(len(keys))]
            if not (isinstance(node[key], dict | list) and node[key]) or rng.random() < 0.15:
                break
            node = node[key]
        if kind == 2:
            del node[key]
        else:
            node[key] = odd[rng.integers(len(odd))]
        return codec.encode(root)

    return run
