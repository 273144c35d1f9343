"""The whole product on a data set: it finds the object, teaches a memory, and predicts."""

import itertools
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from edge.errors import EdgeError
from edge.evaluation.core50 import Core50
from edge.evaluation.dataset import Dataset
from edge.evaluation.progress import progress
from edge.evaluation.runs import Run
from edge.recogniser import Recogniser
from edge.scoring import Naming, score_names
from edge.sources import Frame

CORE50_FRAMES_A_SECOND = 20


def run_product(
    dataset: Dataset, taught: np.ndarray, backbone: str, provider: str, every: int = 1
) -> Run:
    """Teach each class as one lesson, and test once: the order of lessons changes no answer."""
    if type(every) is not int or every < 1:
        raise EdgeError(f"every is {every!r}. Expected a whole number from 1.")
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        recogniser = Recogniser(Path(folder, "eval.edge"), backbone=backbone, provider=provider)
        pictures = _thinned(dataset, taught, every)
        # Numbers stand for the names, since a data set may have one that a memory would refuse.
        lessons = {it: recogniser.lesson(str(it)) for it in np.unique(dataset.labels[pictures])}
        with progress("Teaching the product", len(pictures), "pictures") as bar:
            for index, frame in _frames(dataset, pictures):
                lessons[dataset.labels[index]].add(frame)
                bar.update()
        recogniser.finish(*lessons.values())
        tested, places = np.unique(dataset.test, return_inverse=True)
        answers = recogniser.predict_all(decode() for decode in dataset.pictures.decoders(tested))
        namings = []
        with progress("Testing the product", len(tested), "pictures") as bar:
            for label, answer in zip(dataset.labels[tested], answers, strict=True):
                namings.append(Naming(str(label), answer.label, answer.best))
                bar.update()
        size = sum(file.stat().st_size for file in Path(folder).iterdir())
    scores = score_names([namings[place] for place in places])
    last = np.array([scores.pop("top1")])
    predicted = np.array([int(namings[place].best or -1) for place in places])
    seconds = time.perf_counter() - started
    return Run(np.array([len(pictures)]), last, last, np.nan, predicted, seconds, size, scores)


def _groups(dataset: Dataset) -> np.ndarray:
    """Number each picture by its clip in CoRe50, and elsewhere by its class."""
    if isinstance(dataset, Core50):
        return dataset.sessions * 100 + dataset.objects
    return dataset.labels


def _thinned(dataset: Dataset, taught: np.ndarray, every: int) -> np.ndarray:
    train = dataset.train[np.isin(dataset.train, taught)]
    groups = _groups(dataset)[train]
    return np.sort(np.concatenate([train[groups == it][::every] for it in np.unique(groups)]))


def _frames(dataset: Dataset, pictures: np.ndarray) -> Iterator[tuple[int, Frame]]:
    """Read in one pass. CoRe50's clips are given as videos, and all else as photos."""
    read = zip(pictures.tolist(), dataset.pictures.decoders(pictures), strict=True)
    if not isinstance(dataset, Core50):
        for index, decode in read:
            rgb = decode()
            yield index, Frame(rgb, (rgb.shape[1], rgb.shape[0]), f"picture {index}")
        return
    numbers = {index: number for (_, _, number), index in dataset.frames.items()}
    clips = _groups(dataset)
    for clip, frames in itertools.groupby(read, lambda pair: clips[pair[0]]):
        for place, (index, decode) in enumerate(sorted(frames, key=lambda it: numbers[it[0]])):
            rgb, seconds = decode(), numbers[index] / CORE50_FRAMES_A_SECOND
            yield index, Frame(rgb, (rgb.shape[1], rgb.shape[0]), f"clip {clip}", place, seconds)
