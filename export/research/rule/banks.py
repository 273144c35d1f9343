"""Reads a set of scenes, or a trial, into the features that the rule is fitted on."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from edge_export.research.rule.episodes import Bank, Query, taught

from edge.boxes import iou, nested
from edge.candidate import Candidate
from edge.datasets import Labelled, read_dataset
from edge.detector import Detector
from edge.find import Outlines
from edge.find.outliner import TINY
from edge.results import Box
from edge.score import Classifier
from edge.search import by_promise
from edge.sources import ENOUGH, list_classes, list_folders, open_files, read_still
from edge.teaching import Lesson
from edge.teaching.boxes import lessons_from
from edge.teaching.digest import Digest, Sample

SEARCHED = 70
"""Pictures of a trial that are searched for outlines too."""
SPARE = 10
"""Outlines read for each picture beyond two for each object."""


class _Recorder(Digest):
    def __init__(self) -> None:
        super().__init__()
        self.all: list[Sample] = []

    def add(self, sample: Sample) -> None:
        self.all.append(sample)


def read_lessons(folder: Path, detector: Detector) -> dict[str, list[Sample]]:
    recorders: dict[str, _Recorder] = {}

    def start(name: str) -> Lesson:
        return Lesson(name, detector, lambda _: None, recorders.setdefault(name, _Recorder()))

    if (folder / "annotations.json").exists():
        lessons_from(folder, detector, start, None)
    else:
        for name, files in list_classes(folder).items():
            lesson = start(name)
            with open_files(files, at_least=ENOUGH) as frames:
                for frame in frames:
                    lesson.add(frame)
    return {name: recorder.all for name, recorder in recorders.items()}


def _outlined(
    detector: Detector, known: Classifier, picture: np.ndarray, count: int
) -> list[Candidate]:
    outlines = detector.outliner.search(picture, tiled=known.smallest < TINY)
    return detector.embedder.outlined(picture, _promising(outlines, known, count))


def _rough(
    detector: Detector, known: Classifier, picture: np.ndarray, count: int
) -> list[Candidate]:
    outlines = detector.outliner.roughly(detector.finder.survey(picture))
    return detector.embedder.previewed(picture, _promising(outlines, known, count))


def _promising(outlines: Outlines, known: Classifier, count: int) -> Outlines:
    return outlines.only(list(islice(by_promise(outlines, known), count)))


def _subjects(detector: Detector, picture: np.ndarray) -> list[Candidate]:
    survey = detector.finder.survey(picture)
    whole = detector.embedder.whole(picture, survey)
    regions = [detector.finder.closer(picture, region) for region in survey.subjects] or [None]
    return [detector.embedder.subject(picture, whole, r, n > 0) for n, r in enumerate(regions)]


def read_scenes(folder: Path, detector: Detector) -> Bank:
    bank = Bank(read_lessons(folder / "teach", detector), [])
    known = taught(bank.lessons)
    for labelled in read_dataset(folder / "test"):
        frame = read_still(labelled.path, at_least=ENOUGH)
        boxes = labelled.boxes * frame.rgb.shape[1] / frame.size[0]
        count = 2 * len(boxes) + SPARE
        for candidates, queries in (
            (_outlined(detector, known, frame.rgb, count), bank.outlines),
            (_rough(detector, known, frame.rgb, count), bank.rough),
            (_subjects(detector, frame.rgb)[:1], bank.queries),
        ):
            queries += _by_boxes(candidates, boxes, labelled)
    return bank


def _by_boxes(found: list[Candidate], boxes: np.ndarray, labelled: Labelled) -> Iterator[Query]:
    for each in found:
        fits = np.append(iou(each.box or (0, 0, 0, 0), boxes)[0], 0)
        if fits.max() < 0.4:
            yield Query(None, [each])
        elif fits.max() >= 0.5 and not labelled.hidden[fits.argmax()]:
            yield Query(labelled.names[fits.argmax()], [each])


def search_trial(bank: Bank, pictures: list[tuple[Path, str | None]], detector: Detector) -> None:
    """A trial has no boxes, so the subject that is most like the lesson stands for the true one."""
    known = taught(bank.lessons)
    for path, truth in pictures[:: len(pictures) // SEARCHED + 1]:
        picture, box = read_still(path, at_least=ENOUGH).rgb, None
        if truth:
            subjects, own = _subjects(detector, picture), known.owners == known.names.index(truth)
            box = subjects[known.compare(subjects)[:, own, 0].max(axis=1).argmax()].box
        for read, queries in ((_outlined, bank.outlines), (_rough, bank.rough)):
            queries += _by_subject(
                read(detector, known, picture, SPARE - 3), truth, box, bank.heaps
            )


def _by_subject(
    found: list[Candidate], truth: str | None, box: Box | None, heaps: bool
) -> Iterator[Query]:
    for each in found:
        if truth is None:
            yield Query(None, [each])
        elif box and iou(each.box, box) > 0.6:
            yield Query(truth, [each])
        elif box and iou(each.box, box) < 0.3 and (nested(each.box, box) > 0.8 or not heaps):
            yield Query(None, [each])


def tests_of(folder: Path) -> list[tuple[Path, str | None]]:
    """Return a trial's test pictures, each with its class, or None where nothing was taught."""
    return [
        (path, None if part.name in ("stranger", "empty") else path.parent.name)
        for part in list_folders(folder)
        if part.name not in ("teach", "train")
        for path in sorted(part.glob("*/*"))
    ]


def read_trial(folder: Path, detector: Detector, strangers: float, heaps: bool) -> Bank:
    lessons = folder / ("train" if (folder / "train").is_dir() else "teach")
    bank, pictures = (
        Bank(read_lessons(lessons, detector), [], [], strangers, heaps),
        tests_of(folder),
    )
    for path, truth in pictures:
        subjects = _subjects(detector, read_still(path, at_least=ENOUGH).rgb)
        bank.queries.append(Query(truth, subjects, path.parent.parent.name))
    search_trial(bank, pictures, detector)
    return bank
