"""Follows objects from frame to frame, and steadies what they are called."""

from edge.track.tracker import Track, Tracker

__all__ = ["Track", "Tracker"]
