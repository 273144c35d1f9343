"""Where each object has been. A path outlives a gap, and a change of track number."""

import math
from collections import Counter, deque
from collections.abc import Sequence

import numpy as np

from edge.boxes import iou, nested
from edge.results import Detection

JOINED_SECONDS = 3.0
"""For this long, a new track where a lost one should be by now is taken for it."""
KEPT_SECONDS = 10.0
"""And for this long, one that comes back under its own number."""
SAME_NAME, OTHER_NAME = 0.25, 0.5
"""The overlaps from which a new track is where a lost one should be."""
PACE_SECONDS = 0.6
"""Velocity is measured over this long."""
LEAP = 2.0
"""Lengths. A track that jumps back by more is the next object, which was given the same number."""


class Path:
    def __init__(self, found: Detection, seconds: float, newcomer: bool) -> None:
        self.origin, self.born = np.array(found.centre), seconds
        self.newcomer = newcomer
        """False if it began on top of another path, of which it may be a double."""
        self.travelled = 0.0
        self.latest = found
        self._votes: Counter[str] = Counter()
        self._scores = 0.0
        self._recent: deque[tuple[float, np.ndarray]] = deque([(seconds, self.origin)])

    def add(self, found: Detection, seconds: float) -> None:
        self.travelled += math.dist(found.centre, self.latest.centre)
        self.latest = found
        self._votes[found.label] += 1
        self._scores += found.score
        self._recent.append((seconds, np.array(found.centre)))
        while len(self._recent) > 2 and seconds - self._recent[1][0] >= PACE_SECONDS:
            self._recent.popleft()

    @property
    def name(self) -> str:
        """What it has been called most often."""
        return self._votes.most_common(1)[0][0]

    @property
    def score(self) -> float:
        """Its mean over the path. A name that only lingers on the screen has a low one."""
        return self._scores / self._votes.total()

    @property
    def seen(self) -> float:
        return self._recent[-1][0]

    @property
    def centre(self) -> np.ndarray:
        return self._recent[-1][1]

    @property
    def length(self) -> float:
        x0, y0, x1, y1 = self.latest.box
        return math.sqrt((x1 - x0) * (y1 - y0))

    @property
    def velocity(self) -> np.ndarray:
        then, there = self._recent[0]
        return (self.centre - there) / max(self.seen - then, 1e-3)

    def expected(self, seconds: float) -> np.ndarray:
        """Return its box, had it gone on as it was going."""
        return self.latest.box + np.tile(self.velocity * (seconds - self.seen), 2)

    def leaps_to(self, found: Detection) -> bool:
        step = found.centre - self.centre
        return bool(math.hypot(*step) > LEAP * self.length and step @ self.velocity < 0)


class Paths:
    def __init__(self) -> None:
        self._paths: dict[int | None, Path] = {}

    def update(self, objects: Sequence[Detection], seconds: float) -> list[Path]:
        """Return the path of each of a frame's objects."""
        lost = {key: it for key, it in self._paths.items() if seconds - it.seen < KEPT_SECONDS}
        shown: dict[int | None, Path] = {}
        for found in objects:
            if (path := lost.pop(found.track, None)) and not path.leaps_to(found):
                shown[found.track] = path
        for found in objects:
            if found.track not in shown:
                others = [path.latest.box for path in shown.values()]
                apart = bool(nested(found.box, others).max(initial=0) < 0.7)
                shown[found.track] = _rejoin(found, lost, seconds) or Path(found, seconds, apart)
            shown[found.track].add(found, seconds)
        self._paths = lost | shown
        return list(shown.values())


def _rejoin(found: Detection, lost: dict[int | None, Path], seconds: float) -> Path | None:
    recent = [(key, path) for key, path in lost.items() if seconds - path.seen < JOINED_SECONDS]
    if not recent:
        return None
    fits = iou(found.box, [path.expected(seconds) for _, path in recent])[0]
    fits -= [SAME_NAME if path.name == found.label else OTHER_NAME for _, path in recent]
    return lost.pop(recent[fits.argmax()][0]) if fits.max() > 0 else None
