import onnx
import pytest
from onnx import TensorProto, helper

from edge.backbone.sessions import open_session
from edge.backbone.writer import IR_VERSION, OPSET
from edge.classifier.tensors import Graph, Tensor


@pytest.fixture
def compiled():
    """Turn a function of named tensors into one of arrays, which runs its graph."""

    def compile_(write, *names):
        graph = Graph()
        end = onnx.ValueInfoProto(name=write(**{n: Tensor(graph, n) for n in names}).name)
        starts = [helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in names]
        whole = helper.make_graph(graph.nodes, "part", starts, [end], graph.constants.values())
        opsets = [helper.make_opsetid("", OPSET)]
        model = helper.make_model(whole, opset_imports=opsets, ir_version=IR_VERSION)
        session = open_session(model.SerializeToString(), 1, batch=None)
        return lambda **arrays: session.run(None, {n: x.astype("f4") for n, x in arrays.items()})[0]

    return compile_
