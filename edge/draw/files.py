"""Where each input's drawn copy goes."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from PIL import Image

from edge.errors import EdgeError
from edge.sources.archives import Member
from edge.sources.files import list_input
from edge.sources.folders import PICTURE_ENDINGS, VIDEO_ENDINGS, is_video
from edge.sources.frame import Frame, Rgb

if TYPE_CHECKING:
    from edge.draw.film import Film

PICTURES, VIDEOS = (".jpg", ".jpeg", ".png", ".webp"), (".mp4", ".m4v", ".mov")
"""What is written. The first of each stands in for any other ending."""


class Drawings:
    """`out` is a file for a single input, or else a folder, laid out as the inputs are."""

    def __init__(self, out: Path, inputs: Iterable[str]) -> None:
        files: list[Path | Member] = []
        for path in inputs:
            with contextlib.suppress(EdgeError):  # It is reported when its turn comes to be read.
                files += list_input(path)
        self._targets = _targets(out, {str(file): _absolute(str(file)) for file in files})
        originals = {_identity(file) for file in files if isinstance(file, Path)} - {None}
        for target in self._targets.values():
            if _identity(target) in originals:
                raise EdgeError(f"Drawing would overwrite the input {target}. Choose another OUT.")
        self._film: Film | None = None

    def add(self, frame: Frame, drawn: Rgb) -> None:
        if frame.begins_a_file:
            self.close()
            target = self._targets.get(frame.source)
            if not target:  # It came into a folder after that was listed.
                return
            target.parent.mkdir(parents=True, exist_ok=True)
            if frame.seconds is None:
                return Image.fromarray(drawn).save(target, quality=90)
            from edge.draw.film import Film  # loads FFmpeg, which pictures do not need

            self._film = Film(target)
        if self._film and frame.seconds is not None:
            self._film.add(drawn, frame.seconds)

    def close(self) -> None:
        film, self._film = self._film, None
        if film:
            film.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _targets(out: Path, sources: dict[str, Path]) -> dict[str, Path]:
    if out.suffix.lower() in PICTURE_ENDINGS | VIDEO_ENDINGS and not out.is_dir():
        if len(sources) > 1:
            raise EdgeError(
                f"{out} is one file, and there are {len(sources)} inputs. Give a folder."
            )
        for source in sources.values():
            if out.suffix.lower() not in (endings := _endings(source)):
                raise EdgeError(
                    f"{source.name} can be drawn as {', '.join(endings)}, not as {out}."
                )
        return dict.fromkeys(sources, out)
    if out.exists() and not out.is_dir():
        raise EdgeError(f"{out} is a file. Give a folder, or a name such as out.jpg or out.mp4.")
    top: Path | None
    try:
        top = Path(os.path.commonpath([source.parent for source in sources.values()]))
    except ValueError:  # There are none, or they lie on several drives.
        top = None
    targets: dict[str, Path] = {}
    taken: set[str] = set()
    for name, source in sources.items():
        first = target = out / source.relative_to(top or source.anchor)
        if source.suffix.lower() not in _endings(source):
            first = target = target.with_suffix(_endings(source)[0])
        number = 1
        while str(target).casefold() in taken:
            target = first.with_stem(f"{first.stem}-{(number := number + 1)}")
        taken.add(str(target).casefold())
        targets[name] = target
    return targets


def _endings(source: Path) -> tuple[str, ...]:
    return VIDEOS if is_video(source) else PICTURES


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - drops each .. and follows no link


def _identity(path: Path) -> tuple[int, int] | None:
    """Return what two names of one file share, or None if there is no such file."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino
