"""`Detector.objects` as a graph, which keeps the main object alone."""

import itertools

import numpy as np

from edge.candidate import KNOWN, Traits
from edge.classifier.networks import Network, run_head
from edge.classifier.pictures import (
    Regions,
    as_pixels,
    crop,
    cut_out,
    extent,
    fit,
    overlaps,
    sides,
)
from edge.classifier.scores import class_scores
from edge.classifier.tensors import Tensor
from edge.classifier.views import object_views
from edge.find import outliner as rules
from edge.score import Knowledge
from edge.score.suppression import INSIDE, LARGE, ONE_OBJECT, SECOND_CHANCE, WITHIN
from edge.search import AGAIN, HOPELESS, LEAST_PROMISE, PATIENCE, SAME_PLACE, SURE, WHOLENESS
from edge.views import CONTEXT


def best_object(
    picture: Tensor,
    known: Knowledge,
    trunk: Network,
    first: Network,
    subject: list[Tensor] | None = None,
) -> list[Tensor]:
    """Return the scores [K] and the box. The scores are 0 if nothing is outlined.

    Outlines are doubted that give a rejected `subject` a second chance.
    """
    graph = picture.graph
    regions, contexts, apart = _outlines(picture, trunk, tiled=known.smallest < rules.TINY)
    promise = WHOLENESS * regions.certainty.to("Log")
    least = -np.inf if known.seeds is None else LEAST_PROMISE
    if known.seeds is not None:
        promise += (contexts @ known.seeds.T).max(1)

    odds = 1 + 0 * regions.certainty
    if subject:
        whole = subject[1]
        rejected = (subject[0].max() < KNOWN) & (whole.max() > 0)
        areas, area = (extent(x).to("ReduceProd", [-1], keepdims=0) for x in (regions.box, whole))
        doubted = rejected & (overlaps(regions.box, whole)[1] >= WITHIN) & (areas >= LARGE * area)
        odds += doubted.cast() * (SECOND_CHANCE - 1)

    def examine(_: Tensor, *carried: Tensor) -> list[Tensor]:
        best, box, record, promise, taken, misses = carried
        region = regions.at(place := promise.argmax())
        cutout, mask = cut_out(picture, region, first.size)
        views = object_views(first, first.run(cutout), cutout, mask) | {CONTEXT: contexts[place]}
        own = Traits(1, region.certainty, outstanding=apart[place])  # type: ignore[arg-type]
        scores = class_scores(known, views, own)
        top, (iou, nested) = scores.max(), overlaps(regions.box, region.box)
        misses = graph.where((top >= HOPELESS) & (taken[place] < 1), 0, misses + 1)
        taken += (((iou > ONE_OBJECT) | (nested > INSIDE)) & (top >= KNOWN)).cast()
        done = graph.count(iou.shape[0]).equals(place.cast()) | ((iou > ONE_OBJECT) & (top > SURE))
        promise = graph.where(done, -np.inf, promise - AGAIN * (nested > SAME_PLACE).cast())
        scores /= scores + odds[place] * (1 - scores)
        merit = scores.max()
        if known.only_boxed:
            merit = graph.where(merit >= KNOWN, 1 + region.certainty, merit)
        better, going = merit > record, (misses < PATIENCE) & (promise.max() > least)
        best, box = graph.where(better, scores, best), graph.where(better, region.box, box)
        return [going, best, box, graph.most(merit, record), promise, taken, misses]

    start = [np.zeros(len(known.names)), np.zeros(4), 0, promise, 0 * regions.certainty, 0]
    return graph.loop((promise > least).cast().sum(), start, examine)[:2]


def _outlines(picture: Tensor, trunk: Network, tiled: bool) -> tuple[Regions, Tensor, Tensor]:
    """Return the regions, their contexts, and how each stands out from its surroundings."""
    graph, size = picture.graph, sides(picture)
    tile = (rules.TILE * size).to("Round").clip(1)
    corners = [(size - tile) * corner for corner in itertools.product((0, 1), repeat=2) if tiled]
    windows = graph.join(0, 0, size, *(graph.join(each, each + tile) for each in corners))

    def gather(turn: Tensor, *earlier: Tensor) -> list[Tensor]:
        found = _pass(picture, windows.reshape(-1, 4)[turn], trunk)
        return [turn.cast() >= 0, *map(graph.concat, earlier, found, strict=True)]

    shapes = (rules.MASK_SIDE, rules.MASK_SIDE), (4,), (4,), (), (), (trunk.card.width,), ()
    found = graph.loop(1 + len(corners), [np.zeros((0, *shape)) for shape in shapes], gather)
    if tiled:
        kept = _distinct(found[2], found[3])
        found = [each[kept] for each in found]
    return Regions(*found[:-2]), found[-2], found[-1]


def _pass(picture: Tensor, window: Tensor, trunk: Network) -> list[Tensor]:
    """Return the fields of one window's regions, and then the rest that `_outlines` does."""
    graph, square = picture.graph, fit(crop(picture, window), trunk.size)
    outputs = trunk.run(square)
    tokens = trunk.stack_taps(outputs).reshape(1, trunk.grid, trunk.grid, -1, trunk.card.width)
    head = run_head(rules.HEAD, tokens=tokens, pixels=as_pixels(square))
    scores, shares, weights, bases = (output[0] for output in head.values())
    origin, size = window[[0, 1, 0, 1]], extent(window)[[0, 1, 0, 1]]
    boxes = shares.clip(0, 1) * size + origin
    inner = ~window.equals(graph.join(0, 0, sides(picture)))
    cut = inner & ((boxes - window).to("Abs") < rules.CUT * picture.shape[1])
    scores *= (scores > rules.FAINTEST).cast() * (1 - cut.cast().max(1))
    cells = _distinct(boxes, scores)
    fits, _ = overlaps(boxes, boxes[cells].reshape(-1, 1, 4))
    votes = (fits > rules.VOTING).cast() * fits * fits * scores
    boxes = votes @ boxes / votes.sum(1, keep=True).clip(1e-9)
    scores, weights, shares = scores[cells], weights[cells], (boxes - origin) / size

    centres, halves = shares.part(0, 2) + extent(shares) / 2, extent(shares) / 2
    places = centres.reshape(-1, 2, 1) + halves.reshape(-1, 2, 1) * rules.MASK_LINE
    side, shapes = rules.MASK_SIDE, rules.MASK_SHAPES.reshape(rules.MASK_SIDE**2, -1).T
    planes = bases.to("Einsum", weights.part(0, -len(shapes)), equation="hwb,nb->nhw")
    across, down = _taps(places, bases.shape[0])
    logits = down @ planes @ across.transpose(0, 2, 1)
    logits += (weights.part(-len(shapes)) @ shapes).reshape(-1, side, side)
    masks = (logits + (rules.SOLID - logits.max(1, 2, keep=True)).clip(0)).to("Sigmoid")
    across, down = _taps(places, graph.of(trunk.grid))
    inside, outside = (_cover(shares * trunk.grid, margin) for margin in rules.RING)
    last = outputs["patches"].reshape(trunk.grid**2, -1).centred_unit()
    contexts, rings = (
        (covers.reshape(-1, trunk.grid**2) @ last).centred_unit()
        for covers in (down.transpose(0, 2, 1) @ masks @ across, outside - inside)
    )
    outstanding = graph.least(2 * (1 - (rings * contexts).sum(1)), 1)

    margins, whole = extent(boxes) * ((rules.MASK_MARGIN - 1) / 2), boxes.to("Round")
    windows = boxes + graph.concat(-margins, margins, axis=1)
    whole = graph.concat(whole.part(0, 2), whole.part(0, 2) + extent(whole).clip(1), axis=1)
    return [masks, windows, whole, scores, 0 * scores, contexts, outstanding]


def _taps(places: Tensor, cells: Tensor) -> list[Tensor]:
    """Turn places [n, 2, m] into the weights [n, m, cells] that interpolate across, and down."""
    at = (places * cells - 0.5).clip(0, cells - 1).transpose(1, 0, 2).to("Unsqueeze", [3])
    taps = (1 - (at - places.graph.count(cells)).to("Abs")).clip(0)
    return [taps[0], taps[1]]


def _cover(boxes: Tensor, margin: float) -> Tensor:
    """Return the share [n, g, g] of each token that boxes, measured in tokens, cover."""
    corners, edges = boxes.transpose(1, 0).reshape(2, 2, -1, 1), np.arange(rules.GRID)
    shares = (corners[1] + margin - edges).clip(0, 1) - (corners[0] - margin - edges).clip(0, 1)
    return shares[1].to("Unsqueeze", [2]) * shares[0].to("Unsqueeze", [1])


def _distinct(boxes: Tensor, scores: Tensor) -> Tensor:
    limits = [rules.MOST_OUTLINES], boxes.graph.of([rules.DISTINCT])
    kept = boxes.reshape(1, -1, 4).to("NonMaxSuppression", scores.reshape(1, 1, -1), *limits)
    return kept.to("Gather", 2, axis=1)
