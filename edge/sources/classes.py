"""Find the classes in a folder of folders, a zip of one, or a Teachable Machine project."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from edge.errors import EdgeError
from edge.sources.archives import Member, is_archive, list_members
from edge.sources.files import list_input
from edge.sources.folders import list_folders, list_loose, list_media
from edge.sources.parts import SPOKEN, Part, choose_part, part_named

log = logging.getLogger(__name__)

type Classes = dict[str, list[Path | Member]]

_SAMPLE = re.compile(r"(.+)-!-\d+\.\w+", re.DOTALL)  # as Teachable Machine names them


@dataclass(frozen=True)
class _Place:
    """A folder on disk, or one that lies `depth` folders down in a zip and holds `members`."""

    path: Path
    members: Sequence[Member] = ()
    depth: int = 0

    def files(self) -> Sequence[Path | Member]:
        return self.members or list_media(self.path)

    def loose(self) -> Sequence[Path | Member]:
        if not self.members:
            return list_loose(self.path)
        return [member for member in self.members if len(member.parts) == self.depth + 1]

    def folders(self) -> list[_Place]:
        if not self.members:
            return [_Place(folder) for folder in list_folders(self.path)]
        held = defaultdict(list)
        for member in self.members:
            if len(member.parts) > self.depth + 1:
                held[member.parts[self.depth]].append(member)
        return [_Place(self.path / name, held[name], self.depth + 1) for name in held]


def list_classes(path: str | os.PathLike[str], part: Part = "train") -> Classes:
    """Return the files of each class, for `open_files`. Of a set that is split, take `part`."""
    if path == "":
        raise EdgeError("A path is empty. Give a folder that holds a folder for each class.")
    path = Path(path)
    top = _Place(path, list_members(path) if is_archive(path) else ())
    if project := _project_classes(top.members or top.loose()):
        return project

    classes: Classes = defaultdict(list)
    for place in _part_of(_unwrapped(top), part):
        folders = place.folders()
        if {folder.path.name for folder in folders} <= {"images", "labels", "annotations"}:
            raise EdgeError(
                f"{place.path} holds no folders of classes. Give each class a folder, as "
                "DIR/NAME/*, or use --dataset for pictures that are labelled with boxes."
            )
        if loose := len(place.loose()):
            counted = f"{loose} file{'s' * (loose > 1)}"
            log.warning("Leaving out %s in %s but in no class's folder.", counted, place.path)
        for folder in folders:
            classes[folder.path.name] += folder.files()
    return dict(classes)


def list_lesson(inputs: Iterable[str | os.PathLike[str]]) -> list[Path | Member]:
    """Return the files of one class, for `open_files`. A project of several is refused."""
    files: list[Path | Member] = []
    for path in inputs:
        found = list_input(path)
        if len(classes := _project_classes(found)) > 1:
            raise EdgeError(
                f"{path} is a Teachable Machine project of {len(classes)} classes. "
                "Teach them all with --folders."
            )
        files += found
    return files


def _project_classes(files: Sequence[Path | Member]) -> Classes:
    """Return the classes of a Teachable Machine project, or none if these files are not one."""
    classes: Classes = defaultdict(list)
    for file in files:
        # A class's name may hold a slash.
        name = "/".join(file.parts) if isinstance(file, Member) else file.name
        if not (sample := _SAMPLE.fullmatch(name)):
            return {}
        classes[sample[1]].append(file)
    return dict(classes)


def _unwrapped(place: _Place) -> _Place:
    """Step into the one folder that zipping or unpacking a set put round it."""
    folders = place.folders()
    if len(folders) == 1 and not place.loose() and not part_named(folders[0].path.name):
        (only,) = folders
        if _parts_in(only) or (place.members and not only.loose()):
            log.info("Reading the classes in %s.", only.path)
            return only
    return place


def _parts_in(place: _Place) -> list[_Place]:
    """Return the parts of a split set. Beside bus/ and car/, train/ is a class."""
    folders = place.folders()
    parts = [folder for folder in folders if part_named(folder.path.name)]
    kinds = {part_named(folder.path.name) for folder in parts}
    nested = any(folder.folders() and not folder.loose() for folder in parts)
    alone = len(parts) == len(folders)
    if len(kinds) > 1:
        return parts if any(folder.folders() for folder in parts) or alone else []
    return parts if alone and nested else []


def _part_of(place: _Place, wanted: Part) -> list[_Place]:
    parts = _parts_in(place)
    part = choose_part(wanted, [part_named(folder.path.name) for folder in parts])
    if part is None:
        return [place]
    chosen = [folder for folder in parts if part_named(folder.path.name) == part]
    log.info("Reading the %s part, %s.", SPOKEN[part], " and ".join(str(f.path) for f in chosen))
    return chosen
