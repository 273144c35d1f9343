"""Photographs with their objects marked, and the objects cut out of them."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edge.find import Finder

CUT_SIDE = 160
"""The longer side of a cut-out, at most."""


@dataclass(frozen=True)
class Mark:
    box: np.ndarray
    """x0, y0, x1, y1, from 0 to 1."""
    polygons: list[np.ndarray]
    """Each [n, 2], from 0 to 1. Empty if only the box is known."""


@dataclass(frozen=True)
class Photo:
    path: Path
    marks: list[Mark]

    def read(self) -> np.ndarray:
        return np.asarray(cv2.imread(str(self.path), cv2.IMREAD_COLOR_RGB))


def from_coco(folder: Path) -> list[Photo]:
    """Read `annotations.json`. Classes are ignored, and an object may lack its segmentation."""
    notes = json.loads((folder / "annotations.json").read_bytes())
    sizes = {image["id"]: np.array([image["width"], image["height"]]) for image in notes["images"]}
    marks = defaultdict(list)
    for note in notes["annotations"]:
        if not note.get("iscrowd"):
            size, (corner, sides) = sizes[note["image_id"]], np.reshape(note["bbox"], (2, 2))
            polygons = [np.reshape(each, (-1, 2)) / size for each in note.get("segmentation", [])]
            box = (np.array([corner, corner + sides]) / size).ravel()
            marks[note["image_id"]].append(Mark(box, polygons))
    return [
        Photo(folder / i["file_name"], marks[i["id"]]) for i in notes["images"] if i["id"] in marks
    ]


def from_finder(folder: Path) -> list[Photo]:
    """Let the finder mark photographs of one clear object each. Their kinds are many more."""
    finder, photos = Finder("cpu", 1), []
    for path in sorted(folder.glob("*.jpg")):
        regions = finder.survey(Photo(path, []).read()).regions
        if len(regions) == 1 and regions[0].certainty > 0.88 and not regions[0].person:
            inside = (
                cv2.resize(regions[0].mask, (256, 256), interpolation=cv2.INTER_CUBIC) > 0.6
            ).view(np.uint8)
            contours, _ = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
            polygon = (max(contours, key=cv2.contourArea)[:, 0] + 0.5) / 256
            box = np.hstack([polygon.min(axis=0), polygon.max(axis=0)])
            photos.append(Photo(path, [Mark(box, [polygon])]))
    return photos


def cut_outs(photo: Photo) -> list[np.ndarray]:
    """Return the objects that are large, in one piece and clear of the border, as RGBA."""
    marks = [
        m for m in photo.marks if len(m.polygons) == 1 and m.box.min() > 0.01 and m.box.max() < 0.99
    ]
    picture, found = photo.read() if marks else np.zeros((1, 1)), []
    for mark in marks:
        polygon = np.rint(mark.polygons[0] * picture.shape[1::-1]).astype(np.int32)
        x, y, width, height = cv2.boundingRect(polygon)
        if (
            min(width, height) > 24
            and max(width, height) > 60
            and cv2.contourArea(polygon) > 0.4 * width * height
        ):
            alpha = cv2.fillPoly(np.zeros(picture.shape[:2], np.uint8), [polygon], [255])
            whole = np.dstack([picture, cv2.erode(alpha, np.ones((2, 2), np.uint8))])
            scale = min(1, CUT_SIDE / max(width, height))
            part = whole[y : y + height, x : x + width]
            found.append(cv2.resize(part, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    return found
