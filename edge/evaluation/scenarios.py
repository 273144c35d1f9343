"""CoRe50's own batches: from the official lists where they are found, else from the layout."""

import itertools
import re
from pathlib import Path

import numpy as np

from edge.errors import EdgeError
from edge.evaluation.core50 import TEST_SESSIONS, Core50, read_list
from edge.evaluation.stores import Store, open_store

FOLDERS = {
    "ni": "NI_inc",
    "nc": "NC_inc",
    "nic": "NIC_inc",
    "nicv2_79": "NIC_v2_79",
    "nicv2_196": "NIC_v2_196",
    "nicv2_391": "NIC_v2_391",
}
TRAIN_SESSIONS = [session for session in range(1, 12) if session not in TEST_SESSIONS]
OBJECTS = np.arange(1, 51).reshape(10, 5)
"""A row for each category."""

type Batch = tuple[int | list[int], np.ndarray]
"""Its sessions and its objects."""


class OfficialLists:
    """The batches of one scenario, for each of its runs."""

    def __init__(self, store: Store, names: list[str]) -> None:
        self._store = store
        self._runs: dict[int, dict[int, str]] = {}
        for name in names:
            if found := re.search(r"run(\d+)/train_batch_(\d+)_filelist\.txt$", name):
                self._runs.setdefault(int(found[1]), {}).setdefault(int(found[2]), name)

    @classmethod
    def find(cls, path: Path, scenario: str) -> OfficialLists | None:
        """Look in a zip or a folder, and in the lists' zips within that folder."""
        pattern = f"{FOLDERS[scenario]}/run*/train_batch_*_filelist.txt"
        top = open_store(path.resolve().parent if path.name == FOLDERS[scenario] else path)
        zips = top.find("batches_filelists*.zip") if path.is_dir() else []
        for archive in [None, *zips]:
            store = open_store(top.path / archive) if archive else top
            if names := store.find(pattern):
                return cls(store, names)
        return None

    def check(self, runs: range) -> None:
        for run in runs:
            if run not in self._runs:
                raise EdgeError(
                    f"The lists in {self._store.path} have no run {run}, only "
                    f"{', '.join(map(str, sorted(self._runs)))}. Lower --runs or --seed."
                )
            if gaps := set(range(len(self._runs[run]))) - set(self._runs[run]):
                raise EdgeError(
                    f"The lists in {self._store.path} lack batch {min(gaps)} of run {run}. "
                    "Unpack them again."
                )

    def batches(self, dataset: Core50, run: int) -> list[np.ndarray]:
        """Return each batch's indices, without the frames that the data set lacks."""
        lists = (read_list(self._store, name) for _, name in sorted(self._runs[run].items()))
        return [
            np.array([dataset.frames[f] for f in ids if f in dataset.frames], int) for ids in lists
        ]


def built_batches(dataset: Core50, scenario: str, rng: np.random.Generator) -> list[np.ndarray]:
    """Build the official batches of `ni`, `nc` or `nic`. Only their order is drawn."""
    train = dataset.train
    sessions, objects = dataset.sessions[train], dataset.objects[train]
    if scenario == "ni":
        return [train[sessions == session] for session in rng.permutation(np.unique(sessions))]
    first, *rest = _new_classes() if scenario == "nc" else _new_instances_and_classes()
    ordered = [first, *(rest[place] for place in rng.permutation(len(rest)))]
    return [train[np.isin(sessions, when) & np.isin(objects, what)] for when, what in ordered]


def _new_classes() -> list[Batch]:
    """One object of each category, and then one of each of the first five or the last five."""
    fives = [half for rank in OBJECTS.T[1:] for half in np.split(rank, 2)]
    return [(TRAIN_SESSIONS, objects) for objects in (OBJECTS[:, 0], *fives)]


def _new_instances_and_classes() -> list[Batch]:
    """Those ten in session 1, and then five objects in one session at a time."""
    # The official groups are this very draw, which NumPy promises never to change.
    fives = np.random.RandomState(0).permutation(OBJECTS[:, 1:].ravel()).reshape(8, 5)
    halves = np.split(OBJECTS[:, 0], 2)
    return [
        (TRAIN_SESSIONS[0], OBJECTS[:, 0]),
        *itertools.product(TRAIN_SESSIONS, fives),
        *itertools.product(TRAIN_SESSIONS[1:], halves),
    ]
