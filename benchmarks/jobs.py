"""Do whole jobs through the command line: zones on a car park, and counting at a line.

    python benchmarks/jobs.py [--parking DIR] [--belts DIR...] [--footage DIR] [--keep DIR]

--parking   teach/ and test/, each with a box on every place, named by its state
--belts     each with teach/NAME/*, belt.mp4, layout.toml and the true counts.json
--footage   holds the videos that jobs.toml names

A miscount is one too many or too few of a class, in one direction. Each job starts from an empty
memory, with default settings.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path

from PIL import Image

from edge import Recogniser
from edge.datasets import read_dataset
from edge.draw.film import Film
from edge.layout import Monitor, Zone, save_line, save_zone
from edge.results import Prediction
from edge.scoring import Naming, score_names
from edge.sources import open_files, read_still


def run(work, *words):
    command = [sys.executable, "-m", "edge", *map(str, words), "--memory", work / "memory.edge"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(done.stderr.strip())
    return done.stdout


def places(picture):
    """Return each place's box and state."""
    return zip(map(tuple, picture.boxes.round().astype(int).tolist()), picture.names, strict=True)


def parking(folder, work):
    lessons, tests = read_dataset(folder / "teach"), read_dataset(folder / "test")
    for picture in lessons:
        frame = read_still(picture.path)
        for number, (box, state) in enumerate(places(picture)):
            (crops := work / "crops" / state).mkdir(parents=True, exist_ok=True)
            Image.fromarray(Zone(box).crop(frame)).save(crops / f"{picture.path.stem}-{number}.png")
    run(work, "teach", "--folders", work / "crops")
    states = tuple(sorted({state for picture in lessons for state in picture.names}))
    zones = {box: str(number) for number, (box, _) in enumerate(places(tests[0]), 1)}
    for box, name in zones.items():
        save_zone(layout := work / "layout.toml", name, Zone(box, states))
    options = "--json", "--layout", layout, "--draw", work / "drawn"
    lines = run(work, "predict", *(picture.path for picture in tests), *options).splitlines()
    namings = []
    for picture, line in zip(tests, map(json.loads, lines), strict=True):
        for box, state in places(picture):
            label = line["zones"][zones[box]]["label"]
            namings.append(Naming(state, label, label))
            if label != state:
                print(f"  {picture.path.name}, zone {zones[box]}: {label}, not {state}")
    scores = score_names(namings)
    shares = ", ".join(f"{scores[key]:.1f}% {key}" for key in ("right", "wrong", "silent"))
    print(f"{folder.name}: {len(zones)} zones in {len(tests)} pictures; {shares}")
    time_zones(work, read_still(tests[0].path))


def time_zones(work, frame):
    monitor = Monitor(Recogniser(work / "memory.edge"), work / "layout.toml")
    for seconds, what in (None, ""), (0, "judging every zone"), (1, "with none changed"):
        started = time.perf_counter()
        monitor.update(frame, Prediction(), seconds)
        if what:
            print(f"  {what}: {time.perf_counter() - started:.3f} s")


def count(name, work, video, layout, forward, backward):
    """Return the numbers of miscounts and of true crossings."""
    outputs = "--totals", work / "totals.csv", "--draw", work / "drawn.mp4"
    events = run(work, "predict", video, "--layout", layout, "--events", *outputs)
    (work / "events.jsonl").write_text(events, "utf-8")
    with (work / "totals.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    miscounts = total = 0
    for way, true in ("forward", Counter(forward)), ("backward", Counter(backward)):
        said = Counter({row["class"]: int(row[way]) for row in rows})
        for label in sorted((true - said) | (said - true)):
            print(f"  {label}, {way}: {said[label]}, not {true[label]}")
            miscounts += abs(said[label] - true[label])
        total += true.total()
    print(f"{name}: {miscounts} miscounts in {total}")
    return miscounts, total


def belt(folder, work):
    run(work, "teach", "--folders", folder / "teach")
    true = json.loads((folder / "counts.json").read_text())
    return count(folder.name, work, folder / "belt.mp4", folder / "layout.toml", true, {})


def footage(video, labels, work):
    """Teach from half a second of each object's first pass, and count in what comes after."""
    spans = {name: (start, start + 0.5) for name, (start, _) in labels["teach"].items()}
    spans["rest"] = labels["count_from"], float("inf")
    films = {name: Film(work / f"{name}.mp4") for name in spans}
    with open_files([video]) as frames:
        for frame in frames:
            for name, (start, end) in spans.items():
                if start <= frame.seconds < end:
                    films[name].add(frame.rgb, frame.seconds - start)
    for film in films.values():
        film.close()
    for name, (_, box) in labels["teach"].items():
        run(work, "teach", name, work / f"{name}.mp4", "--box", ",".join(map(str, box)))
    save_line(layout := work / "layout.toml", "gate", labels["line"])
    true = labels["forward"], labels.get("backward", {})
    count(video.name, work, work / "rest.mp4", layout, *true)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--parking", type=Path, metavar="DIR")
    parser.add_argument("--belts", type=Path, metavar="DIR", nargs="+", default=[])
    parser.add_argument("--footage", type=Path, metavar="DIR")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep drawn copies and events")
    args = parser.parse_args()
    if not (args.parking or args.belts or args.footage):
        parser.error("give --parking, --belts or --footage")
    with tempfile.TemporaryDirectory() as scratch:

        def fresh(name):
            (args.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
            return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=args.keep or scratch))

        if args.parking:
            parking(args.parking, fresh("parking"))
        if counts := [belt(folder, fresh(folder.name)) for folder in args.belts]:
            print("All belts: {} miscounts in {}".format(*map(sum, zip(*counts, strict=True))))
        if args.footage:
            videos = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
            for name, labels in videos.items():
                footage(args.footage / name, labels, fresh(name))


if __name__ == "__main__":
    main()
