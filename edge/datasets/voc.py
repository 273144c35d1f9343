"""Pascal VOC: an XML file for each picture, with the corners of its boxes in pixels."""

from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

from edge.datasets.folder import Folder
from edge.datasets.labelled import Claim, Mark
from edge.errors import EdgeError


def read_voc(files: list[Path], folder: Folder) -> list[Claim]:
    """Read those XML files that are VOC's."""
    return [claim for file in files if (claim := _read(file, folder))]


def _read(file: Path, folder: Folder) -> Claim | None:
    try:
        root = ElementTree.parse(file).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise EdgeError(f"{file} is not whole XML: {error}. Save it again.") from None
    if root.tag != "annotation":
        return None

    def number(element: ElementTree.Element, tag: str, default: str = "") -> float:
        text = (element.findtext(tag) or "").strip() or default
        try:
            return float(text)
        except ValueError:
            raise EdgeError(f"{file} has {text!r} for {tag}. Expected a number.") from None

    marks = []
    for thing in root.iterfind("object"):
        x0, y0, x1, y1 = (
            number(thing, f"bndbox/{tag}") for tag in ("xmin", "ymin", "xmax", "ymax")
        )
        hidden = thing.findtext("difficult", "").strip().lower() in ("1", "true")
        marks.append(Mark(thing.findtext("name", ""), (x0, y0, x1, y1), hidden))
    # People rename a picture and its XML file together, and the name inside goes stale.
    picture = root.findtext("filename", "").strip() or file.stem
    if PureWindowsPath(picture).stem != file.stem and folder.has_picture(file.stem):
        picture = file.stem
    size = number(root, "size/width", "0"), number(root, "size/height", "0")
    return Claim(file, picture, marks, size)
