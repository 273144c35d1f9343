"""Time the product as it is used: through the command line, HTTP and Python.

python benchmarks/live.py VIDEO --photos DIR    # a 640 x 480 video, and any folder of photos
python benchmarks/live.py --objects DIR         # several moving objects, in a composed clip
python benchmarks/live.py --objects DIR --cameras 4    # mostly still cameras instead

For --objects, DIR has a folder for each object, with views of it cut out on transparency.
"""

import argparse
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import cv2
import httpx
import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import sync_playwright
from services import device

from edge import Recogniser
from edge.classifier import export_classifier
from edge.health import examine
from edge.sources import list_pictures, open_files, read_picture
from edge.sources.demo import Scene

RATE, CLIP_FRAMES, VISIT_FRAMES = 30, 360, 60
"""In the composed clip, the newcomer is away for a visit's length and then there for one."""


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


@contextmanager
def command(memory, *words):
    line = [sys.executable, "-m", "edge", *map(str, words), "--memory", memory]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        yield process
        process.terminate()


def command_line(memory, video):
    start = time.perf_counter()
    with command(memory, "predict", video, "--json") as process:
        times = [time.perf_counter() for _ in process.stdout]
    print(f"Start to first result: {times[0] - start:.2f} s")
    print(f"predict: {(len(times) - 1) / (times[-1] - times[0]):.1f} frames/s")
    for word in ("--help", "classes"):
        start = time.perf_counter()
        with command(memory, word) as process:
            process.communicate()
        print(f"{word}: {time.perf_counter() - start:.2f} s")


@contextmanager
def page_open(address):
    quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        browser.new_page().goto(address)
        yield


def live_rate(client):
    first, start = client.get("/api/state").json(), time.perf_counter()
    time.sleep(8)
    last, seconds = client.get("/api/state").json(), time.perf_counter() - start
    frames, carried = ((last[key] - first[key]) / seconds for key in ("frames", "frames_carried"))
    return f"{frames:.1f} frames/s, of which {frames - carried:.1f} embedded"


def live(memory, video, photo):
    with command(memory, "--camera", video, "--port", 0, "--no-browser") as process:
        address = process.stdout.readline().decode().split()[-1].rstrip("/")
        client = httpx.Client(base_url=address, timeout=60)
        client.post("/api/lessons", json={"name": "live", "wait": True}).raise_for_status()
        print(f"Live: {live_rate(client)}")
        with page_open(address):
            print(f"Live, with Chromium on the same cores: {live_rate(client)}")
        print(f"Live, resident: {psutil.Process(process.pid).memory_info().rss / 1e6:.0f} MB")

        def post():
            client.post("/api/predict", content=photo.read_bytes()).raise_for_status()

        delay = statistics.median(timed(post) for _ in range(9))
        print(f"POST /api/predict, beside the live camera: {1000 * delay:.0f} ms")


def fill(recogniser, photos, count):
    """Teach classes of 17 photos each, the fewest that give a look its full size."""
    rng = np.random.default_rng(count)
    lessons = [recogniser.lesson(f"class {n}") for n in range(len(recogniser.classes), count)]
    pictures = map(read_picture, rng.permutation(photos)[:100])
    pool = [(recogniser._detector.subject(p, recogniser.classifier), p) for p in pictures]
    for lesson in lessons:  # Drawing on one pool of features spares 17 passes for each class.
        for index in rng.choice(len(pool), 17, replace=False):
            lesson.take(*pool[index])
    recogniser.finish(*lessons)


def lesson_delay(recogniser, name, frames):
    lesson = recogniser.lesson(name)
    for frame in frames:
        lesson.add(frame)
    return timed(lambda: (recogniser.finish(lesson), recogniser.predict(frames[0])))


def pasted(room, placed):
    picture = Image.fromarray(room)
    for view, centre in placed:
        picture.paste(view, np.subtract(centre, np.divide(view.size, 2)).astype(int).tolist(), view)
    return np.asarray(picture)


def teach_six(recogniser, objects):
    """Teach six objects by showing, and return a view of each that was not taught."""
    folders, room = sorted(path for path in objects.iterdir() if path.is_dir()), Scene().at(11)
    later = {}
    for folder in folders[:: len(folders) // 6][:6]:
        views = [Image.open(file).convert("RGBA") for file in sorted(folder.iterdir())]
        later[folder.name] = views.pop(len(views) // 2).resize((140, 140))
        shown = [pasted(room, [(view, (200 + 6 * n, 260))]) for n, view in enumerate(views)]
        recogniser.teach(folder.name, shown[::2])
    return later


def film(path, views, moments, noise=0.0):
    """Five views circle as `moments` advances, and any sixth comes and goes."""
    room, rng = Scene().at(11), np.random.default_rng(0)
    grain = rng.normal(0, noise, (7, *room.shape)).astype(np.float32)
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), RATE, (640, 480))
    for index, moment in enumerate(moments):
        placed = []
        for place, view in enumerate(views[: 5 + index // VISIT_FRAMES % 2]):
            angle = 2 * np.pi * 3 * moment / CLIP_FRAMES + place
            home = np.array([115 + 205 * (place % 3), 130 + 220 * (place // 3)])
            centre = home + 35 * np.array([np.cos(angle), np.sin(angle)])
            placed.append((view.rotate(12 * np.sin(angle), Image.Resampling.BILINEAR), centre))
        video.write(cv2.convertScaleAbs(pasted(room, placed)[..., ::-1] + grain[index % 7]))
    video.release()


def resident(process):
    return f"Resident: {psutil.Process(process.pid).memory_info().rss / 1e6:.0f} MB"


def still_cameras(objects, scratch, count):
    """Each has sensor noise, and its five objects move for one second in twelve."""
    memory, words = scratch / "still.edge", []
    views = list(teach_six(Recogniser(memory), objects).values())
    for number in range(count):
        moments = np.clip(np.arange(CLIP_FRAMES) - number * CLIP_FRAMES // count, 0, RATE)
        there_and_back = np.minimum(moments, RATE - moments)
        film(clip := scratch / f"{number}.mp4", (views * count)[number:][:5], there_and_back, 2.0)
        words += ["--camera", f"{number}={clip}"]
    with device(memory, *words) as (process, client):

        def states():
            return [client.get(f"/api/state?camera={number}").json() for number in range(count)]

        time.sleep(6)
        first, start, usage = states(), time.monotonic(), psutil.Process(process.pid)
        usage.cpu_percent()
        named = []
        while time.monotonic() < start + 2 * CLIP_FRAMES / RATE:
            time.sleep(0.5)
            named.append([len(state["objects"]) for state in states()])
        last, seconds = states(), time.monotonic() - start
        for before, after, found in zip(first, last, np.mean(named, axis=0), strict=True):
            rate = (after["frames"] - before["frames"]) / seconds
            print(f"Camera {after['camera']['name']}: {rate:.1f} frames/s, {found:.1f} of 5 named")
        print(f"{resident(process)}, at {usage.cpu_percent():.0f}% of one core")


def several(objects, scratch):
    memory, clip = scratch / "several.edge", scratch / "several.mp4"
    views = teach_six(Recogniser(memory), objects)
    film(clip, list(views.values()), range(CLIP_FRAMES))
    *steady, newcomer = views
    print(f"A composed clip of {', '.join(steady)}, with {newcomer} coming and going")
    with device(memory, "--camera", clip) as (process, client):
        time.sleep(2)
        print(f"Live: {live_rate(client)}")
        states, end = [], time.monotonic() + 2 * CLIP_FRAMES / RATE
        while time.monotonic() < end:
            state = client.get("/api/state").json()
            states.append((state["frame"], {each["label"] for each in state["objects"]}))
            time.sleep(1 / RATE)
        print(resident(process))
    share = np.mean([len(names.intersection(steady)) / 5 for _, names in states])
    print(f"The five were named {100 * share:.0f}% of the time")
    spells = [(n, list(s)) for n, s in itertools.groupby(states, lambda s: s[0] // VISIT_FRAMES)]
    delays = []
    for (_, away), (number, visit) in itertools.pairwise(spells[:-1]):
        if number % 2:
            named = (frame % VISIT_FRAMES / RATE for frame, names in visit if newcomer in names)
            delay = next((f"{seconds:.2f} s" for seconds in named), "never")
            delays.append("had not left" if newcomer in away[-1][1] else delay)
    print(f"The newcomer was named after: {', '.join(delays)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", nargs="?")
    parser.add_argument("--photos")
    parser.add_argument("--objects", type=Path)
    parser.add_argument("--cameras", type=int)
    parser.add_argument("--classes", nargs="+", type=int, default=[1, 100, 1000])
    args = parser.parse_args()
    if bool(args.video) != bool(args.photos) or not (args.video or args.objects):
        parser.error("Give VIDEO and --photos, or --objects, or all three.")
    if args.objects:
        with tempfile.TemporaryDirectory() as scratch:
            if args.cameras:
                still_cameras(args.objects, Path(scratch), args.cameras)
            else:
                several(args.objects, Path(scratch))
    if args.video:
        one_object(args)


def one_object(args):
    photos = list_pictures(args.photos)
    with open_files([args.video]) as source:
        frames = [frame.rgb for frame in itertools.islice(source, 30)]

    with tempfile.TemporaryDirectory() as scratch:
        memory = str(Path(scratch, "timed.edge"))
        recogniser = Recogniser(memory)
        print(recogniser.describe())
        print(f"teach: {len(frames) / timed(recogniser.teach, 'shown', frames):.1f} frames/s")
        for count in args.classes:
            recogniser.refresh()
            if count > len(recogniser.classes):
                fill(recogniser, photos, count)
            print(f"\n{count} classes, {Path(memory).stat().st_size / 1e6:.1f} MB")
            for name, kind in ((f"new {count}", "a new"), ("shown", "a known")):
                delay = lesson_delay(recogniser, name, frames)
                print(f"Lesson's end to recognition, {kind} class: {1000 * delay:.0f} ms")
            seconds = timed(list, recogniser.predict_all(frames * 8))
            print(f"Python, predict_all: {8 * len(frames) / seconds:.1f} pictures/s")
            print(f"health: {timed(examine, memory):.2f} s")
            print(f"export classifier: {timed(export_classifier, memory, f'{memory}.onnx'):.1f} s")
            seconds = timed(recogniser.correct, "shown", frames[:6])
            print(f"A correction of six frames: {1000 * seconds:.0f} ms")
            recogniser.undo()
            command_line(memory, args.video)
            live(memory, args.video, photos[0])


if __name__ == "__main__":
    main()
