import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


def runtimes(requirements, system, machine, release):
    there = {"sys_platform": system, "platform_machine": machine, "platform_release": release}
    wanted = map(Requirement, requirements)
    names = {each.name for each in wanted if not each.marker or each.marker.evaluate(there)}
    return {name.removeprefix("onnxruntime") for name in names if name.startswith("onnxruntime")}


@pytest.mark.parametrize(
    ("machine", "runtime", "with_the_extra"),
    [
        (("linux", "x86_64", "5.10.0-33-amd64"), "", {"-gpu"}),
        (("win32", "AMD64", "11"), "", {"-gpu"}),
        (("darwin", "arm64", "25.1.0"), "", set()),
        (("linux", "aarch64", "6.12.47+rpt-rpi-2712"), "", set()),
        (("linux", "aarch64", "5.10.216-tegra"), "", set()),
        (("linux", "aarch64", "5.15.148-tegra"), "-gpu", set()),
        (("linux", "aarch64", "6.8.12-tegra"), "-gpu", set()),
    ],
)
def test_only_a_jetson_gets_the_gpus_runtime_unasked(machine, runtime, with_the_extra):
    assert runtimes(PROJECT["dependencies"], *machine) == {runtime}
    assert runtimes(PROJECT["optional-dependencies"]["gpu"], *machine) == with_the_extra
