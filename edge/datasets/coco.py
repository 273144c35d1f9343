"""COCO: one JSON file for many pictures, with boxes as x, y, width and height in pixels."""

import json
from pathlib import Path

import msgspec

from edge.datasets.labelled import Claim, Mark
from edge.errors import EdgeError

type _Id = int | str


class _Image(msgspec.Struct):
    id: _Id
    file_name: str
    width: float | None = None
    height: float | None = None


class _Annotation(msgspec.Struct):
    image_id: _Id
    category_id: _Id
    bbox: tuple[float, float, float, float]
    iscrowd: bool | None = False


class _Category(msgspec.Struct):
    id: _Id
    name: str | int


class _Coco(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]
    info: object = None


def read_coco(files: list[Path]) -> list[Claim]:
    """Read those JSON files that are COCO's."""
    # COCO and CVAT put captions and key points of the same pictures beside the instances.
    instances = [file for file in files if file.name.startswith("instances_")]
    return [claim for file in instances or files for claim in _read(file)]


def _number(text: str) -> float:
    """Take 3.0 for 3, as ids are written once they have been through a table."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _read(file: Path) -> list[Claim]:
    try:
        content = json.loads(file.read_bytes(), parse_float=_number)
        if not (isinstance(content, dict) and content.keys() & {"images", "annotations"}):
            return []
        coco = msgspec.convert(content, _Coco, strict=False)  # Roboflow quotes some numbers
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise EdgeError(f"{file} is not whole COCO JSON: {error}. Export it again.") from None

    # Label Studio states a photo's size as it is stored, but its boxes as it was shown: upright.
    sized = not (isinstance(coco.info, dict) and coco.info.get("contributor") == "Label Studio")
    claims = {
        str(image.id): Claim(
            file, image.file_name, size=(image.width or 0, image.height or 0) if sized else (0, 0)
        )
        for image in coco.images
    }
    names = {str(category.id): str(category.name) for category in coco.categories}
    if len(claims) < len(coco.images) or len(names) < len(coco.categories):
        raise EdgeError(f"{file} gives two images or two categories one id. Export it again.")
    for annotation in coco.annotations:
        image, category = str(annotation.image_id), str(annotation.category_id)
        if image not in claims or category not in names:
            lacking = f"category {category}" if image in claims else f"image {image}"
            raise EdgeError(f"{file} has a box for {lacking}, and lists none. Export it again.")
        x, y, width, height = annotation.bbox
        mark = Mark(names[category], (x, y, x + width, y + height), bool(annotation.iscrowd))
        claims[image].marks.append(mark)
    return list(claims.values())
