"""Model cards: what a network is, where its weights come from, and what it expects."""

import json
from dataclasses import asdict, dataclass, fields, replace
from functools import cache
from pathlib import Path

import edge_models

from edge.errors import EdgeError

MODELS = Path(edge_models.__file__).parent
METADATA_KEY = "edge_learn.card"
SMALLEST, LARGEST = 28, 1036


@dataclass(frozen=True)
class Card:
    """One network at one size. `mean` and `std` apply, inside the graph, to RGB from 0 to 1."""

    name: str  # timm's, with the tag that names the weights
    source: str
    licence: str
    size: int
    width: int
    mean: list[float]
    std: list[float]
    alias: str | None = None
    revision: str | None = None
    sha256: str | None = None  # of the source's model.safetensors
    patch: int | None = None  # this and the rest of the shape: vision transformers only
    blocks: int = 0
    heads: int = 0
    prefix_tokens: int = 0
    precision: str | None = None  # graphs only

    @property
    def identity(self) -> str:
        return f"{self.name}@{self.size}"

    @property
    def label(self) -> str:
        return f"{self.alias or self.name}@{self.size}"

    @property
    def outputs(self) -> tuple[str, ...]:
        """Name all that the network can give."""
        patches = ["patches"] if self.patch else []
        return ("embedding", *patches, *(f"block{n + 1}" for n in range(self.blocks)))

    def at(self, size: int) -> Card:
        """Return the card of the same network for pictures of another size."""
        if not SMALLEST <= size <= LARGEST:
            raise EdgeError(f"A backbone's size runs from {SMALLEST} to {LARGEST}, not {size}.")
        if self.patch and size % self.patch:
            below = size - size % self.patch
            raise EdgeError(
                f"{self.alias or self.name} needs a size that is a multiple of {self.patch}, "
                f"and {size} is not. Try {below} or {below + self.patch}."
            )
        return replace(self, size=size)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Card:
        """Read a card, passing over any field that a later release has added."""
        found = json.loads(text)
        return cls(**{f.name: found[f.name] for f in fields(cls) if f.name in found})


@cache
def built_in() -> dict[str, Card]:
    """Return the shipped cards, by timm name and by alias."""
    # A card is named after its model and tag, so its file's name has two dots.
    cards = [Card.from_json(path.read_text("utf-8")) for path in sorted(MODELS.glob("*.*.json"))]
    return {name: card for card in cards for name in (card.alias, card.name) if name}


def default_spec() -> str:
    return json.loads((MODELS / "default.json").read_text("utf-8"))["spec"]


def card_of_file(path: Path) -> Card:
    """Read the card that `export backbone` wrote into an ONNX file."""
    import onnx
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
        return Card.from_json({p.key: p.value for p in model.metadata_props}[METADATA_KEY])
    except OSError as error:
        raise EdgeError(f"Cannot read the backbone {path}: {error.strerror}.") from error
    except (DecodeError, KeyError, TypeError, ValueError) as error:
        raise EdgeError(
            f"{path} is damaged, or is not a backbone's ONNX file with its card. "
            "Make one with `edge-learn export backbone`, or with edge.evaluation.add_card."
        ) from error
