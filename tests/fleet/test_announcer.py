import json
import signal
import subprocess
import sys
from functools import partial

import pytest

from edge.events import KEPT, Journal
from edge.fleet import Announcer, Broker

EMPTY = {
    "state": {"name": None, "camera_lost": False},
    "objects": [],
    "zones": {},
    "lines": {},
    "layout": {"zones": {}, "lines": {}},
}
DEVICE = """
import sys
from edge.events import Journal
from edge.fleet import Announcer, Broker

with Announcer(Broker(sys.argv[1]), Journal("bench"), dict):
    sys.stdin.read()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_the_will_of_a_crashed_run_does_not_outlast_the_restart(broker, until):
    """A stopped process keeps its connection open, as one that has lost its power does."""
    command = [sys.executable, "-c", DEVICE, broker.address]
    status, start = (
        "edge-learn/devices/bench/status",
        partial(subprocess.Popen, stdin=subprocess.PIPE),
    )
    with broker.spy(status) as (_, heard), start(command) as crashed:
        until(lambda: heard)
        crashed.send_signal(signal.SIGSTOP)
        with start(command):
            try:
                until(lambda: heard.count((status, b"online")) == 2)
            finally:
                crashed.kill()
            crashed.wait()
            assert broker.retained()[status] == b"online"


def test_after_a_long_outage_the_device_is_online_and_its_events_come_in_order(broker, until):
    journal, root = Journal("bench"), "edge-learn/devices/bench"
    broker.stop()
    with Announcer(Broker(broker.address), journal, lambda: {"one": EMPTY}) as announcer:
        until(lambda: announcer.problem)
        journal.add([{"event": "appeared", "name": str(number)} for number in range(3 * KEPT)])
        broker.start()
        with broker.spy() as (_, heard):
            state = json.loads(until(lambda: dict(heard).get(f"{root}/state")))
        assert state == EMPTY["state"]
        assert dict(heard)[f"{root}/status"] == b"online"
    numbers = [json.loads(payload)["id"] for topic, payload in heard if topic.endswith("/events")]
    assert numbers == list(range(3 * KEPT - len(numbers) + 1, 3 * KEPT + 1))


def test_home_assistant_reads_each_cameras_zones_and_lines_whatever_their_names(broker, until):
    templates = pytest.importorskip("jinja2.sandbox").ImmutableSandboxedEnvironment()
    odd = 'a/+"] }} {{ 7 \\ 🙂'
    tray = {"label": "open", "counts": {"bolt": 3, "nut": 1}, "missing": {"bolt": 1}, "extra": {}}
    layout = {"zones": {odd: {"states": ["open"], "expect": {"bolt": 4}}}, "lines": {"get": {}}}
    busy = EMPTY | {"zones": {odd: tray}, "lines": {"get": {"bolt": 5}}, "layout": layout}
    cameras = {"one": EMPTY | {"objects": [{"name": "mug", "track": 4}]}, "b/#": busy}

    def shown():
        retained, values = broker.retained(), {}
        for topic in (each for each in retained if each.startswith("home") and retained[each]):
            config = json.loads(retained[topic])
            payload = {"value_json": json.loads(retained.get(config["state_topic"], "{}"))}
            values[config["name"]] = templates.from_string(config["value_template"]).render(payload)
            attributes = templates.from_string(config.get("json_attributes_template", "{}"))
            assert isinstance(json.loads(attributes.render(payload)), dict)
        return values

    zone = [f"b/#: {odd}{ending}" for ending in ("", " count", " contents")]
    with Announcer(Broker(broker.address), Journal("bench"), cameras.copy):
        until(lambda: "edge-learn/devices/bench/cameras/b%2F%23/lines" in broker.retained())
        values = shown()
        assert [values[name] for name in zone] == ["open", "4", "ON"]
        assert (values["b/#: get crossings"], values["one: Objects in view"]) == ("5", "1")
        cameras["b/#"] = busy | {"zones": {odd: dict.fromkeys(tray)}}
        until(lambda: set(map(shown().get, zone)) == {"None"})
        cameras["b/#"] = EMPTY
        until(lambda: len(shown()) == 8)
