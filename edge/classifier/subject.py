"""`Detector.subject` as a graph."""

from typing import NamedTuple

import numpy as np

from edge.candidate import KNOWN, Traits
from edge.classifier.blobs import find_regions
from edge.classifier.networks import Network, Outputs, run_head
from edge.classifier.pictures import Regions, as_pixels, crop, cut_out, fit, overlaps, sides
from edge.classifier.scores import class_scores
from edge.classifier.tensors import Tensor
from edge.classifier.views import joined, object_views, pose
from edge.embed.embedder import FEW_CELLS
from edge.find import finder
from edge.score import Knowledge
from edge.views import COLOUR, OBJECT, POSE, SCENE

NO_BOX = np.full(4, -1)


class _Survey(NamedTuple):
    regions: Regions
    outputs: Outputs
    things: Tensor
    people: Tensor


def subject(
    picture: Tensor, known: Knowledge, trunk: Network, networks: list[Network]
) -> list[Tensor]:
    """Return the scores [K] and the box."""
    graph, first = picture.graph, networks[0]
    regions, surveyed, things, people = _survey(picture, graph.join(0, 0, sides(picture)), trunk)
    wholes = [surveyed if each is trunk else each.read(picture) for each in networks]
    scene = {
        SCENE: joined([each["embedding"] for each in wholes]),
        POSE: pose(surveyed["patches"], things + people, trunk.grid),
    }
    peopled = people.sum() / ((things + people).sum() + FEW_CELLS)
    places = graph.count(regions.certainty.shape[0])
    clear = (regions.certainty > finder.CLEAR) & (regions.mask.sum(1, 2) >= finder.FEWEST_CELLS)
    queue = places.to("Compress", (places < 1) | clear).part(0, finder.MOST_SUBJECTS).whole()

    def read(region: Regions | None) -> list[Tensor]:
        if region:
            cutout, mask = cut_out(picture, region, first.size)
        else:
            cutout, mask = fit(picture, first.size), graph.of(np.ones((first.size, first.size)))
        outputs = first.run(cutout) if region else wholes[0]
        agreement = outputs["embedding"].centred_unit() * wholes[0]["embedding"].centred_unit()
        return [agreement.sum(), *object_views(first, outputs, cutout, mask).values()]

    def examine(turn: Tensor, best: Tensor, box: Tensor) -> list[Tensor]:
        region, lesser = _closer(picture, regions.at(queue[turn]), trunk), turn.cast() > 0
        real = region.certainty > 0
        agreement, *own = graph.branch(real, lambda: read(region), lambda: read(None))
        traits = {
            "outlined": 0,
            "certainty": region.certainty,
            "person": region.person * real.cast(),
            "agreement": agreement,
            "outstanding": regions.certainty[0],
            "lesser": lesser.cast(),
            "people": peopled,
        }
        views = dict(zip((OBJECT, COLOUR), own, strict=True)) | scene
        scores = class_scores(known, views, Traits(**traits))  # type: ignore[arg-type]
        better = ~lesser | (scores.max() > best.max().clip(KNOWN / 2))
        seen = graph.where(region.certainty >= finder.GLIMPSE, region.box, NO_BOX)
        best = graph.where(better, scores, best)
        return [best.max() < KNOWN, best, graph.where(better, seen, box)]

    return graph.loop(queue.shape[0], [np.zeros(len(known.names)), NO_BOX], examine)


def _survey(picture: Tensor, window: Tensor, trunk: Network) -> _Survey:
    square = fit(picture, trunk.size)
    outputs, guide = trunk.run(square), as_pixels(fit(square, finder.GUIDE))
    masks = run_head(finder.HEAD, tokens=trunk.stack_taps(outputs), pixels=guide)["masks"][0]
    return _Survey(find_regions(masks[0], masks[1], window), outputs, masks[0], masks[1])


def _closer(picture: Tensor, region: Regions, trunk: Network) -> Regions:
    graph, size = picture.graph, sides(picture)
    mean_side = (size[0] * size[1]).to("Sqrt")
    side = graph.most(2 * region.length, finder.NARROWEST * mean_side // 1, finder.FEWEST_PIXELS)
    plain = (region.certainty > finder.SURE) | (region.person > 0)
    needless = (plain & (region.length > finder.SMALL * mean_side)) | (region.certainty <= 0)

    def look() -> list[Tensor]:
        centred = (region.box.part(0, 2) + region.box.part(2) - side) // 2
        start = graph.least(centred, size - side).clip(0)
        window = graph.join(start, graph.least(start + side, size))
        found = _survey(crop(picture, window), window, trunk).regions
        as_sure = found.certainty > (region.certainty - finder.AS_SURE).clip(0)
        fits = (as_sure & (overlaps(found.box, region.box)[0] > 0) & (found.person < 1)).cast()
        faded = graph.where(region.certainty > finder.GLIMPSE, region.certainty, 0)
        pairs = zip(found.at(fits.argmax()), region._replace(certainty=faded), strict=True)
        return [graph.where(fits.max() > 0, new, old) for new, old in pairs]

    skipped = needless | (side > finder.WIDEST * mean_side)
    return Regions(*graph.branch(skipped, lambda: region, look))
