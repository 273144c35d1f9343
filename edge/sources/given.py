"""Pictures as a Python program gives them: arrays, Pillow images and paths."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from edge.errors import EdgeError
from edge.sources.classes import list_lesson
from edge.sources.files import read_files
from edge.sources.folders import is_video
from edge.sources.frame import ENOUGH, Frame, Rgb
from edge.sources.pictures import read_picture

type Picture = np.ndarray | Image.Image | str | os.PathLike[str]


def as_picture(picture: object) -> Rgb:
    """Return one picture, upright and at full size, or say why it is not one."""
    if isinstance(picture, str | os.PathLike) and is_video(Path(picture)):
        raise EdgeError(f"Expected one picture, and {picture} is a video. Read it with open_files.")
    if isinstance(picture, Image.Image | str | os.PathLike):
        picture = read_picture(picture)
    array = np.asarray(picture)
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] != 3 or not array.size:
        found = f"{array.dtype} {list(array.shape)}" if array.ndim else type(picture).__name__
        raise EdgeError(f"Expected an RGB picture, uint8 [height, width, 3], and found {found}.")
    return np.ascontiguousarray(array)


def as_frames(pictures: Picture | Iterable[Picture]) -> Iterator[Frame]:
    """Yield the frames of one picture or several. A path is read as the command line reads it."""
    single = isinstance(pictures, str | bytes) or getattr(pictures, "ndim", 4) < 4
    for picture in pictures if isinstance(pictures, Iterable) and not single else [pictures]:
        if isinstance(picture, str | os.PathLike):
            yield from read_files(list_lesson([picture]), at_least=ENOUGH)
        else:
            rgb = as_picture(picture)
            yield Frame(rgb, (rgb.shape[1], rgb.shape[0]))
