"""From an answer for each frame to events: an object appeared, or it left."""

import secrets
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from edge.results import Box, Detection, Prediction

APPEAR_SECONDS = 0.2
"""A name must hold this long, so that one passing frame starts no machine."""
LEAVE_SECONDS = 1.0
"""And be absent this long, so that a hand passing over does not count a part twice."""
KEPT = 1000

Event = dict[str, Any]


@dataclass(eq=False)
class _Stay:
    """One object's time in view under one name."""

    latest: Detection
    arrived: float
    seen: float
    number: int | None = None
    """The track that it appeared as, and so leaves as. None until it has appeared."""


class Presence:
    """Follows one video's objects. `name` is the main one in view, or None."""

    def __init__(self) -> None:
        self.name: str | None = None
        self.present: dict[int, str] = {}
        """The name of each track that has appeared and not left. It is replaced, never changed."""
        self._stays: list[_Stay] = []

    def update(
        self, prediction: Prediction, scaled: Callable[[Box | None], Box | None], seconds: float
    ) -> list[Event]:
        """Take in the next frame's answer. `scaled` gives a box in the original picture."""
        shown = self._match(prediction.objects, seconds)
        absent = [stay for stay in self._stays if stay.number and stay not in shown]
        due = [it for it in shown if not it.number and seconds - it.arrived >= APPEAR_SECONDS]
        events, alone = [], len(shown) == len(absent) == 1
        self._stays = list(shown)
        for stay in absent:
            if any(alone or _distance(new.latest, stay.latest) < 1 for new in due):
                events.append(_left(stay, "replaced"))
            elif seconds - stay.seen >= LEAVE_SECONDS:
                events.append(_left(stay, "gone"))
            else:
                self._stays.append(stay)
        for stay in due:
            found, taken = stay.latest, {each.number or 0 for each in self._stays}
            # Tracks are numbered afresh after a lesson, while objects stay.
            stay.number = found.track if (found.track or 0) not in taken else max(taken) + 1
            fields = {"score": round(found.score, 4), "box": scaled(found.box)}
            events.append(
                {"event": "appeared", "name": found.label, **fields, "track": stay.number}
            )
        self.present = {stay.number: stay.latest.label for stay in self._stays if stay.number}
        names = list(self.present.values())
        self.name = next((it for it in (prediction.label, self.name, *names) if it in names), None)
        return events

    def leave(self, reason: str) -> list[Event]:
        """Let every object leave at once."""
        stays, self._stays, self.present, self.name = self._stays, [], {}, None
        return [_left(stay, reason) for stay in stays if stay.number]

    def _match(self, objects: Sequence[Detection], seconds: float) -> list[_Stay]:
        """Return each object's stay: by its track, or else that of a namesake just lost there."""
        free = {(stay.latest.track, stay.latest.label): stay for stay in self._stays}
        tracked = [free.pop((found.track, found.label), None) for found in objects]
        alone = len(objects) == 1 and len(self.present) <= 1
        stays = []
        for found, stay in zip(objects, tracked, strict=True):
            if not stay:
                gaps = {
                    k: _distance(found, it.latest) for k, it in free.items() if k[1] == found.label
                }
                key = min(gaps, key=gaps.__getitem__, default=None)
                near = key is not None and (alone or gaps[key] < 1)
                stay = free.pop(key) if key and near else _Stay(found, seconds, seconds)
            stay.latest, stay.seen = found, seconds
            stays.append(stay)
        return stays


def _distance(one: Detection, other: Detection) -> float:
    """Return how far apart two objects are. Below 1, either's centre is about inside the other."""
    if one.track == other.track:
        return 0.0
    gaps = []
    for axis in (0, 1):
        side = max(each.box[axis + 2] - each.box[axis] for each in (one, other))
        gaps.append(abs(one.centre[axis] - other.centre[axis]) / max(0.6 * side, 1))
    return max(gaps)


def _left(stay: _Stay, reason: str) -> Event:
    fields = {"stayed": round(stay.seen - stay.arrived, 2), "reason": reason, "track": stay.number}
    return {"event": "left", "name": stay.latest.label, **fields}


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
