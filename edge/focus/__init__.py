"""Finds the object in a picture, and turns it into features."""

from edge.focus.eye import Eye, Glance, Sight, ramp, widths_of
from edge.focus.motion import Motion
from edge.focus.regions import Region
from edge.focus.stillness import StillObject, StillView
from edge.focus.tracker import Tracker

__all__ = [
    "Eye",
    "Glance",
    "Motion",
    "Region",
    "Sight",
    "StillObject",
    "StillView",
    "Tracker",
    "ramp",
    "widths_of",
]
