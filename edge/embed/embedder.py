"""The recipe from a region, or a whole picture, to its views."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.backbone import Backbone, Network, fit, open_network
from edge.backbone.specs import networks_of
from edge.candidate import Candidate, Traits
from edge.embed.colour import CENTRES, SIDE, colours
from edge.embed.pose import POSE_WIDTH, pose
from edge.find import Outlines, Region, Survey
from edge.find.outliner import NETWORK
from edge.learner.arrays import centred_unit
from edge.stopwatch import stage
from edge.views import COLOUR, CONTEXT, OBJECT, POSE, RECIPE, SCENE, SKETCH, TOKENS

FEW_CELLS = 8
"""Added to the area of all that stands out, so that a speck is not mostly a person."""


def widths_of(backbone: str) -> dict[str, int]:
    """Return the length of each view's features, as `Look.checked` wants. No network is opened."""
    cards = [card for _, card, _ in networks_of(backbone)]
    parts = 2 if "patches" in cards[0].outputs else 1
    first = {OBJECT: parts * cards[0].width, SCENE: sum(card.width for card in cards)}
    widths = first | {
        COLOUR: len(CENTRES),
        POSE: POSE_WIDTH,
        CONTEXT: networks_of(NETWORK)[0][1].width,
    }
    return first | {f"{RECIPE}/{view}": width for view, width in widths.items()}


def shares_tokens(backbone: str) -> bool:
    """Say whether the object view ends in tokens of the network that the outliner runs."""
    return networks_of(backbone)[0][1].name == networks_of(NETWORK)[0][1].name


class _Outputs(NamedTuple):
    embedding: np.ndarray
    patches: np.ndarray | None


class Whole(NamedTuple):
    """The backbone on a whole picture."""

    first: _Outputs
    views: dict[str, np.ndarray]
    outstanding: float
    people: float

    def uncut(self) -> Candidate:
        """Return the picture for a first opinion by all its views but a cut-out's."""
        sketch = {SKETCH: self.views[SCENE][len(self.first.embedding) :]}
        traits = Traits(0, 0, outstanding=self.outstanding, people=self.people)
        return Candidate(None, sketch | self.views, traits)


class Embedder:
    """The backbone's first network reads objects, and all its networks read the scene."""

    def __init__(self, backbone: str, trunk: Network, provider: str, threads: int | None) -> None:
        """`trunk` is the finder's, which serves as one of the networks if it can."""
        self.networks, self._trunk = [], trunk
        for spec, card, _ in networks_of(backbone):
            outputs = [name for name in ("embedding", "patches") if name in card.outputs]
            self.networks.append(
                trunk
                if spec == trunk.identity
                else open_network(spec, provider=provider, outputs=outputs, threads=threads)
            )
        self.shares_tokens = shares_tokens(backbone)
        self.sketches = self.shares_tokens and len(self.networks) == 2
        """Whether there is a second, lighter network to give a first opinion of a picture."""

    def describe(self) -> str:
        return Backbone(self.networks).describe()

    def sketched(self, picture: np.ndarray) -> Candidate:
        """Read a picture for a first opinion, with the second network alone."""
        (outputs,) = _run(self.networks[1], [fit(picture, self.networks[1].size)])
        return Candidate(None, {SKETCH: centred_unit(outputs.embedding)}, Traits(0, 0))

    def whole(self, picture: np.ndarray, survey: Survey) -> Whole:
        outputs = [
            _Outputs(survey.embedding, survey.patches)
            if network is self._trunk
            else _run(network, [fit(picture, network.size)])[0]
            for network in self.networks
        ]
        outstanding = max((region.certainty for region in survey.regions[:1]), default=0.0)
        scene = _joined([each.embedding for each in outputs])
        figure = survey.things + survey.people
        views = {SCENE: scene, POSE: pose(centred_unit(survey.patches), figure)}
        return Whole(
            outputs[0], views, outstanding, float(survey.people.sum() / (figure.sum() + FEW_CELLS))
        )

    def subject(
        self, picture: np.ndarray, whole: Whole, region: Region | None, lesser: bool = False
    ) -> Candidate:
        """Read one region as the picture's subject, or with None the picture in its place."""
        network = self.networks[0]
        if region:
            cutout, mask = region.cut_out(picture, network.size)
            (outputs,) = _run(network, [cutout])
        else:
            cutout, mask, outputs = fit(picture, network.size), np.ones((1, 1), "f4"), whole.first
        agreement = float(centred_unit(outputs.embedding) @ centred_unit(whole.first.embedding))
        certainty, person = (region.certainty, region.person) if region else (0.0, False)
        traits = Traits(0, certainty, person, agreement, whole.outstanding, lesser, whole.people)
        return Candidate(region, _views(outputs, cutout, mask) | whole.views, traits)

    def previewed(self, picture: np.ndarray, outlines: Outlines) -> list[Candidate]:
        """Read outlines for a first opinion, with no network."""
        return [
            preview(region, context, colours(*region.cut_out(picture, 2 * SIDE)))
            for region, context in zip(outlines.regions, outlines.contexts, strict=True)
        ]

    def outlined(self, picture: np.ndarray, outlines: Outlines) -> list[Candidate]:
        cut = [region.cut_out(picture, self.networks[0].size) for region in outlines.regions]
        outputs = _run(self.networks[0], [cutout for cutout, _ in cut])
        rows = zip(outlines.regions, outlines.contexts, outputs, cut, strict=True)
        return [
            Candidate(region, _views(each, *pair) | {CONTEXT: context}, _traits(region))
            for region, context, each, pair in rows
        ]


@stage("embed")
def _run(network: Network, squares: list[np.ndarray]) -> list[_Outputs]:
    if not squares:
        return []
    named = dict(zip(network.outputs, network.run(np.stack(squares)), strict=True))
    patches = named.get("patches", [None] * len(squares))
    return list(map(_Outputs, named["embedding"], patches, strict=True))


def preview(outline: Region, context: np.ndarray, colour: np.ndarray) -> Candidate:
    traits = _traits(outline)._replace(lesser=1 / (1 + (outline.span / 2) ** 2))
    return Candidate(outline, {TOKENS: context, CONTEXT: context, COLOUR: colour}, traits)


def _traits(outline: Region) -> Traits:
    return Traits(1, outline.certainty, outstanding=min(2 * outline.prominence, 1))


def _views(outputs: _Outputs, cutout: np.ndarray, mask: np.ndarray) -> dict[str, np.ndarray]:
    parts = [outputs.embedding]
    if outputs.patches is not None:
        weights = cv2.resize(mask, outputs.patches.shape[:2], interpolation=cv2.INTER_AREA)
        parts.append(np.einsum("rc,rcd->d", weights, centred_unit(outputs.patches)))
    return {OBJECT: _joined(parts), COLOUR: colours(cutout, mask)}


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([centred_unit(part) for part in parts]) / np.float32(len(parts) ** 0.5)
