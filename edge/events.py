"""From an answer for each frame to events: an object appeared, or it left."""

import secrets
import threading
from collections import deque
from datetime import UTC, datetime
from typing import Any

from edge.results import Box, Prediction

APPEAR_SECONDS = 0.2
"""A name must hold this long, so that one passing frame starts no machine."""
LEAVE_SECONDS = 1.0
"""And be absent this long, so that a hand passing over does not count a part twice."""
KEPT = 1000

Event = dict[str, Any]


class Presence:
    """Follows one video's labels. `name` is the object in view, or None."""

    def __init__(self) -> None:
        self.name: str | None = None
        self._arrived = self._last_seen = 0.0
        self._label: str | None = None
        self._label_since = 0.0

    def update(self, answer: Prediction, box: Box | None, seconds: float) -> list[Event]:
        if answer.label != self._label:
            self._label, self._label_since = answer.label, seconds
        if answer.label == self.name:
            self._last_seen = seconds
            return []
        if answer.label is None or seconds - self._label_since < APPEAR_SECONDS:
            return self.leave("gone") if seconds - self._last_seen >= LEAVE_SECONDS else []
        events = self.leave("replaced")
        self.name = self._label = answer.label
        self._arrived, self._last_seen = self._label_since, seconds
        score = round(answer.score, 4)
        return [*events, {"event": "appeared", "name": self.name, "score": score, "box": box}]

    def leave(self, reason: str) -> list[Event]:
        name, self.name = self.name, None
        if reason not in ("gone", "replaced"):
            self._label = None
        stayed = round(self._last_seen - self._arrived, 2)
        return [{"event": "left", "name": name, "stayed": stayed, "reason": reason}] if name else []


class Journal:
    """The latest events, numbered from 1. Each reader keeps its own place, so none holds it up."""

    def __init__(self, device: str) -> None:
        self.device = device
        self.run = secrets.token_hex(4)
        """Tells these numbers from those of an earlier start."""
        self.latest = 0
        self.closed = False
        self._events: deque[Event] = deque(maxlen=KEPT)
        self._changed = threading.Condition()

    def add(self, events: list[Event]) -> None:
        for event in events:
            now = datetime.now(UTC).isoformat(timespec="milliseconds")
            with self._changed:
                self.latest += 1
                self._events.append(
                    {**event, "id": self.latest, "time": now, "device": self.device}
                )
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify_all()

    def after(self, seen: int, timeout: float | None = 0) -> list[Event]:
        """Return the events numbered above `seen`, having waited up to `timeout` for one."""
        with self._changed:
            self._changed.wait_for(lambda: self.latest > seen or self.closed, timeout)
            return [event for event in self._events if event["id"] > seen]
