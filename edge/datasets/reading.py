"""Read one part of a data set, whatever its form, and check all of it."""

import logging
import os
from pathlib import Path

from edge.datasets.coco import read_coco
from edge.datasets.folder import Folder
from edge.datasets.labelled import Claim, Labelled, checked
from edge.datasets.voc import read_voc
from edge.datasets.yolo import read_yolo
from edge.errors import EdgeError
from edge.sources.parts import SPOKEN, Part, choose_part

log = logging.getLogger(__name__)

FAULTS_NAMED = 3


def read_dataset(folder: str | os.PathLike[str], part: Part = "train") -> list[Labelled]:
    """Return the labelled pictures of a COCO, YOLO or VOC folder, each decoded once as a check.

    Of a folder that is split, `part` is read and logged: "train", "valid" or "test". The last two
    stand in for each other, and a part that is alone stands in for any.
    """
    if part not in SPOKEN:
        raise EdgeError(f"There is no part {part!r}. Choose train, valid or test.")
    if folder == "" or not Path(folder).is_dir():
        raise EdgeError(
            f"{os.fspath(folder)!r} is not a folder. "
            "Give the folder that holds the pictures and their labels, unpacked."
        )
    try:
        return _read(Folder(Path(folder)), part)
    except OSError as error:
        raise EdgeError(f"Cannot read {error.filename or folder}: {error.strerror}.") from None


def _read(folder: Folder, wanted: Part) -> list[Labelled]:
    present = {folder.part_of(file) for file in folder.labels + folder.pictures}
    if wanted == "train" and "train" not in present and _claims(folder, None):
        part = None  # what was not set aside is for training
    else:
        part = choose_part(wanted, present)
    where = f"the {SPOKEN[part]} part of {folder.root}" if part else str(folder.root)

    found, labelled = _check_all(folder, _claims(folder, part), part)
    if not any(picture.names for picture in found):
        raise EdgeError(
            f"There are no boxes in {where}. "
            "Expected pictures with COCO .json, YOLO .txt or Pascal VOC .xml files."
        )
    if part:
        log.info("Reading %s.", where)
    elif present != {None}:
        log.info("Reading %s without its validation and test parts.", where)
    bare = [p for p in folder.pictures if p not in labelled and folder.part_of(p) == part]
    if bare:
        log.warning("Leaving out pictures with no labels: %d, such as %s.", len(bare), bare[0])
    return found


def _claims(folder: Folder, part: Part | None) -> list[Claim]:
    """Read a part's own label files, or else those that belong to no part."""
    for owner in dict.fromkeys((part, None)):
        files = [file for file in folder.labels if folder.part_of(file) == owner]
        json, xml, text = (
            [file for file in files if file.suffix.lower() == ending]
            for ending in (".json", ".xml", ".txt")
        )
        if claims := read_coco(json):
            return claims
        # One click changes labelImg's format, so a folder may hold both, or one converted.
        claims = read_voc(xml, folder)
        done = {claim.source.stem for claim in claims}
        if claims := claims + read_yolo([file for file in text if file.stem not in done], folder):
            return claims
    return []


def _check_all(
    folder: Folder, claims: list[Claim], part: Part | None
) -> tuple[list[Labelled], set[Path]]:
    found, faults = [], []
    sources: dict[Path, Path] = {}
    for claim in claims:
        try:
            path = folder.picture_of(claim)
            if (folder.part_of(claim.source) or folder.part_of(path)) != part:
                continue
            if path in sources:
                raise EdgeError(
                    f"{path} is labelled twice, in {sources[path]} and {claim.source}. "
                    "Remove one, or add the picture that it means."
                )
            sources[path] = claim.source
            found.append(checked(claim, path))
        except EdgeError as fault:
            faults.append(str(fault))
    if faults:
        more = len(faults) - FAULTS_NAMED
        raise EdgeError(
            " ".join(faults[:FAULTS_NAMED]) + (f" And {more} more." if more > 0 else "")
        )
    return found, set(sources)
