import json

import pytest


def test_bench_accounts_for_every_stage_and_leaves_the_memory_alone(run, memory, shots):
    before = memory.read_bytes()
    for video in ([], [shots / "mug.avi"]):
        figures = json.loads(run("bench", *video, "--frames", 14, "--json").stdout)
        assert list(figures["stages_ms"]) == ["decode", "find", "embed", "decide", "draw"]
        assert min(figures["stages_ms"].values()) > 0
        assert figures["fps"] == pytest.approx(1000 / sum(figures["stages_ms"].values()), abs=0.2)
    assert memory.read_bytes() == before


def test_bench_refuses_an_empty_memory(refused):
    assert "knows no class" in refused("bench")


def test_doctor_passes_a_working_machine(run, memory):
    result = run("doctor", "--camera", "demo")
    assert result.exit_code == 0
    for text in ("ok      memory: 2 names", "ok      cpu: dinov2-s", "gives 640 x 480"):
        assert text in result.stdout


def test_doctor_finds_a_gpu_runtime_that_was_overwritten(run, monkeypatch, tmp_path):
    (tmp_path / "onnxruntime_gpu-1.32.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CPUExecutionProvider"])
    assert "FAILED  ONNX Runtime: onnxruntime has overwritten" in run("doctor").stdout


def test_doctor_names_every_failure(run, memory, tmp_path):
    memory.write_bytes(memory.read_bytes()[:10_000])
    result = run("doctor", "--camera", tmp_path / "missing.mp4")
    assert result.exit_code == 1
    failures = [line.split(":")[0] for line in result.stdout.splitlines() if "FAILED" in line]
    assert failures == ["FAILED  memory", "FAILED  camera"]
