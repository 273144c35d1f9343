"""Lessons from a labelled data set: one for each class, from all its boxes."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from edge.datasets import read_dataset
from edge.detector import Detector
from edge.errors import EdgeError
from edge.memory import clean_name
from edge.sources import ENOUGH, read_still
from edge.teaching.lesson import Lesson

type Step = Callable[[int, int], object]
"""Told how many pictures are done, of how many."""


def lessons_from(
    folder: str | Path, detector: Detector, start: Callable[[str], Lesson], step: Step | None
) -> list[Lesson]:
    """Each picture is searched once, however many boxes it has. Hidden objects are left out."""
    pictures = [each for each in read_dataset(Path(folder)) if not each.hidden.all()]
    if not pictures:
        raise EdgeError(f"{folder} has no box to learn from.")
    names = {name for each in pictures for name in np.array(each.names)[~each.hidden].tolist()}
    lessons = {name: start(name) for name in sorted(set(map(clean_name, names)))}
    for done, labelled in enumerate(pictures, 1):
        frame, shown = read_still(labelled.path, at_least=ENOUGH), np.flatnonzero(~labelled.hidden)
        boxes = labelled.boxes[shown] * np.tile(np.divide(frame.rgb.shape[1::-1], frame.size), 2)
        for number, found in zip(shown, detector.boxed(frame.rgb, boxes), strict=True):
            lessons[clean_name(labelled.names[number])].take(found, frame.rgb)
        if step:
            step(done, len(pictures))
    return list(lessons.values())
