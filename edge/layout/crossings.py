"""Counts each object once as it crosses a line."""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from edge.boxes import nested
from edge.events import Event
from edge.layout.paths import Path
from edge.layout.shapes import Line
from edge.layout.totals import Totals

CLEAR = 0.2
"""How far past the line, in its own lengths, an object's centre must be to have crossed."""
LATE_SECONDS = 1.5
"""An object first named this soon after it must have crossed is counted. For as long after a
count, a change in what it is mostly called moves the count to that class."""
COURSE_SECONDS, COURSE_LENGTHS, STRAIGHT = 0.3, 0.4, 0.7
"""A course is traced back only from this long and this far, and this straight a run."""
DOUBLE, DOUBLE_SECONDS = 0.5, 0.3
"""A box is taken for a double if this share of it lies on one that was seen this lately."""


@dataclass
class _Passage:
    """How one path stands to the line."""

    side: int
    """1 or -1: where it began, or last was clear of the line."""
    last: np.ndarray
    traceable: bool
    through: bool = False
    """Whether it last changed sides between the line's ends."""
    name: str | None = None
    """What its latest crossing was counted as, and when."""
    counted: float = -math.inf


class Gate:
    """One line on one video, which began at `started`."""

    def __init__(self, name: str, line: Line, totals: Totals, started: float) -> None:
        self.name, self.line, self._totals, self._started = name, line, totals, started
        self._passages: WeakKeyDictionary[Path, _Passage] = WeakKeyDictionary()

    def update(self, path: Path, least: float) -> list[Event]:
        """A crossing waits to be counted until the path's score has reached `least`."""
        if not (passage := self._passages.get(path)):
            passage = _Passage(self._side(path.centre), path.centre, path.newcomer)
            self._passages[path] = passage
        offset = self.line.offset(*path.latest.centre)
        if (1 if offset > 0 else -1) != self._side(passage.last):
            passage.through = self._between_ends(passage.last, path.centre)
        passage.last = path.centre
        if passage.traceable:
            self._trace_back(path, passage)
        if -passage.side * offset > CLEAR * path.length and path.score >= least:
            passage.side, passage.traceable, passage.name = -passage.side, False, None
            if passage.through and not self._counted_already(path, passage.side):
                passage.name, passage.counted = path.name, path.seen
                self._totals.add(self.name, path.name, passage.side)
                return [self._event("crossed", path, passage)]
        elif path.seen - passage.counted < LATE_SECONDS and passage.name not in (None, path.name):
            previous, passage.name = passage.name, path.name
            self._totals.add(self.name, path.name, passage.side, instead_of=previous)
            return [self._event("recounted", path, passage) | {"previous": previous}]
        return []

    def _counted_already(self, path: Path, side: int) -> bool:
        """Whether it lies on a namesake that has crossed, and so is a second box on that one."""
        counted = [
            other.expected(path.seen)
            for other, passage in self._passages.items()
            if (passage.name, passage.side) == (path.name, side)
            and path.seen - other.seen < DOUBLE_SECONDS
        ]
        return bool(nested(path.latest.box, counted).max(initial=0) > DOUBLE)

    def _trace_back(self, path: Path, passage: _Passage) -> None:
        """If it came over the line just before it was named, put it on the side that it left."""
        run, age = path.centre - path.origin, path.seen - path.born
        if age < COURSE_SECONDS or math.hypot(*run) < COURSE_LENGTHS * path.length:
            return
        passage.traceable = False
        before = path.origin - run / age * min(LATE_SECONDS, path.born - self._started)
        if math.hypot(*run) >= STRAIGHT * path.travelled and self._side(before) != passage.side:
            passage.side, passage.through = -passage.side, self._between_ends(before, path.centre)

    def _side(self, point: np.ndarray) -> int:
        return 1 if self.line.offset(*point.tolist()) > 0 else -1

    def _between_ends(self, start: np.ndarray, end: np.ndarray) -> bool:
        before, after = self.line.offset(*start), self.line.offset(*end)
        return before != after and self.line.spans(
            *start + (end - start) * before / (before - after)
        )

    def _event(self, kind: str, path: Path, passage: _Passage) -> Event:
        what = {"event": kind, "line": self.name, "name": path.name, "track": path.latest.track}
        total = self._totals.net(self.name).get(path.name, 0)
        return what | {"direction": passage.side, "total": total}
