"""Steadies the answers about one thing over time, without hiding a change."""

import math

from edge.candidate import Ranking

HOLD_SHARE = 0.5
"""A label that is up needs only this share of the score that put it up."""
LEAD = 1.25
"""The factor by which a rival's odds must be better to take the label over."""


class Steady:
    """Rankings in, and a label that does not flicker out.

    An old frame's say falls by a factor of e in `memory` seconds, and a label outlives the last
    frame that supported it by `hold` seconds.
    """

    def __init__(self, memory: float = 0.08, hold: float = 0.25) -> None:
        self._memory, self._hold = memory, hold
        self.reset()

    def reset(self) -> None:
        """Forget the past, as when the classes have changed."""
        self.label: str | None = None
        self._scores: dict[str, float] = {}
        self._seconds = self._supported = -math.inf
        self._threshold = 0.0

    def update(self, ranking: Ranking, seconds: float, threshold: float) -> Ranking:
        """Return the smoothed ranking. It starts with `label`, if there is one."""
        if not seconds > self._seconds or threshold != self._threshold:
            self.reset()
        now, kept = dict(ranking), math.exp((self._seconds - seconds) / self._memory)
        scores = {
            name: kept * self._scores.get(name, 0) + (1 - kept) * now.get(name, 0)
            for name in now | self._scores
        }
        names = sorted(scores, key=lambda name: -scores[name])
        label = self.label
        if label is not None and now.get(label, 0) >= HOLD_SHARE * threshold:
            self._supported = seconds
        if seconds - self._supported > self._hold:
            label = None
        bar = threshold if label is None else max(threshold, _ahead_of(scores[label]))
        if names and min(scores[names[0]], now.get(names[0], 0)) >= bar:
            label, self._supported = names[0], seconds
        names = sorted(names, key=lambda name: name != label)[:5]
        self.label, self._seconds, self._threshold = label, seconds, threshold
        self._scores = {name: scores[name] for name in names}
        return tuple(self._scores.items())


def _ahead_of(score: float) -> float:
    return LEAD * score / (1 + (LEAD - 1) * score)
