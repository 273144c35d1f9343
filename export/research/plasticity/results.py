"""What the runs measured, as the poster's table and a verdict on each run."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from edge_export.research.plasticity.settings import NETWORKS, Run

from edge.diagnostics import Verdict, Vitals, verdict
from edge.evaluation.thumbnails import Thumbnails

PERIODS = 5
"""Columns of the poster's table."""
TRAIN, TEST, EXPONENTS = 0, 1, slice(2, None)
DIVERGED = "diverged"
SENTENCES = {kind.value: kind.sentence for kind in Verdict} | {
    DIVERGED: "Diverged: the weights overflowed, so there are no exponents. Lower --rate."
}


@dataclass(frozen=True, eq=False)
class Outcome:
    run: Run
    rows: np.ndarray
    """[tasks, 2 + inputs]: training accuracy, test accuracy and, for probed tasks, exponents."""
    twin: np.ndarray
    """The same for a new network on each of the judged tasks."""

    def periods(self, column: int) -> list[float]:
        parts = np.array_split(self.rows[:, column], PERIODS)
        return [float(part.mean()) for part in parts]

    def exponents(self) -> np.ndarray:
        """Return the median over the inputs, for each probed task."""
        return np.median(self.rows[self.run.settings.probed, EXPONENTS], axis=1)

    def vitals(self, rows: np.ndarray) -> Vitals | None:
        settings = self.run.settings
        exponents = rows[np.intersect1d(settings.probed, settings.judged), EXPONENTS]
        if np.isnan(exponents).any():
            return None
        train, test = rows[settings.judged, :2].mean(axis=0)
        return Vitals(exponents, float(train), float(test), len(NETWORKS[self.run.network]))

    @property
    def verdict(self) -> str:
        now, healthy = self.vitals(self.rows), self.vitals(self.twin)
        return verdict(now, healthy).value if now and healthy else DIVERGED

    def figures(self) -> dict[str, Any]:
        return {
            "seed": self.run.seed,
            "verdict": self.verdict,
            "test": self.periods(TEST),
            "train": self.periods(TRAIN),
            "exponents": [None if np.isnan(x) else x for x in self.exponents().tolist()],
            "end": _figures(self.vitals(self.rows)),
            "twin": _figures(self.vitals(self.twin)),
        }


type Networks = dict[str, dict[str, list[Outcome]]]
"""The seeds' outcomes by network, then treatment."""


@dataclass(frozen=True, eq=False)
class Results:
    name: str
    data: Thumbnails
    outcomes: list[Outcome]

    def grouped(self) -> dict[str, Networks]:
        """Return the seeds' outcomes by preset, then network, then treatment."""
        groups: dict[str, Networks] = {}
        for outcome in self.outcomes:
            run = outcome.run
            treatments = groups.setdefault(run.preset, {}).setdefault(run.network, {})
            treatments.setdefault(run.treatment, []).append(outcome)
        return groups

    def figures(self) -> dict[str, Any]:
        """Return what `--json` prints. As in every `eval`, the first result is also at the top."""
        results = [
            {"preset": preset, "network": network, "treatment": treatment} | over_seeds(outcomes)
            for preset, networks in self.grouped().items()
            for network, treatments in networks.items()
            for treatment, outcomes in treatments.items()
        ]
        presets = {outcome.run.preset: outcome.run.settings for outcome in self.outcomes}
        return {
            "last": results[0]["last"],
            "average": results[0]["average"],
            "data": self.name,
            "classes": len(self.data.classes),
            "notes": list(self.data.notes),
            "presets": {
                name: asdict(settings) | {"probed": settings.probed.tolist()}
                for name, settings in presets.items()
            },
            "results": results,
        }


def over_seeds(outcomes: list[Outcome]) -> dict[str, Any]:
    """`last` and `average` are in percent. The rest, like the poster's table, is from 0 to 1."""
    test, train = (np.array([o.periods(column) for o in outcomes]) for column in (TEST, TRAIN))
    return {
        "last": 100 * test[:, -1].mean(),
        "last_spread": 100 * test[:, -1].std(ddof=1) if len(test) > 1 else 0.0,
        "average": 100 * np.mean([outcome.rows[:, TEST] for outcome in outcomes]),
        "test": test.mean(axis=0).tolist(),
        "train": train.mean(axis=0).tolist(),
        "runs": [outcome.figures() for outcome in outcomes],
    }


def _figures(vitals: Vitals | None) -> dict[str, float] | None:
    if vitals is None:
        return None
    low, high = vitals.tails() / vitals.depth
    return {
        "train": vitals.train_accuracy,
        "test": vitals.test_accuracy,
        "low_exponent": low,
        "high_exponent": high,
    }
