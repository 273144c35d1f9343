"""Says in plain words what would make a lesson better."""

from collections import Counter, deque

import numpy as np

from edge.candidate import Candidate
from edge.teaching.digest import SURE
from edge.views import OBJECT

NOT_FOUND = "Nothing stands out, so the whole view is learned. To teach one object, point at it."
ONLY_PERSON = "A hand or a person is learned, as for a gesture. To teach an object, point at it."
STRAYED = "The object is out of view, or another has taken its place. These frames are left out."
POSING = 0.85
"""The share of the figure that is a person, above which the lesson is likely to be a pose."""
TOO_DARK = "It is too dark. Add light, or turn towards it."
TOO_SMALL = "The object is too small in the view. Bring it closer."
TURN_IT = "It was seen from one side only. Turn it, so that every side is learned."
RECENT_FRAMES = 8
ONE_SIDED = 0.975
"""Features have unit length, so their mean is this long only if they are all alike."""


def looks_like(name: str) -> str:
    return f'This looks like "{name}". If it is another object, show the sides that differ.'


class Coach:
    def __init__(self) -> None:
        self._recent: deque[list[str]] = deque(maxlen=RECENT_FRAMES)
        self._counts: Counter[str] = Counter()
        self._frames = self._objects = 0
        self._total = np.zeros(1, np.float32)

    def watch(self, found: Candidate, picture: np.ndarray, lookalike: str | None) -> None:
        faults = _faults(found, picture)
        self._recent.append(faults + ([looks_like(lookalike)] if lookalike else []))
        self._counts.update(faults)
        self._frames += 1
        self._total = self._total + found.views[OBJECT]
        self._objects += _held_up(found) and found.traits.people < POSING

    def now(self) -> list[str]:
        """Return advice on the last few frames."""
        counts = Counter(fault for faults in self._recent for fault in faults)
        advice = [fault for fault, count in counts.items() if count > len(self._recent) / 2]
        return advice + (self._variety() if self._frames > RECENT_FRAMES else [])

    def overall(self) -> list[str]:
        """Return advice on the whole lesson."""
        advice = [fault for fault, count in self._counts.items() if count > self._frames / 2]
        return advice + self._variety()

    def _variety(self) -> list[str]:
        one_sided = np.linalg.norm(self._total) > ONE_SIDED * self._frames
        return [TURN_IT] if one_sided and self._objects > self._frames / 2 else []


def _faults(found: Candidate, picture: np.ndarray) -> list[str]:
    step = max(1, min(picture.shape[:2]) // 48)
    # The bright end of the whole view, since a black object in good light is not too dark.
    faults = [TOO_DARK] if np.quantile(picture[::step, ::step].max(axis=2), 0.9) < 80 else []
    if found.region is None or found.box is None:
        faults.append(NOT_FOUND)
    elif found.region.person:
        faults.append(ONLY_PERSON)
    elif _held_up(found) and found.region.length < max(40, 0.24 * min(picture.shape[:2])):
        faults += [TOO_SMALL] * (found.traits.people < POSING)
    return faults


def _held_up(found: Candidate) -> bool:
    """Say whether it is an object that stands out, rather than a place, a pose or a given box."""
    return not (found.traits.outlined or found.traits.person) and found.traits.certainty >= SURE
