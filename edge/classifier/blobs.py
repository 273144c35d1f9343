"""`edge.find.blobs` as a graph."""

import numpy as np

from edge.classifier.pictures import Regions, extent
from edge.classifier.tensors import Tensor, ramp
from edge.find import blobs as rules
from edge.find.finder import CELLS


def find_regions(things: Tensor, people: Tensor, window: Tensor) -> Regions:
    graph, peak = things.graph, things.max()
    person = (peak < rules.NO_THING) & (people.max() > rules.SURELY_A_PERSON)
    chances = graph.where(person, people, things).reshape(1, 1, CELLS, CELLS)
    people = graph.where(person, 0, people)
    inside = (chances > chances.max() / 2).cast()
    closed = -_grow(-_grow(inside, rules.FINGER_CELLS), rules.FINGER_CELLS)
    cores = inside * _components(graph.most(inside, closed * (people > rules.MAYBE_HAND).cast()))

    own, near = chances * cores, _grow(cores, 3)
    touched = (_grow(near, 3) * (people > rules.HAND).cast()).sum(1, 2, 3)
    prominence = own.norm(1, 2, 3) * (1 + 2 * ramp(touched, 0, rules.HELD_CELLS))
    order = prominence.top(graph.where(person, 1, prominence.shape))
    masks = (chances * near)[order]
    masks /= masks.max(1, 2, 3, keep=True).clip(1e-12)
    certainty = (own.sum(1, 2, 3) / cores.sum(1, 2, 3).clip(1))[order]
    certainty *= (person | (peak >= rules.FAINT)).cast()
    each = 0 * certainty
    windows, boxes = window + each.reshape(-1, 1), _boxes(masks, window)
    return Regions(masks.sum(1), windows, boxes, certainty, person.cast() + each)


def _grow(cells: Tensor, side: int) -> Tensor:
    return cells.to("MaxPool", kernel_shape=[side, side], pads=[side // 2] * 4)


def _components(cells: Tensor) -> Tensor:
    """Return a plane for each connected part, and an empty one. A part's top number floods it."""
    numbers = cells.graph.of(np.arange(1, CELLS**2 + 1).reshape(CELLS, CELLS))

    def flood(_: Tensor, labels: Tensor) -> list[Tensor]:
        grown = _grow(labels, 3) * cells
        return [(grown - labels).max() > 0, grown]

    (labels,) = cells.graph.loop(CELLS**2, [numbers * cells], flood)
    roots = numbers.to("Compress", labels.equals(numbers).reshape(-1))
    return labels.equals(cells.graph.join(roots, -1).reshape(-1, 1, 1, 1)).cast()


def _boxes(masks: Tensor, window: Tensor) -> Tensor:
    graph, side = masks.graph, rules.FINER * CELLS
    fine = masks.to("Resize", "", graph.join(1, 1, rules.FINER, rules.FINER), mode="linear")
    inside = (fine >= rules.OUTLINE).cast()
    used = graph.concat(inside.max(2), inside.max(3), axis=1)
    first = graph.where(used > 0, np.arange(side), side).min(2) * extent(window) // side
    last = ((used * np.arange(1, side + 1)).max(2) * extent(window) / side).to("Ceil")
    return window[[0, 1, 0, 1]] + graph.concat(first, last, axis=1)
