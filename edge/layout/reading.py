"""What a layout's zones and lines say of one frame."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from edge.events import Event
from edge.layout.shapes import Zone
from edge.results import Detection


@dataclass(frozen=True)
class ZoneReading:
    label: str | None
    """Its state, or None."""
    score: float
    counts: dict[str, int]
    """The objects whose centres lie in it, by class."""
    missing: dict[str, int]
    extra: dict[str, int]

    @classmethod
    def of(
        cls, zone: Zone, objects: Sequence[Detection], label: str | None = None, score: float = 0.0
    ) -> ZoneReading:
        counts = Counter(sorted(each.label for each in objects if zone.holds(*each.centre)))
        expected = counts if zone.expect is None else Counter(zone.expect)
        missing, extra = dict(expected - counts), dict(counts - expected)
        return cls(label, round(score, 4), dict(counts), missing, extra)


@dataclass(frozen=True)
class Reading:
    zones: dict[str, ZoneReading] = field(default_factory=dict)
    lines: dict[str, dict[str, int]] = field(default_factory=dict)
    """Each line's net crossings so far, by class."""
    events: list[Event] = field(default_factory=list)
    """What changed with this frame. A picture has none."""

    def to_json(self) -> dict[str, Any]:
        zones = {name: asdict(zone) for name, zone in self.zones.items()}
        return {"zones": zones, "lines": self.lines}

    def zone_text(self, name: str) -> str:
        """Return a zone in words, as in "tray: 3 x bolt, missing 1 x nut"."""
        zone = self.zones[name]
        faults = [("missing", zone.missing), ("extra", zone.extra)]
        parts = [zone.label, tally(zone.counts), *(f"{k} {tally(it)}" for k, it in faults if it)]
        return f"{name}: {', '.join(filter(None, parts)) or 'nothing known'}"

    def line_text(self, name: str) -> str:
        """Return a line in words, as in "gate: +3 bolt, -1 nut"."""
        nets = ", ".join(f"{net:+} {label}" for label, net in self.lines[name].items())
        return f"{name}: {nets or 0}"


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} x {name}" for name, count in sorted(counts.items()))
