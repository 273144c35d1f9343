"""What the recogniser hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Box = tuple[int, int, int, int]
"""x0, y0, x1, y1 in pixels of the upright picture."""


@dataclass(frozen=True)
class Detection:
    """One announced object."""

    label: str
    score: float
    box: Box
    track: int | None = None
    """On video: a number that stays with the object."""

    @property
    def centre(self) -> tuple[float, float]:
        return (self.box[0] + self.box[2]) / 2, (self.box[1] + self.box[3]) / 2


@dataclass(frozen=True)
class Prediction:
    """The answer for one picture or frame. All but `objects` describes its main subject."""

    label: str | None = None
    """The class announced, or None for "unknown"."""
    best: str | None = None
    """The best match, announced or not. None only while the memory is empty."""
    score: float = 0.0
    """Confidence in `best`, from 0 to 1."""
    box: Box | None = None
    ranking: tuple[tuple[str, float], ...] = ()
    """Up to five classes with their scores, best first."""
    carried: bool = False
    """On video: whether an earlier frame's features were judged, and no network ran."""
    objects: tuple[Detection, ...] = ()
    """Every announced object, surest first."""

    def find(self, name: str) -> list[Detection]:
        """Return the objects of one class, surest first."""
        return [each for each in self.objects if each.label == name]

    def to_json(
        self, scaled: Callable[[Box | None], Box | None] = lambda box: box
    ) -> dict[str, Any]:
        """Return the fields that every interface gives. `scaled` gives a box in the original."""
        objects = [
            vars(each) | {"score": round(each.score, 4), "box": scaled(each.box)}
            for each in self.objects
        ]
        main = {"label": self.label, "best": self.best, "score": round(self.score, 4)}
        return main | {"box": scaled(self.box), "objects": objects}


@dataclass(frozen=True)
class Progress:
    """The state of a lesson after a frame."""

    frames: int
    box: Box | None
    advice: tuple[str, ...]


@dataclass(frozen=True)
class Report:
    """A finished lesson, already on disk."""

    name: str
    frames: int
    """Those that were learned."""
    advice: tuple[str, ...]
    left_out: int = 0
    """Frames of video that did not show the object."""


@dataclass(frozen=True)
class ClassInfo:
    """A class that the memory knows."""

    name: str
    frames: int
    lessons: int


@dataclass(frozen=True)
class Change:
    """Something done to this memory file."""

    id: str
    description: str
    """Such as 'teaching "mug"'."""
    time: float
    """Seconds since 1970. 0 for a change made in memory format 1, which kept no times."""
    undone: bool


@dataclass(frozen=True)
class Removal:
    """A forgotten class or an undone lesson, which `restore` can bring back."""

    name: str
    lessons: int
    frames: int
    time: float
    """Seconds since 1970, by the clock of the device that removed it."""


@dataclass(frozen=True)
class History:
    """What can be taken back, made again or restored."""

    changes: tuple[Change, ...]
    """Latest first."""
    undo: Change | None
    redo: Change | None
    removed: tuple[Removal, ...]
    """The bin, latest first."""
