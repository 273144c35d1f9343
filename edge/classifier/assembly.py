"""Puts the networks and the memory into one file."""

import json
from functools import partial
from importlib.metadata import version
from pathlib import Path

import onnx
from onnx import TensorProto, helper

from edge.answer import threshold
from edge.backbone.specs import parse
from edge.backbone.writer import IR_VERSION, OPSET
from edge.candidate import KNOWN
from edge.choice import choose
from edge.classifier.networks import Network
from edge.classifier.search import best_object
from edge.classifier.subject import subject
from edge.classifier.tensors import Graph, Tensor
from edge.disk import write_whole
from edge.embed import shares_tokens, widths_of
from edge.errors import EdgeError
from edge.find import finder, outliner
from edge.memory import Memory
from edge.memory.notices import damage
from edge.memory.pools import Pools
from edge.score import Knowledge

INPUT = "picture"


def export_classifier(
    memory: str | Path | None,
    out: str | Path,
    *,
    backbone: str | Path | None = None,
    precision: str = "int8",
    caution: float = 0.5,
) -> list[str]:
    """Write the file, and return the class names in the order of its scores."""
    stored = Memory(memory)
    setup = choose(stored, backbone)
    with stored.reading() as file:
        ledger = file.document().ledger
        pools = Pools(file, ledger, widths_of(setup.source))
        for problem in damage(ledger, pools.damaged):
            raise EdgeError(problem)
        known = Knowledge(setup.learner, setup.width, shares_tokens(setup.source)).updated(pools)
    if not known.names:
        raise EdgeError(f"{stored.path} knows no class. Teach it something, or check --memory.")

    graph = Graph()
    picture, least = Tensor(graph, INPUT)[0].transpose(2, 0, 1).cast(), threshold(caution)
    scores, box = _answer(picture, known, setup.source, precision, least)
    label = graph.where(scores.max() >= least, scores.argmax().cast(), -1)
    outputs = {
        "scores": (scores, TensorProto.FLOAT, [1, len(known.names)]),
        "label": (label, TensorProto.INT64, [1]),
        "box": (box, TensorProto.INT64, [1, 4]),
    }
    for name, (tensor, kind, shape) in outputs.items():
        last = tensor.cast(kind).reshape(*shape)
        graph.nodes.append(helper.make_node("Identity", [last.name], [name]))
    describe = helper.make_tensor_value_info
    ends = [describe(name, kind, shape) for name, (_, kind, shape) in outputs.items()]
    start = describe(INPUT, TensorProto.UINT8, [1, "height", "width", 3])
    opsets = [helper.make_opsetid(*pair) for pair in (graph.opsets | {"": OPSET}).items()]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "classifier", [start], ends, [*graph.constants.values()]),
        opset_imports=opsets,
        ir_version=IR_VERSION,
        producer_name="edge-learn",
        producer_version=version("edge-learn"),
    )
    about = {
        "classes": json.dumps(known.names),
        "backbone": setup.backbone,
        "caution": str(caution),
    }
    helper.set_model_props(model, about)
    _write(model, Path(out))
    return known.names


def _answer(
    picture: Tensor, known: Knowledge, backbone: str, precision: str, least: float
) -> list[Tensor]:
    """Return the main subject's scores and box, as `Detector.everything` and `answer` choose it."""
    graph, trunk = picture.graph, Network(finder.NETWORK, precision, ("embedding", *finder.TAPS))
    networks = [
        trunk if spec == trunk.card.identity else Network(spec, precision)
        for spec in parse(backbone)
    ]
    find_subject = partial(subject, picture, known, trunk, networks)
    if not known.findable.any():
        return find_subject()
    wide = Network(outliner.NETWORK, precision, finder.TAPS)
    if known.only_boxed:
        found = best_object(picture, known, wide, networks[0])
        return graph.branch(found[0].max() >= min(least, KNOWN), lambda: found, find_subject)
    main = find_subject()

    def search() -> list[Tensor]:
        found = best_object(picture, known, wide, networks[0], None if known.boxed else main)
        announced = found[0].max() >= least
        return [graph.where(announced, *pair) for pair in zip(found, main, strict=True)]

    return graph.branch(main[0].max() >= least, lambda: main, search)


def _write(model: onnx.ModelProto, out: Path) -> None:
    try:
        write_whole(out, model.SerializeToString())
    except OSError as error:
        raise EdgeError(f"Cannot write {out}: {error.strerror}.") from None
