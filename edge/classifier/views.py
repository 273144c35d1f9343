"""`edge.embed` as a graph."""

import numpy as np

from edge.classifier.networks import Network, Outputs
from edge.classifier.pictures import pooled
from edge.classifier.tensors import Tensor
from edge.embed import colour
from edge.embed.pose import FLOOR
from edge.find.finder import CELLS
from edge.views import COLOUR, OBJECT

type Views = dict[str, Tensor]


def object_views(network: Network, outputs: Outputs, cutout: Tensor, mask: Tensor) -> Views:
    parts = [outputs["embedding"]]
    if grid := network.grid:
        weights = pooled(mask, network.size, grid).reshape(1, -1)
        parts.append(weights @ outputs["patches"].reshape(grid**2, -1).centred_unit())
    small = (pooled(each, network.size, colour.SIDE) for each in (cutout, mask))
    return {OBJECT: joined(parts), COLOUR: _colours(*small)}


def joined(parts: list[Tensor]) -> Tensor:
    return parts[0].graph.join(*(part.centred_unit() for part in parts)) / len(parts) ** 0.5


def pose(patches: Tensor, figure: Tensor, grid: int) -> Tensor:
    weights = pooled(figure, CELLS, grid).reshape(1, -1)
    weights = weights / weights.max().clip(1e-9) + FLOOR
    weights /= weights.sum()
    places = figure.graph.of(np.reshape(np.meshgrid(*[np.linspace(-1, 1, grid)] * 2), (2, -1)))
    places -= (places * weights).sum(1, keep=True)
    slopes = 2 * places / ((places * places * weights).sum(1, keep=True) + 0.01).to("Sqrt")
    tokens = patches.reshape(grid**2, -1).centred_unit()
    halved = (figure.graph.concat(weights, slopes * weights) @ tokens).reshape(-1, 2).sum(1)
    return halved / halved.norm()


def _colours(cutout: Tensor, mask: Tensor) -> Tensor:
    pixels, weights = cutout.to("Round").reshape(3, -1).transpose(1, 0), mask.reshape(-1, 1)
    sums = pixels.sum(1, keep=True) + colour.DARK
    lightness = (sums / (3 * 255 + colour.DARK)).to("Log") * (colour.LIGHTNESS / np.log(2))
    points = mask.graph.concat(pixels @ colour.OPPONENTS / sums, lightness, axis=1)
    gaps = points.reshape(-1, 1, 3) - colour.CENTRES
    shares = ((gaps * gaps).sum(2) / (-2 * colour.WIDTHS**2)).to("Exp") + 1e-30
    histogram = ((weights * weights + 1e-6) * shares / shares.sum(1, keep=True)).sum(0)
    return (histogram / histogram.sum()).to("Sqrt")
