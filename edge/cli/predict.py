"""`edge-learn predict`."""

import contextlib
import itertools
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge.batch import Answers, answer_all, frame_name
from edge.cli.options import caution_option, load_recogniser, output_path, recogniser_options
from edge.cli.terminal import log, say
from edge.errors import EdgeError
from edge.events import Presence
from edge.results import Prediction

if TYPE_CHECKING:
    from edge.draw.files import Drawings
    from edge.layout import Monitor, Reading
    from edge.sources import Frame

type Results = Iterator[tuple[Frame, Prediction, Reading | None]]


@click.command(short_help="Name what is in pictures and videos.")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--json", "as_json", is_flag=True, help="Print each answer as a line of JSON.")
@click.option("--events", is_flag=True, help="Print only what changes in a video, as JSON.")
@click.option(
    "--layout",
    "layout_file",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Judge the zones and count at the lines of this TOML file.",
)
@click.option(
    "--totals",
    metavar="FILE.csv",
    type=click.Path(path_type=Path),
    help="With --layout: write what crossed each line, each way.",
)
@click.option(
    "--draw",
    "out",
    metavar="OUT",
    type=click.Path(path_type=Path),
    help="Write copies with the answers drawn on: a .jpg, a .png, an .mp4, or a folder for many.",
)
@recogniser_options
@caution_option
def predict(
    inputs: tuple[str, ...],
    as_json: bool,
    events: bool,
    layout_file: Path | None,
    totals: Path | None,
    out: Path | None,
    **options: Any,
) -> None:
    """Print a line for each picture, and for each frame of each video.

    Each picture is judged alone; only video is smoothed over time. A file that cannot be read is
    reported, the rest are answered, and the exit status is 1.
    """
    from edge.draw.files import Drawings
    from edge.layout import Monitor, read_layout
    from edge.sources import ENOUGH, open_files

    if totals and not (layout_file and totals.suffix.lower() == ".csv"):
        raise click.UsageError("--totals takes a name that ends in .csv, and needs --layout.")
    table = output_path(totals) if totals else None
    layout = read_layout(layout_file) if layout_file else None
    if layout and not (layout.zones or layout.lines):
        log.warning("The layout %s has no zones or lines.", layout_file)
    # A small zone needs every pixel, as the crops that taught it had.
    judges = layout and any(zone.states for zone in layout.zones.values())
    failures = 0

    def report(error: EdgeError) -> None:
        nonlocal failures
        failures += 1
        log.error("Error: %s", error)

    with (
        Drawings(out.expanduser(), inputs) if out else contextlib.nullcontext() as drawings,
        open_files(inputs, at_least=None if judges else ENOUGH, on_error=report) as frames,
    ):
        if first := next(frames, None):  # with nothing to answer, no model is loaded
            recogniser = load_recogniser(**options)
            if not recogniser.classes:
                log.warning("The memory is empty. Teach it something, or check --memory.")
            monitor = Monitor(recogniser, layout) if layout else None
            answers = answer_all(recogniser, itertools.chain([first], frames))
            results = _results(answers, monitor, drawings)
            lines = itertools.starmap(_as_json if as_json else _as_text, results)
            for line in _as_events(results) if events else lines:
                say(line)
            if table and monitor:
                table.write_text(monitor.totals.to_csv(), "utf-8-sig", newline="")
    if failures:
        raise click.exceptions.Exit(1)


def _results(answers: Answers, monitor: Monitor | None, drawings: Drawings | None) -> Results:
    from edge.draw import draw

    for frame, answer in answers:
        if monitor and frame.begins_a_file:
            monitor.restart()
        reading = monitor.update(frame, answer) if monitor else None
        if drawings:
            drawings.add(frame, draw(frame, answer, monitor.layout if monitor else None, reading))
        yield frame, answer, reading


def _as_events(results: Results) -> Iterator[str]:
    presence = Presence()
    where: dict[str, Any] = {}
    for frame, answer, reading in results:
        if frame.seconds is None:
            raise EdgeError(f"{frame.source} is a picture, and --events needs videos.")
        if frame.index == 0:
            yield from (json.dumps(event | where) for event in presence.leave("stopped"))
        where = {"source": frame.source, "frame": frame.index, "seconds": round(frame.seconds, 3)}
        events = presence.update(answer, frame.in_original, frame.seconds)
        events += reading.events if reading else []
        yield from (json.dumps(event | where) for event in events)
    yield from (json.dumps(event | where) for event in presence.leave("stopped"))


def _as_json(frame: Frame, answer: Prediction, reading: Reading | None) -> str:
    where = {"source": frame.source, "frame": frame.index}
    places = reading.to_json() if reading else {}
    return json.dumps(where | answer.to_json(frame.in_original) | places)


def _as_text(frame: Frame, answer: Prediction, reading: Reading | None) -> str:
    from edge.layout.reading import tally

    if answer.label is not None:
        parts = [f"{answer.label} ({answer.score:.0%})"]
    elif answer.best is not None:
        parts = [f"unknown (closest: {answer.best}, {answer.score:.0%})"]
    else:
        parts = ["unknown"]
    if len(answer.objects) > 1:
        parts.append(f"in view: {tally(Counter(each.label for each in answer.objects))}")
    if reading:
        parts += [*map(reading.zone_text, reading.zones), *map(reading.line_text, reading.lines)]
    return f"{frame_name(frame)}: {'; '.join(parts)}"
