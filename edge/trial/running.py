"""Takes a labelled folder through the pipeline."""

import copy
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from edge.batch import answer_all, frame_name
from edge.datasets import Labelled, read_dataset
from edge.datasets.coco import read_coco
from edge.datasets.folder import Folder
from edge.datasets.voc import read_voc
from edge.datasets.yolo import read_yolo
from edge.errors import EdgeError
from edge.memory import clean_name
from edge.results import Prediction
from edge.scoring import Truth
from edge.sources import ENOUGH, Frame, list_classes, open_files
from edge.sources.archives import Member
from edge.sources.files import OnError
from edge.trial.cases import Boxed, Case, Named
from edge.trial.pictures import picture_of
from edge.trial.trial import CAUTIONS, Trial

if TYPE_CHECKING:
    from edge.recogniser import Recogniser

type Labels = Mapping[Path | Member, str | Labelled]
"""For each file, its folder's name or its boxes."""

FILM_SECONDS = 1.0
"""Of a video's wrong frames, one is kept as a picture this often."""


def run_trial(
    recogniser: Recogniser,
    folder: str | os.PathLike[str],
    *,
    for_report: bool = False,
    on_error: OnError = None,
) -> Trial:
    """Score a memory on `folder/NAME/*`, or on boxes in COCO, YOLO or VOC form.

    `for_report` keeps the wrong pictures, and searches pictures with boxes again at caution 0.
    """
    taught = recogniser.classifier.names
    if not taught:
        raise EdgeError("The memory is empty, so there is nothing to test. Check --memory.")
    labels = _labels(folder)
    cases: list[Case] = []
    pictures: dict[int, bytes] = {}
    kept = "", 0.0
    for frame, case in _cases(recogniser, labels, on_error):
        seconds = frame.seconds or 0.0
        fresh = frame.source != kept[0] or seconds - kept[1] >= FILM_SECONDS
        if for_report and fresh and case.faults:
            pictures[len(cases)], kept = picture_of(frame, case), (frame.source, seconds)
        cases.append(case)
    if not cases:
        raise EdgeError(f"No picture in {folder} could be read.")
    lenient = []
    if for_report and isinstance(cases[0], Boxed) and recogniser.caution > min(CAUTIONS):
        bold = copy.copy(recogniser)
        bold.caution = 0
        lenient = [case for _, case in _cases(bold, labels, lambda _: None)]
    return Trial(os.fspath(folder), recogniser.caution, list(taught), cases, lenient, pictures)


def _labels(folder: str | os.PathLike[str]) -> Labels:
    if folder != "" and Path(folder).is_dir() and _has_boxes(Folder(Path(folder))):
        return {each.path: each for each in read_dataset(folder, "test")}
    classes = list_classes(folder, "test")
    return {file: clean_name(name) for name, files in classes.items() for file in files}


def _has_boxes(folder: Folder) -> bool:
    json, xml, text = (
        [file for file in folder.labels if file.suffix.lower() == ending]
        for ending in (".json", ".xml", ".txt")
    )
    return bool(read_coco(json) or read_voc(xml, folder) or read_yolo(text, folder))


def _cases(
    recogniser: Recogniser, labels: Labels, on_error: OnError
) -> Iterator[tuple[Frame, Case]]:
    by_source = {str(file): label for file, label in labels.items()}
    is_taught = set(recogniser.classifier.names).__contains__
    with (
        open_files(labels, at_least=ENOUGH, on_error=on_error) as frames,
        tqdm(desc="Testing", total=len(labels), unit=" files", leave=False, disable=None) as bar,
    ):
        for frame, answer in answer_all(recogniser, frames):
            bar.update(frame.begins_a_file)
            yield frame, _case(frame, answer, by_source[frame.source], is_taught)


def _case(
    frame: Frame, answer: Prediction, label: str | Labelled, is_taught: Callable[[str], bool]
) -> Case:
    objects = tuple(replace(it, box=frame.in_original(it.box) or it.box) for it in answer.objects)
    answer = replace(answer, box=frame.in_original(answer.box), objects=objects)
    if isinstance(label, str):
        return Named(frame_name(frame), answer, label, is_taught(label))
    marks = zip(map(clean_name, label.names), label.boxes.tolist(), label.hidden, strict=True)
    truths = [Truth(name, box, bool(hidden)) for name, box, hidden in marks]
    known, strange = (
        [it for it in truths if is_taught(it.label) is side] for side in (True, False)
    )
    return Boxed(frame.source, answer, known, strange)
