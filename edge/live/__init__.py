"""The camera loop: recognition on the newest frame, and lessons taught from it."""

from edge.live.browser import BrowserCamera
from edge.live.errors import NotNowError
from edge.live.lessons import LiveLesson
from edge.live.loop import Live, LiveCamera, describe

__all__ = ["BrowserCamera", "Live", "LiveCamera", "LiveLesson", "NotNowError", "describe"]
