"""Writing ONNX as arithmetic, with branches and loops. Numbers are float32."""

import hashlib
import itertools
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def _operator(kind: str, *, swapped: bool = False) -> Callable[[Tensor, Any], Tensor]:
    def apply(self: Tensor, other: Any) -> Tensor:
        pair = self, self.graph.of(other)
        return self.graph.op(kind, *(pair[::-1] if swapped else pair))

    return apply


class Tensor:
    __array_ufunc__ = None  # makes NumPy leave `array * tensor` to the tensor

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    __add__ = __radd__ = _operator("Add")
    __mul__ = __rmul__ = _operator("Mul")
    __sub__, __rsub__ = _operator("Sub"), _operator("Sub", swapped=True)
    __truediv__, __rtruediv__ = _operator("Div"), _operator("Div", swapped=True)
    __matmul__, __rmatmul__ = _operator("MatMul"), _operator("MatMul", swapped=True)
    __gt__, __ge__ = _operator("Greater"), _operator("GreaterOrEqual")
    __lt__, __le__ = _operator("Less"), _operator("LessOrEqual")
    __and__, __or__, equals = _operator("And"), _operator("Or"), _operator("Equal")

    def __neg__(self) -> Tensor:
        return self.to("Neg")

    def __invert__(self) -> Tensor:
        return self.to("Not")

    def __floordiv__(self, other: Any) -> Tensor:
        return (self / other).to("Floor")

    def __getitem__(self, index: Any) -> Tensor:
        """Index the first axis, by whole numbers or by an int64 tensor."""
        return self.to("Gather", index)

    def to(self, kind: str, *inputs: Any, **attributes: Any) -> Tensor:
        return self.graph.op(kind, self, *inputs, **attributes)

    def cast(self, kind: int = TensorProto.FLOAT) -> Tensor:
        return self.to("Cast", to=kind)

    def whole(self) -> Tensor:
        return self.cast(TensorProto.INT64)

    def reshape(self, *shape: int) -> Tensor:
        return self.to("Reshape", np.array(shape, np.int64))

    def transpose(self, *order: int) -> Tensor:
        return self.to("Transpose", perm=order)

    def clip(self, low: Any, high: Any = np.inf) -> Tensor:
        return self.graph.least(self.graph.most(self, low), high)

    def sum(self, *axes: int, keep: bool = False) -> Tensor:
        return self._reduce("ReduceSum", axes, keep)

    def mean(self, *axes: int, keep: bool = False) -> Tensor:
        return self._reduce("ReduceMean", axes, keep)

    def max(self, *axes: int, keep: bool = False) -> Tensor:
        return self._reduce("ReduceMax", axes, keep)

    def min(self, *axes: int, keep: bool = False) -> Tensor:
        return self._reduce("ReduceMin", axes, keep)

    def norm(self, *axes: int, keep: bool = False) -> Tensor:
        return self._reduce("ReduceL2", axes, keep).clip(1e-12)

    def centred_unit(self) -> Tensor:
        rows = self - self.mean(-1, keep=True)
        return rows / rows.norm(-1, keep=True)

    def part(self, start: int, end: int = 2**31, axis: int = -1) -> Tensor:
        return self.to("Slice", [start], [end], [axis])

    def top(self, count: Any) -> Tensor:
        """Return the places of a vector's greatest, in order. Among equals, the first leads."""
        return self.graph.several(2, "TopK", self, self.graph.join(count).whole())[1]

    @property
    def shape(self) -> Tensor:
        # Without a step after the cast, ONNX Runtime takes a known shape for whole numbers still.
        return self.to("Shape").cast().to("Abs")

    def argmax(self, axis: int = 0) -> Tensor:
        return self.to("ArgMax", axis=axis, keepdims=0)

    def _reduce(self, kind: str, axes: Sequence[int], keep: bool) -> Tensor:
        return self.to(kind, *([list(axes)] if axes else []), keepdims=int(keep))


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, TensorProto] = {}
        self.opsets: dict[str, int] = {}
        self._numbers = itertools.count()

    def of(self, value: Any, kind: Any = np.float32) -> Tensor:
        """Make a constant. Equal ones are stored once, as are the weights of a network's copies."""
        if isinstance(value, Tensor):
            return value
        array = np.asarray(value, kind)
        name = hashlib.sha1(repr((array.shape, array.dtype)).encode() + array.tobytes()).hexdigest()
        if name not in self.constants:
            self.constants[name] = numpy_helper.from_array(array, name)
        return Tensor(self, name)

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> Tensor:
        return self.several(1, kind, *inputs, **attributes)[0]

    def several(self, count: int, kind: str, *inputs: Any, **attributes: Any) -> list[Tensor]:
        """Add a node with `count` outputs. Its constants keep their type, and "" skips an input."""
        names = [each if isinstance(each, str) else self.of(each, None).name for each in inputs]
        outputs = [self._fresh(kind) for _ in range(count)]
        self.nodes.append(helper.make_node(kind, names, outputs, outputs[0], **attributes))
        return [Tensor(self, name) for name in outputs]

    def where(self, condition: Tensor, yes: Any, no: Any) -> Tensor:
        return condition.to("Where", self.of(yes), self.of(no))

    def most(self, *values: Any) -> Tensor:
        return reduce(_operator("Max"), map(self.of, values))

    def least(self, *values: Any) -> Tensor:
        return reduce(_operator("Min"), map(self.of, values))

    def join(self, *values: Any) -> Tensor:
        """Flatten the values, and put them end to end."""
        return self.concat(*(self.of(each).reshape(-1) for each in values))

    def concat(self, *values: Any, axis: int = 0) -> Tensor:
        return self.op("Concat", *map(self.of, values), axis=axis)

    def count(self, end: Any) -> Tensor:
        return self.op("Range", *map(self.of, (0, end, 1)))

    def branch(
        self, condition: Tensor, yes: Callable[[], Sequence[Any]], no: Callable[[], Sequence[Any]]
    ) -> list[Tensor]:
        then, otherwise = self._subgraph([], yes), self._subgraph([], no)
        return self.several(
            len(then.output), "If", condition, then_branch=then, else_branch=otherwise
        )

    def loop(
        self, turns: Tensor | int, values: Sequence[Any], step: Callable[..., Sequence[Tensor]]
    ) -> list[Tensor]:
        """Repeat `going, *values = step(turn, *values)` while `going`, at most `turns` times."""
        kinds = [TensorProto.INT64, TensorProto.BOOL, *[TensorProto.FLOAT] * len(values)]
        inputs = [
            helper.make_tensor_value_info(self._fresh("carried"), kind, [] if n < 2 else None)
            for n, kind in enumerate(kinds)
        ]
        turn, _, *carried = (Tensor(self, each.name) for each in inputs)
        body = self._subgraph(inputs, lambda: step(turn, *carried))
        limit = self.of(turns).whole()
        return self.several(len(values), "Loop", limit, True, *map(self.of, values), body=body)

    def call(self, model: onnx.ModelProto, **inputs: Tensor) -> dict[str, Tensor]:
        """Copy another graph in, and return its outputs by name."""
        graph = model.graph
        self.opsets |= {opset.domain: opset.version for opset in model.opset_import}
        names = {t.name: self.of(numpy_helper.to_array(t), None).name for t in graph.initializer}
        names |= {slot.name: inputs[slot.name].name for slot in graph.input} | {"": ""}
        for node in graph.node:
            names |= {name: self._fresh(node.op_type) for name in node.output if name}
            self.nodes.append(copied := onnx.NodeProto())
            copied.CopyFrom(node)
            copied.input[:], copied.output[:] = (
                [names[name] for name in ends] for ends in (node.input, node.output)
            )
            copied.name = copied.output[0]
            del copied.metadata_props[:]
        return {output.name: Tensor(self, names[output.name]) for output in graph.output}

    def _fresh(self, kind: str) -> str:
        return f"{kind}_{next(self._numbers)}"

    def _subgraph(
        self, inputs: list[onnx.ValueInfoProto], write: Callable[[], Sequence[Any]]
    ) -> onnx.GraphProto:
        outer, self.nodes = self.nodes, []
        outputs = [onnx.ValueInfoProto(name=self.of(x).to("Identity").name) for x in write()]
        inner, self.nodes = self.nodes, outer
        return helper.make_graph(inner, self._fresh("graph"), inputs, outputs)


def ramp(value: Tensor, low: float, high: float) -> Tensor:
    return ((value - low) / (high - low)).clip(0, 1)
