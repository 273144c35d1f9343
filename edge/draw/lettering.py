"""Text as pixels, in whichever of this computer's fonts has its letters."""

import logging
import math
import os
import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, cast

import cv2
import numpy as np
import platformdirs
from PIL import Image, ImageDraw, ImageFont

log = logging.getLogger(__name__)

type Colour = tuple[int, int, int]

FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    os.environ.get("WINDIR", "C:/Windows") + "/Fonts",
    platformdirs.user_fonts_dir(),
)
BUILT_IN = ""
"""Pillow's own font, which has little more than ASCII."""
LINE_HEIGHT = 1.45
_PLAIN = "sans", "regular"
_FANCY = "bold", "italic", "oblique", "light", "thin", "mono", "serif", "condensed", "display"

_freetype = threading.Lock()  # A face may be used by one thread at a time.


@lru_cache(maxsize=512)
def label(text: str, size: int, ground: Colour) -> np.ndarray:
    """Return black text, `size` pixels high, on a strip of colour. The array is read-only."""
    # Each item of a list, and a closing score, is set alone: a name written from the right would
    # swap them, and setting a name again for each new number is slow.
    items = re.split(r"(?<=[,:] )|(?= \d+%$)", text)
    margin = np.full((round(LINE_HEIGHT * size), round(size / 4)), 255, np.uint8)
    paper = np.hstack([margin, *(_set(item, size) for item in items if item), margin])
    strip = cv2.merge([cv2.convertScaleAbs(paper, alpha=part / 255) for part in ground])
    strip.flags.writeable = False
    return strip


@lru_cache(maxsize=2048)
def _set(text: str, size: int) -> np.ndarray:
    """Return black text on white, in grey levels."""
    with _freetype:
        runs = [(run, _font(file, size)) for run, file in _runs(text)]
        widths = [font.getlength(run) for run, font in runs]
        paper = Image.new("L", (math.ceil(sum(widths)), round(LINE_HEIGHT * size)), "white")
        pen, left = ImageDraw.Draw(paper), 0.0
        for (run, font), width in zip(runs, widths, strict=True):
            pen.text((left, round(1.08 * size)), run, "black", font, anchor="ls")
            left += width
    return np.asarray(paper)


def _runs(text: str) -> Iterator[tuple[str, str]]:
    """Split text among as few fonts as may be, since letters join and reorder only within one."""
    while text:
        files = dict.fromkeys(map(_file_with, text))
        reach = {
            file: next((n for n, letter in enumerate(text) if not _has(file, letter)), len(text))
            for file in files
        }
        best = max(reach, key=reach.__getitem__)
        yield text[: reach[best] or 1], best
        text = text[reach[best] or 1 :]


@cache
def _file_with(letter: str) -> str:
    if _has(BUILT_IN, letter):
        return BUILT_IN
    found = next((file for file in _installed() if _has(file, letter)), BUILT_IN)
    if found == BUILT_IN:
        log.warning("No font here can draw %r. Install one that can, such as Noto.", letter)
    return found


@lru_cache(maxsize=2**16)
def _has(file: str, letter: str) -> bool:
    """A font draws what it lacks as it draws U+FFFF, which is no letter."""
    if unicodedata.category(letter) in ("Zs", "Cf"):
        return True
    try:
        font: Any = _font(file, 24)
        return bytes(font.getmask(letter)) != bytes(font.getmask("\uffff"))
    except OSError:  # Damaged, or of bitmaps in other sizes.
        return False


@lru_cache(maxsize=16)
def _font(file: str, size: int) -> ImageFont.FreeTypeFont:
    if file == BUILT_IN:
        return cast(ImageFont.FreeTypeFont, ImageFont.load_default(size))
    return ImageFont.FreeTypeFont(file, size)


@cache
def _installed() -> list[str]:
    """Return the font files, plainest first."""

    def fanciness(path: Path) -> tuple[int, int, str]:
        name = path.stem.lower()
        return sum(it in name for it in _FANCY) - any(it in name for it in _PLAIN), len(name), name

    paths = (
        path
        for folder in FONT_FOLDERS
        for path in Path(folder).rglob("*.[ot]t[fc]", case_sensitive=False)
    )
    return [str(path) for path in sorted(paths, key=fanciness)]
