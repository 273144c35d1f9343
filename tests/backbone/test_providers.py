"""Choice and step-down run everywhere: the graphs are real, and the CPU stands in for the GPU."""

import gc
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import onnx
import onnxruntime as ort
import pytest

from edge import EdgeError
from edge.backbone import gpu, gpu_thread, nvidia, open_network
from edge.backbone.agreement import compare
from edge.backbone.gpu import BoundRunner, Mode
from edge.backbone.samples import samples
from edge.backbone.sessions import CPU, open_session

ORIN = nvidia.Gpu("Orin", "8.7", 12060)


@pytest.fixture
def pretend(monkeypatch, cache):
    """Pretend to have a GPU, on which `fault(mode)` may spoil a run. Returns the modes tried."""

    def install(fault=lambda mode: None, obstacle=lambda provider: None):
        tried = []

        def open_pretend(path, threads, providers, batch):
            name, options = providers[0]
            session = open_session(path, threads, batch=batch)
            half = options.get("trt_fp16_enable", path.name.startswith("fp16"))
            graph = options.get("trt_cuda_graph_enable", options.get("enable_cuda_graph"))
            provider = {v: k for k, v in nvidia.NAMES.items()}[name]
            tried.append(Mode(provider, "fp16" if half else "fp32", bool(graph)))
            if fault(tried[-1]) == "crash":
                raise RuntimeError("out of\nmemory")
            if fault(tried[-1]) != "moved":
                session.get_providers = lambda: [name]
            return session

        class OnTheCpu(BoundRunner):
            def __init__(self, session, like, batch, device):
                super().__init__(session, like, batch, "cpu")
                self.fault, self.first = fault(tried[-1]), None

            def run_batch(self, pixels):
                (x,) = super().run_batch(pixels)
                self.first = x if self.first is None else self.first
                spoilt = {"nan": x * np.nan, "drift": x + 0.3 * x[:, ::-1], "stale": self.first}
                return [spoilt.get(self.fault, x)]

        monkeypatch.setattr(nvidia, "driver", object)
        monkeypatch.setattr(nvidia, "find_gpu", lambda: ORIN)
        monkeypatch.setattr(nvidia, "obstacle", obstacle)
        monkeypatch.setattr(gpu, "open_session", open_pretend)
        monkeypatch.setattr(gpu, "BoundRunner", OnTheCpu)
        return tried

    return install


@pytest.mark.skipif(bool(nvidia.driver()), reason="this machine has a GPU")
def test_without_a_gpu_auto_is_quiet_and_a_name_is_an_error(small_file, capfd, caplog):
    assert open_network(small_file()).provider == "cpu"
    for provider in ("cuda", "tensorrt"):
        with pytest.raises(EdgeError, match="cannot load: no NVIDIA GPU"):
            open_network(small_file(), provider=provider)
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


@pytest.mark.skipif(bool(nvidia.driver()), reason="this machine has a GPU")
def test_a_provider_that_is_listed_but_cannot_load_is_found_out(monkeypatch, capfd):
    monkeypatch.setattr(nvidia, "find_gpu", lambda: ORIN)
    assert nvidia.obstacle.__wrapped__("cuda")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("visible", "advice"), [(None, "may open the GPU"), ("", "which is ''")])
def test_a_driver_that_does_not_start_is_reported(monkeypatch, small_file, caplog, visible, advice):
    driver = SimpleNamespace(cuInit=lambda flags: 100, cuGetErrorName=lambda status, name: 1)
    monkeypatch.setattr(nvidia, "driver", lambda: driver)
    monkeypatch.setattr(nvidia, "find_gpu", nvidia.find_gpu.__wrapped__)
    monkeypatch.setattr(nvidia, "obstacle", nvidia.obstacle.__wrapped__)
    monkeypatch.setattr(nvidia.os, "environ", {"CUDA_VISIBLE_DEVICES": visible})
    assert open_network(small_file()).provider == "cpu"
    assert "driver did not start (100)" in caplog.text and advice in caplog.text


def test_the_probe_runs_a_layer_that_needs_cudnn(monkeypatch):
    def open_lacking(operator, model, threads, providers):
        assert threading.current_thread().name == "edge-gpu"
        session = open_session(model, threads)
        session.get_providers = lambda: providers
        if operator in {node.op_type for node in onnx.load_from_string(model).graph.node}:
            session.run = Mock(side_effect=RuntimeError)
        return session

    monkeypatch.setattr(nvidia, "find_gpu", lambda: ORIN)
    monkeypatch.setattr(ort, "get_available_providers", lambda: [*nvidia.NAMES.values(), CPU])
    monkeypatch.setattr(nvidia, "open_session", partial(open_lacking, None))
    assert nvidia.obstacle.__wrapped__("cuda") is None
    monkeypatch.setattr(nvidia, "open_session", partial(open_lacking, "Conv"))
    assert "cuDNN 9 is missing" in nvidia.obstacle.__wrapped__("cuda")


def test_a_gpu_with_the_cpus_runtime_is_told_what_to_install(monkeypatch, small_file, caplog):
    monkeypatch.setattr(nvidia, "driver", object)
    monkeypatch.setattr(nvidia, "find_gpu", lambda: ORIN)
    monkeypatch.setattr(nvidia, "obstacle", nvidia.obstacle.__wrapped__)
    monkeypatch.setattr(ort, "get_available_providers", lambda: [CPU])
    assert open_network(small_file()).provider == "cpu"
    assert 'pip install ".[gpu]" && pip install --force-reinstall' in caplog.text


def test_a_mistyped_provider_gets_a_suggestion(small_file):
    with pytest.raises(EdgeError, match="Did you mean 'cuda'"):
        open_network(small_file(), provider="cdua")


def test_auto_prefers_tensorrt_and_says_that_it_is_building(pretend, small_file, caplog):
    tried = pretend()
    network = open_network(small_file())
    assert (network.provider, network.precision) == ("tensorrt", "fp16")
    assert tried == [Mode("tensorrt", "fp16", cuda_graph=True)]
    assert "Building a TensorRT engine" in caplog.text


def test_cuda_in_fixed_batches_gives_the_cpus_answers(pretend, small_file):
    pretend(obstacle=lambda provider: "missing" * (provider == "tensorrt"))
    network, pixels = open_network(small_file(), batch=3), samples("check", 7, 32)
    assert (network.provider, network.precision) == ("cuda", "fp16")
    reference = open_network(small_file(), provider="cpu").run(pixels)
    assert compare(network.run(pixels), reference).passes("fp16")


def test_one_thread_opens_and_runs_every_session(pretend, small_file, monkeypatch):
    threads, file, pixels = set(), small_file(), samples("check", 2, 32)
    pretend(fault=lambda mode: threads.add(threading.current_thread()))
    run = ort.InferenceSession.run_with_iobinding

    def run_and_note(*arguments):
        threads.add(threading.current_thread())
        run(*arguments)

    monkeypatch.setattr(ort.InferenceSession, "run_with_iobinding", run_and_note)
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda _: open_network(file).run(pixels), range(3)))
    assert len(threads) == 1
    assert all(np.array_equal(each, found[0]) for each in found)


@pytest.mark.parametrize("fault", [None, "nan", "moved"])
def test_that_thread_frees_them_too_even_failed_ones(pretend, small_file, monkeypatch, fault):
    tried, open_pretend, freed_on = pretend(lambda mode: fault), gpu.open_session, []

    def open_and_watch(*arguments, **options):
        session = open_pretend(*arguments, **options)
        weakref.finalize(session, lambda: freed_on.append(threading.current_thread()))
        return session

    monkeypatch.setattr(gpu, "open_session", open_and_watch)
    cycle = [open_network(small_file())]
    cycle.append(cycle)
    del cycle
    gc.collect()
    thread = gpu_thread.call(threading.current_thread)
    assert freed_on == [thread] * len(tried)


def test_the_gpu_serves_a_thread_that_outlives_the_main_one():
    program = """
import threading
from edge.backbone.gpu_thread import call
def late():
    threading.main_thread().join()
    print(call(lambda: "served"), end="")
threading.Thread(target=late).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program], timeout=60) == b"served"


@pytest.mark.parametrize("fault", ["nan", "drift", "stale", "crash", "moved"])
def test_a_fault_in_fp16_steps_down_aloud(pretend, small_file, caplog, fault):
    pretend(lambda mode: fault if mode.precision == "fp16" else None)
    network = open_network(small_file(), provider="tensorrt")
    assert (network.provider, network.precision) == ("tensorrt", "fp32")
    assert "Trying fp32 on TensorRT" in caplog.text


def test_only_auto_may_end_on_the_cpu(pretend, small_file, caplog):
    tried = pretend(lambda mode: "nan")
    assert open_network(small_file()).provider == "cpu"
    assert [mode.provider for mode in tried] == ["tensorrt"] * 3 + ["cuda"] * 3
    assert "Trying the CPU" in caplog.messages[-1]
    with pytest.raises(EdgeError, match="fp32 on CUDA: against the CPU it gave NaN"):
        open_network(small_file(), provider="cuda")


@pytest.mark.parametrize(("precision", "obstacle"), [("int8", None), ("fp32", "cuDNN is missing")])
def test_an_idle_gpu_is_explained(pretend, small_file, caplog, precision, obstacle):
    tried, file = pretend(obstacle=lambda provider: obstacle), small_file(precision=precision)
    assert (open_network(file).provider, tried) == ("cpu", [])
    assert (obstacle or "export it in fp16") in caplog.text
    with pytest.raises(EdgeError, match="--provider cpu"):
        open_network(file, provider="cuda")


def test_an_engine_is_keyed_on_all_that_it_depends_on(monkeypatch):
    usual = ("abc", (1, 154, 154, 3), "fp16")
    folders = [gpu.engine_folder(*usual)]
    assert gpu.engine_folder(*usual) == folders[0]
    for place, other in enumerate(["abd", (8, 154, 154, 3), "fp32"]):
        folders.append(gpu.engine_folder(*usual[:place], other, *usual[place + 1 :]))
    for change in [
        (ort, "__version__", "0.1"),
        (nvidia, "tensorrt_version", lambda: 1),
        (nvidia, "find_gpu", lambda: ORIN),
        (nvidia, "find_gpu", lambda: nvidia.Gpu("Orin", "8.7", 13000)),
    ]:
        monkeypatch.setattr(*change)
        folders.append(gpu.engine_folder(*usual))
    assert len({*folders}) == len(folders)


@pytest.mark.parametrize("provider", nvidia.NAMES)
def test_the_installed_runtime_knows_every_option(provider):
    library = Path(ort.__file__).parent / "capi" / f"libonnxruntime_providers_{provider}.so"
    if not library.is_file():
        pytest.skip("this ONNX Runtime has no such provider")
    content = library.read_bytes()
    _, options = gpu.provider_list(Mode(provider, "fp16"), Path())[0]
    assert [name for name in options if f"{name}\0".encode() not in content] == []


@pytest.mark.parametrize("provider", nvidia.NAMES)
def test_a_real_gpu_agrees_with_int8_on_the_cpu(provider):
    if reason := nvidia.obstacle(provider):
        pytest.skip(reason)
    pixels = samples("check", 8, 154)
    found, on_cpu = (
        open_network("dinov2-s@154", provider=p).run(pixels) for p in (provider, "cpu")
    )
    assert compare(found, on_cpu).passes("int8")
