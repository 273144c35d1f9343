"""Find the pictures and videos in a folder, as a person would list them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath

from edge.errors import EdgeError

PICTURE_ENDINGS = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".heic", ".heif", ".hif"}
    | {".avif", ".bmp", ".gif", ".ppm", ".pgm", ".pbm", ".pnm", ".jp2"}
)
VIDEO_ENDINGS = frozenset(
    {".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".flv", ".ogv"}
    | {".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".mjpg", ".mjpeg", ".y4m", ".asf", ".3g2"}
    | {".h264", ".264", ".avc", ".h265", ".265", ".hevc", ".m2v", ".vob", ".mxf", ".f4v", ".dav"}
)
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")


def is_video(path: PurePath) -> bool:
    return path.suffix.lower() in VIDEO_ENDINGS


def list_pictures(folder: str | os.PathLike[str]) -> list[Path]:
    """Return the pictures under a folder, at any depth, with 2.jpg before 10.jpg."""
    return list_files(folder, PICTURE_ENDINGS)


def list_files(folder: str | os.PathLike[str], endings: frozenset[str]) -> list[Path]:
    """Do as `list_pictures` for the files with any of these endings, given in lower case."""
    return list(_walk(Path(folder), endings, set()))


def list_folders(folder: str | os.PathLike[str]) -> list[Path]:
    """Return the folders that a person sees directly inside a folder, in natural order."""
    return [Path(entry) for entry in _visible(Path(folder)) if entry.is_dir()]


def list_loose(folder: Path) -> list[Path]:
    """Return the pictures and videos directly inside a folder."""
    files = (Path(entry) for entry in _visible(folder) if not entry.is_dir())
    return [file for file in files if file.suffix.lower() in PICTURE_ENDINGS | VIDEO_ENDINGS]


def list_media(path: str | os.PathLike[str]) -> list[Path]:
    """Return a file itself, or the pictures and videos under a folder: at least one."""
    if path == "":  # an unset shell variable, which Path would take for the current folder
        raise EdgeError("A path is empty. Give a picture, a video or a folder.")
    path = Path(path)
    if not path.exists():
        raise EdgeError(f"{path} does not exist. Give a picture, a video or a folder.")
    if not path.is_dir():
        return [path]
    found = list_files(path, PICTURE_ENDINGS | VIDEO_ENDINGS)
    if not found:
        raise EdgeError(f"{path} holds no pictures or videos.")
    return found


def _walk(folder: Path, endings: frozenset[str], seen: set[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in seen:  # a link back to somewhere already listed
        return
    seen.add(real)
    for entry in _visible(folder):
        path = Path(entry)
        if entry.is_dir():
            yield from _walk(path, endings, seen)
        elif path.suffix.lower() in endings:
            yield path


def _visible(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            shown = [e for e in entries if is_visible(e.name) and not _leads_back(e)]
    except OSError as error:
        raise EdgeError(f"Cannot list {folder}: {error.strerror}.") from None
    return sorted(shown, key=lambda entry: natural(entry.name))


def _leads_back(entry: os.DirEntry[str]) -> bool:
    """Say whether this is a link to a folder that holds it, and so holds other classes too."""
    if not (entry.is_symlink() or entry.is_junction()) or not Path(entry).is_dir():
        return False
    link = Path(os.path.abspath(entry))  # noqa: PTH100 - drops each .. and follows no link
    target = Path(entry).resolve()
    return any(above.resolve().is_relative_to(target) for above in link.parents)


def is_visible(name: str) -> bool:
    return not name.startswith(".") and name not in _SYSTEM_FOLDERS


def natural(name: str) -> tuple[list[str | int], str]:
    """The key that sorts 2.jpg before 10.jpg."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name
