"""Writes the small networks that ship in models/."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

OPSET = 18


def write(
    network: torch.nn.Module,
    inputs: dict[str, torch.Tensor],
    outputs: Sequence[str],
    out: Path,
    free: Sequence[dict[int, Any]] | None = None,
) -> None:
    """Large weights are stored in half precision. `free` gives each input's axes of any length."""
    program: Any = torch.onnx.export(
        network,
        tuple(inputs.values()),
        input_names=list(inputs),
        output_names=list(outputs),
        dynamic_shapes=free,
        opset_version=OPSET,
        verbose=False,
    )
    model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")  # Stack traces, with the paths of this computer.
    graph.ClearField("value_info")
    weights = {name for name, _ in network.named_parameters()}
    for tensor in graph.initializer:
        values, name = numpy_helper.to_array(tensor), tensor.name
        if (
            values.dtype == np.float32
            and values.size > 2000
            and (name in weights or values.size > 20_000)
        ):
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            cast = helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
    onnx.save(model, out)
