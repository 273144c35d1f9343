"""`Detector.objects` as a graph, which keeps the surest object alone."""

import itertools

import numpy as np

from edge.candidate import Traits
from edge.classifier.networks import Network, run_head
from edge.classifier.pictures import (
    Regions,
    as_pixels,
    crop,
    cut_out,
    extent,
    fit,
    shared_area,
    sides,
)
from edge.classifier.scores import class_scores
from edge.classifier.tensors import Tensor
from edge.classifier.views import object_views
from edge.detector import HOPELESS, PATIENCE
from edge.find import outliner as rules
from edge.score import Knowledge
from edge.score.suppression import ONE_OBJECT
from edge.views import CONTEXT


def surest(picture: Tensor, known: Knowledge, trunk: Network, first: Network) -> list[Tensor]:
    """Return the scores [K] and the box. The scores are 0 if nothing is outlined."""
    graph = picture.graph
    regions, contexts = _outlines(picture, trunk, tiled=known.smallest < rules.TINY)
    promise = 0.1 * regions.certainty.clip(rules.FAINTEST).to("Log")
    if known.seeds is not None:
        promise += (contexts @ known.seeds.T).max(1)
    areas = extent(regions.box).to("ReduceProd", [1], keepdims=0)

    def examine(_: Tensor, best: Tensor, box: Tensor, left: Tensor, misses: Tensor) -> list[Tensor]:
        place = graph.where(left > 0, promise, -np.inf).argmax()
        region = regions.at(place)
        cutout, mask = cut_out(picture, region, first.size)
        views = object_views(first, first.run(cutout), cutout, mask) | {CONTEXT: contexts[place]}
        scores = class_scores(known, views, Traits(1, region.certainty))  # type: ignore[arg-type]
        top, shared = scores.max(), shared_area(regions.box, region.box)
        covered = (shared / (areas + areas[place] - shared) > ONE_OBJECT) & (top > 0.9)
        left = graph.where(covered | graph.count(left.shape[0]).equals(place.cast()), 0, left)
        misses, better = graph.where(top >= HOPELESS, 0, misses + 1), top > best.max()
        best, box = graph.where(better, scores, best), graph.where(better, region.box, box)
        return [(misses < PATIENCE) & (left.max() > 0), best, box, left, misses]

    left = (regions.certainty > rules.FAINTEST).cast()
    return graph.loop(left.sum(), [np.zeros(len(known.names)), np.zeros(4), left, 0], examine)[:2]


def _outlines(picture: Tensor, trunk: Network, tiled: bool) -> tuple[Regions, Tensor]:
    graph, size = picture.graph, sides(picture)
    tile = (rules.TILE * size).to("Round").clip(1)
    corners = [(size - tile) * corner for corner in itertools.product((0, 1), repeat=2) if tiled]
    windows = graph.join(0, 0, size, *(graph.join(each, each + tile) for each in corners))

    def gather(turn: Tensor, *earlier: Tensor) -> list[Tensor]:
        found = _pass(picture, windows.reshape(-1, 4)[turn], trunk)
        return [turn.cast() >= 0, *map(graph.concat, earlier, found, strict=True)]

    shapes = (rules.MASK_SIDE, rules.MASK_SIDE), (4,), (4,), (), (), (trunk.card.width,)
    nothing = [np.zeros((0, *shape)) for shape in shapes]
    *fields, contexts = graph.loop(1 + len(corners), nothing, gather)
    regions = Regions(*fields)
    kept = _distinct(regions.box, regions.certainty)
    return regions.at(kept), contexts[kept]


def _pass(picture: Tensor, window: Tensor, trunk: Network) -> list[Tensor]:
    """Return the fields of one window's regions, and then their contexts."""
    graph, square = picture.graph, fit(crop(picture, window), trunk.size)
    outputs = trunk.run(square)
    tokens = trunk.stack_taps(outputs).reshape(1, trunk.grid, trunk.grid, -1, trunk.card.width)
    head = run_head(rules.HEAD, tokens=tokens, pixels=as_pixels(square))
    scores, shares, weights, bases = (output[0] for output in head.values())
    shares = shares.clip(0, 1)
    boxes = shares * extent(window)[[0, 1, 0, 1]] + window[[0, 1, 0, 1]]
    inner = ~window.equals(graph.join(0, 0, sides(picture)))
    cut = inner & ((boxes - window).to("Abs") < 0.005 * picture.shape[1])
    scores *= 1 - cut.cast().max(1)
    cells = _distinct(boxes, scores)
    scores, shares, weights, boxes = (each[cells] for each in (scores, shares, weights, boxes))

    centres, halves = shares.part(0, 2) + extent(shares) / 2, extent(shares) / 2
    places = centres.reshape(-1, 2, 1) + halves.reshape(-1, 2, 1) * rules._LINE
    side, shapes = rules.MASK_SIDE, rules._SHAPES.reshape(rules.MASK_SIDE**2, -1).T
    planes = bases.to("Einsum", weights.part(0, -len(shapes)), equation="hwb,nb->nhw")
    across, down = _taps(places, bases.shape[0])
    logits = down @ planes @ across.transpose(0, 2, 1)
    logits += (weights.part(-len(shapes)) @ shapes).reshape(-1, side, side)
    masks = (logits.clip(-30) - graph.least(logits.max(1, 2, keep=True) - 3, 0)).to("Sigmoid")
    across, down = _taps(places, graph.of(trunk.grid))
    covers = (down.transpose(0, 2, 1) @ masks @ across).reshape(-1, trunk.grid**2)
    contexts = covers @ outputs["patches"].reshape(trunk.grid**2, -1).centred_unit()

    margins, whole = extent(boxes) * ((rules.MASK_MARGIN - 1) / 2), boxes.to("Round")
    windows = boxes + graph.concat(-margins, margins, axis=1)
    whole = graph.concat(whole.part(0, 2), whole.part(0, 2) + extent(whole).clip(1), axis=1)
    return [masks, windows, whole, scores, 0 * scores, contexts.centred_unit()]


def _taps(places: Tensor, cells: Tensor) -> list[Tensor]:
    """Turn places [n, 2, m] into the weights [n, m, cells] that interpolate across, and down."""
    at = (places * cells - 0.5).clip(0, cells - 1).transpose(1, 0, 2).to("Unsqueeze", [3])
    taps = (1 - (at - places.graph.count(cells)).to("Abs")).clip(0)
    return [taps[0], taps[1]]


def _distinct(boxes: Tensor, scores: Tensor) -> Tensor:
    limits = [rules.MOST_OUTLINES], boxes.graph.of([rules.DISTINCT])
    kept = boxes.reshape(1, -1, 4).to("NonMaxSuppression", scores.reshape(1, 1, -1), *limits)
    return kept.to("Gather", 2, axis=1)
