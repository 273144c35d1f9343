"""Tells the broker what this device sees, and tells Home Assistant where to find that."""

import contextlib
import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from edge.events import Journal
from edge.fleet.broker import ROOT, Broker, topic_level
from edge.fleet.discovery import entities, mark
from edge.fleet.link import Link, LostError

DISCOVERY = "homeassistant"
RETAINED = "state", "objects", "zones", "lines"

type Summaries = Mapping[str, Mapping[str, Any]]
"""By camera: its `layout`, and a payload for each of the topics that are retained."""


class Announcer:
    """Publishes events and summaries while entered. Class names travel only inside JSON."""

    def __init__(
        self, broker: Broker, journal: Journal, summaries: Callable[[], Summaries]
    ) -> None:
        self.broker, self._journal, self._summaries = broker, journal, summaries
        self._root = f"{ROOT}/devices/{topic_level(journal.device)}"
        self._retained: dict[str, str | None] = {}
        """What the broker has been given. None where it may have lost that."""
        self._discovery: tuple[object, dict[str, str]] = None, {}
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
                self._retained = dict.fromkeys(self._retained)
            for event in self._journal.after(seen, 0 if fresh else 0.2):
                self._link.publish(self._topic("events"), json.dumps(event), retain=False)
                seen = event["id"]
            self._retain(self._wanted(self._summaries()))

    def _retain(self, wanted: dict[str, str]) -> None:
        """Publish what differs, and clear what is no longer wanted. A full queue gets it later."""
        for topic in self._retained.keys() - wanted.keys():
            if self._link.publish(topic, ""):
                del self._retained[topic]
        for topic, payload in wanted.items():
            if payload != self._retained.get(topic) and self._link.publish(topic, payload):
                self._retained[topic] = payload

    def _wanted(self, summaries: Summaries) -> dict[str, str]:
        layouts = {camera: summary["layout"] for camera, summary in summaries.items()}
        if layouts != self._discovery[0]:
            self._discovery = layouts, dict(self._configs(layouts))
        wanted = self._discovery[1] | {self._topic("status"): "online"}
        for place, (camera, summary) in enumerate(summaries.items()):
            for leaf in RETAINED:
                wanted[self._of_camera(place, camera, leaf)] = json.dumps(summary[leaf])
        return wanted

    def _of_camera(self, place: int, camera: str, leaf: str) -> str:
        """The first camera speaks as the device, so that adding another disturbs no listener."""
        return self._topic(f"cameras/{quote(camera, safe='')}/{leaf}" if place else leaf)

    def _configs(self, layouts: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        device = self._journal.device
        node = f"edge_learn_{mark(device)}"
        shared = {
            "availability_topic": self._topic("status"),
            "device": {
                "identifiers": [node],
                "name": device,
                "model": "edge-learn",
                "sw_version": version("edge-learn"),
            },
            "origin": {"name": "edge-learn"},
        }
        for place, (camera, layout) in enumerate(layouts.items()):
            for kind, own_id, reads, own in entities(layout):
                leaf = f"{mark(camera)}_{own_id}" if place else own_id
                topic = self._of_camera(place, camera, reads)
                config = own | shared | {"unique_id": f"{node}_{leaf}", "state_topic": topic}
                if "json_attributes_template" in own:
                    config["json_attributes_topic"] = topic
                if len(layouts) > 1:
                    config["name"] = f"{camera}: {own['name']}"
                yield f"{DISCOVERY}/{kind}/{node}/{leaf}/config", json.dumps(config)
