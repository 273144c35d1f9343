"""Outlines every object in a picture, whatever its class, in one pass.

A small head on DINOv2-S's tokens gives each cell the box and the mask of its own object, so that
objects which touch come apart. Like the finder's, it never changes.
"""

import itertools
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

import cv2
import numpy as np
from onnxruntime import InferenceSession

from edge.backbone import Network, fit, open_network
from edge.backbone.sessions import open_session
from edge.boxes import areas, iou
from edge.find.finder import TAPS, Survey, stack_taps
from edge.find.regions import Region
from edge.learner.arrays import centred_unit
from edge.results import Box

GRID = 24
"""Tokens along a side in a full search."""
SIDE = 14 * GRID
NETWORK, HEAD = f"dinov2-s@{SIDE}", "outliner.onnx"
MOST_OUTLINES = 300
"""In one pass, and so the limit on objects in a frame."""
MOST_ROUGH = 60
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
RIM = 0.01
"""An object within this share of the picture from a side may be only partly in view."""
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

    @cached_property
    def boxes(self) -> np.ndarray:
        return np.reshape([region.box for region in self.regions], (-1, 4))

    @cached_property
    def certainties(self) -> np.ndarray:
        return np.array([region.certainty for region in self.regions])

    def only(self, numbers: Sequence[int]) -> Outlines:
        return Outlines([self.regions[n] for n in numbers], self.contexts[list(numbers)])

    @classmethod
    def joined(cls, parts: Sequence[Outlines]) -> Outlines:
        regions = [region for part in parts for region in part.regions]
        return cls(regions, np.vstack([part.contexts for part in parts]))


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
    """[g, g, d]."""

    def distinct(self, usable: np.ndarray | bool = True, most: int = MOST_OUTLINES) -> Outlines:
        """Return one outline for each object that the `usable` cells see."""
        cells = np.flatnonzero((self.scores > FAINTEST) & usable)
        boxes, scores = self.boxes[cells], self.scores[cells]
        kept = _distinct(boxes, scores)[:most]
        fits = iou(boxes[kept], boxes)
        votes = (fits > VOTING) * fits**2 * scores  # Cells on one object pool their boxes.
        return self.outline(cells[kept], votes @ boxes / votes.sum(1, keepdims=True).clip(1e-9))

    def outline(self, cells: np.ndarray, boxes: np.ndarray) -> Outlines:
        """Return the masks that these cells give over these boxes."""
        origin, size = np.array(self.window[:2]), np.subtract(self.window[2:], self.window[:2])
        centres, halves = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
        places = ((centres - origin)[..., None] + halves[..., None] * MASK_LINE) / size[:, None]
        (side, _, count), grid = self.bases.shape, len(self.tokens)
        across, down = _taps(places, side).swapaxes(0, 1)
        maps = self.weights[cells, :count] @ self.bases.reshape(-1, count).T
        logits = down @ maps.reshape(-1, side, side) @ across.mT
        logits += np.moveaxis(MASK_SHAPES @ self.weights[cells, count:].T, 2, 0)
        lifts = (SOLID - logits.max(axis=(1, 2), keepdims=True)).clip(0)
        masks = 1 / (1 + np.exp(-(logits + lifts).clip(-30, 30)))
        across, down = _taps(places, grid).swapaxes(0, 1)
        contexts = self._pooled(down.mT @ masks @ across)

        corners = (boxes.reshape(-1, 2, 2) - origin) * grid / size
        rings = _cover(corners, RING[1], grid) - _cover(corners, RING[0], grid)
        standing_out = 1 - (self._pooled(rings) * contexts).sum(axis=1)
        windows = np.hstack([centres - MASK_MARGIN * halves, centres + MASK_MARGIN * halves])
        whole = np.rint(boxes).astype(int)
        whole[:, 2:] = np.maximum(whole[:, 2:], whole[:, :2] + 1)
        columns = map(tuple, whole.tolist()), masks, map(tuple, windows.tolist())
        spans = np.sqrt(areas(corners))
        cut = (np.abs(corners / grid - 0.5) > 0.5 - RIM).any(axis=(1, 2))
        facts = self.scores[cells], standing_out, spans, np.full(len(cut), grid < GRID), cut
        marks = (each.tolist() for each in facts)
        return Outlines(list(map(Region, *columns, *marks, strict=True)), contexts)

    def _pooled(self, weights: np.ndarray) -> np.ndarray:
        return centred_unit(np.tensordot(weights.astype(np.float32), self.tokens, 2))


class Outliner:
    """Its networks open on first use, since teaching by showing needs neither."""

    def __init__(self, provider: str, threads: int | None = None) -> None:
        self._provider, self._threads, self._opening = provider, threads, threading.Lock()
        self._trunk: Network | None = None
        self._head: InferenceSession | None = None

    def search(self, picture: np.ndarray, tiled: bool = False) -> Outlines:
        """Outline all that may be an object. Tiles find tiny ones too, in five times the time."""
        found = [each.distinct(_uncut(each, picture)) for each in self._passes(picture, tiled)]
        if not tiled:
            return found[0]
        every = Outlines.joined(found)
        return every.only(_distinct(every.boxes, every.certainties).tolist())

    def roughly(self, survey: Survey) -> Outlines:
        """Outline from the finder's tokens, at a small share of the cost. It suits large things."""
        return self._read(survey.tokens, survey.pixels, survey.window).distinct(most=MOST_ROUGH)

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
        return Outlines.joined(found)

    def _passes(self, picture: np.ndarray, tiled: bool) -> list[_Pass]:
        height, width = picture.shape[:2]
        across, down = max(1, round(TILE * width)), max(1, round(TILE * height))
        corners = itertools.product((0, width - across), (0, height - down)) if tiled else ()
        tiles = [(x, y, x + across, y + down) for x, y in corners]
        return [self._pass(picture, window) for window in [(0, 0, width, height), *tiles]]

    def _pass(self, picture: np.ndarray, window: Box) -> _Pass:
        x0, y0, x1, y1 = window
        with self._opening:
            trunk = self._trunk = self._trunk or open_network(
                NETWORK, provider=self._provider, outputs=TAPS, threads=self._threads
            )
        pixels = fit(picture[y0:y1, x0:x1], trunk.size)
        return self._read(stack_taps(trunk.run(pixels[None])), pixels, window)

    def _read(self, tokens: np.ndarray, pixels: np.ndarray, window: Box) -> _Pass:
        with self._opening:
            head = self._head = self._head or open_session(
                files("edge_models").joinpath(HEAD).read_bytes(), self._threads, batch=None
            )
        outputs = head.run(None, {"tokens": tokens[None], "pixels": pixels[None]})
        (scores, boxes, weights, bases), (x0, y0, x1, y1) = (each[0] for each in outputs), window
        boxes = boxes.clip(0, 1) * (2 * [x1 - x0, y1 - y0]) + 2 * [x0, y0]
        return _Pass(window, scores, boxes, weights, bases, centred_unit(tokens[:, :, -1]))


def _taps(places: np.ndarray, cells: int) -> np.ndarray:
    """Return the weights [..., cells] that interpolate a row of cells at places from 0 to 1."""
    at = (places[..., None] * cells - 0.5).clip(0, cells - 1.001)
    taps, before = np.zeros((*places.shape, cells), np.float32), at.astype(int)
    np.put_along_axis(taps, before, 1 - at % 1, axis=-1)
    np.put_along_axis(taps, before + 1, at % 1, axis=-1)
    return taps


def _cover(corners: np.ndarray, margin: float, grid: int) -> np.ndarray:
    """Return the share [n, g, g] of each token that boxes [n, 2, 2] cover, with a margin."""
    edges = np.arange(grid)
    starts, ends = corners[:, 0, :, None] - margin, corners[:, 1, :, None] + margin
    shares = (np.minimum(edges + 1, ends) - np.maximum(edges, starts)).clip(0)
    return shares[:, 1, :, None] * shares[:, 0, None, :]


def _uncut(answer: _Pass, picture: np.ndarray) -> np.ndarray:
    """Mark the boxes that do not reach a side of a tile that lies inside the picture."""
    inner = np.not_equal(answer.window, (0, 0, *picture.shape[1::-1]))
    return ~(inner & (np.abs(answer.boxes - answer.window) < CUT * len(picture))).any(axis=1)


def _distinct(boxes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    sized = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]).astype(float)
    kept = cv2.dnn.NMSBoxes(sized.tolist(), scores.tolist(), 0, DISTINCT, 1, MOST_CELLS)
    return np.array(kept, int)[:MOST_OUTLINES]
