"""From a picture to features, in two views: the object cut out, and the whole scene."""

import copy
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge.backbone import Backbone, fit, open_network
from edge.backbone.specs import networks_of
from edge.focus.finder import Finder
from edge.focus.regions import Region, find_regions
from edge.results import Box
from edge.stopwatch import stage
from edge.views import OBJECT, SCENE

SMALL = 0.28
"""An object's length as a share of the picture's side, below which it gets a closer look."""
GLIMPSE = 0.3
"""The finder's certainty below which nothing is taken to be there."""
SURE, AS_SURE = 0.8, 0.2
"""The certainty that needs no closer look, and how much of it the closer look may lose."""
NARROWEST, WIDEST, FEWEST_PIXELS = 0.45, 0.8, 32
"""The side of a closer look: as shares of the picture's, and in pixels."""
CLOSE_UP, AGREEING = 0.6, (0.2, 0.5)
HEAP, STANDING_OUT = 0.98, (0.6, 0.95)
"""The greatest scene weight of each kind, and the range over which it comes and goes."""


def ramp(value: float, low: float, high: float) -> float:
    """Return 0 up to `low`, 1 from `high`, and a straight line between."""
    return min(1.0, max(0.0, (value - low) / (high - low)))


def widths_of(backbone: str) -> dict[str, int]:
    """Return the length of each view's features. No network is opened."""
    cards = [card for _, card, _ in networks_of(backbone)]
    parts = 2 if "patches" in cards[0].outputs else 1
    return {OBJECT: parts * cards[0].width, SCENE: sum(card.width for card in cards)}


class Eye:
    """The finder and the backbone. Its first network reads the object, and all read the scene."""

    def __init__(self, backbone: str, provider: str, threads: int | None = None) -> None:
        self.finder = Finder(provider, threads)
        trunk = self.finder.trunk
        self.networks = []
        for spec, card, _ in networks_of(backbone):
            outputs = [name for name in ("embedding", "patches") if name in card.outputs]
            self.networks.append(
                trunk
                if spec == trunk.identity
                else open_network(spec, provider=provider, outputs=outputs, threads=threads)
            )

    def describe(self) -> str:
        return Backbone(self.networks).describe()

    def glance(self, picture: np.ndarray) -> Glance:
        return Glance(self, picture)

    @stage("embed")
    def embed(self, index: int, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Return one network's embedding [d] and, from a transformer, its patches [g, g, d]."""
        network = self.networks[index]
        outputs = network.run(fit(picture, network.size)[None])
        named = {name: output[0] for name, output in zip(network.outputs, outputs, strict=True)}
        return named["embedding"], named.get("patches")


class Glance:
    """One picture. Each pass of a network is made only when something asks for its result."""

    def __init__(self, eye: Eye, picture: np.ndarray) -> None:
        self._eye, self.picture = eye, picture
        self._survey = eye.finder.survey(picture)
        height, width = picture.shape[:2]
        self.regions = find_regions(self._survey, (0, 0, width, height))

    @cached_property
    def whole(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The first network's outputs for the whole picture."""
        if self._eye.networks[0] is self._eye.finder.trunk:
            return self._survey.embedding, self._survey.patches
        return self._eye.embed(0, self.picture)

    @cached_property
    def scene(self) -> np.ndarray:
        others = [self._eye.embed(i, self.picture)[0] for i in range(1, len(self._eye.networks))]
        return _joined([self.whole[0], *others])

    def sight(self, region: Region | None) -> Sight:
        """Look at one region, or with None at the whole picture in the object's place."""
        return self._read(region and self._closer(region))

    def later(self, frame: np.ndarray, region: Region) -> Sight:
        """Look at a region that was followed into a later frame, the scene taken as unchanged."""
        glance = copy.copy(self)
        glance.picture = frame
        return glance._read(region)

    def _read(self, region: Region | None) -> Sight:
        if region is None:
            (embedding, patches), mask = self.whole, np.ones((1, 1), np.float32)
        else:
            cutout, mask = region.cut_out(self.picture, self._eye.networks[0].size)
            embedding, patches = self._eye.embed(0, cutout)
        parts = [embedding]
        if patches is not None:
            weights = cv2.resize(mask, patches.shape[:2], interpolation=cv2.INTER_AREA)
            parts.append(np.einsum("rc,rcd->d", weights, _unit(patches)))
        return Sight(self, region, _joined(parts), embedding)

    def _closer(self, region: Region) -> Region | None:
        """Find a small or doubtful object again from nearer, where it spans more patches."""
        height, width = self.picture.shape[:2]
        mean_side = (height * width) ** 0.5
        if region.length > SMALL * mean_side and (region.certainty > SURE or region.person):
            return region
        side = max(2 * region.length, int(NARROWEST * mean_side), FEWEST_PIXELS)
        if side > WIDEST * mean_side:
            return region
        x0, y0, x1, y1 = region.box
        left = max(0, min((x0 + x1 - side) // 2, width - side))
        top = max(0, min((y0 + y1 - side) // 2, height - side))
        window = left, top, min(left + side, width), min(top + side, height)
        survey = self._eye.finder.survey(self.picture[top : window[3], left : window[2]])
        for found in find_regions(survey, window):
            as_sure = found.certainty > region.certainty - AS_SURE
            if as_sure and found.overlap(region) and not found.person:
                return found
        return region if region.certainty > GLIMPSE else None


@dataclass(frozen=True, eq=False)
class Sight:
    """One region of one picture."""

    glance: Glance
    region: Region | None
    features: np.ndarray
    """The object's, of unit length."""
    embedding: np.ndarray

    @property
    def certainty(self) -> float:
        return self.region.certainty if self.region else 0.0

    @property
    def box(self) -> Box | None:
        if self.region is None or self.certainty < GLIMPSE:
            return None
        return self.region.box

    @property
    def scene_weight(self) -> float:
        """How far the whole picture shows the subject rather than a room, from 0 to 1.

        It does when nothing stands out, as in a heap of fruit, and in part when the whole picture
        and the cut-out read alike, as in a close-up.
        """
        agreement = float(_unit(self.embedding) @ _unit(self.glance.whole[0]))
        # Judged from afar, since from close by one fruit of the heap stands out too.
        outstanding = max((region.certainty for region in self.glance.regions[:1]), default=0)
        return max(
            CLOSE_UP * ramp(agreement, *AGREEING), HEAP * (1 - ramp(outstanding, *STANDING_OUT))
        )

    def view(self, name: str) -> np.ndarray:
        return self.features if name == OBJECT else self.glance.scene


def _unit(rows: np.ndarray) -> np.ndarray:
    """Centre and normalise each row. Uncentred, any two outputs of a ReLU network look alike."""
    rows = rows - rows.mean(axis=-1, keepdims=True)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-12)


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([_unit(part) for part in parts]) / np.float32(len(parts) ** 0.5)
