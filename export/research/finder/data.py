"""The object finder's training set: real photographs with masks, and scenes composed from them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from tqdm import tqdm

from edge.find.finder import head_inputs, open_trunk
from edge.sources import list_pictures, read_picture

from .finder_head import DETAIL, GRID
from .finder_scenes import Stock, compose, cut_out

Pair = tuple[np.ndarray, np.ndarray]


class Example(NamedTuple):
    tokens: np.ndarray
    guide: np.ndarray
    masks: np.ndarray
    """[44, 44, 2]: things, then people."""


def training_set(folder: Path, scenes: int) -> list[Example]:
    """Read `things`, `people` and `hands` (each with `images` and `masks`) and `backdrops`."""
    trunk = open_trunk("cpu", threads=1)

    def example(picture: np.ndarray, masks: np.ndarray) -> Example:
        _, tokens, guide = head_inputs(trunk, picture)
        return Example(tokens.astype(np.float16), guide, _shrink(masks, GRID * DETAIL))

    def marked(pair: Pair) -> Example:
        return example(pair[0], np.dstack([pair[1] / np.float32(255), 0 * pair[1]]))

    things, people = _pairs(folder / "things", 300), _pairs(folder / "people", 400)
    hands = [part for pair in _pairs(folder / "hands", 400) for part in _close_ups(*pair)]
    backdrops = [_small(read_picture(path), 520) for path in list_pictures(folder / "backdrops")]
    photos, humans = _each(marked, things), _each(marked, people + hands + hands)

    is_person = _person_probe(photos, humans)
    examples, cutouts = [], []
    for photo, (picture, mask) in zip(photos, things, strict=True):
        person = cv2.resize(is_person(photo).reshape(GRID, GRID), photo.masks.shape[:2])
        thing = photo.masks[..., 0]
        if (person * thing).sum() < 0.12 * thing.sum():  # Saliency sets mark people too.
            photo.masks[..., 1] = (2.5 * person - 1).clip(0, 1) * (1 - thing)
            examples.append(photo)
            cutouts += [cut_out(picture, mask)] if _is_whole(mask) else []

    stock = Stock(cutouts, [cut_out(*p) for p in people], [cut_out(*p) for p in hands], backdrops)
    return examples + _each(
        lambda seed: example(*compose(np.random.default_rng(seed), stock)), range(scenes)
    )


def _each(work: Callable[..., Example], items: Iterable[object]) -> list[Example]:
    items = list(items)
    with ThreadPoolExecutor(2) as pool:
        return list(tqdm(pool.map(work, items), total=len(items), mininterval=10))


def _shrink(masks: np.ndarray, side: int) -> np.ndarray:
    return cv2.resize(masks, (side, side), interpolation=cv2.INTER_AREA)


def _small(picture: np.ndarray, longest: int) -> np.ndarray:
    scale = min(1, longest / max(picture.shape[:2]))
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _pairs(folder: Path, longest: int) -> list[Pair]:
    pairs = []
    for path in list_pictures(folder / "images"):
        picture = _small(read_picture(path), longest)
        mask = read_picture(folder / "masks" / f"{path.stem}.png").max(axis=2)
        mask = np.where(mask > mask.max() / 2, 255, 0).astype(np.uint8)
        pairs.append((picture, cv2.resize(mask, picture.shape[1::-1], None, 0, 0, cv2.INTER_AREA)))
    return [pair for pair in pairs if pair[1].max() > 127]


def _close_ups(picture: np.ndarray, mask: np.ndarray) -> Iterable[Pair]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats((mask > 127).view(np.uint8))
    for label, (x, y, width, height, area) in enumerate(stats):
        if label and area > 500:
            near = np.s_[
                max(0, y - height // 2) : y + height * 3 // 2,
                max(0, x - width // 2) : x + width * 3 // 2,
            ]
            yield picture[near], np.where(labels == label, 255, 0).astype(np.uint8)[near]


def _is_whole(mask: np.ndarray) -> bool:
    """Say whether a mask is one fair-sized object that the picture's edge does not cut."""
    inside = mask > 127
    areas = cv2.connectedComponentsWithStats(inside.view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    cut = sum(edge.mean() for edge in (inside[0], inside[-1], inside[:, 0], inside[:, -1]))
    return bool(areas.max() > max(2500, 0.95 * areas.sum()) and cut < 0.15)


def _person_probe(photos: list[Example], humans: list[Example]) -> Callable[[Example], np.ndarray]:
    """Fit a logistic probe on patch tokens, which model-labels the people in the photographs."""

    def patches(examples: list[Example], low: float, high: float) -> np.ndarray:
        shares = (_shrink(each.masks[..., 0], GRID).ravel() for each in examples)
        chosen = ((share >= low) & (share <= high) for share in shares)
        return np.vstack([e.tokens[keep, -1] for e, keep in zip(examples, chosen, strict=True)])

    yes = patches(humans, 0.7, 2)
    no = np.vstack(
        [patches(humans, 0, 0), patches(photos, 0.7, 2)[::4], patches(photos, 0, 0)[::20]]
    )
    rows = np.vstack([yes, no]).astype(np.float32)
    signs = np.where(np.arange(len(rows)) < len(yes), 1, -1)
    weights = np.where(signs > 0, 4, 1) / len(rows)

    def loss(probe: np.ndarray) -> tuple[float, np.ndarray]:
        slope = probe[:-1].astype(np.float32)
        margins = signs * (rows @ slope + probe[-1])
        pull = (-weights * signs * expit(-margins)).astype(np.float32)
        value = weights @ np.logaddexp(0, -margins) + 0.05 * slope @ slope
        return value, np.append(pull @ rows + 0.1 * slope, pull.sum()).astype(float)

    probe = minimize(loss, np.zeros(rows.shape[1] + 1), jac=True, method="L-BFGS-B").x
    return lambda example: expit(example.tokens[:, -1] @ probe[:-1] + probe[-1])
