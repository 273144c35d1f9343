"""Devices with made-up features, and a real broker."""

import contextlib
import json
import zlib

import numpy as np
import pytest

from edge import EdgeError
from edge.fleet import exchange


def test_lessons_renames_forgets_and_undoing_reach_every_device(device, level):
    a, b, c = (device().join() for _ in range(3))
    a.learn("mug", 1)
    assert level(a, b, c) == {"mug": 20}
    b.learn("mug", 2, frames=5)
    c.rename("mug", "cup/#+ <é>")
    assert level(a, b, c) == {"cup/#+ <é>": 25}
    a.learn("cup/#+ <é>", 3, frames=7)
    assert level(a, b, c) == {"cup/#+ <é>": 32}
    b.forget("cup/#+ <é>")
    assert level(a, b, c) == {}
    b.undo()
    assert level(a, b, c) == {"cup/#+ <é>": 32}
    assert a.undo() == 'teaching "cup/#+ <é>"'  # What came from others is not its to undo.
    assert level(a, b, c) == {"cup/#+ <é>": 25}


def test_a_new_device_catches_up_though_the_teacher_is_off(device, level):
    teacher = device().join()
    for seed in range(5):
        teacher.learn(f"part {seed}", seed)
    expected = level(teacher)
    teacher.leave()
    assert level(device().join()) == expected
    assert level(device().join("another fleet")) == {}


def test_a_lesson_that_ends_as_the_program_stops_is_sent(device, level):
    a = device().join()
    level(a)
    a.learn("mug", 1)
    a.leave()
    assert level(device().join()) == {"mug": 20}


def test_a_forgotten_class_leaves_the_broker_and_does_not_come_back(device, level, broker):
    a, b, c = (device().join() for _ in range(3))
    look = a.learn("secret", 1)
    level(a, b, c)
    old = broker.retained()
    assert look in old.values()
    b.leave()
    c.rename("secret", "hidden")
    level(a, c)
    a.forget("hidden")
    level(a, c)
    left = b"".join(broker.retained().values())
    assert not any(trace in left for trace in (look, b"secret", b"hidden"))

    c.undo()  # its rename
    b.rename("secret", "later")
    broker.start()
    with broker.spy() as (client, _):
        for topic, payload in [*old.items()] * 2:
            client.publish(topic, payload, 1, retain=True).wait_for_publish()
    assert level(b.join(), a, c, device().join()) == {}


def test_a_broker_that_lost_everything_is_filled_again_by_any_device(device, level, broker):
    a, b = device().join(), device().join()
    a.learn("mug", 1)
    level(a, b)
    a.leave()
    broker.stop()
    b.learn("pen", 2)
    broker.start()
    assert level(b, device().join()) == {"mug": 20, "pen": 20}


def test_only_what_is_missing_travels(device, level, broker, until):
    a, b = device().join(), device().join()
    a.learn("mug", 1)
    level(a, b)
    with broker.spy() as (_, heard):
        heard.clear()
        second = a.learn("mug", 2)
        level(a, b)
        b.leave()
        level(a, b.join())
        until(lambda: second in dict(heard).values())
    assert [payload for topic, payload in heard if "/looks/" in topic] == [second]


def test_a_lesson_whose_looks_are_gone_is_sent_again(device, level, broker, monkeypatch):
    monkeypatch.setattr(exchange, "FETCH_SECONDS", 0.5)
    a = device().join()
    a.learn("mug", 1)
    level(a)
    with broker.spy("edge-learn/fleets/+/looks/#") as (client, heard):
        client.publish(heard[0][0], b"", 1, retain=True).wait_for_publish()
    assert level(a, device().join()) == {"mug": 20}


def test_a_lost_memory_file_is_filled_again(device, level):
    a = device().join()
    a.learn("mug", 1)
    level(a)
    a.path.unlink()
    assert level(a) == {"mug": 20}


@pytest.mark.parametrize("seed", range(3))
def test_any_history_with_outages_ends_the_same_everywhere(device, level, broker, seed):
    rng, devices = np.random.default_rng(seed), [device().join() for _ in range(4)]
    off = set()
    for step in range(60):
        one = devices[rng.integers(4)]
        name, new = map(str, rng.choice(list("abcd"), 2))
        action = rng.choice(["teach"] * 4 + ["forget", "rename", "undo", "switch", "settle"])
        with contextlib.suppress(EdgeError):  # no such class, a taken name, nothing to undo
            if action == "teach":
                one.learn(name, step)
            elif action == "switch":
                one.join() if one in off else one.leave()
                off ^= {one}
            elif action == "settle" and one not in off:
                one.fleet.wait(60)
            elif action != "settle":
                getattr(one, action)(*{"forget": [name], "rename": [name, new], "undo": []}[action])
        if step == 40:
            broker.start()
    devices[0].learn("last", 99)
    for one in off:
        one.join()
    assert level(*devices, device().join())["last"] == 20


def test_a_newcomer_with_another_backbone_is_the_one_blamed(device, level, broker, monkeypatch):
    a, laptop = device().join(), device("resnet18@64")
    a.learn("mug", 1)
    level(a)
    before = broker.retained()
    monkeypatch.setattr("time.time_ns", lambda: 0)
    for seed in range(3):
        laptop.learn(f"part {seed}", seed)
    with pytest.raises(EdgeError, match=r"fleet uses backbone .*@128.*taught with .*@64"):
        laptop.join().fleet.wait(60)
    assert (level(a), a.fleet.problem, broker.retained()) == ({"mug": 20}, None, before)


def test_a_fleet_keeps_its_backbone_when_a_newcomer_is_first_to_an_empty_broker(
    device, level, broker, until
):
    a, laptop = device().join(), device("resnet18@64")
    a.learn("mug", 1)
    level(a)
    a.leave()
    broker.start()
    laptop.learn("pen", 2)
    level(laptop.join())
    assert (level(a.join()), a.fleet.problem) == ({"mug": 20}, None)
    assert "fleet uses backbone" in until(lambda: laptop.fleet.problem)


def test_any_device_restores_and_a_purge_reaches_all(device, level, until):
    a, b = device().join(), device().join()
    look = a.learn("secret", 1)
    level(a, b)
    b.forget("secret")
    assert level(a, b) == {}
    a.restore("secret")
    assert level(a, b) == {"secret": 20}
    a.forget("secret")
    level(a, b)
    b.leave()
    a.purge()
    level(a, b.join())
    until(lambda: not b.history().removed)  # The classes in use were level before the purge came.
    for data in (a.path.read_bytes(), b.path.read_bytes()):
        assert look[-200:-160] not in data
        assert b"secret" not in data


def test_a_damaged_class_is_repaired_or_named(device, level, damage, broker):
    a, b = device().join(), device().join()
    shared = a.learn("mug", 1)
    level(a, b)
    a.leave()
    broker.start()
    damage(a, shared)
    damage(a, a.learn("pen", 2))
    a.learn("box", 3)
    level(b)
    a.join().fleet.wait(60)
    assert [a.fleet.problem] == a.notices()
    assert '"pen" is damaged' in a.fleet.problem
    a.forget("pen")
    assert (level(a, b), a.fleet.problem) == ({"box": 20, "mug": 20}, None)


def test_each_record_of_protocol_1_is_ignored_and_answered(device, level, broker, until, caplog):
    """A device on protocol 1 says to upgrade once it finds as many records of another."""
    a = device().join()
    level(a)
    old = {
        "protocol": 1,
        "backbone": a.backbone,
        "name": {"generation": 0, "stamp": 1, "name": "x"},
    }
    with broker.spy() as (client, heard):
        for key in ("a" * 16, "b" * 16):
            topic = f"edge-learn/fleets/workshop/ledger/{zlib.crc32(key.encode()) % 64}/name/{key}"
            client.publish(topic, json.dumps(old), 1, retain=True)
        until(lambda: len(heard) == 4)
    assert sorted(json.loads(payload)["protocol"] for _, payload in heard) == [1, 1, 2, 2]
    assert (level(a), a.fleet.problem) == ({}, None)
    assert "Upgrade edge-learn on that device" in caplog.text
