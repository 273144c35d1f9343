"""Marks the objects in photographs with SAM 2.1: those in any given boxes, and all others."""

import json
from collections.abc import Iterator
from itertools import batched
from pathlib import Path

import cv2
import numpy as np
import torch
from edge_export.research.outliner.photos import Mark, Photo
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_iou, nms

SAM_SIDE, MASK_SIDE, MOST_MARKS = 1024, 256, 50
SURE, FIRM = 0.7, 1.55
"""The least of SAM's own score, and of its sum with the mask's stability."""
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def normalised(pictures: Tensor) -> Tensor:
    """Turn [n, 3, h, w], from 0 to 1, into what SAM and DINOv2 take."""
    mean, std = (pictures.new_tensor(each)[:, None, None] for each in (MEAN, STD))
    return (pictures - mean) / std


@torch.no_grad()
def label(files: list[Path], sam_name: str, device: str, prompts: int = 14) -> Iterator[Photo]:
    """`boxes.json` beside the files gives, by name, any boxes that are known, from 0 to 1."""
    from transformers import Sam2Model

    kind = torch.float16 if device == "cuda" else torch.float32
    sam = Sam2Model.from_pretrained(sam_name).to(device, kind).eval()
    known = json.loads(files[0].with_name("boxes.json").read_bytes())
    cells = torch.cartesian_prod(*[torch.arange(prompts, device=device)] * 2)
    for paths in batched(files, 8):  # noqa: B911 (the last batch may be short)
        pictures = [torch.from_numpy(Photo(path, []).read()).to(device) for path in paths]
        planes = [each.permute(2, 0, 1)[None] / 255 for each in pictures]
        large = torch.cat([functional.interpolate(x, SAM_SIDE, mode="bicubic") for x in planes])
        levels = sam.get_image_embeddings(normalised(large).to(kind))
        for row, path in enumerate(paths):
            own = [level[row : row + 1] for level in levels]
            points = (cells + 0.2 + 0.6 * torch.rand_like(cells.float())) * SAM_SIDE / prompts
            free = sam(image_embeddings=own, input_points=points[None, :, None].to(kind))
            given = free.pred_masks[0, :0, 0]
            if boxes := known.get(path.name, [])[:MOST_MARKS]:
                corners = SAM_SIDE * torch.tensor([boxes], device=device, dtype=kind)
                answer = sam(image_embeddings=own, input_boxes=corners, multimask_output=False)
                given = answer.pred_masks[0, :, 0]
            masks = _objects(given, free.pred_masks[0].flatten(0, 1), free.iou_scores.flatten())
            marks = map(_mark, masks.cpu().numpy().view(np.uint8))
            yield Photo(path, [mark for mark in marks if mark])


def _boxes(masks: Tensor) -> Tensor:
    places, spans = torch.arange(MASK_SIDE, device=masks.device), (masks.any(-2), masks.any(-1))
    starts = [torch.where(span, places, MASK_SIDE).amin(-1) % MASK_SIDE for span in spans]
    ends = [torch.where(span, places + 1, 0).amax(-1) for span in spans]
    return torch.stack([*starts, *ends], -1).float()


def _objects(given: Tensor, logits: Tensor, scores: Tensor) -> Tensor:
    """Add to the given masks the firm ones that are no part of another, nor floor, wall or sky."""
    sure = (scores > SURE) | (scores == scores.max())
    logits, scores, given = logits[sure], scores[sure].float(), given > 0
    masks = (logits > 0) & (functional.max_pool2d(logits, 7, 1, 3) > 1)  # without specks
    boxes, areas = _boxes(masks), masks.sum((1, 2))
    scores += (logits > 1).sum((1, 2)) / (logits > -1).sum((1, 2)).clamp(min=1)
    rim = torch.cat([masks[:, 1], masks[:, -2], masks[:, :, 1], masks[:, :, -2]], 1).sum(1)
    backdrop = (rim > 1.2 * areas.sqrt()) | (rim > 0.7 * MASK_SIDE)
    filled = areas / (boxes[:, 2:] - boxes[:, :2]).prod(1).clamp(min=1)
    fresh = ~(box_iou(boxes, _boxes(given)) > 0.6).any(1)
    kept = ((scores > FIRM) & ~backdrop & fresh & (areas >= 20) & (filled > 0.2)).nonzero()[:, 0]
    masks = torch.cat([given, masks[kept[nms(boxes[kept], scores[kept], 0.7)]]])
    flat = masks.flatten(1).float()
    areas, shared = flat.sum(1), flat @ flat.T
    part = ((shared > 0.6 * areas[:, None]) & (areas[None] > areas[:, None])).any(1)
    group = shared[:, : len(given)].sum(1) > 0.4 * areas
    whole = ~(part | group)
    whole[: len(given)] = True
    return masks[whole][:MOST_MARKS]


def _mark(mask: np.ndarray) -> Mark | None:
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = list(map(cv2.contourArea, contours))
    large = [c for c, area in zip(contours, areas, strict=True) if area > max(0.1 * max(areas), 4)]
    polygons = [((each[:, 0] + 0.5) / MASK_SIDE).astype(np.float32) for each in large]
    if not polygons:
        return None
    points = np.vstack(polygons)
    return Mark(np.hstack([points.min(axis=0), points.max(axis=0)]), polygons)
