"""Read where a video file says that it ends.

The decoder stops at a cut without complaint, and the frame count cannot expose it: that count is
also too high for a trimmed clip, a variable frame rate, or sound that outlasts the picture. The
common containers state their length in bytes, which is exact.
"""

from pathlib import Path
from typing import BinaryIO

_MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide", b"skip")
_MATROSKA = b"\x1a\x45\xdf\xa3"
_SECTOR = 512


def stated_length(path: Path) -> int:
    """Return the bytes of an MP4, QuickTime, AVI, Matroska or WebM file; 0 if it does not say."""
    with path.open("rb") as file:
        head = file.read(8)
        if head[4:] in _MP4_BOXES:
            return _mp4_length(file, path.stat().st_size)
        if head[:4] == _MATROSKA:
            return _matroska_length(file)
        if head[:4] == b"RIFF" and head[4:] != b"\xff" * 4:  # all ones: written to a pipe
            return 8 + int.from_bytes(head[4:], "little")
    return 0


def is_blank_before(path: Path, end: int) -> bool:
    """Say whether a sector of zeros ends there, as in space that was reserved and never filled."""
    with path.open("rb") as file:
        file.seek(max(0, end - _SECTOR))
        return end > _SECTOR and not any(file.read(_SECTOR))


def _mp4_length(file: BinaryIO, actual: int) -> int:
    end = 0
    while end + 8 <= actual:
        file.seek(end)
        box = file.read(16)
        size = int.from_bytes(box[:4], "big")
        if size == 1:
            size = int.from_bytes(box[8:], "big")
        if size < 8 or (end + size > actual and box[4:8] not in _MP4_BOXES):
            break  # a box that runs to the end of the file, or a trailer that some phones add
        end += size
    return end


def _matroska_length(file: BinaryIO) -> int:
    end = 0
    for _element in ("header", "segment"):
        file.seek(end + 4)
        field = file.read(8).ljust(8, b"\0")
        width = min(8, 9 - field[0].bit_length())
        unknown = (1 << 7 * width) - 1
        size = int.from_bytes(field[:width], "big") & unknown
        if size == unknown:  # recorded live, as browsers do
            return 0
        end += 4 + width + size
    return end
