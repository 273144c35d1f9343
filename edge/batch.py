"""Files through the pipeline, as `predict` and `test` both take them."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from edge.results import Prediction

if TYPE_CHECKING:
    from edge.recogniser import Recogniser
    from edge.sources.frame import Frame, Rgb

type Answers = Iterator[tuple[Frame, Prediction]]


def answer_all(recogniser: Recogniser, frames: Iterable[Frame]) -> Answers:
    """Yield each frame with its answer: a picture judged alone, a video followed from its start."""
    for alone, run in itertools.groupby(frames, lambda frame: frame.seconds is None):
        yield from (_pictures if alone else _videos)(recogniser, run)


def _pictures(recogniser: Recogniser, frames: Iterable[Frame]) -> Answers:
    asked: deque[Frame] = deque()

    def pixels() -> Iterator[Rgb]:
        for frame in frames:
            asked.append(frame)
            yield frame.rgb

    for answer in recogniser.predict_all(pixels()):
        yield asked.popleft(), answer


def _videos(recogniser: Recogniser, frames: Iterable[Frame]) -> Answers:
    for frame in frames:
        if frame.index == 0:
            watch = recogniser.watch()
        yield frame, watch.predict(frame.rgb, frame.seconds or 0.0)


def frame_name(frame: Frame) -> str:
    return frame.source if frame.seconds is None else f"{frame.source}, frame {frame.index}"
