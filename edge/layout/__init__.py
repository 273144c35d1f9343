"""Zones and lines: named parts of a fixed camera's picture, and what happens in them."""

from edge.layout.file import read_layout, remove_line, remove_zone, save_line, save_zone
from edge.layout.monitor import Monitor
from edge.layout.reading import Reading, ZoneReading
from edge.layout.shapes import Layout, Line, Zone
from edge.layout.totals import Totals

__all__ = [
    "Layout",
    "Line",
    "Monitor",
    "Reading",
    "Totals",
    "Zone",
    "ZoneReading",
    "read_layout",
    "remove_line",
    "remove_zone",
    "save_line",
    "save_zone",
]
