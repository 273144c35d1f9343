"""Small operations on rows of features."""

import numpy as np
from numpy.typing import ArrayLike

from edge.errors import EdgeError

BLOCK = 1024
"""Rows handled at once: enough for BLAS to run at full speed, few enough to bound the memory."""


def as_features(features: ArrayLike, dimensions: int | None = None) -> np.ndarray:
    """Return finite float32 rows [n, d], or refuse."""
    try:
        rows = np.asarray(features, dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise EdgeError(f"Expected features as an array of numbers [n, d]: {error}") from None
    if rows.ndim != 2 or rows.shape[1] == 0 or dimensions not in (None, rows.shape[1]):
        raise EdgeError(
            f"Expected features of shape [n, {dimensions or 'd'}], and found {list(rows.shape)}."
        )
    if not np.isfinite(rows).all():
        raise EdgeError("The features hold NaN or infinity. Check what produced them.")
    return rows


def blocks(count: int, size: int = BLOCK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def lengths(rows: np.ndarray) -> np.ndarray:
    """Return [n, 1] Euclidean lengths that are safe to divide by."""
    return np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-30)[:, None]


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / lengths(rows)


def grown(rows: np.ndarray, count: int) -> np.ndarray:
    """Return the array with rows of zeros added, up to `count` rows."""
    if len(rows) >= count:
        return rows
    return np.concatenate([rows, np.zeros((count - len(rows), *rows.shape[1:]), rows.dtype)])


def centred_unit(rows: np.ndarray) -> np.ndarray:
    """Centre and normalise each row. Uncentred, any two outputs of a ReLU network look alike."""
    rows = rows - rows.mean(axis=-1, keepdims=True)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-12)
