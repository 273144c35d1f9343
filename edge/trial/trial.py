"""What a memory got right and wrong on a labelled folder."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from edge.scoring import score_boxes, score_names
from edge.trial.cases import Boxed, Case, Named, Pair, at_caution

CAUTIONS = 0.1, 0.3, 0.5, 0.7, 0.9


@dataclass
class Tally:
    """One class's pictures, or its objects."""

    right: int = 0
    wrong: int = 0
    """Given another class's name."""
    missed: int = 0
    false: int = 0
    """Times that its name was given to something else."""

    @property
    def shown(self) -> int:
        return self.right + self.wrong + self.missed


@dataclass(frozen=True)
class Trial:
    folder: str
    caution: float
    taught: Sequence[str]
    cases: Sequence[Case]
    lenient: Sequence[Case] = ()
    """The same pictures at caution 0, if they were run so too."""
    pictures: dict[int, bytes] = field(default_factory=dict)
    """A drawn JPEG for each case with a fault, by its place in `cases`, if they were kept."""

    @property
    def boxed(self) -> bool:
        return isinstance(self.cases[0], Boxed)

    @cached_property
    def scores(self) -> dict[str, float]:
        return score(self.cases)

    @cached_property
    def pairs(self) -> Counter[Pair]:
        return Counter(pair for case in self.cases for pair in case.pairs())

    @cached_property
    def classes(self) -> dict[str, Tally]:
        """Each taught class that was shown or announced, the most faulty first."""
        tallies = {name: Tally() for name in sorted(self.taught)}
        for (truth, said), count in self.pairs.items():
            if own := tallies.get(truth or ""):
                own.right += count * (said == truth)
                own.missed += count * (said is None)
                own.wrong += count * (said not in (None, truth))
            if said and said != truth:
                tallies[said].false += count
        met = [(name, it) for name, it in tallies.items() if it.shown or it.false]
        return dict(sorted(met, key=lambda it: -it[1].wrong - it[1].missed - it[1].false))

    @property
    def confusions(self) -> list[tuple[Pair, int]]:
        """Each wrong name and how often it was given, commonest first."""
        return [it for it in self.pairs.most_common() if it[0].said not in (None, it[0].truth)]

    @property
    def strangers(self) -> list[str]:
        """The names in the folder that were never taught."""
        names: set[str] = set()
        for case in self.cases:
            if isinstance(case, Boxed):
                names.update(truth.label for truth in case.strangers)
            elif not case.taught:
                names.add(case.name)
        return sorted(names)

    @cached_property
    def cautions(self) -> dict[float, Sequence[Case]]:
        """The cases as other cautions would leave them. For boxes, a lower one takes `lenient`."""
        found = {self.caution: self.cases}
        for caution in set(CAUTIONS) - {self.caution}:
            cases = self.lenient if self.boxed and caution < self.caution else self.cases
            if cases:
                found[caution] = [at_caution(case, caution) for case in cases]
        return dict(sorted(found.items()))

    def figures(self) -> dict[str, Any]:
        """Return the figures that `test --json` prints."""
        absent = {} if self.boxed else dict.fromkeys(("top1", "right", "wrong", "silent"))
        return {
            **absent,
            **_rounded(self.scores),
            "caution": self.caution,
            "pictures": len(self.cases),
            "strangers": self.strangers,
            "classes": {name: asdict(tally) for name, tally in self.classes.items()},
            "confusions": [pair._asdict() | {"count": n} for pair, n in self.confusions],
            "faults": [
                {"source": case.source, **pair._asdict()}
                for case in self.cases
                for pair in case.faults
            ],
            "cautions": [{"caution": c, **_rounded(score(it))} for c, it in self.cautions.items()],
        }


def score(cases: Sequence[Case]) -> dict[str, float]:
    """Strangers have a figure of their own, so that their number moves no other."""
    if outcomes := [case.outcome for case in cases if isinstance(case, Boxed)]:
        return score_boxes(outcomes)
    named = [case for case in cases if isinstance(case, Named)]
    known, strange = ([it.naming for it in named if it.taught is side] for side in (True, False))
    silent = {"strangers_silent": score_names(strange)["silent"]} if strange else {}
    return (score_names(known) if known else {}) | silent


def _rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 1) for name, value in scores.items()}
