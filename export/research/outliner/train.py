"""Trains the outliner's head on a CPU.

    python -m edge_export.research.outliner.train COCO THINGS models/outliner.onnx

COCO holds pictures and their annotations.json. THINGS holds photographs of single objects.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import numpy as np
import torch
from edge_export.research.outliner import examples, photos
from edge_export.research.outliner.head import Head, masks_of
from edge_export.research.outliner.scenes import Composer
from edge_export.research.small_graphs import write
from torch import Tensor
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from edge.find.outliner import GRID

SMALL_GRID, BATCH, MASKS = 20, 8, 24


def losses(outputs: tuple[Tensor, ...], owners: Tensor, targets: Tensor) -> Tensor:
    """Return the losses of the scores, the boxes and the masks."""
    logits, boxes, kernels, bases = outputs
    truth, (numbers, weights, exact) = targets[..., :4], targets[..., 4:].unbind(-1)
    own = weights > 0
    misses = generalized_box_iou_loss(boxes[own], truth[own])
    goals = torch.zeros_like(logits).masked_scatter(own, (1 - misses.detach()).clamp(min=0))
    # Many true objects have no label, so a confident cell with none costs little.
    cost = torch.where(own, 2 * weights, 0.15 * logits.detach().sigmoid() + 0.01)
    wrong = functional.binary_cross_entropy_with_logits(logits, goals, reduction="none")
    rows, picks = (
        torch.arange(len(owners))[:, None],
        torch.multinomial(weights * exact + 1e-9, MASKS),
    )
    shapes, places = masks_of(boxes[rows, picks].detach(), kernels[rows, picks], bases, 16)
    there = functional.grid_sample(
        owners[:, None], places.flatten(2, 3), "nearest", align_corners=False
    )
    wanted = (there[:, 0] == numbers[rows, picks, None]).float().view_as(shapes)
    off = functional.binary_cross_entropy_with_logits(shapes, wanted, reduction="none").mean((2, 3))
    total, real = weights.sum() + 1, exact[rows, picks]
    parts = (cost * wrong).sum() / total, 3 * (weights[own] * misses).sum() / total
    return torch.stack([*parts, 3 * (off * real).sum() / (real.sum() + 1)])


def train(
    head: Head, sets: list[examples.Examples], steps: int, note: Callable[[str], None] = print
) -> None:
    rng, shares = np.random.default_rng(0), np.array([len(each.tokens) for each in sets])
    torch.set_flush_denormal(True)
    head.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(
        head.parameters(), weight_decay=0.08, betas=(0.9, 0.98), fused=True
    )
    recent = torch.zeros(3)
    for step in range(1, steps + 1):
        done, chosen = (step - 1) / steps, sets[rng.choice(len(sets), p=shares / shares.sum())]
        optimiser.param_groups[0]["lr"] = 3e-3 * min(step / 60, 1, 1.5 * (1 - done))
        picks = rng.choice(len(chosen.tokens), BATCH, replace=False)
        tokens, pixels, owners, targets = (torch.from_numpy(array[picks]) for array in chosen)
        outputs = head(tokens.float(), pixels)
        parts = losses(outputs, owners.float(), targets.float())
        optimiser.zero_grad()
        parts.sum().backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 2.0)
        optimiser.step()
        recent += parts.detach()
        if step % 100 == 0:
            note(f"Step {step}, {done:.0%}: score, box and mask {(recent / 100).numpy().round(3)}")
            recent.zero_()


def save(head: Head, out: Path) -> None:
    head = head.to(memory_format=torch.contiguous_format).eval()
    hook = head.register_forward_hook(
        lambda _, __, raw: (raw[0].sigmoid(), raw[1], raw[2], raw[3].permute(0, 2, 3, 1))
    )
    inputs = {
        "tokens": torch.zeros(1, GRID, GRID, 4, 384),
        "pixels": torch.zeros(1, 14 * GRID, 14 * GRID, 3, dtype=torch.uint8),
    }
    grid = torch.export.Dim("grid", min=4, max=64)
    free = [{1: grid, 2: grid}, {1: 14 * grid, 2: 14 * grid}]
    write(head, inputs, ["scores", "boxes", "weights", "bases"], out, free)
    hook.remove()


@click.command()
@click.argument("coco", type=Path)
@click.argument("things", type=Path)
@click.argument("out", type=Path)
@click.option("--scenes", default=3150)
@click.option("--steps", default=2300)
def main(coco: Path, things: Path, out: Path, scenes: int, steps: int) -> None:
    torch.manual_seed(0)
    marked, single = photos.from_coco(coco), photos.from_finder(things)
    exact = [photo for photo in marked if photo.marks[0].polygons]
    cutouts = [cutout for photo in exact + single for cutout in photos.cut_outs(photo)]
    sources = [marked, marked, marked, exact, single]
    composers = [Composer(sources, cutouts, seed) for seed in range(2)]
    with ThreadPoolExecutor(2) as pool:
        sets = list(
            pool.map(examples.make, composers, (SMALL_GRID, GRID), (scenes * 6 // 7, scenes // 7))
        )
    head = Head()
    train(head, sets, steps)
    save(head, out)


if __name__ == "__main__":
    main()
