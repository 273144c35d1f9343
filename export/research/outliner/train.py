"""Labels a folder of photographs, and trains the outliner's head on them. It wants a GPU.

python -m edge_export.research.outliner.train PICTURES models/outliner.onnx
"""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import click
import cv2
import numpy as np
import timm
import torch
from edge_export.research.outliner.head import Head, masks_of
from edge_export.research.outliner.labels import label, normalised
from edge_export.research.outliner.photos import Photo, cut_outs
from edge_export.research.outliner.scenes import Composer
from edge_export.research.outliner.targets import targets_of
from edge_export.research.small_graphs import write
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset
from torchvision.ops import generalized_box_iou_loss

TRUNK, BLOCKS = "vit_small_patch14_dinov2.lvd142m", [2, 5, 8]
GRIDS, MASKS = (20, 24, 24, 28), 48


class Batches(IterableDataset):
    """Endless pictures, the object in front at each pixel, and targets."""

    def __init__(self, photos: list[Photo], size: int) -> None:
        self._photos, self._size = photos, size
        self._cutouts = [cutout for photo in photos for cutout in cut_outs(photo)[:6]]
        print(f"{len(photos)} photographs, {len(self._cutouts)} objects to paste", flush=True)

    def __iter__(self) -> Iterator[tuple[np.ndarray, ...]]:
        cv2.setNumThreads(0)
        seed = torch.initial_seed()
        composer, rng = (
            Composer(self._photos, self._cutouts, seed),
            np.random.default_rng(seed + 99),
        )
        while True:
            side = 14 * int(rng.choice(GRIDS))
            scenes = [composer.scene(side) for _ in range(self._size)]
            parts = [(cv2.convertScaleAbs(s.picture), s.owners, targets_of(s)) for s in scenes]
            yield tuple(map(np.stack, zip(*parts, strict=True)))


def filmed(pixels: Tensor) -> Tensor:
    """Add a camera's blur, colour cast and noise. Return [n, 3, h, w] from 0 to 1."""

    def uniform(low: float, high: float, channels: int = 1) -> Tensor:
        return torch.empty(len(pixels), channels, 1, 1, device=pixels.device).uniform_(low, high)

    pictures = pixels.permute(0, 3, 1, 2) / 255
    blurred = functional.avg_pool2d(pictures, 3, 1, 1, count_include_pad=False)
    pictures = torch.lerp(pictures, blurred, uniform(0, 1) ** 2)
    pictures = torch.lerp(pictures.mean(1, True), pictures, uniform(0.4, 1.4))
    pictures = pictures * uniform(0.55, 1.25) * uniform(0.9, 1.1, 3)
    return (pictures + torch.randn_like(pictures) * uniform(0, 0.02)).clamp(0, 1)


def losses(outputs: tuple[Tensor, ...], owners: Tensor, targets: Tensor) -> Tensor:
    """Return the losses of the scores, the boxes and the masks."""
    logits, boxes, kernels, bases = outputs
    truth, numbers, weights = targets[..., :4], targets[..., 4], targets[..., 5]
    own, misses = weights > 0, generalized_box_iou_loss(boxes, truth)
    goals = (1 - misses.detach()).clamp(min=0) * own
    # Some true objects have no label, so a confident cell with none costs little.
    cost = torch.where(own, 2 * weights, 0.25 * logits.detach().sigmoid() + 0.015)
    wrong = functional.binary_cross_entropy_with_logits(logits, goals, reduction="none")
    rows = torch.arange(len(owners), device=owners.device)[:, None]
    picks = (weights / torch.empty_like(weights).exponential_().clamp(min=1e-9)).topk(MASKS).indices
    shapes, places = masks_of(boxes[rows, picks].detach(), kernels[rows, picks], bases, 24)
    there = functional.grid_sample(
        owners[:, None], places.flatten(2, 3), "nearest", align_corners=False
    )
    wanted = (there[:, 0] == numbers[rows, picks, None]).float().view_as(shapes)
    off = functional.binary_cross_entropy_with_logits(shapes, wanted, reduction="none").mean((2, 3))
    total, real = weights.sum() + 1, own[rows, picks]
    parts = (cost * wrong).sum() / total, 3 * (weights * misses).sum() / total
    return torch.stack([*parts, 3 * (off * real).sum() / (real.sum() + 1)])


def train(head: Head, trunk: torch.nn.Module, batches: Batches, seconds: float) -> Iterator[str]:
    """Yield a line of progress now and then."""
    device = next(trunk.parameters()).device
    head.to(device, memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(
        head.parameters(), weight_decay=0.05, betas=(0.9, 0.98), fused=True
    )
    workers = min((os.cpu_count() or 2) - 2, 14)
    loader = DataLoader(batches, None, num_workers=workers, pin_memory=device.type == "cuda")
    started, recent = time.monotonic(), torch.zeros(3, device=device)
    for step, batch in enumerate(loader, 1):
        if (done := (time.monotonic() - started) / seconds) >= 1:
            return
        optimiser.param_groups[0]["lr"] = 3e-3 * min(step / 150, 1, 1.4 * (1 - done))
        pixels, owners, targets = (each.to(device, non_blocking=True) for each in batch)
        pictures, grid = filmed(pixels), pixels.shape[1] // 14
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            with torch.no_grad():
                last, taps = trunk.forward_intermediates(
                    normalised(pictures), BLOCKS, output_fmt="NLC"
                )
            tokens = torch.stack([*taps, last[:, 1:]], 2).unflatten(1, (grid, grid))
            outputs = head(tokens, 255 * pictures.permute(0, 2, 3, 1))
        parts = losses(outputs, owners.float(), targets)
        optimiser.zero_grad()
        parts.sum().backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 2.0)
        optimiser.step()
        recent += parts.detach()
        if step % 200 == 0:
            yield f"Step {step}, {done:.0%}: losses {(recent / 200).cpu().numpy().round(3)}"
            recent.zero_()


def save(head: Head, grid: int, out: Path) -> None:
    head = head.to("cpu", memory_format=torch.contiguous_format).eval()
    hook = head.register_forward_hook(
        lambda _, __, raw: (raw[0].sigmoid(), raw[1], raw[2], raw[3].permute(0, 2, 3, 1))
    )
    inputs = {
        "tokens": torch.zeros(1, grid, grid, 4, 384),
        "pixels": torch.zeros(1, 14 * grid, 14 * grid, 3, dtype=torch.uint8),
    }
    write(head, inputs, ["scores", "boxes", "weights", "bases"], out)
    hook.remove()


@click.command()
@click.argument("pictures", type=Path)
@click.argument("out", type=Path)
@click.option("--seconds", default=450.0, help="For the training itself.")
def main(pictures: Path, out: Path, seconds: float) -> None:
    from edge.find.outliner import GRID

    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    photos = list(label(sorted(pictures.glob("*.jpg")), "facebook/sam2.1-hiera-tiny", device))
    trunk, head = timm.create_model(TRUNK, True, dynamic_img_size=True).to(device).eval(), Head()
    for line in train(head, trunk, Batches(photos, 32), seconds):
        print(line, flush=True)
    save(head, GRID, out)


if __name__ == "__main__":
    main()
