"""`edge-learn test`."""

import json
from pathlib import Path
from typing import Any

import click

from edge.cli.options import caution_option, load_recogniser, output_path, recogniser_options
from edge.cli.terminal import log, say
from edge.errors import EdgeError


@click.command("test", short_help="Score the memory on your own labelled pictures.")
@click.argument("folder", metavar="DIR")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--report",
    metavar="FILE.html",
    type=click.Path(path_type=Path),
    help="Also write a self-contained page, with every wrong picture.",
)
@recogniser_options
@caution_option
def trial(folder: str, as_json: bool, report: Path | None, **options: Any) -> None:
    """Score the memory on DIR/NAME/*, or on boxes in COCO, YOLO or VOC form.

    Pictures are answered just as predict answers them, and the memory is left as it is. A name
    that was never taught marks strangers, for which the right answer is "unknown". Use pictures
    that were not taught.
    """
    from edge.trial import run_trial
    from edge.trial.advice import advice
    from edge.trial.report import as_html
    from edge.trial.words import as_lines

    page = output_path(report) if report else None
    if page and page.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError("--report takes a name that ends in .html.")
    failures: list[EdgeError] = []

    def note(error: EdgeError) -> None:
        failures.append(error)
        log.error("Error: %s", error)

    done = run_trial(load_recogniser(**options), folder, for_report=bool(page), on_error=note)
    if page:
        page.write_text(as_html(done), "utf-8", errors="backslashreplace")
    figures = done.figures() | {"advice": advice(done)}
    for line in [json.dumps(figures)] if as_json else as_lines(done):
        say(line)
    if failures:
        raise click.exceptions.Exit(1)
