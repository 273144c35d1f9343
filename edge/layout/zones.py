"""What one zone holds and what state it is in, and the events when either changes."""

import json
import math
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING

from edge.events import LEAVE_SECONDS, Event
from edge.layout.reading import ZoneReading
from edge.layout.shapes import Zone
from edge.layout.states import State
from edge.results import Detection
from edge.sources import Frame
from edge.track.steady import Steady

if TYPE_CHECKING:
    from edge.recogniser import Recogniser


class Post:
    """One zone on video."""

    def __init__(
        self, name: str, zone: Zone, recogniser: Recogniser, executor: Executor | None
    ) -> None:
        self.name, self.zone = name, zone
        self._recogniser, self._executor = recogniser, executor
        self._told: dict[str, str | None] = {}
        self.restart()

    def restart(self) -> None:
        """Forget the frames so far, but not what has been told."""
        self._state = State(self._recogniser, self.zone.states, self._executor)
        self._contents = Steady(1.2 * LEAVE_SECONDS, math.inf)
        self._started = math.inf

    def update(
        self, frame: Frame, objects: Sequence[Detection], seconds: float
    ) -> tuple[ZoneReading, list[Event]]:
        zone, events, state = self.zone, [], None
        self._started = min(self._started, seconds)
        if zone.states:
            fits = zone.fits(frame.size)
            state = self._state.update(zone.crop(frame), seconds) if fits else (None, 0.0)
        reading = ZoneReading.of(zone, objects, *state or (None, 0.0))
        previous = self._told.get("label")
        if state and self._is_news("label", reading.label):
            fields = {"label": reading.label, "score": reading.score, "previous": previous}
            events.append({"event": "zone_state", "zone": self.name, **fields})
        if zone.expect is not None or not zone.states:
            events += self._count(reading, seconds)
        return reading, events

    def _count(self, reading: ZoneReading, seconds: float) -> list[Event]:
        """Tell of contents that have prevailed for a second, so that a passing hand is no news."""
        fields = {key: vars(reading)[key] for key in ("counts", "missing", "extra")}
        contents = json.dumps(fields)
        if seconds - self._started < LEAVE_SECONDS / 2:  # The first search may not be in yet.
            return []
        self._contents.update(((contents, 1.0),), seconds, threshold=0.1)
        if self._contents.label == contents and self._is_news("contents", contents):
            return [{"event": "zone_counts", "zone": self.name, **fields}]
        return []

    def _is_news(self, topic: str, value: str | None) -> bool:
        news = topic not in self._told or self._told[topic] != value
        self._told[topic] = value
        return news
