"""`edge-learn bench`."""

import itertools
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge.cli.options import load_recogniser, recogniser_options
from edge.cli.terminal import say
from edge.errors import EdgeError
from edge.stopwatch import recording, stage

if TYPE_CHECKING:
    from edge import Recogniser
    from edge.sources import Frame

STAGES = ("decode", "find", "embed", "decide", "draw")
RATE = 30
LESSON_FRAMES = 15


@click.command(short_help="Time recognition on this machine.")
@click.argument("video", required=False, type=click.Path(path_type=Path))
@click.option("--frames", default=150, show_default=True, type=click.IntRange(1, 100_000))
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@recogniser_options
def bench(video: Path | None, frames: int, as_json: bool, **options: Any) -> None:
    """Time each stage on VIDEO, or on a composed 640 x 480 scene, one after another.

    A scratch memory is taught from the first frames. With --memory, that one is read instead.
    """
    with tempfile.TemporaryDirectory() as scratch:
        given = options["memory"]
        recogniser = load_recogniser(**options | {"memory": given or Path(scratch, "bench.edge")})
        if not given:
            lesson = itertools.islice(_frames(video), LESSON_FRAMES)
            recogniser.teach("object", (frame.rgb for frame in lesson))
        elif not recogniser.classes:
            raise EdgeError(f"{given} knows no class. Teach it one, or drop --memory.")
        figures = _measure(recogniser, _frames(video), frames)
    if as_json:
        return say(json.dumps(figures))
    for name, milliseconds in figures["stages_ms"].items():
        say(f"{name:<8}{milliseconds:7.1f} ms a frame")
    say(f"{figures['fps']} frames a second over {figures['frames']} frames")
    say(f"Of those, {figures['embedded']} were embedded, and the rest matched an earlier frame")
    say(f"{figures['embedded_fps']} frames a second over the embedded ones alone")
    say(f"Delay: median {figures['median_ms']} ms, 99th percentile {figures['p99_ms']} ms")
    say(f"Resident memory: {figures['resident_mb']} MB")


def _frames(video: Path | None) -> Iterator[Frame]:
    """Yield frames for ever. The composed ones pass through JPEG, as a webcam's do."""
    import io

    from edge.sources import ENOUGH, Frame, read_picture
    from edge.sources.demo import HEIGHT, WIDTH, Scene
    from edge.sources.files import read_files
    from edge.web.video import as_jpeg

    while video:
        frames = read_files([video], at_least=ENOUGH)
        while frame := stage("decode")(next)(frames, None):
            yield frame
    scene = Scene()
    for index in itertools.count():
        jpeg = io.BytesIO(as_jpeg(scene.at(index / RATE)))
        with stage("decode"):
            rgb = read_picture(jpeg)
        yield Frame(rgb, (WIDTH, HEIGHT))


def _measure(recogniser: Recogniser, frames: Iterator[Frame], count: int) -> dict[str, Any]:
    import numpy as np
    import psutil

    from edge.web.video import as_jpeg

    watch, carried = recogniser.watch(), []
    with recording() as laps:
        for index, frame in enumerate(itertools.islice(frames, count)):
            with stage("answer"):
                carried.append(watch.predict(frame.rgb, index / RATE).carried)
            with stage("draw"):
                as_jpeg(frame.rgb)
    means = {name: 1000 * sum(laps[name]) / count for name in (*STAGES, "answer")}
    answer = means.pop("answer")
    # Outlining, following and cutting out are all part of finding.
    means["find"] = answer - means["embed"] - means["decide"]
    median, worst = 1000 * np.percentile(laps["answer"], [50, 99])
    embedded = 1000 * np.array(laps["answer"])[~np.array(carried)]
    return {
        "runtime": recogniser.describe(),
        "frames": count,
        "embedded": len(embedded),
        "embedded_fps": round(1000 / (embedded.mean() + means["decode"] + means["draw"]), 1),
        "stages_ms": {name: round(value, 2) for name, value in means.items()},
        "fps": round(1000 / sum(means.values()), 1),
        "median_ms": round(median, 1),
        "p99_ms": round(worst, 1),
        "resident_mb": round(psutil.Process().memory_info().rss / 1e6),
    }
