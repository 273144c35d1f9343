"""One run from its first task to its last, and the checkpoint that lets it resume."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from edge_export.research.plasticity.settings import NETWORKS, Run
from edge_export.research.plasticity.tasks import Task, draw_task
from edge_export.research.plasticity.trainer import Trainer
from safetensors import SafetensorError, safe_open

from edge.disk import write_whole
from edge.errors import EdgeError
from edge.evaluation.thumbnails import Thumbnails

INPUTS = 8
"""Test pictures at which exponents are measured."""
SECONDS_BETWEEN_CHECKPOINTS = 10


class Record:
    """A run's file. `run` and `twin` have a row for each task, NaN where nothing was measured.

    A row is the training accuracy, the test accuracy and `INPUTS` exponents. The twin is the
    healthy reference: the same network and treatment, new for each task that is judged.
    """

    def __init__(self, folder: Path, run: Run, digest: str) -> None:
        self.path = folder / f"{run.name}.safetensors"
        self._identity = asdict(run.settings) | {"pictures": digest}
        self._identity["layers"] = str(NETWORKS[run.network])
        self.run, self.twin = np.full((2, run.settings.tasks, 2 + INPUTS), np.nan)
        if self.path.exists():
            with self._opened() as file:
                self._check(json.loads(file.metadata()["settings"]))
                self.run[:], self.twin[:] = file.get_tensor("run"), file.get_tensor("twin")

    @property
    def done(self) -> int:
        return int(np.isfinite(self.run[:, 0]).sum())

    def restore(self, trainer: Trainer) -> None:
        with self._opened() as file:
            for place, tensor in enumerate(trainer.tensors()):
                tensor.copy_(torch.from_numpy(file.get_tensor(str(place))).view(tensor.shape))

    def save(self, trainer: Trainer) -> None:
        arrays = {"run": self.run, "twin": self.twin}
        if self.done < len(self.run):
            arrays |= {str(n): t.cpu().numpy().ravel() for n, t in enumerate(trainer.tensors())}
        metadata = {"settings": json.dumps(self._identity)}
        write_whole(self.path, safetensors.numpy.save(arrays, metadata))

    @contextmanager
    def _opened(self) -> Iterator[safe_open]:
        try:
            with safe_open(self.path, "numpy") as file:
                yield file
        except SafetensorError, KeyError, TypeError, ValueError:
            raise EdgeError(f"{self.path} is damaged. Delete it to repeat that run.") from None

    def _check(self, before: dict[str, object]) -> None:
        for key, now in self._identity.items():
            if before[key] != now:
                change = f"--{key.replace('_', '-')} {before[key]}, not {now}"
                raise EdgeError(
                    f"The runs in {self.path.parent} were begun with "
                    f"{f'other {key}' if key in ('pictures', 'layers') else change}. Resume them "
                    "as they were, or choose another folder with --out."
                )


def carry_out(
    run: Run, data: Thumbnails, folder: Path, device: str, report: Callable[[int], None]
) -> None:
    """Do the tasks that the run's record lacks, and `report` the number done after each."""
    record, settings = Record(folder, run, data.digest), run.settings
    probed, saved = set(settings.probed), time.monotonic()
    with _one_thread():
        trainer = Trainer(run, device=device)
        if record.done:
            record.restore(trainer)
        for number in range(record.done, settings.tasks):
            task = draw_task(data, run.seed, number, settings.shots, device)
            if run.treatment == "retrain":
                trainer = Trainer(run, number, device)
            _measure(trainer, task, number in probed, record.run[number])
            if number in settings.judged and run.treatment == "retrain":
                record.twin[number] = record.run[number]
            elif number in settings.judged:
                _measure(Trainer(run, number, device), task, number in probed, record.twin[number])
            overdue = time.monotonic() - saved >= SECONDS_BETWEEN_CHECKPOINTS
            if overdue or number == settings.tasks - 1:
                record.save(trainer)
                saved = time.monotonic()
            report(number + 1)


def _measure(trainer: Trainer, task: Task, probe: bool, row: np.ndarray) -> None:
    trainer.learn(task)
    row[:2] = trainer.accuracy(task.train), trainer.accuracy(task.test)
    if probe:
        pictures = task.test.pictures
        row[2:] = trainer.network.exponents(pictures[np.arange(INPUTS) * len(pictures) // INPUTS])


@contextmanager
def _one_thread() -> Iterator[None]:
    """Sums then have one order, so a result does not depend on the number of cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    # The momentum of a dead unit decays into denormal numbers, which processors are slow at.
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)
