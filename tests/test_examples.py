import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def example(tmp_path):
    def run(name, *words):
        return subprocess.check_output(
            [sys.executable, EXAMPLES / name, *words],
            cwd=tmp_path,
            env={**os.environ, "no_proxy": "127.0.0.1," + os.environ.get("no_proxy", "")},
            text=True,
            timeout=300,
        )

    return run


def test_five_lines(example):
    assert example("five_lines.py") == "mug\nNone\n"


def test_teach_over_http(example, tmp_path):
    live = [sys.executable, "-m", "edge", "--camera", "demo", "--port", "0", "--no-browser"]
    live += ["--memory", tmp_path / "live.edge"]
    with subprocess.Popen(live, stdout=subprocess.PIPE, text=True) as server:
        try:
            printed = example("teach_over_http.py", "mug", server.stdout.readline().split()[-1])
        finally:
            server.terminate()
    assert "It sees mug at [" in printed


def test_own_learner(example, tmp_path):
    for session, thing in itertools.product((1, 3), (1, 6)):
        colour = (200, 30 * session, 0) if thing == 1 else (0, 30 * session, 200)
        Image.new("RGB", (32, 32), colour).save(tmp_path / f"C_{session:02}_{thing:02}_000.png")
    printed = example("own_learner.py", tmp_path)
    assert printed == "MeanDirection: 100.0% at the end\ndyson: 100.0% at the end\n"
