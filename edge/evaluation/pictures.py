"""The pictures of a data set, wherever they lie, handed out for decoding in parallel."""

import hashlib
import io
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Protocol

import numpy as np

from edge.errors import EdgeError
from edge.evaluation.stores import Store, Zip, reading
from edge.sources import ENOUGH, read_still

Decoder = Callable[[], np.ndarray]


class Pictures(Protocol):
    @property
    def origin(self) -> Path:
        """The folder or archive."""

    def keys(self, indices: Iterable[int]) -> np.ndarray:
        """Return a uint64 for each picture, which changes when the picture does."""

    def decoders(self, indices: Iterable[int]) -> Iterator[Decoder]:
        """Read the pictures, in rising order. Any thread may call a decoder to get its RGB."""


def hashed(stamps: Iterable[bytes]) -> np.ndarray:
    digests = (hashlib.blake2b(stamp, digest_size=8).digest() for stamp in stamps)
    return np.frombuffer(b"".join(digests), "<u8")


class StoredPictures:
    """Picture files in a folder or an archive."""

    def __init__(self, store: Store, names: list[str]) -> None:
        self.origin = store.path
        self._store, self._names = store, names

    def keys(self, indices: Iterable[int]) -> np.ndarray:
        names = (self._names[index] for index in indices)
        return hashed(ascii((name, *self._store.stamp(name))).encode() for name in names)

    def decoders(self, indices: Iterable[int]) -> Iterator[Decoder]:
        for index in indices:
            yield partial(self._decode, self._names[index], self._store.read(self._names[index]))

    def _decode(self, name: str, content: bytes) -> np.ndarray:
        return read_still(io.BytesIO(content), at_least=ENOUGH, name=str(self.origin / name)).rgb


class ArrayPictures:
    """Pictures already in memory, uint8 [n, height, width, 3]."""

    def __init__(self, origin: Path, pixels: np.ndarray) -> None:
        self.origin = origin
        self._pixels = pixels

    def keys(self, indices: Iterable[int]) -> np.ndarray:
        return hashed(self._pixels[index].tobytes() for index in indices)

    def decoders(self, indices: Iterable[int]) -> Iterator[Decoder]:
        return (self._pixels[index].copy for index in indices)


class NpzPictures:
    """The array `x` of an .npz file, read a picture at a time: CoRe50's is 8 GB."""

    def __init__(self, path: Path) -> None:
        self.origin = path
        with reading(path):
            self._store = Zip(path)
            if not self._store.find("x.npy"):
                raise EdgeError(f"{path} has no array named x. Expected core50_imgs.npz.")
            with self._store.file.open("x.npy") as file:
                self.count, *self._shape = self._header(file)

    def keys(self, indices: Iterable[int]) -> np.ndarray:
        stamp = self._store.stamp("x.npy")
        return hashed(ascii((int(index), *stamp)).encode() for index in indices)

    def decoders(self, indices: Iterable[int]) -> Iterator[Decoder]:
        size = int(np.prod(self._shape))
        with reading(self.origin), self._store.file.open("x.npy") as file:
            self._header(file)
            start = file.tell()
            for index in indices:
                file.seek(start + int(index) * size)
                if len(content := file.read(size)) < size:
                    raise EOFError
                yield np.frombuffer(content, np.uint8).reshape(self._shape).copy

    def _header(self, file: IO[bytes]) -> tuple[int, ...]:
        try:
            np.lib.format.read_magic(file)
            shape, by_column, dtype = np.lib.format.read_array_header_1_0(file)
        except ValueError:
            raise EOFError from None
        if dtype != np.uint8 or by_column or shape[3:] != (3,) or max(shape[1:]) > 4096:
            raise EdgeError(
                f"{self.origin} holds {dtype} {list(shape)}. Expected uint8 [n, 128, 128, 3]."
            )
        return shape
