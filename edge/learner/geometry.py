"""Dynamic Neural Collapse: a simplex of class prototypes that grows (DYSON, Eqs. 10-15)."""

import numpy as np

from edge.errors import EdgeError

PLACEHOLDERS = 10
MAX_PLACEHOLDERS = 4096


def simplex(basis: np.ndarray) -> np.ndarray:
    """Return N unit rows at equal, widest angles, from N orthonormal rows (Eq. 11)."""
    count = len(basis)
    if count == 1:
        return basis
    return (basis - basis.mean(axis=0)) * (count / (count - 1)) ** 0.5


def orthonormal(rows: np.ndarray) -> np.ndarray:
    """Return Q of Eq. 10 as rows, in a space widened if there are more rows than dimensions."""
    count, dimensions = rows.shape
    return np.linalg.qr(np.pad(rows, ((0, 0), (0, max(count - dimensions, 0)))).T)[0].T


def draw_placeholders(count: int, dimensions: int, seed: int) -> np.ndarray:
    """Return the random rows E of Eq. 14."""
    return np.random.default_rng([seed, 14]).standard_normal((count, dimensions))


def check_placeholders(count: int) -> int:
    if not 0 <= count <= MAX_PLACEHOLDERS:
        raise EdgeError(f"Expected 0 to {MAX_PLACEHOLDERS} placeholders, and found {count}.")
    return count


class Geometry:
    """Prototypes whose drift keeps to the paper's bound.

    The bound holds only while the old rows of Q stay as they were. Factorising again would move
    them, so the basis is only ever extended, and a class that takes a placeholder's place takes
    its row unchanged.
    """

    def __init__(self, *, placeholders: int = PLACEHOLDERS, seed: int = 0) -> None:
        self._placeholders = check_placeholders(placeholders)
        self._seed = seed
        self._basis: np.ndarray | None = None

    def prototypes(self, centres: np.ndarray) -> np.ndarray:
        """Return [K, p] prototypes for centres [K, d] in order of arrival; p = max(d, K, M)."""
        count, dimensions = centres.shape
        if self._basis is None:
            self._basis = orthonormal(draw_placeholders(self._placeholders, dimensions, self._seed))
        known, space = self._basis.shape
        if count > known:
            space = max(space, count)
            old = np.pad(self._basis, ((0, 0), (0, space - self._basis.shape[1])))
            new = np.pad(centres[known:], ((0, 0), (0, space - dimensions)))
            # Householder's Q is orthonormal even where a centre is zero or repeats another.
            self._basis = np.vstack([old, orthonormal(np.vstack([old, new]))[known:]])
        return simplex(self._basis)[:count]
