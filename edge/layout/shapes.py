"""What a layout holds. Every place is in pixels of the upright original picture."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from edge.errors import suggestion
from edge.results import Box
from edge.sources.frame import Frame, Rgb

type Point = tuple[int, int]


@dataclass(frozen=True)
class Zone:
    box: Box
    states: tuple[str, ...] = ()
    """The classes among which its crop is judged."""
    expect: Mapping[str, int] | None = None
    """How many of each class belong in it. An empty table means that nothing does."""

    def holds(self, x: float, y: float) -> bool:
        x0, y0, x1, y1 = self.box
        return x0 <= x < x1 and y0 <= y < y1

    def fits(self, size: tuple[int, int]) -> bool:
        return self.box[2] <= size[0] and self.box[3] <= size[1]

    def crop(self, frame: Frame) -> Rgb:
        """Return a copy of the pixels that are judged, which are also the ones to teach."""
        across, down = frame.rgb.shape[1] / frame.size[0], frame.rgb.shape[0] / frame.size[1]
        x0, y0, x1, y1 = self.box
        rows = slice(math.floor(y0 * down), math.ceil(y1 * down))
        return frame.rgb[rows, math.floor(x0 * across) : math.ceil(x1 * across)].copy()

    def to_json(self) -> dict[str, Any]:
        """Return its table, as the file has it."""
        states = {"states": list(self.states)} if self.states else {}
        expect = {} if self.expect is None else {"expect": dict(self.expect)}
        return {"box": list(self.box), **states, **expect}


@dataclass(frozen=True)
class Line:
    """Drawn from the top down, it counts a crossing from left to right as +1."""

    start: Point
    end: Point

    def offset(self, x: float, y: float) -> float:
        """Return a point's distance from the line, positive on the side that +1 leads to."""
        (x0, y0), (x1, y1) = self.start, self.end
        return ((x - x0) * (y1 - y0) - (y - y0) * (x1 - x0)) / math.dist(self.start, self.end)

    def spans(self, x: float, y: float) -> bool:
        """Whether a point lies between the ends, rather than beyond one."""
        (x0, y0), (x1, y1) = self.start, self.end
        return 0 <= (x - x0) * (x1 - x0) + (y - y0) * (y1 - y0) <= (x1 - x0) ** 2 + (y1 - y0) ** 2

    def fits(self, size: tuple[int, int]) -> bool:
        return all(x <= size[0] and y <= size[1] for x, y in (self.start, self.end))

    def to_json(self) -> dict[str, Any]:
        """Return its table, as the file has it."""
        return {"from": list(self.start), "to": list(self.end)}


@dataclass(frozen=True)
class Layout:
    zones: Mapping[str, Zone] = field(default_factory=dict)
    lines: Mapping[str, Line] = field(default_factory=dict)

    def unknown(self, classes: Collection[str]) -> Iterator[str]:
        """Yield a message for each class that a zone names and that has not been taught."""
        known = set(classes)
        for name, zone in self.zones.items():
            for label in dict.fromkeys([*zone.states, *(zone.expect or ())]):
                if label not in known:
                    advice = suggestion(label, known) or " Teach it, or take it out of the layout."
                    yield f'The zone "{name}" names "{label}", and there is no such class.{advice}'

    def outside(self, size: tuple[int, int]) -> Iterator[str]:
        """Yield a message for each zone and line that reaches outside a picture of this size."""
        where = f"reaches outside the picture, which is {size[0]} x {size[1]}."
        for name, zone in self.zones.items():
            if not zone.fits(size):
                yield f'The zone "{name}", with box = {list(zone.box)}, {where}'
        for name, line in self.lines.items():
            if not line.fits(size):
                yield f'The line "{name}", from {list(line.start)} to {list(line.end)}, {where}'

    def to_json(self) -> dict[str, Any]:
        return {
            "zones": {name: zone.to_json() for name, zone in self.zones.items()},
            "lines": {name: line.to_json() for name, line in self.lines.items()},
        }
