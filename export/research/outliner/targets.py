"""The answer that each cell of the head should give for a scene."""

import numpy as np
from edge_export.research.outliner.scenes import Scene
from scipy import ndimage

LENGTHS = ((0.0, 3.0), (2.2, 9.0), (7.0, 99.0))
"""The objects that each level of cells answers for, by their longer side in tokens."""
SHOWN = 0.35
"""An object counts if this much of it is visible."""


def targets_of(scene: Scene) -> np.ndarray:
    """Return [cells, 6]: a box from 0 to 1, the object's number, and a weight, 0 for none."""
    side, count = len(scene.owners), len(scene.areas) + 1
    grid, boxes = side // 14, np.zeros((count, 4), np.float32)
    for number, span in enumerate(ndimage.find_objects(scene.owners), 1):
        if span:
            boxes[number] = span[1].start, span[0].start, span[1].stop, span[0].stop
    line = np.arange(side) // 7
    cells = (line[:, None] * 2 * grid + line) * count + scene.owners
    fine = np.bincount(cells.ravel(), minlength=4 * grid * grid * count).reshape(-1, count)
    coarse = fine.reshape(grid, 2, grid, 2, count).sum(axis=(1, 3)).reshape(-1, count)
    shown = coarse.sum(axis=0) >= np.maximum(SHOWN * np.array([np.inf, *scene.areas]), 16)
    lengths, levels = (boxes[:, 2:] - boxes[:, :2]).max(axis=1) / 14, []
    for covers, (low, high) in zip((fine, coarse, coarse), LENGTHS, strict=True):
        fitting = shown & (low < lengths) & (lengths < high)
        owners = (covers * (fitting & (covers >= 0.55 * covers.max(axis=0)))).argmax(axis=1)
        weights = np.bincount(owners)[owners] ** -0.6 * (owners > 0)
        levels.append(np.column_stack([boxes[owners] / side, owners, weights]))
    return np.vstack(levels).astype(np.float32)
