"""`edge-learn predict`."""

import collections
import itertools
import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

from edge.cli.options import caution_option, load_recogniser, recogniser_options
from edge.cli.terminal import log, say
from edge.errors import EdgeError
from edge.events import Presence
from edge.results import Prediction

if TYPE_CHECKING:
    from edge import Recogniser
    from edge.sources import Frame
    from edge.sources.frame import Rgb

Answers = Iterator[tuple["Frame", Prediction]]


@click.command(short_help="Name what is in pictures and videos.")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--json", "as_json", is_flag=True, help="Print each answer as a line of JSON.")
@click.option("--events", is_flag=True, help="Print only when objects appear and leave, as JSON.")
@recogniser_options
@caution_option
def predict(inputs: tuple[str, ...], as_json: bool, events: bool, **options: Any) -> None:
    """Print a line for each picture, and for each frame of each video.

    Each picture is judged alone; only video is smoothed over time. A file that cannot be read is
    reported, the rest are answered, and the exit status is 1.
    """
    from edge.sources import ENOUGH, open_files

    failures = 0

    def report(error: EdgeError) -> None:
        nonlocal failures
        failures += 1
        log.error("Error: %s", error)

    with open_files(inputs, at_least=ENOUGH, on_error=report) as frames:
        if first := next(frames, None):  # with nothing to answer, no model is loaded
            recogniser = load_recogniser(**options)
            if not recogniser.classes:
                log.warning("The memory is empty. Teach it something, or check --memory.")
            answers = _answers(recogniser, itertools.chain([first], frames))
            lines = itertools.starmap(_as_json if as_json else _as_text, answers)
            for line in _as_events(answers) if events else lines:
                say(line)
    if failures:
        raise click.exceptions.Exit(1)


def _answers(recogniser: Recogniser, frames: Iterable[Frame]) -> Answers:
    for alone, run in itertools.groupby(frames, lambda frame: frame.seconds is None):
        yield from (_pictures if alone else _videos)(recogniser, run)


def _pictures(recogniser: Recogniser, frames: Iterable[Frame]) -> Answers:
    asked: collections.deque[Frame] = collections.deque()

    def pixels() -> Iterator[Rgb]:
        for frame in frames:
            asked.append(frame)
            yield frame.rgb

    for answer in recogniser.predict_all(pixels()):
        yield asked.popleft(), answer


def _videos(recogniser: Recogniser, frames: Iterable[Frame]) -> Answers:
    for frame in frames:
        if frame.index == 0:
            watch = recogniser.watch()
        yield frame, watch.predict(frame.rgb, frame.seconds or 0.0)


def _as_events(answers: Answers) -> Iterator[str]:
    presence = Presence()
    where: dict[str, Any] = {}
    for frame, answer in answers:
        if frame.seconds is None:
            raise EdgeError(f"{frame.source} is a picture, and --events needs videos.")
        if frame.index == 0:
            yield from (json.dumps(event | where) for event in presence.leave("stopped"))
        where = {"source": frame.source, "frame": frame.index, "seconds": round(frame.seconds, 3)}
        events = presence.update(answer, frame.in_original, frame.seconds)
        yield from (json.dumps(event | where) for event in events)
    yield from (json.dumps(event | where) for event in presence.leave("stopped"))


def _as_json(frame: Frame, answer: Prediction) -> str:
    where = {"source": frame.source, "frame": frame.index}
    return json.dumps(where | answer.to_json(frame.in_original))


def _as_text(frame: Frame, answer: Prediction) -> str:
    where = frame.source if frame.seconds is None else f"{frame.source}, frame {frame.index}"
    if answer.label is not None:
        counts = collections.Counter(each.label for each in answer.objects)
        in_view = ", ".join(f"{count} x {name}" for name, count in sorted(counts.items()))
        others = f"; in view: {in_view}" if counts.total() > 1 else ""
        return f"{where}: {answer.label} ({answer.score:.0%}){others}"
    closest = "" if answer.best is None else f" (closest: {answer.best}, {answer.score:.0%})"
    return f"{where}: unknown{closest}"
