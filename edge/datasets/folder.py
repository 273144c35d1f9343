"""The files of a data set: which part each belongs to, and which picture a label means."""

import unicodedata
from collections import defaultdict
from pathlib import Path, PurePosixPath

from edge.datasets.labelled import Claim
from edge.errors import EdgeError
from edge.sources.folders import PICTURE_ENDINGS, list_files
from edge.sources.parts import Part, part_named

_LABEL_ENDINGS = frozenset({".json", ".xml", ".txt"})
_MASK_FOLDERS = frozenset({"segmentationclass", "segmentationobject", "masks"})


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise EdgeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        files = list_files(root, PICTURE_ENDINGS | _LABEL_ENDINGS)
        self.pictures = [
            file
            for file in files
            if file.suffix.lower() in PICTURE_ENDINGS
            and _MASK_FOLDERS.isdisjoint(self._above(file))
        ]
        self._by_stem = defaultdict(list)
        for picture in self.pictures:
            self._by_stem[_plain(picture.stem)].append(picture)

        others = [file for file in files if file.suffix.lower() in _LABEL_ENDINGS]
        lists = {file: part for file in others if (part := self._part_listed_by(file))}
        self.labels = [file for file in others if file not in lists]
        """The files that may hold boxes."""
        self._listed: dict[str, Part] = {}
        # VOC's trainval.txt repeats val.txt, so it only places what no other list has.
        for file in sorted(lists, key=lambda f: ("trainval" in f.stem, lists[f] != "train")):
            for line in read_text(file).splitlines():
                self._listed.setdefault(_stem(line.strip()), lists[file])

    def part_of(self, file: Path) -> Part | None:
        """Go by the folders that hold a file, a JSON file's name, or a list such as train.txt."""
        names = [*self._above(file), file.stem if file.suffix.lower() == ".json" else ""]
        return next(filter(None, map(part_named, names)), self._listed.get(_plain(file.stem)))

    def has_picture(self, stem: str) -> bool:
        return _plain(stem) in self._by_stem

    def picture_of(self, claim: Claim) -> Path:
        """Find a picture by its name, since tools write the paths of the machine they ran on."""
        written = PurePosixPath(_plain(claim.picture))
        parts = {self.part_of(claim.source), *map(part_named, written.parent.parts)} - {None}
        near = {*self._above(claim.source), *written.parent.parts}

        def likeness(picture: Path) -> tuple[int, ...]:
            above = self._above(picture)
            shared = sum(name in near for name in above)
            same_part = self.part_of(picture) in (parts or {None})
            return shared, same_part, _plain(picture.name) == written.name, -len(above)

        named = self._by_stem.get(_stem(claim.picture), [])
        found = [p for p in named if not parts or self.part_of(p) in {None, *parts}]
        if not found:
            raise EdgeError(
                f"{claim.source} labels the picture {claim.picture}, which is missing from "
                f"{self.root}. Add it, or export again with the pictures."
            )
        best, *rivals = sorted(found, key=likeness, reverse=True)
        if rivals and likeness(rivals[0]) == likeness(best):
            raise EdgeError(
                f"{claim.source} could mean {best} or {rivals[0]}. Remove or rename one of them."
            )
        return best

    def _above(self, file: Path) -> list[str]:
        return [_plain(name) for name in file.parts[len(self.root.parts) : -1]]

    def _part_listed_by(self, file: Path) -> Part | None:
        is_list = file.suffix.lower() == ".txt" and not self.has_picture(file.stem)
        return part_named(file.stem) if is_list else None


def _plain(name: str) -> str:
    """Spell a path the same whether Linux, macOS or Windows wrote it."""
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/")


def _stem(written: str) -> str:
    path = PurePosixPath(_plain(written))
    return path.stem if path.suffix in PICTURE_ENDINGS else path.name
