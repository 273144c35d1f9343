"""What NVIDIA hardware and libraries this machine has. ONNX Runtime's own list cannot tell."""

import contextlib
import ctypes
import importlib
import io
import os
import sys
from dataclasses import dataclass
from functools import cache

import numpy as np
import onnxruntime as ort

from edge.backbone import gpu_thread
from edge.backbone.sessions import open_session

NAMES = {"tensorrt": "TensorrtExecutionProvider", "cuda": "CUDAExecutionProvider"}
DRIVER, TENSORRT = (
    ("nvcuda.dll", "nvinfer_10.dll")
    if sys.platform == "win32"
    else ("libcuda.so.1", "libnvinfer.so.10")
)
# The two runtimes share a folder, and the one written last wins.
PUT_ON_TOP = "pip install --force-reinstall --no-deps onnxruntime-gpu"
INSTALL = f'pip install ".[gpu]" && {PUT_ON_TOP}'
_CAPABILITY_MAJOR, _CAPABILITY_MINOR = 75, 76  # of CUdevice_attribute
_PROBE_SHAPE = (1, 8, 3, 3)


@dataclass(frozen=True)
class Gpu:
    name: str
    capability: str
    driver: int


@cache
def driver() -> ctypes.CDLL | None:
    """Load NVIDIA's driver. A machine that has it is meant to use a GPU."""
    try:
        return ctypes.CDLL(DRIVER)
    except OSError:
        return None


@cache
def find_gpu() -> Gpu | str:
    """Return the driver's first device, or else why there is none and what to do."""
    if not (cuda := driver()):
        return "no NVIDIA GPU with a driver was found. Check that nvidia-smi lists one"
    device, major, minor, version = (ctypes.c_int() for _ in range(4))
    if status := cuda.cuInit(0) or cuda.cuDeviceGet(ctypes.byref(device), 0):
        error = ctypes.c_char_p()
        cuda.cuGetErrorName(status, ctypes.byref(error))
        failure = f"NVIDIA's driver did not start ({(error.value or b'%d' % status).decode()})"
        if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
            return f"{failure}. Check CUDA_VISIBLE_DEVICES, which is {visible!r}"
        return f"{failure}. Check that this user may open the GPU, as docs/hardware.md says"
    name = ctypes.create_string_buffer(256)
    cuda.cuDeviceGetName(name, len(name), device)
    cuda.cuDeviceGetAttribute(ctypes.byref(major), _CAPABILITY_MAJOR, device)
    cuda.cuDeviceGetAttribute(ctypes.byref(minor), _CAPABILITY_MINOR, device)
    cuda.cuDriverGetVersion(ctypes.byref(version))
    return Gpu(name.value.decode(errors="replace"), f"{major.value}.{minor.value}", version.value)


@cache
def tensorrt_version() -> int | None:
    """Load TensorRT 10, from NVIDIA's wheel or from the system."""
    with contextlib.suppress(ImportError):
        importlib.import_module("tensorrt_libs")  # which loads the wheel's libraries
    try:
        return ctypes.CDLL(TENSORRT).getInferLibVersion()
    except OSError:
        return None


@cache
def obstacle(provider: str) -> str | None:
    """Say why `tensorrt` or `cuda` cannot load and what to do, or return None if it can."""
    if isinstance(reason := find_gpu(), str):
        return reason
    if NAMES[provider] not in ort.get_available_providers():
        if NAMES["cuda"] in ort.get_available_providers():
            return "this ONNX Runtime was built without it. See docs/hardware.md"
        return f"this ONNX Runtime is the CPU's. In a clone of edge-learn, run `{INSTALL}`"
    if provider == "tensorrt":
        missing = "TensorRT 10 was not found. Install it as docs/hardware.md says"
        return obstacle("cuda") or (None if tensorrt_version() else missing)
    return gpu_thread.call(_cuda_obstacle)


def _cuda_obstacle() -> str | None:
    ort.set_default_logger_severity(4)  # or it repeats the failures below at length
    missing = "CUDA 13 is missing, or too new for the driver"
    with contextlib.suppress(Exception):
        with contextlib.redirect_stdout(io.StringIO()):
            ort.preload_dlls()  # prints what it cannot load
        session = open_session(_convolution(), 1, providers=[NAMES["cuda"]])
        if NAMES["cuda"] in session.get_providers():
            missing = "cuDNN 9 is missing, or cannot run on this GPU"
            session.run(None, {"x": np.ones(_PROBE_SHAPE, np.float32)})
            return None
    return f"{missing}. Install it as docs/hardware.md says"


def _convolution() -> bytes:
    """Return a graph that needs cuDNN, which ONNX Runtime loads only when a layer asks for it."""
    from onnx import parser

    shape = list(_PROBE_SHAPE)
    text = f"probe (float{shape} x) => (float[1, 1, 1, 1] y) {{ y = Conv(x, x) }}"
    return parser.parse_model(
        f'<ir_version: 10, opset_import: ["": 20]> {text}'
    ).SerializeToString()
