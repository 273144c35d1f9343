"""One run, from its first task or its checkpoint to its last."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from edge_export.research.plasticity.record import INPUTS, Record
from edge_export.research.plasticity.settings import Run
from edge_export.research.plasticity.tasks import Task, draw_task
from edge_export.research.plasticity.trainer import Trainer

from edge.evaluation.thumbnails import Thumbnails

SECONDS_BETWEEN_CHECKPOINTS = 10


def carry_out(
    run: Run, data: Thumbnails, folder: Path, device: str, report: Callable[[int], None]
) -> None:
    """Do the tasks that the run's record lacks, and `report` the number done after each."""
    record, settings = Record(folder, run, data.digest), run.settings
    probed, saved = set(settings.probed), time.monotonic()
    with _one_thread():
        trainer = Trainer(run, device=device)
        if record.done:
            tensors = trainer.tensors()
            for tensor, array in zip(tensors, record.state(len(tensors)), strict=True):
                tensor.copy_(torch.from_numpy(array).view(tensor.shape))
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
                record.save([tensor.cpu().numpy() for tensor in trainer.tensors()])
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
