"""Runs side by side, a process to a core. Networks this small gain nothing from threads."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil
from edge_export.research.plasticity.settings import Run

from edge.backbone.sessions import usable_cores
from edge.errors import EdgeError
from edge.evaluation.thumbnails import Thumbnails

WORKER_BYTES = 2**30
"""Ample for a process that has loaded torch."""
GPU_JOBS = 4

Report = Callable[[Run, int], None]
_tasks_done: Any = None
"""In a worker: a count for each run, in memory that it shares with its parent."""


def default_jobs(device: str) -> int:
    cores = usable_cores(most=1024)
    room = psutil.virtual_memory().available // WORKER_BYTES
    return max(min(cores, room, cores if device == "cpu" else GPU_JOBS), 1)


def one_by_one(
    runs: list[Run], data: Thumbnails, folder: Path, device: str, report: Report
) -> None:
    """Finish the runs in this process."""
    from edge_export.research.plasticity.runs import carry_out  # It loads torch.

    for run in runs:
        carry_out(run, data, folder, device, partial(report, run))


def side_by_side(
    runs: list[Run], data: Thumbnails, folder: Path, device: str, jobs: int, report: Report
) -> None:
    """Finish the runs in `jobs` processes, none of which outlives this one."""
    context: Any = multiprocessing.get_context("spawn")
    if sys.platform == "linux":
        # Neither CUDA nor OpenMP survives a fork, but the server only imports: once for them all.
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([f"{__package__}.runs", "torch._dynamo"])  # for torch.optim
    counts = context.RawArray("q", len(runs))
    watched, lifeline = context.Pipe(duplex=False)
    # The lifeline is closed first, so that the pool need not wait for runs to finish.
    with watched, ProcessPoolExecutor(jobs, context, _begin, (counts, watched)) as pool, lifeline:
        try:
            left = {pool.submit(_work, n, run, data, folder, device) for n, run in enumerate(runs)}
            while left:
                finished, left = wait(left, 0.5, FIRST_EXCEPTION)
                for future in finished:
                    future.result()
                for run, count in zip(runs, counts, strict=True):
                    report(run, count)
        except BrokenProcessPool:
            raise EdgeError(
                "A run was killed, perhaps for want of memory. Repeat the command with fewer "
                "--jobs, and it will resume."
            ) from None


def _begin(counts: Any, lifeline: Connection) -> None:
    global _tasks_done
    _tasks_done = counts
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.

    def watch() -> None:
        try:
            lifeline.poll(None)
        finally:
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def _work(place: int, run: Run, data: Thumbnails, folder: Path, device: str) -> None:
    one_by_one([run], data, folder, device, lambda _, done: _tasks_done.__setitem__(place, done))
