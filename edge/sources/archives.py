"""Pictures in a zip or a Teachable Machine project, read without unpacking it."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from edge.errors import EdgeError
from edge.sources.folders import PICTURE_ENDINGS, is_video, is_visible, natural
from edge.sources.frame import Frame
from edge.sources.pictures import read_still

MAX_BYTES = 2**30
"""The most that one picture may unpack to."""


@dataclass(frozen=True)
class Member:
    """A picture in a zip, which stays open for as long as any of its members is held."""

    archive: zipfile.ZipFile
    entry: zipfile.ZipInfo
    parts: tuple[str, ...]

    def __str__(self) -> str:
        return str(Path(self.archive.filename or "", *self.parts))

    def read(self, at_least: int | None) -> Frame:
        if self.entry.file_size > MAX_BYTES:
            raise EdgeError(f"{self} is over the limit of 1 GB for one picture. Scale it down.")
        try:
            with self.archive.open(self.entry) as file:
                content = file.read(MAX_BYTES)
        except RuntimeError:
            raise EdgeError(
                f"{self} has a password, or a rare compression. Unpack the zip first."
            ) from None
        except Exception as error:  # each compression has errors of its own
            raise EdgeError(f"{self} is damaged. Copy the zip again.") from error
        return read_still(io.BytesIO(content), at_least=at_least, name=str(self))


def is_archive(path: Path) -> bool:
    return path.suffix.lower() in (".zip", ".tm") and not path.is_dir()


def list_members(path: Path) -> list[Member]:
    """Return a zip's pictures, at least one, as they would be listed once it was unpacked."""
    archive, members = _open(path), []
    for entry in archive.infolist():
        name = PurePosixPath(entry.filename.replace("\\", "/").lstrip("/"))
        if entry.is_dir() or not all(map(is_visible, name.parts)):
            continue
        if is_video(name):
            raise EdgeError(f"{path} holds the video {name}. Unpack the zip first.")
        if name.suffix.lower() in PICTURE_ENDINGS:
            members.append(Member(archive, entry, name.parts))
    if not members:
        raise EdgeError(f"{path} holds no pictures.")
    return sorted(members, key=lambda member: [natural(part) for part in member.parts])


def _open(path: Path) -> zipfile.ZipFile:
    try:
        try:  # macOS and Linux write names in UTF-8 without saying so
            return zipfile.ZipFile(path, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise EdgeError(f"{path} is truncated, damaged or not a zip. Copy it again.") from error
    except OSError as error:
        raise EdgeError(f"Cannot read {path}: {error.strerror}.") from None
