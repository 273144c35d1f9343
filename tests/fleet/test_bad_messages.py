import json
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from edge.fleet import records
from edge.fleet.link import MAX_PACKET_BYTES
from edge.fleet.mirror import Mirror
from edge.fleet.plan import Plan
from edge.fleet.records import Topics, Version
from edge.memory import Memory
from edge.memory.ledger import Entry, Name, Part
from edge.memory.looks import Look
from edge.memory.records import digest

TOPICS, BACKBONE = Topics("workshop"), "resnet18.tv_in1k@128"


def messages(look, identifier):
    """All that a device would send for a new class with this look."""
    part = Part(1, "d" * 24, {identifier: (1, 20)}, (digest(look),))
    record = records.encode(Version(identifier, Entry(Name(1, "thing"), (part,))), BACKBONE)
    return {TOPICS.of(record): record, TOPICS.looks + digest(look): look}


def spoiled(record):
    look = Look.decode(record)
    good = look.views["object"]
    for change in (
        {"centre": good.centre * np.nan},
        {"centre": good.centre * 1000},
        {"directions": good.directions * np.inf},
        {"directions": np.tile(good.directions, (2, 1))},
        {"centre": good.centre[:7], "directions": good.directions[:, :7]},
        {"leftover": float("nan")},
        {"leftover": 1e6},
        {"count": 1e8},
    ):
        yield replace(look, views={"object": replace(good, **change)}).encode()
    for change in (
        {"views": {"x": good}},
        {"traits": {"bar": float("nan")}},
        {"scene_weight": 0.5},
        {"corrected": 2**60},
    ):
        yield replace(look, **change).encode()
    yield b"\x91" * 100_000


def test_bad_messages_are_refused_and_change_no_class(device, level, broker, until, contents):
    a = device().join()
    good = a.learn("mug", 1)
    level(a)
    before, retained = contents(a), broker.retained()
    name = next(topic for topic in retained if b'"mug"' in retained[topic])
    record = json.loads(retained[name])
    payloads = [b"{", b"\xff", b"[" * 7000, b" " * records.MAX_RECORD_BYTES + retained[name]]
    for change in (
        *({"name": each} for each in ([2**62 - 1, "x"], [1, "a\x1b"], [1, "x" * 201], [1, ""])),
        {"marks": {"?": [0, 1, 0]}},
        {"marks": {"0" * 16: [0, 9, 0]}},
    ):
        payloads.append(json.dumps(record | {"entry": record["entry"] | change}).encode())
    bad = [(TOPICS.of(payload), payload) for payload in payloads]
    bad += [(name + "/more", retained[name]), (name, retained[name].replace(b"mug", b"bug"))]
    looks = list(spoiled(good))
    with broker.spy("nothing") as (client, _):
        for topic, payload in [*bad, (name, bytes(MAX_PACKET_BYTES))]:
            client.publish(topic, payload, 1).wait_for_publish()
        for number, look in enumerate(looks):
            for topic, payload in messages(look, f"{number:016x}").items():
                client.publish(topic, payload, 1, retain=True).wait_for_publish()
        until(lambda: a.fleet.refused >= len(bad) + len(looks))
        level(a)
        assert contents(a) == before

        for topic, payload in messages(good, "f" * 16).items():  # The same, but sound.
            client.publish(topic, payload, 1, retain=True).wait_for_publish()
    until(lambda: a.frames == {"mug": 20, "thing": 20})


@pytest.mark.parametrize("seed", range(4))
def test_fuzzed_messages_are_refused_or_sound(seed, tmp_path, teach_features, mutate):
    rng = np.random.default_rng(seed)
    good = teach_features(Memory(tmp_path / "a.edge"), "mug", 1, frames=3, width=8)
    mirror, kept = Mirror(TOPICS, BACKBONE, {"object": 8, "scene": 8}), 0
    for _ in range(500):
        look = mutate(good, msgspec.msgpack, rng)
        mirror.expect([digest(look)])
        record, _ = messages(look, "a" * 16).values()
        record = mutate(record, msgspec.json, rng)
        mirror.receive(TOPICS.of(record), record)
        mirror.receive(TOPICS.looks + digest(look), look)
        for entry in Plan.between({}, mirror.versions()).wanted.values():
            assert msgspec.json.decode(msgspec.json.encode(entry), type=Entry) == entry
        mirror.receive(TOPICS.of(record), b"")
        for record in mirror.looks().values():
            kept += 1
            assert np.abs(Look.decode(record).views["object"].centre).max() < 2
    assert kept > 10
    assert mirror.refused > 500


def test_a_name_is_one_topic_level_with_no_wildcard():
    topic = Topics("a/b+#$ é").of(b"")
    assert topic.split("/")[2] == "a%2Fb%2B%23%24%20%C3%A9"
