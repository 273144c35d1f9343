"""Tells the broker what this device sees, and tells Home Assistant where to find that."""

import contextlib
import hashlib
import json
import threading
import time
from importlib.metadata import version
from typing import Any

from edge.events import Event, Journal
from edge.fleet.broker import ROOT, Broker, topic_level
from edge.fleet.link import Link, LostError

DISCOVERY = "homeassistant"

_ENTITIES: dict[str, dict[str, Any]] = {
    "sensor/object": {"name": "Object", "value_template": "{{ value_json.name }}"},
    "binary_sensor/present": {
        "name": "Known object in view",
        "value_template": "{{ 'OFF' if value_json.name is none else 'ON' }}",
    },
    "binary_sensor/camera": {
        "name": "Camera",
        "device_class": "connectivity",
        "entity_category": "diagnostic",
        "value_template": "{{ 'OFF' if value_json.camera_lost else 'ON' }}",
    },
}


class Announcer:
    """Publishes a journal's events while entered. Class names travel only inside JSON."""

    def __init__(self, broker: Broker, journal: Journal) -> None:
        self.broker, self._journal = broker, journal
        self._root = f"{ROOT}/devices/{topic_level(journal.device)}"
        self._state: dict[str, Any] = {"name": None, "camera_lost": False}
        self._new_connection = threading.Event()
        will = self._topic("status"), "offline"
        self._link = Link(broker, "events", self._new_connection.set, will=will)
        self._thread = threading.Thread(target=self._run, name="announcer", daemon=True)

    def __enter__(self) -> Announcer:
        self._link.__enter__()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._journal.close()
        self._thread.join()
        with contextlib.suppress(LostError):
            self._link.delivered(self._link.publish(self._topic("status"), "offline"), 2)
        self._link.__exit__()

    @property
    def connected(self) -> bool:
        return self._link.connected

    @property
    def problem(self) -> str | None:
        return self._link.problem

    def _topic(self, leaf: str) -> str:
        return f"{self._root}/{leaf}"

    def _run(self) -> None:
        """While the broker is away, events wait in the journal."""
        seen, last = 0, False
        while not last:
            last = self._journal.closed
            if not self._link.connected:
                time.sleep(0.1)
                continue
            if fresh := self._new_connection.is_set():
                self._new_connection.clear()
                self._introduce()
            events = self._journal.after(seen, 0 if fresh else 0.2)
            for event in events:
                self._link.publish(self._topic("events"), json.dumps(event), retain=False)
                seen, self._state = event["id"], _state_after(event)
            if events or fresh:
                self._link.publish(self._topic("state"), json.dumps(self._state))

    def _introduce(self) -> None:
        """A broker that has restarted may have lost all that was retained."""
        device = self._journal.device
        node = f"edge_learn_{hashlib.sha256(device.encode()).hexdigest()[:12]}"
        for entity, own in _ENTITIES.items():
            kind, leaf = entity.split("/")
            config = own | {
                "unique_id": f"{node}_{leaf}",
                "state_topic": self._topic("state"),
                "availability_topic": self._topic("status"),
                "device": {
                    "identifiers": [node],
                    "name": device,
                    "model": "edge-learn",
                    "sw_version": version("edge-learn"),
                },
                "origin": {"name": "edge-learn"},
            }
            self._link.publish(f"{DISCOVERY}/{kind}/{node}/{leaf}/config", json.dumps(config))
        self._link.publish(self._topic("status"), "online")


def _state_after(event: Event) -> dict[str, Any]:
    name = event["name"] if event["event"] == "appeared" else None
    return {"name": name, "camera_lost": event["event"] == "camera_lost"}
