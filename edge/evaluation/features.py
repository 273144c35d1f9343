"""Embed pictures once. The cache is a log that only grows, so an interrupted run resumes."""

import hashlib
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from edge.backbone import Backbone
from edge.backbone.cache import BUILD_VERSION, digest
from edge.backbone.sessions import usable_cores
from edge.backbone.specs import networks_of
from edge.errors import EdgeError
from edge.evaluation.pictures import Decoder, Pictures
from edge.evaluation.progress import progress
from edge.learner.arrays import blocks
from edge.paths import cache_folder

BATCH = 16


def model_key(spec: str, backbone: Backbone) -> str:
    """Return text that changes with the weights, the size, the precision or the build."""
    weights = [digest(file) if file else card.sha256 for _, card, file in networks_of(spec)]
    precisions = [network.precision for network in backbone.networks]
    return ascii((backbone.identity, weights, precisions, BUILD_VERSION))


def features_of(pictures: Pictures, wanted: np.ndarray, backbone: Backbone, key: str) -> np.ndarray:
    """Return float16 [n, width], in which the rows `wanted` are filled.

    Half precision is far finer than int8 inference, and fits CoRe50 through a ResNet-50 in 675 MB.
    """
    wanted = np.unique(wanted)
    keys = pictures.keys(wanted)
    # With the key last, a record that a crash left half written matches no picture.
    record = np.dtype([("features", "<f2", (backbone.width,)), ("key", "<u8")])
    features = np.zeros((wanted[-1] + 1, backbone.width), np.float16)
    name = hashlib.sha256(ascii((key, str(pictures.origin.resolve()))).encode()).hexdigest()
    log = cache_folder() / "features" / f"{name[:24]}.f16"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        if _recall(log, record, keys, wanted, features).all():
            return features
        with _lock(log), log.open("ab") as file:
            missing = ~_recall(log, record, keys, wanted, features)  # Another run may have added.
            file.truncate(log.stat().st_size // record.itemsize * record.itemsize)
            todo, keys = wanted[missing], keys[missing]
            batches = _embedded(pictures.decoders(todo), backbone)
            with progress("Embedding", len(wanted), "pictures", len(wanted) - len(todo)) as bar:
                for block, batch in zip(blocks(len(todo), BATCH), batches, strict=True):
                    records = np.empty(len(batch), record)
                    records["key"] = keys[block]
                    records["features"] = features[todo[block]] = batch
                    file.write(records.tobytes())
                    file.flush()
                    bar.update(len(batch))
    except OSError as error:
        raise EdgeError(
            f"Cannot keep features in {log.parent}: {error.strerror}. Free some space, or set "
            "EDGE_LEARN_CACHE to another folder."
        ) from None
    return features


def _lock(log: Path) -> FileLock:
    """Return the log's lock, having said so if taking it will mean waiting."""
    lock = FileLock(log.with_suffix(".lock"))
    try:
        with lock.acquire(blocking=False):
            pass
    except Timeout:
        logging.getLogger("edge").info("Waiting for another run that embeds the same pictures.")
    return lock


def _recall(
    log: Path, record: np.dtype, keys: np.ndarray, rows: np.ndarray, features: np.ndarray
) -> np.ndarray:
    """Fill `features[rows]` from the log, and return which were there."""
    distinct, first, copies = np.unique(keys, return_index=True, return_inverse=True)
    found = np.zeros(len(distinct), bool)
    count = log.stat().st_size // record.itemsize if log.exists() else 0
    for start in range(0, count, 4096):
        records = np.fromfile(log, record, min(4096, count - start), offset=start * record.itemsize)
        places = np.searchsorted(distinct, records["key"]).clip(max=len(distinct) - 1)
        hits = distinct[places] == records["key"]
        originals = first[places[hits]]
        features[rows[originals]] = records["features"][hits]
        found[places[hits]] = True
    repeats = first[copies] != np.arange(len(keys))  # CIFAR holds a few pictures twice.
    originals = first[copies[repeats]]
    features[rows[repeats]] = features[rows[originals]]
    return found[copies]


def _embedded(decoders: Iterator[Decoder], backbone: Backbone) -> Iterator[np.ndarray]:
    """Yield each batch's features in order, with a batch being decoded and embedded on each core.

    A batch to a core beats sharing each picture among the cores, as nothing waits between layers.
    """

    def embed(batch: tuple[Decoder, ...]) -> np.ndarray:
        return backbone.embed([decode() for decode in batch])

    cores = usable_cores(most=16)
    with ThreadPoolExecutor(cores) as pool:
        yield from pool.map(embed, batched(decoders, BATCH, strict=False), buffersize=cores + 1)
