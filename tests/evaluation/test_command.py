"""`edge-learn eval`, from pictures to report."""

import base64
import io
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.texts.append(data)


def test_json_is_one_object_with_every_learner(tmp_path, make, run):
    words = "--learner", "all", "--width", 256, "--runs", 2, "--json"
    result = run("folders", make.folders(tmp_path), *words)
    figures = result.figures
    assert (figures["last"], figures["average"], figures["runs"]) == (100, 100, 2)
    assert [(r["learner"], r["settings"]) for r in figures["results"]] == [
        ("dyson", {"width": 256}),
        *((name, {}) for name in ("dyson-sgd", "ncm", "slda", "knn")),
    ]
    assert np.shape(figures["results"][1]["curves"]) == (2, 3)


def test_swapped_test_labels_score_as_wrong(tmp_path, make, run):
    make.folders(tmp_path, ["ant", "bee", "cow"], [("train", 5)])
    make.folders(tmp_path, ["bee", "ant", "cow"], [("test", 2)])
    figures = run("folders", tmp_path, "--json", "--report", tmp_path / "r.html").figures
    assert figures["last"] == pytest.approx(100 / 3, abs=0.01)
    (link,) = Page(tmp_path / "r.html").links
    matrix = Image.open(io.BytesIO(base64.b64decode(link.partition(",")[2]))).convert("L")
    assert np.argmin(matrix, axis=1).tolist() == [1, 0, 2]


def test_a_partial_set_is_scored_and_called_not_comparable(tmp_path, make, run):
    report = tmp_path / "report.html"
    result = run("core50", make.core50(tmp_path), "--learner", "dyson,ncm", "--report", report)
    assert result.exit_code == 0
    assert "not comparable" in result.stderr
    assert "61.3" in result.stdout and "100.0 ± 0.0" in result.stdout
    page = Page(report)
    assert "61.3" in page.texts and "not comparable" in "".join(page.texts)
    assert page.tags.count("polyline") == 2


def test_the_report_loads_nothing_and_names_stay_text(tmp_path, make, run):
    root = make.folders(tmp_path / "$x &amp;", ["a&lt;b", "$title"])
    result = run("folders", root, "--step", 9, "--report", tmp_path / "r.html")
    assert result.exit_code == 0 and "edge-learn test DIR" in result.stdout
    page = Page(tmp_path / "r.html")
    assert {"a&lt;b", "$title", "$x &amp;"} <= set(page.texts)
    assert "script" not in page.tags
    assert [link[:5] for link in page.links] == ["data:"]


def test_the_real_frames_run_in_every_built_scenario(data, run, tmp_path):
    report = tmp_path / "r.html"
    for scenario in "NI", "nc", "nic":
        words = "--scenario", scenario, "--runs", 2, "--json", "--report", report
        result = run("core50", data / "core50", *words)
        assert result.figures["protocol"] == scenario.lower()
        assert not result.figures["comparable"]
        assert "nan" not in result.stdout.lower() and ",nan" not in report.read_text("utf-8")


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--learner", "dyson-sdg"], "Did you mean 'dyson-sgd'"),
        (["--learner", "ncm", "--width", 64], "--width is a setting of dyson"),
        (["--as-printed"], "--as-printed is a setting of dyson-sgd"),
        (["--width", 10**6], "width from 0 to"),
        (["--step", "0"], "number of classes"),
        (["--step", 2, "--scenario", "nc"], "only one"),
        (["--step", "gaussian", "--epochs", 2], "Drop --epochs"),
        (["--scenario", "NICv2-391"], "Only CoRe50"),
        (["--report", "absent/r.html"], "no folder absent"),
        (["--backbone", "resnet19"], "resnet19"),
    ],
)
def test_mistakes_stop_it_before_any_embedding(
    tmp_path, make, run, feature_cache, arguments, message
):
    result = run("folders", make.folders(tmp_path), *arguments)
    assert result.exit_code != 0 and not result.stdout
    assert message in result.stderr.splitlines()[-1]
    assert not feature_cache.exists()
