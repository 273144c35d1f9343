import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize("extra", [[], PROJECT["optional-dependencies"]["gpu"]])
@pytest.mark.parametrize(
    ("system", "machine", "release", "runtime"),
    [
        ("linux", "x86_64", "5.10.0-33-amd64", "onnxruntime-gpu"),
        ("win32", "AMD64", "11", "onnxruntime-gpu"),
        ("darwin", "arm64", "25.1.0", "onnxruntime"),
        ("linux", "aarch64", "6.12.47+rpt-rpi-2712", "onnxruntime"),
        ("linux", "aarch64", "5.10.216-tegra", "onnxruntime"),
        ("linux", "aarch64", "5.15.148-tegra", "onnxruntime-gpu"),
        ("linux", "aarch64", "6.8.12-tegra", "onnxruntime-gpu"),
    ],
)
def test_each_machine_gets_one_runtime(system, machine, release, runtime, extra):
    there = {"sys_platform": system, "platform_machine": machine, "platform_release": release}
    wanted = map(Requirement, PROJECT["dependencies"] + extra)
    names = {each.name for each in wanted if not each.marker or each.marker.evaluate(there)}
    assert {name for name in names if name.startswith("onnxruntime")} == {runtime}
