"""Time and weigh a memory with many classes.

    python benchmarks/classes.py VIDEO [--classes 1000] [--width 0] [--keep DIR]

A few real lessons are taken from the video, and the classes are made by perturbing their looks. So
the sizes and the views are real, and the answers mean nothing. `health` has a process of its own.
"""

import argparse
import itertools
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from edge import Recogniser
from edge.candidate import Candidate, Traits
from edge.choice import choose
from edge.health import examine
from edge.learner.arrays import unit
from edge.memory import Memory, Taught
from edge.sources import as_frames

LESSONS, FRAMES = 5, 20


def lessons_of(recogniser, video):
    frames = itertools.islice(as_frames(video), 0, None, 2)
    for _ in range(LESSONS):
        lesson = recogniser.lesson("new")
        for frame in itertools.islice(frames, FRAMES):
            lesson.add(frame)
        yield lesson


def perturbed(look, rng):
    """Turn every row by about 45 degrees, and keep its length."""
    views = {}
    for view, summary in look.views.items():
        rows = np.vstack([summary.centre, summary.directions])
        turned = unit(unit(rows) + unit(rng.standard_normal(rows.shape, np.float32)))
        rows = turned * np.linalg.norm(rows, axis=1, keepdims=True)
        views[view] = replace(summary, centre=rows[0], directions=rows[1:])
    return replace(look, views=views)


def teach_many(memory, setup, looks, names, rng):
    for some in itertools.batched(names, 500, strict=False):
        pairs = zip(some, itertools.cycle(looks), strict=False)
        memory.teach(setup, [Taught(name, FRAMES, [perturbed(look, rng)]) for name, look in pairs])


def real_looks(video):
    with tempfile.TemporaryDirectory() as scratch:
        lessons = lessons_of(Recogniser(Path(scratch, "none.edge")), video)
        return [look for lesson in lessons for look in lesson.summarise()]


def make(path, video, classes, width):
    """Leave the last class for the timed lesson."""
    memory, names = Memory(path), [f"part {number}" for number in range(classes - 1)]
    setup = choose(memory, width=width)
    teach_many(memory, setup, real_looks(video), names, np.random.default_rng(0))


def score_once(recogniser):
    """Score a made-up subject, which pays for whatever the learners have put off."""
    known = recogniser.classifier
    views = {
        v: known.centres(v, np.array(0)) for v, c in known.cosines.columns.items() if c[0] >= 0
    }
    known.score([Candidate(None, views, Traits(0, 1))])


def clocks():
    """Return the milliseconds on the clock, and of the processor."""
    return 1000 * np.array([time.perf_counter(), time.process_time()])


def report(job, *times):
    clock, processor = np.median(times, axis=0)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts kilobytes.
    print(f"| {job} | {clock:,.0f} | {processor:,.0f} | {peak:,.0f} |", flush=True)


def live(path, video):
    start, lessons, undos = clocks(), [], []
    score_once(recogniser := Recogniser(path))
    report("Opening, to the first scores", clocks() - start)
    for lesson in lessons_of(recogniser, video):
        for change, times in (
            (partial(recogniser.finish, lesson), lessons),
            (recogniser.undo, undos),
        ):
            start = clocks()
            change()
            score_once(recogniser)
            times.append(clocks() - start)
    report("Lesson's end to the first scores", *lessons)
    report("Undo to the first scores", *undos)


def health(path):
    start = clocks()
    examine(path)
    report("`health`", clocks() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path, help=f"of {2 * LESSONS * FRAMES} frames or more")
    parser.add_argument("--classes", type=int, default=1000)
    parser.add_argument("--width", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the memory for another run")
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh,
    ):
        path = Path(args.keep or scratch, f"{args.classes}-{args.width}.edge")
        if not path.exists():
            fresh.submit(make, path, args.video, args.classes, args.width).result()
        print(f"{args.classes:,} classes, width {args.width}: {path.stat().st_size / 1e6:.0f} MB\n")
        print("| Job | Clock, ms | Processor, ms | Peak resident so far, MB |")
        print("|---|---|---|---|", flush=True)
        fresh.submit(live, path, args.video).result()
        fresh.submit(health, path).result()


if __name__ == "__main__":
    main()
