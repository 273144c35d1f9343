"""Tell the two ways of losing plasticity apart, by comparing a learner with a healthy one."""

from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from edge.diagnostics.checks import numbers
from edge.errors import EdgeError

FALL = 0.03
"""The least loss of accuracy that counts: three points."""
STRETCH = 3.0
"""The least factor by which the whole map must press or pull more than the healthy one."""
TAIL = 0.1
"""The share of the exponents, at either end, that must have moved."""


@dataclass(frozen=True, eq=False)
class Vitals:
    """How a learner does on new material."""

    exponents: ArrayLike
    """One or many: the largest at each of several inputs, or a projection's spectrum."""
    train_accuracy: float
    """0 to 1."""
    test_accuracy: float
    depth: int = 1
    """The layers that the exponents were divided by."""

    def __post_init__(self) -> None:
        numbers("exponents", np.ravel(self.exponents), "n")
        for accuracy in (self.train_accuracy, self.test_accuracy):
            if not 0 <= accuracy <= 1:
                raise EdgeError(f"Expected an accuracy from 0 to 1, and found {accuracy}.")

    def tails(self) -> np.ndarray:
        """Return the log of the whole map's stretch, at the low tail and at the high one."""
        return tails(self.exponents) * self.depth


def tails(exponents: ArrayLike) -> np.ndarray:
    return np.quantile(np.asarray(exponents, float), [TAIL, 1 - TAIL])


class Verdict(Enum):
    NEITHER = "neither"
    COLLAPSE = "type 1"
    CHAOS = "type 2"
    BOTH = "both"

    @property
    def sentence(self) -> str:
        """What it means, for someone who has not met the terms."""
        return _SENTENCES[self]


_SENTENCES = {
    Verdict.NEITHER: "The learner shows neither collapse nor chaos.",
    Verdict.COLLAPSE: (
        "Collapse (Type 1): different pictures now look alike to the learner, so it fails even on "
        "the ones it is taught."
    ),
    Verdict.CHAOS: (
        "Chaos (Type 2): the learner overreacts to small changes, so it memorises the pictures it "
        "is taught and fails on fresh ones."
    ),
    Verdict.BOTH: (
        "Collapse and chaos (Types 1 and 2): some pictures now look alike to the learner, and it "
        "overreacts to small changes in others."
    ),
}


def verdict(
    now: Vitals, healthy: Vitals, *, fall: float = FALL, stretch: float = STRETCH
) -> Verdict:
    """Judge `now` against `healthy`: the same learner when young, or one trained afresh.

    Collapse: the low tail of the exponents shows `stretch` times more pressing, and training and
    test accuracy have each lost `fall`. Chaos: the high tail shows `stretch` times more pulling,
    and test accuracy has lost `fall`, and `fall` more than training accuracy has. Exponents that
    move while accuracy holds are no loss, and a loss with steady exponents has another cause.
    """
    low, high = now.tails() - healthy.tails()
    train_loss = healthy.train_accuracy - now.train_accuracy
    test_loss = healthy.test_accuracy - now.test_accuracy
    collapse = low <= -np.log(stretch) and min(train_loss, test_loss) >= fall
    chaos = high >= np.log(stretch) and test_loss - max(train_loss, 0) >= fall
    if collapse:
        return Verdict.BOTH if chaos else Verdict.COLLAPSE
    return Verdict.CHAOS if chaos else Verdict.NEITHER
