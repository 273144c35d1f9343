"""Teach and score sets of pictures and videos through the command line, and print one table.

    python benchmarks/accuracy.py SET... [--counts DIR] [--office DIR] [--subjects DIR]

A SET of scenes has teach/ and test/, each with boxes in COCO, YOLO or VOC form; teach/ may hold
NAME/ folders with no boxes. Any other SET is a trial, as trials.py describes, and is also given to
the two peer recipes. Each starts from an empty memory, with default settings.

Figures are percentages, as edge/scoring.py defines them. A drawn trial gives the mean over its
seeds, with the worst in brackets. The mlp and knn columns are the peers' top-1.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import mean

from PIL import Image, ImageDraw
from trials import office, subjects

from edge.datasets import read_dataset
from edge.errors import EdgeError
from edge.scoring import Answer, Naming, Truth, match, score_boxes, score_counts, score_names
from edge.sources import list_folders, list_pictures, open_files, read_picture

HERE = Path(__file__).parent
COMMANDS = {
    "edge-learn": [sys.executable, "-m", "edge"],
    "mlp": [sys.executable, HERE / "peers.py", "mlp"],
    "knn": [sys.executable, HERE / "peers.py", "knn"],
}
COLUMNS = ["precision", "recall", "f1", "counted", "top1", "right", "wrong", "silent", "mlp", "knn"]
NOTHING_TAUGHT = ("stranger", "empty")
LABEL_FILES = (".json", ".xml", ".txt")
TILE, ACROSS, MOST_TILES = 480, 4, 40


def teach_and_predict(lesson, inputs, method="edge-learn"):
    with tempfile.TemporaryDirectory() as scratch:
        for step in (["teach", *lesson], ["predict", inputs, "--json"]):
            command = [*COMMANDS[method], *step, "--memory", Path(scratch, "memory.edge")]
            done = subprocess.run(command, capture_output=True, encoding="utf-8")
            if done.returncode:
                raise EdgeError(f"{method} {step[0]} failed:\n{done.stderr.strip()}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def answer_pictures(lesson, pictures, method="edge-learn"):
    """Return each picture's answer. They are asked shuffled and renamed, so only pixels tell."""
    shuffled = random.Random(0).sample(pictures, len(pictures))
    aliases = {path: f"{number}{path.suffix}" for number, path in enumerate(shuffled)}
    with tempfile.TemporaryDirectory() as folder:
        for path, alias in aliases.items():
            shutil.copyfile(path, Path(folder, alias))
        lines = teach_and_predict(lesson, folder, method)
    answers = {Path(line["source"]).name: line for line in lines}
    return {path: answers[aliases[path]] for path in pictures}


def lessons_in(folder):
    return folder / ("train" if (folder / "train").is_dir() else "teach")


def has_boxes(folder):
    return any(path.suffix in LABEL_FILES for path in folder.rglob("*"))


def tile(rgb, caption, **boxes_by_colour):
    picture = Image.fromarray(rgb)
    picture.thumbnail((TILE, TILE))
    scale, pen = picture.width / rgb.shape[1], ImageDraw.Draw(picture)
    write = partial(pen.text, font_size=13, stroke_width=2, stroke_fill="black")
    for colour, boxes in boxes_by_colour.items():
        for label, box, *_ in boxes:
            corners = [scale * value for value in box]
            pen.rectangle(corners, outline=colour, width=2)
            write(corners[:2], label, fill=colour)
    write((4, picture.height - 18), caption, fill="white")
    return picture


def thinned(failures):
    return failures[:: len(failures) // MOST_TILES + 1]


def save_sheet(tiles, path):
    path.unlink(missing_ok=True)  # or an earlier run's failures would pass for this one's
    if tiles := list(tiles):
        height = max(each.height for each in tiles)
        sheet = Image.new("RGB", (ACROSS * TILE, -(-len(tiles) // ACROSS) * height))
        for index, each in enumerate(tiles):
            sheet.paste(each, (index % ACROSS * TILE, index // ACROSS * height))
        path.parent.mkdir(parents=True, exist_ok=True)
        sheet.save(path, quality=90)


# The three kinds of run yield a row's name, its figures, and tiles that are drawn only if wanted.


def run_scenes(folder):
    pictures = read_dataset(folder / "test")
    lessons = lessons_in(folder)
    lesson = ["--dataset" if has_boxes(lessons) else "--folders", lessons]
    answers = answer_pictures(lesson, [picture.path for picture in pictures])
    outcomes = {
        picture.path: match(
            list(map(Truth, picture.names, picture.boxes.tolist(), picture.hidden, strict=True)),
            [Answer(o["label"], o["box"], o["score"]) for o in answers[picture.path]["objects"]],
        )
        for picture in pictures
    }
    failures = [(path, each) for path, each in outcomes.items() if each.false or each.missed]
    tiles = (
        tile(read_picture(path), path.name, lime=each.found, yellow=each.missed, red=each.false)
        for path, each in thinned(failures)
    )
    yield folder.name, score_boxes(outcomes.values()), tiles


def run_trial(folder, methods, name=None):
    lessons = lessons_in(folder)
    splits = {
        split.name: {
            path: None if split.name in NOTHING_TAUGHT else kind.name
            for kind in list_folders(split)
            for path in list_pictures(kind)
        }
        for split in list_folders(folder)
        if split != lessons
    }
    pictures = [path for truths in splits.values() for path in truths]
    answers = {each: answer_pictures(["--folders", lessons], pictures, each) for each in methods}
    for split, truths in splits.items():
        figures, failures = {}, []
        for method, said in answers.items():
            namings = {p: Naming(t, said[p]["label"], said[p]["best"]) for p, t in truths.items()}
            scores = score_names(list(namings.values()))
            if method == "edge-learn":
                figures |= scores
                failures = [(p, said[p]) for p, each in namings.items() if each.label != each.truth]
            elif "top1" in scores:
                figures[method] = scores["top1"]
        yield f"{name or folder.name}/{split}", figures, map(misnamed, thinned(failures))


def misnamed(failure):
    path, answer = failure
    said = answer["label"] or f"silent, closest {answer['best']}"
    caption = f"{path.parent.name}/{path.name}: {said} ({answer['score']:.0%})"
    return tile(read_picture(path), caption, red=[("", answer["box"])] if answer["box"] else [])


def run_video(video, labels):
    lesson = [labels["name"], video, "--box", ",".join(map(str, labels["box"]))]
    said = {line["frame"]: line["objects"] for line in teach_and_predict(lesson, video)}
    counts = {
        frame: (count, len(said[frame]))
        for first, last, count in labels["counts"]
        for frame in range(first, last + 1)
    }
    failures = thinned([frame for frame, (true, seen) in counts.items() if true != seen])

    def tiles():
        with open_files([video]) as frames:
            for frame in frames:
                if frame.index in failures:
                    true, seen = counts[frame.index]
                    boxes = [(f"#{each['track']}", each["box"]) for each in said[frame.index]]
                    yield tile(frame.rgb, f"frame {frame.index}: {seen}, not {true}", cyan=boxes)

    yield video.name, score_counts(list(counts.values())), tiles()


def plan(args, scratch):
    """Yield each run, not yet started, under a name that tells it from the others."""
    for folder in map(Path.resolve, args.sets):
        scenes = has_boxes(folder / "test")
        yield folder.name, run_scenes(folder) if scenes else run_trial(folder, args.only)
    for draw, source in ((office, args.office), (subjects, args.subjects)):
        for seed in args.seeds if source else []:
            trial = scratch / f"{draw.__name__}-{seed}"
            draw(source, trial, seed)
            yield trial.name, run_trial(trial, args.only, draw.__name__)
    if args.counts:
        for name, labels in tomllib.loads((HERE / "counts.toml").read_text()).items():
            yield name, run_video(args.counts / name, labels)


def cell(row, column, runs):
    values = [figures[column] for figures in runs if column in figures]
    if len(values) < 2:
        return "".join(f"{value:.1f}" for value in values)
    bad = column == "wrong" or (column == "silent" and not row.endswith(NOTHING_TAUGHT))
    return f"{mean(values):.1f} ({(max if bad else min)(values):.1f})"


def print_table(rows):
    columns = [c for c in COLUMNS if any(c in each for runs in rows.values() for each in runs)]
    lines = [["set", *columns]]
    lines += [[row, *(cell(row, c, runs) for c in columns)] for row, runs in rows.items()]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("|", " | ".join(map(str.ljust, line, widths, strict=True)), "|")


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("sets", nargs="*", type=Path, metavar="SET")
    add("--counts", type=Path, metavar="DIR", help="the folder of the videos in counts.toml")
    add("--office", type=Path, metavar="DIR", help="draw trials from Office-31's dslr/ and webcam/")
    add("--subjects", type=Path, metavar="DIR", help="draw trials from a folder for each subject")
    add("--seeds", nargs="+", type=int, default=[10, 11, 12], help="of the drawn trials")
    add("--only", nargs="+", choices=COMMANDS, default=list(COMMANDS), help="who takes the trials")
    add("--sheets", type=Path, metavar="DIR", help="draw failures: red is false, yellow is missed")
    args = parser.parse_args()
    folders = [*args.sets, *filter(None, [args.counts, args.office, args.subjects])]
    if not folders:
        parser.error("give a SET, --counts, --office or --subjects")
    for folder in folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    for folder in args.sets:
        if not lessons_in(folder).is_dir():
            parser.error(f"{folder} is not a set: it has no teach/ folder")
    names = [folder.resolve().name for folder in args.sets]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        parser.error(f"two sets are called {twice[0]}, and would share a row; run them apart")
    return args


def main():
    args = parse_arguments()
    rows, failed = defaultdict(list), []
    with tempfile.TemporaryDirectory() as scratch:
        for name, run in plan(args, Path(scratch)):
            try:
                for row, figures, tiles in run:
                    print(name, row, {k: round(v, 1) for k, v in figures.items()}, file=sys.stderr)
                    rows[row].append(figures)
                    if args.sheets:
                        sheet = "-".join([name, *row.split("/")[1:]])
                        save_sheet(tiles, args.sheets / f"{sheet}.jpg")
            except EdgeError as error:  # the other sets may have taken an hour
                print(f"{name}: {error}", file=sys.stderr)
                failed.append(name)
    if rows:
        print_table(rows)
    if failed:
        sys.exit(f"Not scored: {', '.join(failed)}")


if __name__ == "__main__":
    main()
