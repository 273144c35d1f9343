"""What an examination found, and the same in plain words."""

from dataclasses import asdict, dataclass, field
from typing import Any

from edge.diagnostics import Collapse, Verdict

MOST_NAMED = 6
"""In the advice, for each kind of finding. The figures hold them all."""


@dataclass(frozen=True)
class Confusion:
    names: tuple[str, str]
    likeness: float
    """The whitened cosine between the objects of the lessons that are confused."""


@dataclass(frozen=True)
class Plasticity:
    """Accuracies are in percent, on points drawn from the stored statistics, not on pictures.

    They are None where the exponents alone rule out both collapse and chaos.
    """

    verdict: Verdict
    exponents: tuple[float, float]
    """The low and the high tail. A learner that has never been taught has 0 for both."""
    collapse: Collapse
    taught_accuracy: float | None = None
    fresh_accuracy: float | None = None
    untrained_taught_accuracy: float | None = None
    untrained_fresh_accuracy: float | None = None


@dataclass(frozen=True)
class Spot:
    """A class on the map, whose sides run from 0 to 1."""

    name: str
    x: float
    y: float
    variety: float
    """How far its frames lay from their mean, for features of length 1."""


@dataclass(frozen=True)
class Health:
    classes: int = 0
    confusions: list[Confusion] = field(default_factory=list)
    """Worst first."""
    few_views: list[str] = field(default_factory=list)
    plasticity: Plasticity | None = None
    """None with fewer than two classes."""
    map: list[Spot] = field(default_factory=list)

    @property
    def advice(self) -> list[str]:
        """The things to do, or else one line that says that there are none."""
        if not self.classes:
            return ["Nothing has been taught yet."]
        advice = []
        if pairs := [" and ".join(map(_quoted, each.names)) for each in self.confusions]:
            advice.append(
                f"Easily confused: {_listed(pairs, '; ')}. Teach each again, close up, showing "
                "what differs. If two are really one thing, forget one of the names."
            )
        if narrow := list(map(_quoted, self.few_views)):
            advice.append(
                f"Taught from too few views: {_listed(narrow, ', ')}. "
                "Teach again, and turn the object so that every side is seen."
            )
        if self.plasticity and self.plasticity.verdict is not Verdict.NEITHER:
            advice.append(
                "New lessons may not take. Undo or forget any lesson that mixed several objects. "
                "If that does not help, start a new memory with the default learner by teaching "
                "it anything, and merge this one into it."
            )
        return advice or ["Nothing needs doing."]

    def figures(self) -> dict[str, Any]:
        """Return what `health --json` prints."""
        figures: dict[str, Any] = asdict(self) | {"advice": self.advice}
        if self.plasticity:
            figures["plasticity"]["verdict"] = self.plasticity.verdict.value
        return figures


def _quoted(name: str) -> str:
    return f'"{name}"'


def _listed(items: list[str], separator: str) -> str:
    rest = [f"and {len(items) - MOST_NAMED} more"] * (len(items) > MOST_NAMED)
    return separator.join(items[:MOST_NAMED] + rest)
