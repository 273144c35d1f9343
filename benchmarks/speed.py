"""Time small and large inputs through each interface, and against two yardsticks.

    python benchmarks/speed.py VIDEO [--belt DIR] [--earlier PYTHON]

VIDEO       shows one object. Its first frames are taught, and the large inputs are made from it
--belt      as for jobs.py. A frame is timed against PyTorch's bare pass of DINOv2-S at 224 px
--earlier   the interpreter of an environment that has an earlier release, to time beside this one
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from services import device

from edge import Recogniser
from edge.draw.film import Film
from edge.sources import open_files, read_picture

TAUGHT = 90
RELEASE = """
import json, sys, timeit
from edge import Recogniser
from edge.sources import read_picture

recogniser, times = Recogniser(sys.argv[1]), {}
for picture in map(read_picture, sys.argv[2:]):
    runs = timeit.repeat(lambda: recogniser.predict(picture), number=1, repeat=7)
    times[f"a picture of {picture.shape[1]} px"] = 1000 * sorted(runs)[3]
print(json.dumps(times))
"""


def median(work, *arguments, runs=3):
    work(*arguments)
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work(*arguments)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def results(memory, *words, python=sys.executable):
    """Return when, in milliseconds from its start, `predict` printed each result."""
    line, start = [python, "-m", "edge", "predict", *words, "--json"], time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "cwd": memory.parent}
    with subprocess.Popen([*line, "--memory", memory], **pipes) as process:
        return [1000 * (time.perf_counter() - start) for _ in process.stdout]


def teach(memory, *words, python=sys.executable):
    """Return the milliseconds that the command took."""
    line, start = [python, "-m", "edge", "teach", *words, "--memory", memory], time.perf_counter()
    subprocess.run(line, check=True, capture_output=True, cwd=memory.parent)
    return 1000 * (time.perf_counter() - start)


def pace(times):
    return (times[-1] - times[0]) / (len(times) - 1)


def write_video(path, pictures):
    film = Film(path)
    for number, picture in enumerate(pictures):
        film.add(picture, number / 30)
    film.close()
    return path


def make_inputs(video, scratch):
    """Return the lesson, pictures by name, and videos by name."""
    with open_files([video]) as source:
        frames = [frame.rgb for frame in itertools.islice(source, 2 * TAUGHT)]
    lesson, later = write_video(scratch / "lesson.mp4", frames[:TAUGHT]), frames[TAUGHT:]
    recogniser = Recogniser(scratch / "speed.edge")
    recogniser.teach("thing", lesson)
    x0, y0, x1, y1 = recogniser.predict(later[0]).box
    thing = np.pad(cv2.resize(later[0][y0:y1, x0:x1], (140, 100)), [(22, 22), (26, 26), (0, 0)])
    pictures = {
        "256 px": cv2.resize(later[0], (256, 192), interpolation=cv2.INTER_AREA),
        "640 px": cv2.resize(later[0], (640, 480)),
        "12 megapixels": cv2.resize(later[0], (4000, 3000)),
        "100 objects": np.tile(thing, (10, 10, 1)),
    }
    for name, picture in pictures.items():
        cv2.imwrite(str(scratch / f"{name}.jpg"), picture[..., ::-1])
    videos = {
        name: write_video(scratch / f"{name}.mp4", (cv2.resize(f, size) for f in later[:60]))
        for name, size in (("640 px", (640, 480)), ("4K", (3840, 2160)))
    }
    return lesson, {name: scratch / f"{name}.jpg" for name in pictures}, videos


def interfaces(memory, pictures, videos):
    recogniser = Recogniser(memory)
    with device(memory, "--camera", "browser") as (_, client):

        def post(path):
            client.post("/api/predict", content=path.read_bytes(), timeout=60).raise_for_status()

        for name, path in pictures.items():
            found = len(recogniser.predict(read_picture(path)).objects)
            python, http = (median(work, path, runs=2) for work in (recogniser.predict, post))
            times = results(memory, path, path, path)
            print(
                f"A picture of {name}, {found} found: Python {python:.0f} ms, HTTP {http:.0f}, "
                f"command line {pace(times):.0f}, and {times[0]:.0f} to its first result"
            )
    for name, path in videos.items():
        print(f"A frame of {name} video: {pace(results(memory, path)):.1f} ms")


def releases(earlier, lesson, pictures, scratch):
    for turn, python in enumerate(2 * [earlier, sys.executable]):  # The first two fill the caches.
        memory = scratch / f"{turn}.edge"
        once, twice = (
            teach(memory, "thing", *[lesson] * n, python=python) for n in (1, 1 + turn // 2)
        )
        words = [python, "-c", RELEASE, memory, pictures["256 px"], pictures["640 px"]]
        times = json.loads(subprocess.check_output(words, cwd=scratch))
        times["teaching a frame"] = (twice - once) / TAUGHT
        times["the first result"] = results(memory, pictures["640 px"], python=python)[0]
        if turn > 1:
            said = ", ".join(f"{name} {ms:.0f} ms" for name, ms in times.items())
            print(f"{'Earlier' if python == earlier else 'This'} release: {said}")


def belt(folder, scratch):
    import timm
    import torch

    memory = scratch / "belt.edge"
    teach(memory, "--folders", folder / "teach")
    ours = pace(results(memory, folder / "belt.mp4", "--layout", folder / "layout.toml"))
    network = timm.create_model("vit_small_patch14_dinov2", img_size=224).eval()
    with torch.inference_mode():
        eager = median(network, torch.randn(1, 3, 224, 224), runs=20)
    print(
        f"A frame of the belt: {ours:.1f} ms. PyTorch: {eager:.1f}, {eager / ours:.1f} times that"
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("video", type=Path)
    parser.add_argument("--belt", type=Path)
    parser.add_argument("--earlier")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        lesson, pictures, videos = make_inputs(args.video, scratch := Path(folder))
        interfaces(scratch / "speed.edge", pictures, videos)
        if args.earlier:
            releases(args.earlier, lesson, pictures, scratch)
        if args.belt:
            belt(args.belt.resolve(), scratch)


if __name__ == "__main__":
    main()
