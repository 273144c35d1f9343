"""The whole experiment: read the pictures, finish every run, and gather the results."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge_export.research.plasticity.record import Record
from edge_export.research.plasticity.results import Outcome, Results
from edge_export.research.plasticity.settings import Run
from edge_export.research.plasticity.workers import default_jobs, one_by_one, side_by_side
from filelock import FileLock, Timeout

from edge.errors import EdgeError
from edge.evaluation.any_classes import read_any
from edge.evaluation.progress import progress
from edge.evaluation.thumbnails import write_thumbnails

TRAIN_POOL, TEST_POOL = 600, 100
"""Pictures used of each class, as in Continual ImageNet. More shots enlarge the first."""


def run_experiment(
    path: Path, runs: list[Run], folder: Path, *, device: str = "cpu", jobs: int | None = None
) -> Results:
    """Carry out `runs` on the classes at `path`, going on from whatever `folder` holds."""
    if device == "cuda":
        import torch  # Otherwise only the processes that train need it.

        if not torch.cuda.is_available():
            raise EdgeError("This torch finds no CUDA device. Drop --device.")
    dataset = read_any(path)
    with _scratch_file(folder) as file:
        pool = max(TRAIN_POOL, *(run.settings.shots for run in runs))
        data = write_thumbnails(dataset, file, train=pool, test=TEST_POOL)
        del dataset  # CIFAR's archives are held whole.
        done = {run: Record(folder, run, data.digest).done for run in runs}
        left = [run for run in runs if done[run] < run.settings.tasks]
        jobs = min(jobs or default_jobs(device), len(left))
        total = sum(run.settings.tasks for run in runs)
        with progress("Learning", total, "tasks", sum(done.values())) as bar:

            def report(run: Run, tasks: int) -> None:
                if tasks > done[run]:
                    bar.update(tasks - done[run])
                    done[run] = tasks

            if jobs > 1:
                side_by_side(left, data, folder, device, jobs, report)
            elif left:
                one_by_one(left, data, folder, device, report)
    records = {run: Record(folder, run, data.digest) for run in runs}
    outcomes = [Outcome(run, record.run, record.twin) for run, record in records.items()]
    return Results(path.resolve().name, data, outcomes)


@contextmanager
def _scratch_file(folder: Path) -> Iterator[Path]:
    """Take the folder for this process, and yield a place for the pictures while it works."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise EdgeError(
            f"Another experiment is running in {folder}. Choose another folder with --out."
        ) from None
    file = folder / ".thumbnails"
    with held:
        try:
            yield file
        finally:
            file.unlink(missing_ok=True)
