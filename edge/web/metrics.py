"""The running program as Prometheus metrics."""

import threading
from collections import Counter
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from edge.live import Live, Station
from edge.web.streams import Stream

_GAUGES = {
    "frames_per_second": ("The recent rate of recognition.", []),
    "camera_up": ("Whether frames are coming.", []),
    "in_view": ("Objects in view.", ["name"]),
    "zone_state": ("1 for the state that a zone is in, and 0 for its others.", ["zone", "name"]),
    "zone_count": ("Objects in a zone.", ["zone", "name"]),
    "zone_missing": ("Objects that a zone expects and lacks.", ["zone"]),
    "zone_extra": ("Objects that a zone holds and does not expect.", ["zone"]),
    "line_net": ("Crossings of a line, forward less backward.", ["line", "name"]),
}
_COUNTERS = {
    "frames": ("Frames processed.", ["kind"]),
    "appearances": ("Times that each class appeared.", ["name"]),
    "lessons": ("Lessons and corrections, as they ended.", ["status"]),
    "busy_seconds": ("Time spent on frames.", []),
}
"""Each camera's own, with their meanings and labels."""


def registry_for(live: Live, video: Stream) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_Readings(live, video))
    ProcessCollector(registry=registry)
    return registry


class _Readings(Collector):
    def __init__(self, live: Live, video: Stream) -> None:
        self._live, self._video = live, video

    def collect(self) -> Iterator[Metric]:
        live, state = self._live, self._live.state()
        gauges = {
            "classes": ("Classes known.", len(state["classes"])),
            "memory_readable": ("Whether the memory file can be read.", not state["problem"]),
            "memory_notices": ("Matters such as a damaged class.", len(state["notices"])),
            "viewers": ("Clients watching the video.", self._video.clients),
            "threads": ("Python threads.", threading.active_count()),
        }
        if broker := state["broker"]:
            gauges["broker_connected"] = "Whether the broker answers.", broker["connected"]
        for name, (meaning, value) in gauges.items():
            yield GaugeMetricFamily(f"edge_learn_{name}", meaning, float(value))
        if live.fleet:
            refused = "Fleet messages that could not be used."
            yield CounterMetricFamily("edge_learn_fleet_refused", refused, live.fleet.refused)

        several = len(live.stations) > 1
        families: dict[str, GaugeMetricFamily | CounterMetricFamily] = {}
        for name, (meaning, labels) in (_GAUGES | _COUNTERS).items():
            kind = GaugeMetricFamily if name in _GAUGES else CounterMetricFamily
            labels = labels + ["camera"] * several
            families[name] = kind(f"edge_learn_{name}", meaning, labels=labels)
        for camera, station in live.stations.items():
            for name, labels, amount in _samples(station):
                families[name].add_metric(labels + [camera] * several, float(amount))
        yield from families.values()


def _samples(station: Station) -> Iterator[tuple[str, list[str], float]]:
    tally, summary, lost = station.tally, station.summary(), station.camera.lost
    yield "frames_per_second", [], 0 if lost else tally.rate
    yield "camera_up", [], not lost
    yield "busy_seconds", [], tally.busy
    for metric, counts in {
        "frames": {"embedded": tally.frames - tally.carried, "carried": tally.carried},
        "in_view": Counter(each["name"] for each in summary["objects"]),
        "appearances": dict(tally.appearances),
        "lessons": dict(tally.lessons),
    }.items():
        yield from ((metric, [label], count) for label, count in counts.items())
    for zone, found in summary["zones"].items():
        table = summary["layout"]["zones"][zone]
        for name in table.get("states", ()):
            yield "zone_state", [zone, name], name == found["label"]
        if found["counts"] is not None:
            for name, count in (
                dict.fromkeys(table.get("expect", ()), 0) | found["counts"]
            ).items():
                yield "zone_count", [zone, name], count
            for fault in ("missing", "extra") if "expect" in table else ():
                yield f"zone_{fault}", [zone], sum(found[fault].values())
    for line, nets in summary["lines"].items():
        yield from (("line_net", [line, name], net) for name, net in nets.items())
