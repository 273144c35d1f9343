"""Time a whole scene against OWL-ViT B/32 in PyTorch, interleaved in one run.

    python benchmarks/scenes.py SET [--classes 1000]

SET has teach/ and test/ with boxes. Needs the export extra and transformers. OWL-ViT is given the
same pixels and one ready-made query for each class, so only its work for a picture is timed.
"""

import argparse
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import psutil

from edge import Recogniser
from edge.datasets import read_dataset
from edge.learner.arrays import unit
from edge.memory import Taught
from edge.memory.pools import Pools
from edge.sources import read_picture

PAUSE = 0.05  # seconds for the last runtime's threads to stop spinning


def owl_vit(classes):
    import torch
    from transformers import OwlViTForObjectDetection

    model = OwlViTForObjectDetection.from_pretrained("google/owlvit-base-patch32").eval()
    queries = torch.randn(1, classes, model.config.text_config.hidden_size)

    @torch.inference_mode()
    def detect(picture):
        pixels = torch.from_numpy(cv2.resize(picture, (768, 768))).permute(2, 0, 1)[None] / 64 - 2
        grid = model.image_embedder(pixel_values=pixels)[0]
        tokens = grid.flatten(1, 2)
        return model.class_predictor(tokens, queries)[0], model.box_predictor(tokens, grid)

    return detect


def add_made_up_classes(recogniser, total):
    """Copies of a real look, with random centres, cost what real classes would."""
    memory, rng = recogniser.memory, np.random.default_rng(0)
    with memory.reading() as file:
        pools = Pools(file, file.document().ledger, {})
        look = pools.look(next(iter(pools.classes.values()))[0])

    def moved(summary):
        direction = unit(rng.standard_normal((1, len(summary.centre)), np.float32))[0]
        return replace(summary, centre=direction * np.linalg.norm(summary.centre))

    lessons = [
        Taught(
            f"made up {n}", 10, [replace(look, views={v: moved(s) for v, s in look.views.items()})]
        )
        for n in range(len(recogniser.classes), total)
    ]
    memory.teach(memory.setup, lessons)
    recogniser.refresh()


def medians(pictures, **methods):
    times = {name: [] for name in methods}
    for picture in [pictures[0], *pictures]:
        for name, method in methods.items():
            time.sleep(PAUSE)
            start = time.perf_counter()
            method(picture)
            times[name].append(1000 * (time.perf_counter() - start))
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--classes", type=int, default=1000)
    args = parser.parse_args()
    pictures = [read_picture(each.path) for each in read_dataset(args.set / "test")[::3]]
    with tempfile.TemporaryDirectory() as scratch:
        recogniser = Recogniser(Path(scratch, "scenes.edge"))
        taught = len(recogniser.teach_dataset(args.set / "teach"))
        for total in (taught, args.classes):
            if total > taught:
                add_made_up_classes(recogniser, total)
            ours = medians(pictures, ours=recogniser.predict)["ours"]
            resident = psutil.Process().memory_info().rss / 1e6
            print(f"{total} classes: {ours:.0f} ms a scene, {resident:.0f} MB resident")
        recogniser.undo()
        both = medians(pictures, ours=recogniser.predict, owl=owl_vit(taught))
    ratio = both["owl"] / both["ours"]
    print(
        f"edge-learn {both['ours']:.0f} ms, OWL-ViT {both['owl']:.0f} ms: {ratio:.2f} times as fast"
    )


if __name__ == "__main__":
    main()
