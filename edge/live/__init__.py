"""The camera loops: recognition on each camera's newest frame, and lessons taught from it."""

from edge.live.browser import BrowserCamera, LiveCamera
from edge.live.cameras import open_cameras
from edge.live.device import Live
from edge.live.errors import NotNowError, UnknownCameraError
from edge.live.lessons import LiveLesson, Subject
from edge.live.station import Station, describe

__all__ = [
    "BrowserCamera",
    "Live",
    "LiveCamera",
    "LiveLesson",
    "NotNowError",
    "Station",
    "Subject",
    "UnknownCameraError",
    "describe",
    "open_cameras",
]
