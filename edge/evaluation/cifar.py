"""CIFAR-10 and CIFAR-100: the official Python or binary edition, or class folders."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.errors import EdgeError
from edge.evaluation.dataset import Dataset, labelled
from edge.evaluation.folders import read_folders
from edge.evaluation.pickles import read_pickle, text
from edge.evaluation.pictures import ArrayPictures
from edge.evaluation.stores import Store, open_store

PIXELS = 3 * 32 * 32


@dataclass(frozen=True)
class _Layout:
    archive: str
    train: str
    test: str
    meta: str
    binary_meta: str
    prefix: str
    """Of the keys in the pickles."""
    label_bytes: int


_LAYOUTS = {
    "cifar10": _Layout(
        "cifar-10", "data_batch_[1-5]", "test_batch", "batches.meta", "batches.meta.txt", "", 1
    ),
    "cifar100": _Layout("cifar-100", "train", "test", "meta", "fine_label_names.txt", "fine_", 2),
}


def read_cifar(name: str, path: Path) -> Dataset:
    layout = _LAYOUTS[name]
    store = open_store(path)
    if not store.find(layout.meta) and not store.find(layout.binary_meta):
        archives = store.find(f"{layout.archive}-[pb]*.t*") if path.is_dir() else []
        archives = [archive for archive in archives if archive.endswith((".gz", ".tgz", ".tar"))]
        store = open_store(path / archives[0]) if archives else store
    for meta, ending in ((layout.meta, ""), (layout.binary_meta, ".bin")):
        if found := store.find(meta):
            try:
                dataset = _official(name, store, layout, found[0], ending)
            except AttributeError, LookupError, TypeError, ValueError:
                raise EdgeError(
                    f"The files in {store.path} are cut short, or are not "
                    f"{layout.archive.upper()}'s. Fetch them again."
                ) from None
            break
    else:
        if not store.pictures():
            raise EdgeError(
                f"{path} holds neither {layout.archive}-python.tar.gz, its contents nor class "
                "folders. Add --download to fetch it."
            )
        dataset = read_folders(name, store)
    if len(dataset.classes) != (official := int(name.removeprefix("cifar"))):
        dataset = dataset.departing(f"found {len(dataset.classes)} classes, not {official}")
    return dataset.against(50_000, 10_000)


def _official(name: str, store: Store, layout: _Layout, meta: str, ending: str) -> Dataset:
    if ending:
        classes = [line for _, line in store.lines(meta)]
    else:
        classes = [text(c) for c in _fields(store, meta)[f"{layout.prefix}label_names"]]
    folder = meta[: meta.rfind("/") + 1]
    pixels, names, tested = [], [], []
    for pattern in (layout.train, layout.test):
        for file in sorted(store.find(pattern + ending)):
            if file[: file.rfind("/") + 1] != folder:  # Another copy.
                continue
            if ending:
                data = np.frombuffer(store.read(file), np.uint8)
                records = data.reshape(-1, layout.label_bytes + PIXELS)
                rows, labels = records[:, -PIXELS:], records[:, layout.label_bytes - 1]
            else:
                fields = _fields(store, file)
                rows, labels = fields["data"], np.asarray(fields[f"{layout.prefix}labels"])
            pixels.append(np.asarray(rows, np.uint8).reshape(len(labels), 3, 32, 32))
            names += [classes[label] for label in labels]
            tested += [pattern == layout.test] * len(labels)
    pictures = ArrayPictures(store.path, np.concatenate(pixels).transpose(0, 2, 3, 1))
    return labelled(name, pictures, names, tested)


def _fields(store: Store, file: str) -> dict:
    return {text(key): value for key, value in read_pickle(store, file).items()}
