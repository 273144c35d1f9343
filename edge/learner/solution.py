"""DYSON's projection, solved exactly from the running sums."""

from functools import cached_property

import numpy as np

from edge.learner.arrays import lengths
from edge.learner.sums import Scatter, unwhiten, whiten


class Solution:
    """What the sums come to, until more is learned. It never changes, so copies share it."""

    def __init__(self, sums: Scatter, shrinkage: float | None, wide: bool) -> None:
        self.factor = sums.shrunk_factor(shrinkage)
        """L, of the covariance."""
        self.origin = sums.centres.mean(axis=0, dtype=float) if wide else np.zeros(0)
        centres = sums.centres - self.origin if wide else sums.centres
        self.directions = whiten(self.factor, np.asarray(centres, np.float32))
        """[K, p]: the whitened centres, all of one length."""
        sizes = lengths(self.directions)
        # The mean length puts a wide learner's scores on the scale of log-likelihoods.
        self.directions /= sizes / sizes.mean() if wide else sizes

    @cached_property
    def weights(self) -> np.ndarray:
        """Rows w [K, p] with w.x = cosine * |L^-1 x|. Plain scores do without them."""
        return unwhiten(self.factor, self.directions)

    def __deepcopy__(self, _: dict) -> Solution:
        return self
