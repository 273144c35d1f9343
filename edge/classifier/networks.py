"""Copies in the very graphs that the runtime runs."""

from collections.abc import Sequence
from importlib.resources import files

import onnx

from edge.backbone.cache import Recipe, prepare
from edge.backbone.specs import networks_of
from edge.classifier.pictures import as_pixels, fit
from edge.classifier.tensors import Tensor
from edge.find import finder

type Outputs = dict[str, Tensor]


def run_head(name: str, **inputs: Tensor) -> Outputs:
    model = onnx.load_from_string(files("edge_models").joinpath(name).read_bytes())
    return next(iter(inputs.values())).graph.call(model, **inputs)


class Network:
    def __init__(self, spec: str, precision: str, outputs: Sequence[str] = ()) -> None:
        """With no `outputs` it gives those that the embedder reads."""
        ((_, self.card, file),) = networks_of(spec)
        recipe = Recipe(self.card, file, tuple(sorted(outputs or self.card.outputs[:2])))
        path = prepare(recipe, "cpu" if precision == "int8" else precision).path
        self._model = onnx.load(path, format="protobuf")
        self.size = self.card.size
        self.grid = self.size // self.card.patch if self.card.patch else 0

    def run(self, square: Tensor) -> Outputs:
        outputs = square.graph.call(self._model, pixels=as_pixels(square))
        return {name: output.cast() for name, output in outputs.items()}

    def read(self, picture: Tensor) -> Outputs:
        return self.run(fit(picture, self.size))

    def stack_taps(self, outputs: Outputs) -> Tensor:
        """Return [1, tokens, taps, d], as the heads read them."""
        taps = (outputs[tap].reshape(1, -1, 1, self.card.width) for tap in finder.TAPS)
        patches = [tap.part(-(self.grid**2), axis=1) for tap in taps]
        return patches[0].graph.concat(*patches, axis=2)
