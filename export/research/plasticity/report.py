"""The same tables for the terminal and for a page that runs no script and loads nothing."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

import numpy as np
from edge_export.research.plasticity.plots import figure
from edge_export.research.plasticity.results import (
    PERIODS,
    SENTENCES,
    Networks,
    Results,
    over_seeds,
)
from edge_export.research.plasticity.settings import TREATMENTS

from edge.tables import Table, aligned, as_table

READING = (
    "Test accuracy at the end of each task, as the mean over each fifth of the tasks and over the "
    "seeds, ± one standard deviation between seeds. Guessing scores 0.5. Training is the accuracy "
    "on the taught pictures in the last fifth. Each seed's verdict compares its last tenth with a "
    "new network given the same treatment and tasks."
)
PLOTS = (
    "The exponent says how much each layer stretches a small change of the picture: below 0 it "
    "presses pictures together, above 0 it pulls them apart. A band runs from the lowest seed to "
    "the highest."
)


def as_lines(results: Results) -> list[str]:
    lines = [_title(results), _summary(results)]
    for preset, networks in results.grouped().items():
        lines += ["", f"{preset}: {_settings(networks)}"]
        for table in _tables(networks):
            lines += ["", *aligned(table)]
    return [*lines, "", READING, *_meanings(results)]


def as_html(results: Results) -> str:
    # The look and the heading are those of every other report: all that precedes its sections.
    top = (files("edge.evaluation") / "report.html").read_text("utf-8").partition("<h2>")[0]
    parts = [
        Template(top).substitute(
            title=escape(_title(results)),
            summary=escape(_summary(results)),
            warnings="".join(f'<p class="warning">{escape(n)}</p>' for n in results.data.notes),
        ),
        *(f"<p>{escape(words)}</p>" for words in (READING, *_meanings(results))),
    ]
    for preset, networks in results.grouped().items():
        parts += [f"<h2>{escape(preset.title())}</h2><p>{escape(_settings(networks))}</p>"]
        parts += [*map(as_table, _tables(networks)), f"<p>{PLOTS}</p>", figure(networks)]
    return "\n".join([*parts, "</html>"])


def write_files(results: Results, folder: Path, page: Path) -> None:
    (folder / "results.json").write_text(json.dumps(results.figures()), "utf-8")
    for preset, networks in results.grouped().items():
        (folder / f"{preset}.svg").write_text(figure(networks), "utf-8")
    page.write_text(as_html(results), "utf-8", errors="backslashreplace")


def _title(results: Results) -> str:
    return f"Plasticity on {results.name}"


def _summary(results: Results) -> str:
    seeds = ", ".join(map(str, sorted({outcome.run.seed for outcome in results.outcomes})))
    return f"Two-class tasks drawn from {len(results.data.classes):,} classes. Seeds: {seeds}."


def _settings(networks: Networks) -> str:
    first, *_ = next(iter(next(iter(networks.values())).values()))
    return " ".join(f"--{k.replace('_', '-')} {v}" for k, v in asdict(first.run.settings).items())


def _tables(networks: Networks) -> Iterator[Table]:
    for network, treatments in networks.items():
        tasks = next(iter(treatments.values()))[0].run.settings.tasks
        spans = [f"{part[0]}-{part[-1]}" for part in np.array_split(range(1, tasks + 1), PERIODS)]
        table = [[f"{network.title()} network, tasks", *spans, "Training", "Verdicts"]]
        for treatment, outcomes in treatments.items():
            figures = over_seeds(outcomes)
            cells = [f"{accuracy:.3f}" for accuracy in (*figures["test"], figures["train"][-1])]
            cells[-2] += f" ± {figures['last_spread'] / 100:.3f}" * (len(outcomes) > 1)
            table.append([TREATMENTS[treatment], *cells, ", ".join(o.verdict for o in outcomes)])
        yield table


def _meanings(results: Results) -> list[str]:
    given = {outcome.verdict for outcome in results.outcomes} - {"neither"}
    return [sentence for verdict, sentence in SENTENCES.items() if verdict in given]
