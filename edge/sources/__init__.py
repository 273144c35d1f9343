"""Where frames come from. All that leaves this package is upright RGB."""

from edge.sources.camera import Camera
from edge.sources.classes import list_classes, list_lesson
from edge.sources.files import open_files
from edge.sources.folders import list_folders, list_media, list_pictures
from edge.sources.frame import ENOUGH, Frame
from edge.sources.given import Picture, as_frames, as_picture
from edge.sources.pictures import read_picture, read_still

__all__ = [
    "ENOUGH",
    "Camera",
    "Frame",
    "Picture",
    "as_frames",
    "as_picture",
    "list_classes",
    "list_folders",
    "list_lesson",
    "list_media",
    "list_pictures",
    "open_files",
    "read_picture",
    "read_still",
]
