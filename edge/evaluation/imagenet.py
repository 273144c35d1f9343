"""ImageNet at 32 px (Chrabaszcz et al., 2017): its batches, as pickles or .npz, zipped or not."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.errors import EdgeError
from edge.evaluation.cifar import PIXELS
from edge.evaluation.dataset import Dataset, labelled
from edge.evaluation.pickles import read_pickle, text
from edge.evaluation.pictures import Decoder, hashed
from edge.evaluation.stores import MAX_MEMBER, Folder, Store, open_store, reading

_BATCH = re.compile(r"(?:.*/)?(?:train_data_batch_(\d+)|val_data)(?:\.npz)?")


class Batch(NamedTuple):
    store: Store
    name: str
    for_testing: bool

    def read(self, field: str) -> np.ndarray:
        """Return `labels` [n], or `data` [n, 3072]: a plane of red, then green, then blue."""
        path = self.store.path / self.name
        try:
            if not self.name.endswith(".npz"):
                fields = read_pickle(self.store, self.name)
                return np.asarray({text(key): value for key, value in fields.items()}[field])
            with reading(path), zipfile.ZipFile(io.BytesIO(self.store.read(self.name))) as arrays:
                if arrays.getinfo(f"{field}.npy").file_size > MAX_MEMBER:
                    raise ValueError
                return np.lib.format.read_array(arrays.open(f"{field}.npy"), allow_pickle=False)
        except AttributeError, KeyError, MemoryError, TypeError, ValueError:
            raise self.unfit(f"has no readable {field!r}") from None

    def unfit(self, reason: str) -> EdgeError:
        return EdgeError(
            f"{self.store.path / self.name} {reason}. Expected a batch of ImageNet at 32 px: "
            f"'data', uint8 [n, {PIXELS}], and n 'labels'."
        )


class BatchedPictures:
    """Holds one batch at a time: the ten for training are 3.9 GB."""

    def __init__(self, origin: Path, batches: list[Batch], sizes: list[int]) -> None:
        self.origin, self._batches = origin, batches
        self._starts = np.cumsum([0, *sizes])

    def keys(self, indices: Iterable[int]) -> np.ndarray:
        stamps = [batch.store.stamp(batch.name) for batch in self._batches]
        return hashed(ascii((int(index), stamps[self._place(index)])).encode() for index in indices)

    def decoders(self, indices: Iterable[int]) -> Iterator[Decoder]:
        for place, wanted in groupby(indices, self._place):
            batch, (start, end) = self._batches[place], self._starts[place : place + 2]
            rows = batch.read("data")
            if rows.dtype != np.uint8 or rows.shape != (end - start, PIXELS):
                raise batch.unfit(f"holds {rows.dtype} {list(rows.shape)}")
            for index in wanted:  # Copied now, so that no decoder keeps the batch alive.
                yield rows[index - start].reshape(3, 32, 32).transpose(1, 2, 0).copy().view
            del rows

    def _place(self, index: int) -> int:
        return int(self._starts.searchsorted(index, "right")) - 1


def find_batches(store: Store) -> list[Batch]:
    """Return one copy of each batch in the store, or in the official zips that it holds."""
    zips = store.find("[Ii]mage[Nn]et32_*.zip") if isinstance(store, Folder) else []
    found: dict[tuple[bool, int], Batch] = {}
    for source in [store, *(open_store(store.path / name) for name in zips)]:
        for name in source.find("*_data*"):
            if match := _BATCH.fullmatch(name):
                place = (match[1] is None, int(match[1] or 0))
                found.setdefault(place, Batch(source, name, place[0]))
    return [found[place] for place in sorted(found)]


def read_imagenet(path: Path, batches: list[Batch]) -> Dataset:
    """Without both training and validation batches, the last fifth of each class is tested."""
    labels = [batch.read("labels") for batch in batches]
    for batch, numbers in zip(batches, labels, strict=True):
        if numbers.ndim != 1 or numbers.dtype.kind not in "iu":
            raise batch.unfit(f"has labels of {numbers.dtype} {list(numbers.shape)}")
    sizes = [len(numbers) for numbers in labels]
    tested = np.repeat([batch.for_testing for batch in batches], sizes)
    split = tested.any() and not tested.all()
    names = [f"{number:04}" for number in np.concatenate(labels).tolist()]
    dataset = labelled("imagenet32", BatchedPictures(path, batches, sizes), names, tested & split)
    return dataset if split else dataset.held_out()
