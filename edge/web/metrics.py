"""The running program as Prometheus metrics."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from edge.live import Live
from edge.web.streams import Stream


def registry_for(live: Live, video: Stream) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_Readings(live, video))
    ProcessCollector(registry=registry)
    return registry


class _Readings(Collector):
    def __init__(self, live: Live, video: Stream) -> None:
        self._live, self._video = live, video

    def collect(self) -> Iterator[Metric]:
        live, tally, state = self._live, self._live.tally, self._live.state()
        gauges = {
            "frames_per_second": ("The recent rate of recognition.", state["fps"]),
            "classes": ("Classes known.", len(state["classes"])),
            "camera_up": ("Whether frames are coming.", not live.camera.lost),
            "memory_readable": ("Whether the memory file can be read.", not state["problem"]),
            "memory_notices": ("Matters such as a damaged class.", len(state["notices"])),
            "viewers": ("Clients watching the video.", self._video.clients),
            "threads": ("Python threads.", threading.active_count()),
        }
        if broker := state["broker"]:
            gauges["broker_connected"] = "Whether the broker answers.", broker["connected"]
        for name, (meaning, value) in gauges.items():
            yield GaugeMetricFamily(f"edge_learn_{name}", meaning, float(value))
        in_view = GaugeMetricFamily("edge_learn_in_view", "Objects in view.", labels=["name"])
        for name, count in Counter(live.presence.present.copy().values()).items():
            in_view.add_metric([name], count)
        yield in_view

        frames = {"embedded": tally.frames - tally.carried, "carried": tally.carried}
        yield _counter("frames", "Frames processed.", "kind", frames)
        yield _counter("appearances", "Times that each class appeared.", "name", tally.appearances)
        yield _counter(
            "lessons", "Lessons and corrections, as they ended.", "status", tally.lessons
        )
        yield CounterMetricFamily("edge_learn_busy_seconds", "Time spent on frames.", tally.busy)
        if live.fleet:
            refused = "Fleet messages that could not be used."
            yield CounterMetricFamily("edge_learn_fleet_refused", refused, live.fleet.refused)


def _counter(name: str, meaning: str, label: str, counts: Mapping[str, int]) -> Metric:
    family = CounterMetricFamily(f"edge_learn_{name}", meaning, labels=[label])
    for value, count in dict(counts).items():
        family.add_metric([value], count)
    return family
