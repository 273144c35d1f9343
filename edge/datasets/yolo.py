"""YOLO: a text file for each picture, with a line for each object, in shares of the picture."""

import functools
import re
from pathlib import Path
from typing import NamedTuple

from edge.datasets.folder import Folder, read_text
from edge.datasets.labelled import Claim, Mark
from edge.errors import EdgeError

# As Ultralytics and Roboflow, labelImg and Label Studio, CVAT, and Roboflow's Darknet name them.
_CLASS_FILES = ("data.yaml", "*.yaml", "*.yml", "classes.txt", "*.names", "*.labels")
_LABEL_LINE = re.compile(rb"\W*\d\S*([ \t]+[-\d.]\S*){4}")


class _Classes(NamedTuple):
    source: Path
    names: dict[str, str]
    """By number, as text."""
    posed: bool = False
    """Whether key points follow each box."""


def read_yolo(files: list[Path], folder: Folder) -> list[Claim]:
    """Read those text files that bear a picture's name or begin as labels do."""
    classes_for = functools.cache(functools.partial(_find_classes, root=folder.root))
    return [
        Claim(file, file.stem, _marks(file, classes_for(file.parent)), in_shares=True)
        for file in files
        if folder.has_picture(file.stem) or _LABEL_LINE.match(file.read_bytes())
    ]


def _marks(file: Path, classes: _Classes) -> list[Mark]:
    marks = []
    for row, line in enumerate(read_text(file).splitlines(), 1):
        if not line.strip():
            continue
        try:
            number, *values = map(float, line.split())
            box = _box(values[:4] if classes.posed else values)
        except ValueError:
            raise EdgeError(
                f"{file}, line {row}, is {line[:60]!r}. Expected a class's number, then the centre "
                "and size of its box from 0 to 1, as in '0 0.5 0.5 0.2 0.3'."
            ) from None
        if (name := classes.names.get(f"{number:g}")) is None:
            raise EdgeError(
                f"{file}, line {row}, has class {number:g}, and {classes.source} names "
                f"{len(classes.names)}, counting from 0. Add the name that is missing."
            )
        marks.append(Mark(name, box))
    return marks


def _box(values: list[float]) -> tuple[float, float, float, float]:
    """Return the corners of a box, or of the box round an outline or a turned box."""
    values = values[: len(values) // 2 * 2]  # an odd one out is a score or a track's number
    if len(values) > 4:
        return min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])
    x, y, width, height = values
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def _find_classes(labels: Path, root: Path) -> _Classes:
    """Take the nearest list of classes. It lies above `root` when that is one part of a set."""
    above = [place for place in labels.parents if place.is_relative_to(root)]
    for place in (labels, *above, root.resolve().parent):
        for pattern in _CLASS_FILES:
            for file in sorted(place.glob(pattern, case_sensitive=False)):
                if not file.name.startswith(".") and (classes := _read_classes(file)):
                    return classes
    raise EdgeError(
        f"Nothing names the classes of the YOLO labels in {labels}. "
        "Add its data.yaml, or a classes.txt with one name on each line."
    )


def _read_classes(file: Path) -> _Classes | None:
    text = read_text(file)
    if file.suffix.lower() not in (".yaml", ".yml"):
        return _Classes(file, _numbered(text.rstrip().splitlines()))
    import yaml  # slow to import, and every command would pay

    try:
        settings = yaml.load(text, yaml.BaseLoader)  # all text, so that a class may be "no" or 007
    except (yaml.YAMLError, RecursionError) as error:
        raise EdgeError(f"{file} is not valid YAML: {' '.join(str(error).split())}.") from None
    names = settings.get("names") if isinstance(settings, dict) else None
    if isinstance(names, list):
        names = _numbered(names)
    if not isinstance(names, dict):
        return None
    if not all(isinstance(name, str) for name in names.values()):
        raise EdgeError(f"{file} has more than text under names. Expected one name for each class.")
    return _Classes(file, names, "kpt_shape" in settings)


def _numbered(names: list[str]) -> dict[str, str]:
    return {str(number): name for number, name in enumerate(names)}
