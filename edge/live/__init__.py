"""The camera loop: recognition on the newest frame, and lessons taught from it."""

from edge.live.browser import BrowserCamera, LiveCamera
from edge.live.errors import NotNowError
from edge.live.lessons import LiveLesson, Subject
from edge.live.loop import Live, describe

__all__ = [
    "BrowserCamera",
    "Live",
    "LiveCamera",
    "LiveLesson",
    "NotNowError",
    "Subject",
    "describe",
]
