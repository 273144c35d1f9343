import json
import signal
import subprocess
import sys
from functools import partial

import pytest

from edge.events import KEPT, Journal
from edge.fleet import Announcer, Broker

DEVICE = """
import sys
from edge.events import Journal
from edge.fleet import Announcer, Broker

with Announcer(Broker(sys.argv[1]), Journal("bench")):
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
    with Announcer(Broker(broker.address), journal) as announcer:
        until(lambda: announcer.problem)
        journal.add([{"event": "appeared", "name": str(number)} for number in range(3 * KEPT)])
        broker.start()
        with broker.spy() as (_, heard):
            state = json.loads(until(lambda: dict(heard).get(f"{root}/state")))
        assert state == {"name": str(3 * KEPT - 1), "camera_lost": False}
        assert dict(heard)[f"{root}/status"] == b"online"
    numbers = [json.loads(payload)["id"] for topic, payload in heard if topic.endswith("/events")]
    assert numbers == list(range(3 * KEPT - len(numbers) + 1, 3 * KEPT + 1))
