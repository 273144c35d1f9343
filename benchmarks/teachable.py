"""Measure whether a memory stays teachable, and whether editing or exporting it keeps its answers.

    python benchmarks/teachable.py TRIAL... [--fillers DIR] [--only late corrections ...]

A TRIAL is as in trials.py. For `export` alone it may instead have teach/ and test/ with boxes.
`--fillers` is a folder of at least 200 photos, each taught as a class.
The networks' outputs are remembered by picture, since each is seen many times; nothing else differs
from the product's own path. Figures are percentages.
"""

import argparse
import hashlib
import itertools
import json
import tempfile
from pathlib import Path

import cv2
import numpy as np

from edge import Recogniser
from edge.backbone.sessions import open_session
from edge.boxes import iou
from edge.classifier import export_classifier
from edge.embed import Embedder
from edge.find import Finder, Outliner
from edge.health import examine
from edge.score.knowledge import SHRINKAGE
from edge.score.panel import Panel
from edge.sources import list_folders, list_pictures, read_picture


def remember():
    """Make the networks read each picture once. Return what they have read."""
    answers = {}

    def wrap(owner, name, key):
        method = getattr(owner, name)

        def remembered(self, picture, *rest, **named):
            digest = hashlib.sha1(picture.tobytes()).digest()
            if (asked := (name, digest, key(*rest, **named))) not in answers:
                answers[asked] = method(self, picture, *rest, **named)
            return answers[asked]

        setattr(owner, name, remembered)

    wrap(Finder, "survey", lambda origin=None: origin)
    wrap(Outliner, "search", lambda tiled=False: tiled)
    wrap(Embedder, "whole", lambda survey: None)
    wrap(Embedder, "subject", lambda whole, region, lesser=False: (region, lesser))
    wrap(Embedder, "outlined", lambda outlines: tuple(outlines.regions))
    return answers


def read(folder):
    return {f.name: [read_picture(p) for p in list_pictures(f)] for f in list_folders(folder)}


def percent(flags):
    flags = list(flags)
    return round(100 * float(np.mean(flags)), 1) if flags else None


def again(picture, rng):
    """Compose a later frame of the same view: moved, turned, lit and noised a little."""
    height, width = picture.shape[:2]
    centre, angle, zoom = (width / 2, height / 2), rng.uniform(-3, 3), rng.uniform(0.97, 1.03)
    matrix = cv2.getRotationMatrix2D(centre, angle, zoom)
    matrix[:, 2] += rng.uniform(-0.02, 0.02, 2) * (width, height)
    moved = cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
    lit = moved * rng.uniform(0.95, 1.05) + rng.normal(0, 2, moved.shape)
    return lit.clip(0, 255).astype(np.uint8)


class Trial:
    def __init__(self, folder, scratch, fillers, most):
        self.folder, self.most = folder, most
        self.scratch, self.fillers, self.numbers = scratch, fillers, itertools.count()
        splits = {split.name: read(split) for split in list_folders(folder)}
        self.lessons = splits.pop("teach" if "teach" in splits else "train")
        self.fresh = splits.get("fresh") or splits["test"]
        self.everything = [p for split in splits.values() for ps in split.values() for p in ps]
        if not self.lessons:
            self.everything = [read_picture(p) for p in list_pictures(folder / "test")]
        self.tests = [(name, p) for name, pictures in self.fresh.items() for p in pictures]
        self.strangers = [p for ps in splits.get("stranger", {}).values() for p in ps]

    def taught(self, lessons):
        recogniser = Recogniser(self.scratch / f"{next(self.numbers)}.edge")
        for name, pictures in lessons:
            recogniser.teach(name, pictures)
        return recogniser

    def top1(self, recogniser, without=None):
        return percent(recogniser.predict(p).best == n for n, p in self.tests if n != without)

    def agreement(self, one, other):
        pairs = [(one.predict(p), other.predict(p)) for p in self.everything]
        return {
            "best": percent(a.best == b.best for a, b in pairs),
            "label": percent(a.label == b.label for a, b in pairs),
        }

    def late(self):
        """Half the objects get 900 frames. Then each of those classes gets another object's 30."""
        names = list(self.lessons)
        pairs = list(zip(names, names[len(names) // 2 :], strict=False))
        to_and_fro = {n: itertools.cycle(ps + ps[::-1]) for n, ps in self.lessons.items()}
        recogniser = self.taught((old, itertools.islice(to_and_fro[old], 900)) for old, _ in pairs)
        for old, new in pairs:
            recogniser.teach(old, self.lessons[new])
        rates = np.array(
            [
                [
                    percent(recogniser.predict(p).best == pair[0] for p in self.fresh[n])
                    for n in pair
                ]
                for pair in pairs
            ]
        )
        old, new = rates.mean(axis=0).round(1).tolist()
        return {"old_look": old, "new_look": new, "looks_under_80": percent(rates.ravel() < 80)}

    def corrections(self):
        """Correct up to twelve wrong answers in turn, each from five frames."""
        recogniser, rng = self.taught(self.lessons.items()), np.random.default_rng(0)
        wrong = [(n, p) for n, p in self.tests if recogniser.predict(p).best != n]
        named, losses, at_first = [], [], self.top1(recogniser)
        for index in rng.permutation(len(wrong))[:12]:
            name, picture = wrong[index]
            before = self.top1(recogniser, without=name)
            recogniser.correct(name, [again(picture, rng) for _ in range(5)])
            named += [recogniser.predict(again(picture, rng)).label == name for _ in range(5)]
            losses.append(round(before - self.top1(recogniser, without=name), 1))
        figures = {"corrections": len(losses), "next_frames": percent(named)}
        figures |= {"others_lose_at_worst": max(losses, default=0)}
        figures |= {"top1_before": at_first, "top1_after": self.top1(recogniser)}
        # Hardest: the very view was taught under a wrong name, and is then corrected wrongly too.
        mistaught, twice = [], []
        for index in rng.permutation(len(self.tests))[:4]:
            name, picture = self.tests[index]
            recogniser.teach("mistake", [again(picture, rng) for _ in range(5)])
            for called, flags in (("second mistake", mistaught), (name, twice)):
                recogniser.correct(called, [again(picture, rng) for _ in range(5)])
                flags += [recogniser.predict(again(picture, rng)).label == called for _ in range(5)]
        return figures | {"if_mistaught": percent(mistaught), "if_corrected_twice": percent(twice)}

    def last(self):
        """Teach the trial's classes before, or after, enough others to make 200."""
        photos = list_pictures(self.fillers)
        photos = photos[:: len(photos) // 200][: 200 - len(self.lessons)]
        others = [(f"filler {n}", read_picture(photo)) for n, photo in enumerate(photos)]
        first = self.taught([*self.lessons.items(), *others])
        last = self.taught([*others, *reversed(self.lessons.items())])
        return {"taught_first": self.top1(first), "taught_last": self.top1(last)}

    def forget(self):
        gone = list(self.lessons)[::4]
        edited = self.taught(self.lessons.items())
        for name in gone:
            edited.forget(name)
        never = self.taught(item for item in self.lessons.items() if item[0] not in gone)
        return self.agreement(edited, never)

    def merge(self):
        """Three devices. Each class gets two overlapping lessons, on two of them."""
        lessons = [
            (name, part)
            for name, ps in self.lessons.items()
            for part in (ps[: -(len(ps) // 3) or None], ps[len(ps) // 3 :])
        ]
        merged, *others = (self.taught(lessons[device::3]) for device in range(3))
        merged.merge(*(other.memory.path for other in others))
        return self.agreement(merged, self.taught(lessons))

    def health(self):
        """How many pairs `health` calls easily confused, and how many mistakes fall in them."""
        recogniser = self.taught(self.lessons.items())
        named = [set(each.names) for each in examine(recogniser.memory.path).confusions]
        pairs = [{name, recogniser.predict(picture).best} for name, picture in self.tests]
        mistakes = [pair in named for pair in pairs if len(pair) == 2]
        return {"pairs": len(named), "mistakes": len(mistakes), "foreseen": percent(mistakes)}

    def export(self):
        recogniser, out = self.taught(self.lessons.items()), self.scratch / "classifier.onnx"
        if not self.lessons:
            recogniser.teach_dataset(self.folder / "teach")
        names = export_classifier(recogniser.memory.path, out)
        session, same = open_session(out, 1, batch=None), []
        for index in np.random.default_rng(0).permutation(len(self.everything))[: self.most]:
            answer = recogniser.predict(picture := self.everything[index])
            scores, (label,), (box,) = session.run(None, {"picture": picture[None]})
            placed = iou(box, answer.box).item() > 0.5 if answer.box else box[0] < 0
            best, label = names[scores.argmax()], [*names, None][label]
            same.append([best == answer.best, label == answer.label, placed, bool(answer.label)])
        shares = map(percent, np.transpose(same))
        figures = dict(zip(("best", "label", "box", "announced"), shares, strict=True))
        return figures | {"pictures": len(same), "megabytes": round(out.stat().st_size / 1e6)}

    def mixup(self):
        figures = {}
        for mixup in (None, 0, 0.5, 1):
            recogniser = self.taught([])
            recogniser.classifier.cosines = Panel("dyson", shrinkage=SHRINKAGE, mixup=mixup)
            for name, pictures in self.lessons.items():
                recogniser.teach(name, pictures)
            figures[str(mixup)] = {
                "top1": self.top1(recogniser),
                "right": percent(recogniser.predict(p).label == n for n, p in self.tests),
                "silent": percent(recogniser.predict(p).label is None for p in self.strangers),
            }
        return figures


def main():
    measures = ["late", "corrections", "last", "forget", "merge", "health", "export", "mixup"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="+", type=Path)
    parser.add_argument("--fillers", type=Path)
    parser.add_argument("--only", nargs="+", choices=measures, default=measures)
    parser.add_argument("--most", type=int, help="pictures of each trial, for export")
    args = parser.parse_args()
    remembered = remember()
    for folder in args.trials:
        with tempfile.TemporaryDirectory() as scratch:
            trial = Trial(folder, Path(scratch), args.fillers, args.most)
            for measure in args.only:
                if args.fillers or measure != "last":
                    figures = getattr(trial, measure)()
                    print(json.dumps({"trial": folder.name, measure: figures}), flush=True)
        remembered.clear()


if __name__ == "__main__":
    main()
