"""Carry out a plan."""

from dataclasses import asdict, dataclass
from functools import reduce
from typing import Any

import numpy as np

from edge.backbone import open_backbone
from edge.evaluation.dataset import Dataset
from edge.evaluation.entrants import Entrant
from edge.evaluation.features import BATCH, features_of, model_key
from edge.evaluation.own_backbone import with_card
from edge.evaluation.plan import Plan
from edge.evaluation.product import run_product
from edge.evaluation.progress import progress
from edge.evaluation.protocols import Protocol
from edge.evaluation.published import Published, published
from edge.evaluation.runs import Result, Run, run_stream

TITLES = {"core50": "CoRe50", "cifar10": "CIFAR-10", "cifar100": "CIFAR-100", "cub200": "CUB-200"}
NOT_YOUR_MEMORY = (
    'A learner here sees whole pictures, with no object finder and no "unknown". '
    "To score a memory as predict uses it, run: edge-learn test DIR"
)


@dataclass(frozen=True)
class Evaluation:
    plan: Plan
    dataset: Dataset
    protocol: Protocol
    backbone: str
    results: list[Result]

    @property
    def title(self) -> str:
        return TITLES.get(self.plan.data) or self.plan.path.resolve().name

    @property
    def published(self) -> list[Published]:
        """None was published for CoRe50's ten categories."""
        return [] if self.plan.categories else published(self.plan.data, self.protocol.name)

    @property
    def warnings(self) -> list[str]:
        reasons = "; ".join(self.dataset.departures)
        verdict = [f"This figure is not comparable with published ones: {reasons}."]
        return [*(verdict if reasons else []), *self.dataset.notes]

    def figures(self) -> dict[str, Any]:
        """Return what `--json` prints. The first learner's figures are also at the top."""
        results = [result.figures() for result in self.results]
        return {
            **{key: value for key, value in results[0].items() if key != "curves"},
            "data": self.plan.data,
            "measures": NOT_YOUR_MEMORY,
            "protocol": self.protocol.name,
            "backbone": self.backbone,
            "runs": self.plan.runs,
            "seed": self.plan.seed,
            "steps": len(self.protocol.streams[0]),
            "classes": len(np.unique(self.dataset.labels[self.dataset.train])),
            "train_pictures": len(self.dataset.train),
            "test_pictures": len(self.dataset.test),
            "comparable": not self.dataset.departures and self.plan.data in TITLES,
            "warnings": self.warnings,
            "results": results,
            "published": [asdict(figure) for figure in self.published],
        }


def evaluate(plan: Plan) -> Evaluation:
    entrants = plan.entrants()
    spec, notes = with_card(plan.backbone)
    dataset = reduce(Dataset.noting, notes, plan.dataset())
    protocol = plan.protocol(dataset)
    taught = min((np.unique(np.concatenate(stream)) for stream in protocol.streams), key=len)
    if len(taught) < len(dataset.train) and protocol.name != "gaussian":
        dataset = dataset.departing(f"the lists name only {len(taught):,} of the training pictures")
    backbone = open_backbone(spec, provider=plan.provider, threads=1, batch=BATCH)
    if any(entrant.factory for entrant in entrants):
        wanted = np.concatenate([dataset.train, dataset.test])
        features = features_of(dataset.pictures, wanted, backbone, model_key(spec, backbone))
    results = []
    for entrant in entrants:
        if entrant.factory:
            runs = _runs(entrant, plan.seeds, dataset, features, protocol)
        else:
            runs = [run_product(dataset, taught, spec, plan.provider, **entrant.settings)]
        results.append(Result(entrant.name, entrant.settings, runs))
    return Evaluation(plan, dataset, protocol, backbone.describe(), results)


def _runs(
    entrant: Entrant, seeds: range, dataset: Dataset, features: np.ndarray, protocol: Protocol
) -> list[Run]:
    with progress(f"Teaching {entrant.name}", sum(map(len, protocol.streams)), "steps") as bar:
        return [
            run_stream(entrant.make(seed), dataset, features, stream, bar.update)
            for seed, stream in zip(seeds, protocol.streams, strict=True)
        ]
