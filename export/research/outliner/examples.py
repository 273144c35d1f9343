"""Scenes as the head sees them, with the answer that each cell should give."""

from typing import NamedTuple

import cv2
import numpy as np
from edge_export.research.outliner.scenes import Composer, Scene
from scipy import ndimage

from edge.backbone import open_network
from edge.find.finder import TAPS, stack_taps

LENGTHS = ((0.0, 3.0), (2.2, 9.0), (7.0, 99.0))
"""The objects that each level of cells answers for, by their longer side in tokens."""
SHOWN = 0.35
"""An object counts if this much of it is visible."""


class Examples(NamedTuple):
    tokens: np.ndarray
    """int8, since thousands are held at once. The head normalises them."""
    pixels: np.ndarray
    owners: np.ndarray
    """The object in front at every second pixel."""
    targets: np.ndarray
    """[n, cells, 7]: a box from 0 to 1, the object's number, a weight, and 1 if it has a mask."""


def make(composer: Composer, grid: int, count: int) -> Examples:
    side = 14 * grid
    trunk = open_network(f"dinov2-s@{side}", provider="cpu", outputs=TAPS, threads=1)
    made = Examples(
        np.empty((count, grid, grid, len(TAPS), trunk.card.width), np.int8),
        np.empty((count, side, side, 3), np.uint8),
        np.empty((count, side // 2, side // 2), np.int16),
        np.empty((count, 6 * grid * grid, 7), np.float16),
    )
    for number in range(count):
        scene = composer.scene(side)
        tokens = stack_taps(trunk.run(scene.picture[None]))
        tokens *= 6.4 / tokens.std(axis=3, keepdims=True)
        example = np.rint(tokens), scene.picture, scene.owners[::2, ::2], _targets(scene, grid)
        for array, value in zip(made, example, strict=True):
            array[number] = value
    return made


def _targets(scene: Scene, grid: int) -> np.ndarray:
    side, sides = len(scene.owners), (2 * grid, grid, grid)
    levels = [np.zeros((each, each, 7), np.float32) for each in sides]
    claims = [np.zeros((each, each), np.float32) for each in sides]
    for number, span in enumerate(ndimage.find_objects(scene.owners), 1):
        mask, box = (scene.owners == number).astype(np.float32), scene.boxes[number - 1]
        if not span or mask.sum() < max(SHOWN * scene.areas[number - 1], 16):
            continue
        exact = box is None
        box = (
            np.array([span[1].start, span[0].start, span[1].stop, span[0].stop])
            if box is None
            else box
        )
        length = (box[2:] - box[:2]).max() / 14
        for level, claim, (low, high) in zip(levels, claims, LENGTHS, strict=True):
            if low < length < high:
                cover = cv2.resize(mask, claim.shape, interpolation=cv2.INTER_AREA)
                own = (cover >= 0.55 * cover.max()) & (cover > claim)
                level[own] = *box / side, number, max(own.sum(), 1) ** -0.6, exact
                claim[own] = cover[own]
    return np.vstack([level.reshape(-1, 7) for level in levels])
