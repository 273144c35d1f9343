"""Finds the subject of a picture: what stands out, or is held up.

A small head reads DINOv2-S's patch tokens. It never changes, so a lesson's features do not depend
on earlier lessons, and classes can be forgotten and merged exactly.
"""

from dataclasses import dataclass, replace
from importlib.resources import files

import numpy as np

from edge.backbone import Network, fit, open_network
from edge.backbone.sessions import open_session
from edge.boxes import iou, nested
from edge.find.blobs import find_regions
from edge.find.regions import Region
from edge.results import Box

NETWORK = "dinov2-s@154"
TAPS = ("block3", "block6", "block9", "patches")
HEAD = "finder.onnx"
CELLS = 44
"""Along a side of the masks."""
GUIDE = 88
"""The side of the small picture that sharpens the masks' edges."""
SMALL = 0.28
"""An object's length as a share of the picture's side, below which it gets a closer look."""
GLIMPSE = 0.3
"""The certainty below which nothing is taken to be there."""
SURE, AS_SURE = 0.8, 0.2
"""The certainty that needs no closer look, and how much of it the closer look may lose."""
NARROWEST, WIDEST, FEWEST_PIXELS = 0.45, 0.8, 32
"""The side of a closer look: as shares of the picture's, and in pixels."""
ROOM, SAME_THING = 1.7, 0.5
"""An outline is cut again from this many times its length, and must keep this IoU."""
CLEAR, FEWEST_CELLS, MOST_SUBJECTS = 0.7, 6, 3
"""The certainty and the size that any but the most prominent region needs, and how many count."""


@dataclass(frozen=True)
class Survey:
    """One pass over a whole picture."""

    regions: list[Region]
    """Most prominent first."""
    embedding: np.ndarray
    tokens: np.ndarray
    """[11, 11, taps, d]."""
    pixels: np.ndarray
    """The square that they were read from."""
    window: Box
    things: np.ndarray
    """[44, 44], the chance that each cell shows an object."""
    people: np.ndarray
    """[44, 44], the chance that it shows a hand, an arm or the rest of a person."""

    @property
    def patches(self) -> np.ndarray:
        return self.tokens[:, :, -1]

    @property
    def subjects(self) -> list[Region]:
        """The regions that may be what the picture is about."""
        rest = [r for r in self.regions[1:] if r.certainty > CLEAR and r.mask.sum() >= FEWEST_CELLS]
        return (self.regions[:1] + rest)[:MOST_SUBJECTS]


def open_trunk(provider: str, threads: int | None = None) -> Network:
    return open_network(NETWORK, provider=provider, outputs=("embedding", *TAPS), threads=threads)


def stack_taps(outputs: list[np.ndarray]) -> np.ndarray:
    """Join one picture's `TAPS` as [g, g, taps, d]."""
    *blocks, patches = (output[0] for output in outputs)
    count = patches.shape[0] * patches.shape[1]
    return np.stack([*(block[-count:].reshape(patches.shape) for block in blocks), patches], axis=2)


def head_inputs(trunk: Network, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the embedding [d], the tokens [121, taps, d] and the guide [88, 88, 3]."""
    pixels = fit(picture, trunk.size)
    embedding, *taps = trunk.run(pixels[None])
    tokens = stack_taps(taps)
    return embedding[0], tokens.reshape(-1, *tokens.shape[2:]), fit(pixels, GUIDE)


class Finder:
    def __init__(self, provider: str, threads: int | None = None) -> None:
        self.trunk = open_trunk(provider, threads)
        head = files("edge_models").joinpath(HEAD).read_bytes()
        self._head = open_session(head, threads=1, batch=None)

    def survey(self, picture: np.ndarray, origin: tuple[int, int] = (0, 0)) -> Survey:
        """`origin` is where the picture lies in a larger one, whose pixels the regions are in."""
        pixels = fit(picture, self.trunk.size)
        embedding, tokens, guide = head_inputs(self.trunk, pixels)
        things, people, *_ = self._head.run(None, {"tokens": tokens[None], "pixels": guide[None]})[
            0
        ][0]
        window = (*origin, origin[0] + picture.shape[1], origin[1] + picture.shape[0])
        grid = round(len(tokens) ** 0.5)
        regions, taps = (
            find_regions(things, people, window),
            tokens.reshape(grid, grid, len(TAPS), -1),
        )
        return Survey(regions, embedding, taps, pixels, window, things, people)

    def closer(self, picture: np.ndarray, region: Region) -> Region | None:
        """Find a small or doubtful object again from nearer, where it spans more patches."""
        height, width = picture.shape[:2]
        mean_side = (height * width) ** 0.5
        if region.length > SMALL * mean_side and (region.certainty > SURE or region.person):
            return region
        side = max(2 * region.length, int(NARROWEST * mean_side), FEWEST_PIXELS)
        if side > WIDEST * mean_side:
            return region
        for found in self._around(picture, region.box, side):
            as_sure = found.certainty > region.certainty - AS_SURE
            if as_sure and nested(found.box, region.box) and not found.person:
                return found
        return region if region.certainty > GLIMPSE else None

    def recut(self, picture: np.ndarray, outline: Region) -> Region | None:
        """Return an outline with the finder's own mask, if that is of the same thing.

        It keeps the legs and handles that the outliner drops, as a lesson that was shown did.
        """
        side = max(int(ROOM * outline.length), FEWEST_PIXELS)
        for found in self._around(picture, outline.box, side):
            if iou(found.box, outline.box) > SAME_THING and not found.person:
                return replace(
                    outline, box=found.box, mask=found.mask, window=found.window, rough=False
                )
        return None

    def _around(self, picture: np.ndarray, box: Box, side: int) -> list[Region]:
        (x0, y0, x1, y1), (height, width) = box, picture.shape[:2]
        left = max(0, min((x0 + x1 - side) // 2, width - side))
        top = max(0, min((y0 + y1 - side) // 2, height - side))
        return self.survey(picture[top : top + side, left : left + side], (left, top)).regions
