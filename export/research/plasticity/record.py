"""What a run has measured, and the checkpoint that lets it resume. It needs no torch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import numpy as np
import safetensors.numpy
from edge_export.research.plasticity.settings import NETWORKS, Run
from safetensors import SafetensorError, safe_open

from edge.disk import write_whole
from edge.errors import EdgeError

INPUTS = 8
"""Test pictures at which exponents are measured."""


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

    def state(self, count: int) -> list[np.ndarray]:
        """Return the trainer's `count` tensors, flattened, as they were last saved."""
        with self._opened() as file:
            return [file.get_tensor(str(place)) for place in range(count)]

    def save(self, state: list[np.ndarray]) -> None:
        arrays = {"run": self.run, "twin": self.twin}
        if self.done < len(self.run):
            arrays |= {str(place): array.ravel() for place, array in enumerate(state)}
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
