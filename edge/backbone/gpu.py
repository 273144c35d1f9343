"""Sessions on an NVIDIA GPU, with fixed shapes and buffers."""

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort

from edge.backbone import nvidia
from edge.backbone.cache import Recipe, prepare
from edge.backbone.gpu_thread import Resident
from edge.backbone.sessions import CPU, INPUT, Runner, open_session
from edge.paths import cache_folder

log = logging.getLogger("edge")


@dataclass(frozen=True)
class Mode:
    """One way to run a network."""

    provider: str
    precision: str
    cuda_graph: bool = False


class BoundRunner(Runner):
    """Runs on buffers that never move, as a CUDA graph requires."""

    def __init__(
        self, session: ort.InferenceSession, like: dict[str, np.ndarray], batch: int, device: str
    ) -> None:
        """`like` gives each output's shape and type, by an example [pictures, ...]."""
        super().__init__(session, list(like))
        self.batch = batch
        self._staged = np.zeros(session.get_inputs()[0].shape, np.uint8)
        allocate = ort.OrtValue.ortvalue_from_shape_and_type
        self._input = allocate(self._staged.shape, np.uint8, device, 0)
        self._results = [allocate((batch, *x.shape[1:]), x.dtype, device, 0) for x in like.values()]
        self._binding = session.io_binding()
        self._binding.bind_ortvalue_input(INPUT, self._input)
        for name, buffer in zip(like, self._results, strict=True):
            self._binding.bind_ortvalue_output(name, buffer)

    def run_batch(self, pixels: np.ndarray) -> list[np.ndarray]:
        self._staged[: len(pixels)] = pixels
        self._input.update_inplace(self._staged)
        self.session.run_with_iobinding(self._binding)
        return [buffer.numpy()[: len(pixels)].copy() for buffer in self._results]


class SharedRunner(Runner):
    """Lets any thread use, and drop, a runner that lives on the GPU's thread."""

    def __init__(self, make: Callable[[], Runner]) -> None:
        self._runner = Resident(make)
        self.outputs, self.batch = self._runner.use(lambda runner: (runner.outputs, runner.batch))

    def run_batch(self, pixels: np.ndarray) -> list[np.ndarray]:
        return self._runner.use(lambda runner: runner.run_batch(pixels))


def engine_folder(graph_sha256: str, shape: Sequence[int], precision: str) -> Path:
    """Name a folder for all that an engine depends on. TensorRT's own key leaves out weights."""
    machine = [repr(nvidia.find_gpu()), nvidia.tensorrt_version(), ort.__version__]
    key = json.dumps([graph_sha256, list(shape), precision, *machine])
    return cache_folder() / "engines" / hashlib.sha256(key.encode()).hexdigest()[:32]


def provider_list(mode: Mode, engines: Path | None) -> list[Any]:
    """Return the providers and their options. What one cannot run falls to the next."""
    cuda = {"cudnn_conv_algo_search": "HEURISTIC"}
    if mode.provider == "cuda":
        return [(nvidia.NAMES["cuda"], cuda | {"enable_cuda_graph": int(mode.cuda_graph)}), CPU]
    tensorrt = {
        "trt_fp16_enable": mode.precision == "fp16",
        "trt_layer_norm_fp32_fallback": True,
        "trt_cuda_graph_enable": mode.cuda_graph,
        "trt_engine_cache_enable": True,
        "trt_engine_cache_path": str(engines),
        "trt_timing_cache_enable": True,
        "trt_timing_cache_path": str(engines),
    }
    return [(nvidia.NAMES["tensorrt"], tensorrt), (nvidia.NAMES["cuda"], cuda), CPU]


def open_on_gpu(recipe: Recipe, mode: Mode, like: dict[str, np.ndarray], batch: int) -> Runner:
    card, engines = recipe.card, None
    if mode.provider == "tensorrt":
        graph = prepare(recipe, "fp32")  # TensorRT does its own halving, layer by layer
        engines = engine_folder(graph.sha256, (batch, card.size, card.size, 3), mode.precision)
        engines.mkdir(parents=True, exist_ok=True)
        if not any(engines.glob("*.engine")):
            log.warning("Building a TensorRT engine for %s, once. It can take minutes.", card.label)
    else:
        graph = prepare(recipe, mode.precision)
    return SharedRunner(lambda: _bind(graph.path, mode, engines, like, batch))


def _bind(
    graph: Path, mode: Mode, engines: Path | None, like: dict[str, np.ndarray], batch: int
) -> Runner:
    session = open_session(graph, 1, providers=provider_list(mode, engines), batch=batch)
    if session.get_providers()[0] != nvidia.NAMES[mode.provider]:
        raise RuntimeError(f"ONNX Runtime moved it to {session.get_providers()[0]}")
    types = {output.name: output.type for output in session.get_outputs()}
    like = {k: x.astype("f2" if "float16" in types[k] else "f4") for k, x in like.items()}
    return BoundRunner(session, like, batch, "cuda")
