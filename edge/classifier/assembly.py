"""Puts the finder, the backbone and the memory into one file."""

import json
from importlib.metadata import version
from pathlib import Path

import onnx
from onnx import TensorProto, helper

from edge.backbone.writer import IR_VERSION, OPSET
from edge.choice import choose
from edge.classifier.eye import Glance
from edge.classifier.judge import scores
from edge.classifier.tensors import Graph, Tensor
from edge.decision import Judge, attention
from edge.disk import write_whole
from edge.embed import widths_of
from edge.errors import EdgeError
from edge.memory import Memory
from edge.memory.notices import damage
from edge.memory.pools import Pools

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
    judge = Judge(setup.learner, setup.width)
    with stored.reading() as file:
        ledger = file.document().ledger
        pools = Pools(file, ledger, widths_of(setup.source))
        for problem in damage(ledger, pools.damaged):
            raise EdgeError(problem)
        judge.update(pools)
    if not judge.names:
        raise EdgeError(f"{stored.path} knows no class. Teach it something, or check --memory.")

    graph = Graph()
    picture = Tensor(graph, INPUT).transpose(0, 3, 1, 2).cast()
    confidence, box = _attend(Glance(picture, setup.source, precision), judge)
    label = graph.where(confidence.max() >= caution, confidence.argmax().cast(), -1)
    outputs = {
        "scores": (confidence, TensorProto.FLOAT, [1, len(judge.names)]),
        "label": (label, TensorProto.INT64, [1]),
        "box": (box, TensorProto.INT64, [1, 4]),
    }
    for name, (tensor, kind, shape) in outputs.items():
        graph.node("Identity", tensor.cast(kind).reshape(*shape).name, out=name)
    describe = helper.make_tensor_value_info
    ends = [describe(name, kind, shape) for name, (_, kind, shape) in outputs.items()]
    start = describe(INPUT, TensorProto.UINT8, [1, "height", "width", 3])
    opsets = [helper.make_opsetid(*pair) for pair in (graph.opsets | {"": OPSET}).items()]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "classifier", [start], ends, graph.constants),
        opset_imports=opsets,
        ir_version=IR_VERSION,
        producer_name="edge-learn",
        producer_version=version("edge-learn"),
    )
    about = {
        "classes": json.dumps(judge.names),
        "backbone": setup.backbone,
        "caution": str(caution),
    }
    helper.set_model_props(model, about)
    _write(model, Path(out))
    return judge.names


def _attend(glance: Glance, judge: Judge) -> tuple[Tensor, Tensor]:
    """As `edge.decision.attend`. Return the scores and the box."""
    regions, graph = glance.regions, glance.regions.real.graph
    scene = glance.scene() if judge.reads_scenes else None
    places = graph.count(regions.real.to("Size").cast())
    large = regions.mask.sum(1, 2, 3) >= attention.FEWEST_CELLS
    worthy = (places < 1) | (large & (regions.certainty > attention.CLEAR) & (regions.real > 0))
    queue = places.to("Compress", worthy)
    turns = queue.to("Size").cast()
    # Written out turn by turn. In a branch inside a loop, the runtime rounds int8 differently.
    for turn in range(attention.MOST_EXAMINED):
        region = regions.at(queue[graph.least(turn, turns - 1).whole()].whole())
        if not turn:
            sight = glance.sight(region)
            best, box = scores(judge, sight, scene), sight.box
            continue
        needed = (turns > turn) & (best.max() < attention.KNOWN)
        sight = glance.sight(region._replace(real=needed.cast()))
        rival = scores(judge, sight, scene)
        better = needed & (rival.max() > graph.most(best.max(), attention.KNOWN / 2))
        best, box = graph.where(better, rival, best), graph.where(better, sight.box, box)
    return best, box


def _write(model: onnx.ModelProto, out: Path) -> None:
    try:
        write_whole(out, model.SerializeToString())
    except OSError as error:
        raise EdgeError(f"Cannot write {out}: {error.strerror}.") from None
