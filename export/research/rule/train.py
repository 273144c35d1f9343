"""Fits the scoring rules, rule.onnx and quick.onnx, to sets of pictures, on a CPU.

    python -m edge_export.research.rule.train models --scenes DIR --objects DIR ...

Each option may be repeated. Sets are laid out as benchmarks/accuracy.py takes them.
"""

from pathlib import Path

import click
import numpy as np
from edge_export.research.rule.banks import read_scenes, read_trial
from edge_export.research.rule.episodes import Query, draw
from edge_export.research.rule.fitting import fit, save

from edge.backbone import identify
from edge.detector import Detector
from edge.score.classifier import QUICK_RULE, RULE

MEMORIES = 36
"""Drawn from each set."""
type Folders = tuple[Path, ...]


@click.command()
@click.argument("out", type=Path)
@click.option("--scenes", type=Path, multiple=True, help="Boxes to find.")
@click.option("--objects", type=Path, multiple=True, help="A trial of one object to a picture.")
@click.option("--heaps", type=Path, multiple=True, help="A trial of lookalike goods, often heaped.")
@click.option("--states", type=Path, multiple=True, help="A trial of gestures or states.")
def main(out: Path, scenes: Folders, objects: Folders, heaps: Folders, states: Folders) -> None:
    detector, rng = Detector(identify("default"), "auto"), np.random.default_rng(0)
    banks = [read_scenes(folder, detector) for folder in scenes]
    for folders, strangers in ((objects, 1.0), (heaps, 0.25), (states, 0.05)):
        banks += [read_trial(each, detector, strangers, folders is heaps) for each in folders]
    for bank in banks:
        others = (query for each in banks if each is not bank for query in each.queries[::10])
        bank.foreign = [Query(None, query.candidates) for query in others]
    for name, quick in ((RULE, False), (QUICK_RULE, True)):
        sets = [
            ([e for _ in range(MEMORIES) for e in draw(bank, rng, quick)], 1.0) for bank in banks
        ]
        save(fit(sets), sets[0][0][0].evidence, out / name)


if __name__ == "__main__":
    main()
