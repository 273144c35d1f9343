"""Outlines every object in a picture, whatever its class, in one pass.

A small head on DINOv2-S's tokens gives each cell the box and the mask of its own object, so that
objects which touch come apart. Like the finder's, it never changes.
"""

import itertools
from dataclasses import dataclass
from importlib.resources import files

import cv2
import numpy as np

from edge.backbone import fit, open_network
from edge.backbone.sessions import open_session
from edge.boxes import iou
from edge.find.finder import TAPS, stack_taps
from edge.find.regions import Region
from edge.learner.arrays import centred_unit
from edge.results import Box

GRID = 24
"""Tokens along a side. The head's graph is written for this many."""
NETWORK, HEAD = f"dinov2-s@{14 * GRID}", "outliner.onnx"
MOST_OUTLINES = 300
"""In one pass, and so the limit on objects in a frame."""
MOST_CELLS = 2000
FAINTEST, DISTINCT, VOTING = 0.08, 0.6, 0.55
"""The least score of an outline, the IoU above which two are one, and above which a cell votes."""
SOLID = 3.0
"""A mask's logits are raised until the greatest is this, so that none is empty."""
RING = 0.25, 1.5
"""An object's surroundings lie between these distances from its box, in tokens."""
MASK_SIDE, MASK_MARGIN = 24, 1.2
"""A mask has this many cells to a side, and covers this many times its box."""
TINY = 0.04
"""An object shorter than this share of the picture spans one token, and needs tiles."""
CUT = 0.005
"""A box within this share of the picture's height from a tile's inner side is cut by it."""
TILE = 0.56
"""A tile's share of each side, so that four overlap."""

MASK_LINE = ((np.arange(MASK_SIDE, dtype=np.float32) + 0.5) * 2 / MASK_SIDE - 1) * MASK_MARGIN
_X, _Y = np.meshgrid(MASK_LINE, MASK_LINE)
MASK_SHAPES = np.stack([np.ones_like(_X), _X, _Y, _X**2, _Y**2], axis=2)


@dataclass(frozen=True)
class Outlines:
    """Surest first."""

    regions: list[Region]
    contexts: np.ndarray
    """[n, d] of unit length: the tokens under each mask."""


@dataclass(frozen=True)
class _Pass:
    """The head's answer for one window of a picture."""

    window: Box
    scores: np.ndarray
    boxes: np.ndarray
    """[cells, 4] in the picture's pixels."""
    weights: np.ndarray
    bases: np.ndarray
    """A cell's mask is its weights times these [h, w, b] and `MASK_SHAPES`."""
    tokens: np.ndarray

    def outline(self, cells: np.ndarray, boxes: np.ndarray) -> Outlines:
        """Return the masks that these cells give over these boxes."""
        origin, size = np.array(self.window[:2]), np.subtract(self.window[2:], self.window[:2])
        centres, halves = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
        places = ((centres - origin)[..., None] + halves[..., None] * MASK_LINE) / size[:, None]
        side, _, count = self.bases.shape
        across, down = _taps(places, side).swapaxes(0, 1)
        maps = self.weights[cells, :count] @ self.bases.reshape(-1, count).T
        logits = down @ maps.reshape(-1, side, side) @ across.mT
        logits += np.moveaxis(MASK_SHAPES @ self.weights[cells, count:].T, 2, 0)
        lifts = (SOLID - logits.max(axis=(1, 2), keepdims=True)).clip(0)
        masks = 1 / (1 + np.exp(-(logits + lifts).clip(-30, 30)))
        across, down = _taps(places, GRID).swapaxes(0, 1)
        contexts = self._pooled(down.mT @ masks @ across)

        corners = (boxes.reshape(-1, 2, 2) - origin) * GRID / size
        rings = _cover(corners, RING[1]) - _cover(corners, RING[0])
        standing_out = 1 - (self._pooled(rings) * contexts).sum(axis=1)
        windows = np.hstack([centres - MASK_MARGIN * halves, centres + MASK_MARGIN * halves])
        whole = np.rint(boxes).astype(int)
        whole[:, 2:] = np.maximum(whole[:, 2:], whole[:, :2] + 1)
        columns = map(tuple, whole.tolist()), masks, map(tuple, windows.tolist())
        marks = self.scores[cells].tolist(), standing_out.tolist()
        return Outlines(list(map(Region, *columns, *marks, strict=True)), contexts)

    def _pooled(self, weights: np.ndarray) -> np.ndarray:
        return centred_unit(weights.reshape(-1, GRID * GRID).astype(np.float32) @ self.tokens)


class Outliner:
    def __init__(self, provider: str, threads: int | None = None) -> None:
        self.trunk = open_network(NETWORK, provider=provider, outputs=TAPS, threads=threads)
        head = files("edge_models").joinpath(HEAD).read_bytes()
        self._head = open_session(head, threads, batch=None)

    def search(self, picture: np.ndarray, tiled: bool = False) -> Outlines:
        """Outline all that may be an object. Tiles find tiny ones too, in five times the time."""
        found = []
        for answer in self._passes(picture, tiled):
            cells = np.flatnonzero((answer.scores > FAINTEST) & _uncut(answer, picture))
            boxes, scores = answer.boxes[cells], answer.scores[cells]
            kept = _distinct(boxes, scores)
            fits = iou(boxes[kept], boxes)
            votes = (fits > VOTING) * fits**2 * scores  # Cells on one object pool their boxes.
            voted = votes @ boxes / votes.sum(axis=1, keepdims=True).clip(1e-9)
            found.append(answer.outline(cells[kept], voted))
        if not tiled:
            return found[0]
        regions = [region for each in found for region in each.regions]
        kept = _distinct([r.box for r in regions], [r.certainty for r in regions])
        return Outlines([regions[n] for n in kept], np.vstack([o.contexts for o in found])[kept])

    def within(self, picture: np.ndarray, boxes: np.ndarray) -> Outlines:
        """Outline the object in each of the boxes [n, 4]."""
        lengths = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
        tiled = np.median(lengths) < TINY * max(picture.shape[:2])
        answers, found = self._passes(picture, bool(tiled)), []
        for box in boxes:
            fits = [iou(box, each.boxes)[0] * each.scores**0.15 for each in answers]
            best = int(np.argmax([each.max() for each in fits]))
            answer, cell = answers[best], fits[best].argmax(keepdims=True)
            found.append(answer.outline(cell, box[None]))
        return Outlines([o.regions[0] for o in found], np.vstack([o.contexts for o in found]))

    def _passes(self, picture: np.ndarray, tiled: bool) -> list[_Pass]:
        height, width = picture.shape[:2]
        across, down = max(1, round(TILE * width)), max(1, round(TILE * height))
        corners = itertools.product((0, width - across), (0, height - down)) if tiled else ()
        tiles = [(x, y, x + across, y + down) for x, y in corners]
        return [self._pass(picture, window) for window in [(0, 0, width, height), *tiles]]

    def _pass(self, picture: np.ndarray, window: Box) -> _Pass:
        x0, y0, x1, y1 = window
        pixels = fit(picture[y0:y1, x0:x1], self.trunk.size)[None]
        tokens = stack_taps(self.trunk.run(pixels))
        outputs = self._head.run(None, {"tokens": tokens[None], "pixels": pixels})
        scores, boxes, weights, bases = (output[0] for output in outputs)
        boxes = boxes.clip(0, 1) * (2 * [x1 - x0, y1 - y0]) + 2 * [x0, y0]
        last = centred_unit(tokens[:, :, -1].reshape(GRID * GRID, -1))
        return _Pass(window, scores, boxes, weights, bases, last)


def _taps(places: np.ndarray, cells: int) -> np.ndarray:
    """Return the weights [..., cells] that interpolate a row of cells at places from 0 to 1."""
    at = (places[..., None] * cells - 0.5).clip(0, cells - 1.001)
    taps, before = np.zeros((*places.shape, cells), np.float32), at.astype(int)
    np.put_along_axis(taps, before, 1 - at % 1, axis=-1)
    np.put_along_axis(taps, before + 1, at % 1, axis=-1)
    return taps


def _cover(corners: np.ndarray, margin: float) -> np.ndarray:
    """Return the share [n, g, g] of each token that boxes [n, 2, 2] cover, with a margin."""
    edges = np.arange(GRID)
    starts, ends = corners[:, 0, :, None] - margin, corners[:, 1, :, None] + margin
    shares = (np.minimum(edges + 1, ends) - np.maximum(edges, starts)).clip(0)
    return shares[:, 1, :, None] * shares[:, 0, None, :]


def _uncut(answer: _Pass, picture: np.ndarray) -> np.ndarray:
    """Mark the boxes that do not reach a side of a tile that lies inside the picture."""
    inner = np.not_equal(answer.window, (0, 0, *picture.shape[1::-1]))
    return ~(inner & (np.abs(answer.boxes - answer.window) < CUT * len(picture))).any(axis=1)


def _distinct(boxes: np.ndarray | list[Box], scores: np.ndarray | list[float]) -> np.ndarray:
    corners = np.reshape(boxes, (-1, 4)).astype(float)
    sized = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
    kept = cv2.dnn.NMSBoxes(sized.tolist(), np.ravel(scores).tolist(), 0, DISTINCT, 1, MOST_CELLS)
    return np.array(kept, int)[:MOST_OUTLINES]
