"""`edge-learn eval plasticity`: does a deep network go on learning, task after task?"""

import json
import math
from dataclasses import replace
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

import click

from edge.cli.terminal import log, say
from edge.errors import EdgeError, suggestion


class Amount(click.FloatRange):
    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        if math.isnan(number := super().convert(value, param, ctx)):  # It passes any range.
            self.fail("expected a number.", param, ctx)
        return number


def _names(name: str, help: str) -> Any:
    return click.option(name, f"{name[2:]}s", metavar="NAME", multiple=True, help=help)


def _count(name: str, low: int, high: int, help: str, **settings: Any) -> Any:
    kind = click.IntRange(low, high)
    return click.option(name, type=kind, metavar="N", help=help, show_default=True, **settings)


@click.command()
@click.argument("path", metavar="DIR", type=click.Path(path_type=Path))
@_names("--preset", "collapse (Type 1) or chaos (Type 2); both if not given.")
@_names("--network", "small, large or dohare; the first two if not given.")
@_names("--treatment", "none, retrain, l2-init, layer-norm, cbp or g-mixup; all if not given.")
@_count("--runs", 1, 100, "Runs, each with the next seed.", default=3)
@_count("--seed", 0, 2**31, "The first run's seed.", default=0)
@_count("--tasks", 5, 100_000, "Tasks in the sequence.")
@_count("--shots", 1, 10_000, "Training pictures of each class in a task.")
@_count("--steps", 1, 1_000_000, "Updates on each task.")
@_count("--batch", 2, 4096, "Pictures in an update.")
@click.option("--optimiser", type=click.Choice(["sgd", "adam"]), help="sgd has momentum 0.9.")
@click.option("--rate", type=Amount(0, 100, min_open=True), help="The learning rate.")
@click.option("--head", type=click.Choice(["keep", "zero"]), help="The output layer, at each task.")
@click.option("--l2", type=Amount(0, 100), help="l2-init: the weight of the penalty.")
@click.option("--replacement-rate", type=Amount(0, 1), help="cbp: for each mature unit and update.")
@click.option("--mixup", type=Amount(0, 1), help="g-mixup: M. With 0 it is classical mixup.")
@_count("--jobs", 1, 1024, "Runs side by side; one for each core if not given.")
@click.option("--device", type=click.Choice(["cpu", "cuda"]), default="cpu", show_default=True)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="plasticity-results",
    show_default=True,
    help="The folder for the report, the plots and the checkpoints.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--report",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    metavar="FILE.html",
    help="Write the page here, not in the folder.",
)
def plasticity(
    path: Path,
    presets: tuple[str, ...],
    networks: tuple[str, ...],
    treatments: tuple[str, ...],
    runs: int,
    seed: int,
    jobs: int | None,
    device: str,
    out: Path,
    as_json: bool,
    report: Path | None,
    **changes: Any,
) -> None:
    """Loss of plasticity in deep networks, and its remedies.

    DIR holds a folder for each class, a CIFAR archive or ImageNet's 32 px batches. The options from
    --tasks to --mixup override the presets. Join several names with commas. After an interruption,
    the same command resumes.
    """
    if not find_spec("torch"):
        raise EdgeError(
            'This experiment needs torch. In a clone of edge-learn, run: pip install ".[export]"'
        )
    from edge_export.research.plasticity.settings import NETWORKS, PRESETS, TREATMENTS, Run

    changes = {key: value for key, value in changes.items() if value is not None}
    planned = [
        Run(preset, replace(PRESETS[preset], **changes), network, treatment, number)
        for preset, network, treatment, number in product(
            _chosen("preset", presets, list(PRESETS)),
            _chosen("network", networks or ("small", "large"), list(NETWORKS)),
            _chosen("treatment", treatments, list(TREATMENTS)),
            range(seed, seed + runs),
        )
    ]
    if report and report.parent != out and not report.parent.is_dir():
        raise EdgeError(f"There is no folder {report.parent} for the report. Make it first.")

    from edge_export.research.plasticity.experiment import run_experiment
    from edge_export.research.plasticity.report import as_lines, write_files

    results = run_experiment(path, planned, out, device=device, jobs=jobs)
    for note in results.data.notes:
        log.warning("%s", note)
    write_files(results, out, page := report or out / "report.html")
    for line in [json.dumps(results.figures())] if as_json else as_lines(results):
        say(line)
    log.info("The tables and plots are in %s", page)


def _chosen(kind: str, typed: tuple[str, ...], known: list[str]) -> list[str]:
    names = [name.strip().lower() for name in ",".join(typed or ["all"]).split(",")]
    for name in names:
        if name not in (*known, "all"):
            raise EdgeError(
                f"There is no {kind} {name!r}. Choose from {', '.join(known)}."
                + suggestion(name, known)
            )
    return [name for name in known if name in names or "all" in names]
