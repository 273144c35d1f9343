import json
import shutil
import subprocess
import sys
import time
from xml.etree import ElementTree

import psutil
import pytest
from click.testing import CliRunner
from filelock import FileLock

from edge.cli import main

TINY = ["--tasks", "5", "--steps", "8", "--runs", "1", "--network", "small", "--preset", "chaos"]


@pytest.fixture
def command(classes, tmp_path):
    pytest.importorskip("torch")

    def run(*words, data=classes, out=tmp_path / "out"):
        words = ["eval", "plasticity", data, "--out", out, "--jobs", 1, *TINY, *words]
        return CliRunner().invoke(main, list(map(str, words)))

    return run


def refusal(result):
    assert result.exit_code in (1, 2) and isinstance(result.exception, SystemExit)
    return result.stderr.splitlines()[-1]


def test_the_table_the_figures_and_the_plots_are_written(command, tmp_path):
    lines = command().stdout.splitlines()
    figures = json.loads(command("--json").stdout)
    assert figures == json.loads((tmp_path / "out" / "results.json").read_text())
    assert len(figures["results"]) == 6 and figures["last"] > 70
    row = next(line for line in lines if line.startswith("G-mixup")).split()
    assert row[1:6] == [f"{accuracy:.3f}" for accuracy in figures["results"][5]["test"]]
    plots = ElementTree.parse(tmp_path / "out" / "chaos.svg")
    assert len(plots.findall(".//{*}polyline")) == 3 * 6
    assert not (tmp_path / "out" / ".thumbnails").exists()


def test_names_stay_text(command, classes, tmp_path):
    data = shutil.copytree(classes, tmp_path / "<i>$title")
    (data / "<script>").mkdir()
    shutil.copy(data / "a" / "0.png", data / "<script>")
    result = command("--treatment", "none", "--report", tmp_path / "page.html", data=data)
    page = (tmp_path / "page.html").read_text()
    assert "no test pictures: 1, such as '<script>'" in result.stderr
    assert "&lt;script&gt;" in page and "&lt;i&gt;$title" in page
    assert "<script" not in page and "<i>" not in page


def test_changed_settings_or_pictures_are_refused_but_moved_ones_resume(command, classes, tmp_path):
    first = command("--treatment", "none")
    assert "--rate 0.001, not 0.5" in refusal(command("--rate", 0.5))
    moved = shutil.copytree(classes, tmp_path / classes.name, copy_function=shutil.copy)
    assert command("--treatment", "none", data=moved).stdout == first.stdout
    shutil.copy(moved / "a" / "0.png", moved / "b" / "0.png")
    assert "other pictures" in refusal(command(data=moved))
    next((tmp_path / "out").glob("*.safetensors")).write_bytes(b"cut")
    assert "is damaged" in refusal(command())


def test_overflow_is_called_divergence(command, tmp_path):
    words = ["--treatment", "none", "--optimiser", "sgd", "--rate", 100, "--l2", 100, "--steps", 20]
    result = command(*words, "--treatment", "l2-init", "--json")
    figures = json.loads(result.stdout, parse_constant=pytest.fail)
    assert figures["results"][1]["runs"][0]["verdict"] == "diverged"
    assert "nan" not in (tmp_path / "out" / "chaos.svg").read_text()


def test_mistakes_get_one_line(command, tmp_path):
    assert "Did you mean 'g-mixup'?" in refusal(command("--treatment", "gmixup"))
    assert "expected a number" in refusal(command("--rate", "nan"))
    assert "does not exist" in refusal(command(data=tmp_path / "nothing"))
    assert "two classes or more" in refusal(command(data=tmp_path))
    assert "no folder" in refusal(command("--report", tmp_path / "nowhere" / "page.html"))
    with FileLock(tmp_path / ".lock"):
        assert "Another experiment" in refusal(command(out=tmp_path))


def ended(process):
    """An orphan stays a zombie where nothing reaps it, as in a container."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_workers_end_with_a_killed_command_and_give_the_same_results(
    command, classes, tmp_path, until
):
    out = tmp_path / "side by side"
    words = ["eval", "plasticity", classes, "--out", out, "--jobs", "2", *TINY, "--runs", "100"]
    with subprocess.Popen([sys.executable, "-m", "edge", *words]) as parent:
        while len(list(out.glob("*.safetensors"))) < 3 and parent.poll() is None:
            time.sleep(0.05)
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert len(children) >= 2
    until(lambda: all(map(ended, children)))
    assert len(list(out.glob("*.safetensors"))) < 6 * 100
    words = ["--treatment", "none", "--runs", 3, "--json"]
    assert json.loads(command(*words, out=out).stdout) == json.loads(command(*words).stdout)


def test_without_torch_the_install_command_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    result = CliRunner().invoke(main, ["eval", "plasticity", str(tmp_path)])
    assert 'pip install ".[export]"' in refusal(result)
