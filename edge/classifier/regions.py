"""`edge.focus.regions` as a graph."""

from typing import NamedTuple

import numpy as np

from edge.classifier.pictures import crop, cubic, filtered, fit, gaussian, sides
from edge.classifier.tensors import Tensor, ramp
from edge.find.finder import CELLS
from edge.focus import regions as rules


class Regions(NamedTuple):
    """Candidates along the first axis, most prominent first; or with `at`, one of them."""

    real: Tensor
    """1, or 0 for a place-holder. There is always one of those, so that nothing is empty."""
    mask: Tensor
    window: Tensor
    box: Tensor
    certainty: Tensor
    person: Tensor

    def at(self, index: Tensor | int) -> Regions:
        return Regions(*(field[index] for field in self))

    @property
    def length(self) -> Tensor:
        return (self.box[[2, 3]] - self.box[[0, 1]]).max()


def find_regions(things: Tensor, people: Tensor, window: Tensor) -> Regions:
    graph, peak = things.graph, things.max()
    person = (peak < rules.NO_THING) & (people.max() > rules.SURELY_A_PERSON)
    chances = graph.where(person, people, things).reshape(1, 1, CELLS, CELLS)
    people = graph.where(person, 0, people)
    inside = (chances > chances.max() / 2).cast()
    closed = -_grow(-_grow(inside, rules.FINGER_CELLS), rules.FINGER_CELLS)
    cores = inside * _components(graph.most(inside, closed * (people > rules.MAYBE_HAND).cast()))

    cells, own, near = cores.sum(1, 2, 3), chances * cores, _grow(cores, 3)
    touched = (_grow(near, 3) * (people > rules.HAND).cast()).sum(1, 2, 3)
    prominence = own.norm(1, 2, 3) * (1 + 2 * ramp(touched, 0, rules.HELD_CELLS))
    _, order = graph.several(2, "TopK", prominence, prominence.to("Shape"))
    first = graph.count(prominence.to("Size").cast()) < 1
    real = (cells[order] > 0) & ((person & first) | (~person & (peak >= rules.FAINT)))
    masks = (chances * near)[order]
    masks = masks / masks.max(1, 2, 3, keep=True).clip(1e-12)
    certainty, each = (own.sum(1, 2, 3) / cells.clip(1))[order], cells * 0
    windows = window + each.reshape(-1, 1)
    return Regions(
        real.cast(), masks, windows, _boxes(masks, window), certainty, person.cast() + each
    )


def cut_out(picture: Tensor, region: Regions, size: int) -> tuple[Tensor, Tensor]:
    graph, grey = picture.graph, rules.GREY[:, None, None]
    with graph.in_double():
        side = (region.length.double() * rules.MARGIN // 1 + 2).cast()
    start = (region.box[[0, 1]] + region.box[[2, 3]] - side) // 2
    left, top = start[0], start[1]
    inside = crop(picture, left.clip(0), top.clip(0), left + side, top + side)
    (width, height), before, above = sides(inside), (-left).clip(0), (-top).clip(0)
    margins = graph.join(0, 0, above, before, 0, 0, side - above - height, side - before - width)
    padded = (inside - grey).to("Pad", margins.whole()) + grey

    with graph.in_double():
        window, cells = region.window.double(), graph.count(CELLS)
        cell = (window[[2, 3]] - window[[0, 1]]) / CELLS
        step = side.double() / size / cell
        origin = (start.double() - window[[0, 1]]) / cell + step / 2 - 0.5
        blur = gaussian(graph.least(0.5 / step.max(), size / 20), size)
        across, down = (blur @ cubic(origin[n] + step[n] * np.arange(size), cells) for n in (0, 1))
        soft = filtered(region.mask.double().reshape(CELLS, CELLS), across, down)
        mask = ramp(soft / soft.max().clip(1e-6), *rules.EDGE).cast()
    return ((fit(padded, size) - grey) * mask + grey).to("Round"), mask


def _grow(cells: Tensor, side: int) -> Tensor:
    return cells.to("MaxPool", kernel_shape=[side, side], pads=[side // 2] * 4)


def _components(cells: Tensor) -> Tensor:
    """Return a plane for each connected part, and an empty one. A part's top number floods it."""
    numbers = cells.graph.of(np.arange(1, CELLS**2 + 1).reshape(CELLS, CELLS))

    def flood(labels: Tensor) -> list[Tensor]:
        grown = _grow(labels, 3) * cells
        return [(grown - labels).max() > 0, grown]

    (labels,) = cells.graph.loop(cells.max() > 0, [numbers * cells], flood)
    roots = numbers.to("Compress", labels.equals(numbers).reshape(-1))
    return labels.equals(cells.graph.join(roots, -1).reshape(-1, 1, 1, 1)).cast()


def _boxes(masks: Tensor, window: Tensor) -> Tensor:
    graph, side = masks.graph, rules.FINER * CELLS
    fine = masks.to("Resize", "", [1.0, 1.0, rules.FINER, rules.FINER], mode="linear")
    inside, starts, ends = (fine >= rules.OUTLINE).cast(), [], []
    for axis in (0, 1):
        used, extent = inside.max(1, 2 + axis), window[2 + axis] - window[axis]
        first = graph.where(used > 0, np.arange(side), side).min(1, keep=True)
        last = (used * np.arange(1, side + 1)).max(1, keep=True)
        starts.append(window[axis] + first * extent // side)
        ends.append(window[axis] + (last * extent / side).to("Ceil"))
    return graph.op("Concat", *starts, *ends, axis=1)
