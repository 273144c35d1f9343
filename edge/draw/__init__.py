"""Pictures and videos with their boxes, names, zones and counts drawn on."""

from edge.draw.overlay import draw

__all__ = ["draw"]
