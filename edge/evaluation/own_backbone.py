"""Makes a backbone of any ONNX file that turns pictures into features."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from edge.backbone.cards import LARGEST, METADATA_KEY, SMALLEST, Card
from edge.backbone.sessions import INPUT, open_session
from edge.disk import write_whole
from edge.errors import EdgeError
from edge.paths import cache_folder

if TYPE_CHECKING:
    from onnx import ModelProto

IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
USUAL_SIZE = 224
OWN = "own/"


def add_card(
    source: str | Path,
    out: str | Path,
    *,
    size: int | None = None,
    mean: Sequence[float] = IMAGENET_MEAN,
    std: Sequence[float] = IMAGENET_STD,
) -> Path:
    """Write a copy of an ONNX file that every `--backbone` takes.

    Its one input is float32 RGB, [n, 3, size, size] or [n, size, size, 3]: from 0 to 1, less
    `mean`, over `std`. Its first output is [n, width], or [n, width, rows, columns] to average.
    """
    write_whole(Path(out), _wrapped(Path(source), size, mean, std).SerializeToString())
    return Path(out)


def with_card(spec: str) -> tuple[str, list[str]]:
    """Return a spec that can be opened, and a note of what was assumed of a file with no card."""
    name, at, size = spec.rpartition("@")
    name, size = (name, size) if at and size.isdecimal() and len(size) < 10 else (spec, "")
    file = Path(name).expanduser() if name.lower().endswith(".onnx") else None
    if not (file and file.is_file()) or METADATA_KEY in {p.key for p in _load(file).metadata_props}:
        return spec, []
    content = _wrapped(file, int(size) if size else None).SerializeToString()
    copy = cache_folder() / "models" / f"own-{hashlib.sha256(content).hexdigest()[:16]}.onnx"
    copy.parent.mkdir(parents=True, exist_ok=True)
    write_whole(copy, content)
    return str(copy), [
        f"{file.name} was given RGB with ImageNet's mean and deviation. If it expects others, "
        "say so with edge.evaluation.add_card."
    ]


def _load(path: Path) -> ModelProto:
    import onnx
    from google.protobuf.message import DecodeError

    try:
        return onnx.load(path, format="protobuf")
    except OSError as error:
        raise EdgeError(f"Cannot read the backbone {path}: {error.strerror}.") from None
    except (DecodeError, onnx.checker.ValidationError) as error:
        raise EdgeError(f"{path} is damaged, or is not an ONNX file: {error}") from None


def _wrapped(
    path: Path,
    size: int | None,
    mean: Sequence[float] = IMAGENET_MEAN,
    std: Sequence[float] = IMAGENET_STD,
) -> ModelProto:
    """Edit the graph in place, with operators that every opset from 7 on has alike."""
    from onnx import TensorProto, compose, helper, numpy_helper

    if len(mean) != 3 or len(std) != 3 or not all(std):
        raise EdgeError("mean and std each take a number for red, green and blue. No std is 0.")
    model = compose.add_prefix(_load(path), OWN)
    graph = model.graph
    name, order, size = _input_of(model, path, size)
    shape = _output_shape(model, path, {name: np.zeros((1, size, size, 3), "f4").transpose(order)})
    if len(shape) not in (2, 4) or shape[0] != 1:
        raise EdgeError(
            f"The first output of {path} is {list(shape)} for one picture. Expected [1, width] "
            "or [1, width, rows, columns]. Export it with its tokens pooled."
        )
    pooling = "GlobalAveragePool" if len(shape) == 4 else "Identity"
    nodes = [
        helper.make_node("Cast", [INPUT], ["levels"], to=TensorProto.FLOAT),
        helper.make_node("Sub", ["levels", "mean"], ["centred"]),
        helper.make_node("Div", ["centred", "std"], ["normalised"]),
        helper.make_node("Transpose", ["normalised"], [name], perm=order),
        *graph.node,
        helper.make_node(pooling, [graph.output[0].name], ["pooled"]),
        helper.make_node("Flatten", ["pooled"], ["flat"]),
        helper.make_node("Cast", ["flat"], ["embedding"], to=TensorProto.FLOAT),
    ]
    levels = {"mean": mean, "std": std}
    constants = [numpy_helper.from_array(255 * np.array(it, "f4"), k) for k, it in levels.items()]
    pixels = helper.make_tensor_value_info(INPUT, TensorProto.UINT8, ["batch", size, size, 3])
    features = helper.make_tensor_value_info("embedding", TensorProto.FLOAT, ["batch", shape[1]])
    graph.CopyFrom(
        helper.make_graph(nodes, "backbone", [pixels], [features], [*graph.initializer, *constants])
    )
    model.ir_version = max(model.ir_version, 4)  # Before that, every weight had to be an input.
    digest = hashlib.sha256(graph.SerializeToString()).hexdigest()
    card = Card(
        f"{path.stem}.{digest[:8]}",
        path.name,
        "",
        size,
        shape[1],
        [*mean],
        [*std],
        precision="fp32",
    )
    helper.set_model_props(model, {METADATA_KEY: card.to_json()})
    return model


def _input_of(model: ModelProto, path: Path, size: int | None) -> tuple[str, list[int], int]:
    """Return the input's name, its order of axes from [n, size, size, 3], and the size."""
    weights = {tensor.name for tensor in model.graph.initializer}
    inputs = [each for each in model.graph.input if each.name not in weights]
    shapes = [[axis.dim_value for axis in each.type.tensor_type.shape.dim] for each in inputs]
    match shapes:
        case [[_, rows, _, 3]]:
            order = [0, 1, 2, 3]
        case [[_, 3 | 0, rows, _]]:
            order = [0, 3, 1, 2]
        case _:
            raise EdgeError(
                f"{path} takes {shapes}, where 0 is any length. Expected one input of pictures, "
                "[n, 3, size, size] or [n, size, size, 3]."
            )
    size = size or max(rows, 0) or USUAL_SIZE
    if not SMALLEST <= size <= LARGEST:
        raise EdgeError(f"A backbone's size runs from {SMALLEST} to {LARGEST}, not {size}.")
    return inputs[0].name, order, size


def _output_shape(model: ModelProto, path: Path, blank: dict[str, np.ndarray]) -> tuple[int, ...]:
    try:
        session = open_session(model.SerializeToString(), 1, batch=None)
        return session.run([model.graph.output[0].name], blank)[0].shape
    except Exception as error:  # ONNX Runtime's errors share no base class
        (shape,) = (list(each.shape) for each in blank.values())
        cause = " ".join(str(error).replace(OWN, "").split())[:300]
        raise EdgeError(f"{path} does not run on float32 {shape}: {cause}") from None
