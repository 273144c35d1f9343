"""The camera loop: recognition on the newest frame, and lessons taught from it."""

from edge.live.lessons import LiveLesson
from edge.live.loop import Live, NotNowError, describe

__all__ = ["Live", "LiveLesson", "NotNowError", "describe"]
