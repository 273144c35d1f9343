"""Teach a stream to a learner, test after each step, and sum up the runs."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from edge.errors import EdgeError
from edge.evaluation.dataset import Dataset
from edge.evaluation.protocols import Stream
from edge.learner import Learner
from edge.learner.arrays import blocks

CHUNK = 4000
"""Rows handed over at once: a whole number of DYSON's batches of fifty."""


@dataclass(frozen=True, eq=False)
class Run:
    """Accuracies are in percent."""

    taught: np.ndarray
    """[steps] pictures shown so far."""
    curve: np.ndarray
    """[steps] accuracy on the classes seen so far; NaN while none of them has a test picture."""
    curve_all: np.ndarray
    """[steps] accuracy on all classes, as CoRe50's own protocol has it."""
    forgetting: float
    predicted: np.ndarray
    """The last answer for each test picture."""
    seconds: float
    state_bytes: int | None
    """None for a learner that has no `nbytes`."""
    announced: dict[str, float] | None = None
    """The product's `right`, `wrong` and `silent`. It alone may be silent, and has no curve."""


def run_stream(
    learner: Learner,
    dataset: Dataset,
    features: np.ndarray,
    stream: Stream,
    on_step: Callable[[], object] = lambda: None,
) -> Run:
    truth = dataset.labels[dataset.test]
    never = len(stream)
    arrivals = np.full(len(dataset.classes), never)
    predicted = np.full(len(truth), -1)
    right = np.zeros((len(stream), never + 1))  # By step, and by the step when the class arrived.
    started = time.perf_counter()
    for step, pictures in enumerate(stream):
        for block in blocks(len(pictures), CHUNK):
            rows = features[pictures[block]].astype(np.float32)
            learner.learn(rows, dataset.labels[pictures[block]].tolist())
        np.minimum.at(arrivals, dataset.labels[pictures], step)
        asked = np.flatnonzero(arrivals[truth] <= step)
        for block in blocks(len(asked), CHUNK):
            some = asked[block]
            rows = dataset.test[some]
            predicted[some] = _answers(learner, features[rows], len(arrivals))
        right[step] = np.bincount(arrivals[truth], predicted == truth, never + 1)
        on_step()
    seconds = time.perf_counter() - started
    sizes = np.bincount(arrivals[truth], minlength=never + 1)
    seen = np.cumsum(sizes[:never]).astype(float)
    seen[-1] = len(truth)  # At the end every class counts, even one that the stream missed.
    old = np.flatnonzero(sizes[: never - 1])
    drops = (right[:-1, old].max(axis=0, initial=0) - right[-1, old]) / sizes[old]
    return Run(
        taught=np.cumsum([len(pictures) for pictures in stream]),
        curve=100 * right.sum(axis=1) / np.where(seen > 0, seen, np.nan),
        curve_all=100 * right.sum(axis=1) / len(truth),
        forgetting=100 * float(drops.mean()) if len(old) else 0.0,
        predicted=predicted,
        seconds=seconds,
        state_bytes=getattr(learner, "nbytes", None),
    )


def _answers(learner: Learner, rows: np.ndarray, classes: int) -> np.ndarray:
    answers = np.asarray(learner.predict(rows.astype(np.float32)))
    if answers.shape != (len(rows),) or not np.isin(answers, np.arange(classes)).all():
        raise EdgeError(
            f"{type(learner).__name__}.predict gave {answers.dtype} {list(answers.shape)}. "
            f"Expected {len(rows)} labels, one for each row, of those that learn is given."
        )
    return answers


@dataclass(frozen=True)
class Result:
    """One learner's runs."""

    learner: str
    settings: dict[str, Any]
    runs: list[Run]

    @property
    def title(self) -> str:
        settings = (f"{key.replace('_', ' ')} {value}" for key, value in self.settings.items())
        return ", ".join([self.learner, *settings]).replace("True", "on").replace("False", "off")

    def figures(self) -> dict[str, Any]:
        """Return the means over the runs, and their sample standard deviations."""
        by_run = {
            "last": [run.curve[-1] for run in self.runs],
            "average": [np.nanmean(run.curve) for run in self.runs],
            "average_all_classes": [run.curve_all.mean() for run in self.runs],
            "forgetting": [run.forgetting for run in self.runs],
            "seconds": [run.seconds for run in self.runs],
        }
        figures: dict[str, Any] = {"learner": self.learner, "settings": self.settings}
        for name, values in by_run.items():
            figures[name] = round(float(np.mean(values)), 3)
            spread = float(np.std(values, ddof=1)) if len(values) > 1 else 0.0
            figures[f"{name}_spread"] = round(spread, 3)
        figures["state_bytes"] = max(int(run.state_bytes or 0) for run in self.runs) or None
        if announced := self.runs[0].announced:
            stepwise = [key for key in figures if key.startswith(("average", "forgetting"))]
            figures |= dict.fromkeys(stepwise) | {k: round(it, 3) for k, it in announced.items()}
        figures["curves"] = [
            [None if np.isnan(value) else round(float(value), 3) for value in run.curve]
            for run in self.runs
        ]
        return figures
