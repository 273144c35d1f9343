"""What to evaluate: the command's options, turned into a data set, a protocol and learners."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import numpy as np

from edge.errors import EdgeError, suggestion
from edge.evaluation.cifar import read_cifar
from edge.evaluation.core50 import Core50, read_core50
from edge.evaluation.cub import read_cub
from edge.evaluation.dataset import Dataset
from edge.evaluation.entrants import Choice, Entrant, entrants_of
from edge.evaluation.folders import read_folders
from edge.evaluation.protocols import Protocol, by_scenario, by_step
from edge.evaluation.scenarios import FOLDERS
from edge.evaluation.stores import open_store

DATA = "core50", "cifar10", "cifar100", "cub200", "folders"
STEPS = {"cifar10": 2, "cifar100": 5, "cub200": 5}
"""Classes a step in the paper's headline rows. Other data gets at most twenty steps."""


@dataclass(frozen=True)
class Plan:
    """The fields are the options of `edge-learn eval`."""

    data: str
    path: Path
    learners: Choice | Sequence[Choice] = ("dyson",)
    switches: dict[str, Any] = field(default_factory=dict)
    """Each goes to the learners that have it."""
    backbone: str = "default"
    provider: str = "auto"
    step: int | str | None = None
    scenario: str | None = None
    epochs: int = 1
    runs: int = 5
    seed: int = 0
    holdout: bool = False
    shots: int | None = None
    categories: bool = False
    reduced: bool = False
    lists: Path | None = None

    def __post_init__(self) -> None:
        """Take text for paths, and check what the command line's parser would have."""
        vars(self).update(path=Path(self.path), backbone=str(self.backbone))
        vars(self).update(lists=self.lists and Path(self.lists))
        kinds: dict[str, tuple[str | None, ...]] = {"data": DATA, "scenario": (None, *FOLDERS)}
        kinds |= {"step": ("gaussian",)} if isinstance(self.step, str) else {}
        for name, known in kinds.items():
            if (value := getattr(self, name)) not in known:
                names = list(filter(None, known))
                hint = suggestion(str(value).lower(), names)
                raise EdgeError(f"There is no {name} {value!r}.{hint} Use {', '.join(names)}.")
        for name, least in ("runs", 1), ("epochs", 1), ("seed", 0), ("shots", 1), ("step", 1):
            if isinstance(value := getattr(self, name), int) and value < least:
                raise EdgeError(f"{name} is {value}. Expected a whole number from {least}.")

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.runs)

    def entrants(self) -> list[Entrant]:
        alone = isinstance(self.learners, str) or not isinstance(self.learners, Sequence)
        return entrants_of(cast(Any, [self.learners] if alone else self.learners), self.switches)

    def dataset(self) -> Dataset:
        if not self.path.exists():
            advice = "" if self.data == "folders" else ", or add --download"
            raise EdgeError(f"{self.path} does not exist. Check the path{advice}.")
        dataset = self._read()
        if self.shots:
            dataset = dataset.first(self.shots)
        if self.holdout:
            dataset = dataset.held_out().departing("the test pictures are training data held aside")
        return dataset.checked()

    def protocol(self, dataset: Dataset) -> Protocol:
        if self.step and self.scenario:
            raise EdgeError("--step and --scenario each set the order of teaching. Give only one.")
        if isinstance(dataset, Core50) and not self.step:
            scenario = self.scenario or "nc"
            return by_scenario(dataset, scenario, self.path, self.lists, self.seeds, self.epochs)
        if self.scenario not in (None, "nc"):
            raise EdgeError(f"Only CoRe50 has the scenario {self.scenario}. Use --step instead.")
        step = self.step or STEPS.get(self.data, int(np.ceil(len(dataset.classes) / 20)))
        return by_step(dataset, step, self.seeds, self.epochs)

    def _read(self) -> Dataset:
        if self.data == "core50":
            return read_core50(self.path, categories=self.categories, reduced=self.reduced)
        if self.data == "cub200":
            return read_cub(self.path)
        if self.data == "folders":
            return read_folders(self.data, open_store(self.path))
        return read_cifar(self.data, self.path)
