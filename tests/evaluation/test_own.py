"""A researcher's own learner and backbone, and the product beside them."""

import sys
from functools import partial

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from PIL import Image

from edge import EdgeError
from edge.backbone import open_backbone
from edge.evaluation import Plan, add_card, evaluate
from edge.sources.demo import Scene

MINE = """
class Mine:
    def __init__(self, seed, width=0):
        self.seed = seed
    def learn(self, features, labels):
        assert features.dtype == "float32"
    def predict(self, features):
        return [self.seed] * len(features)
"""


class Mute:
    def __init__(self, answer):
        self.predict = lambda features: answer

    def learn(self, features, labels):
        pass


@pytest.fixture
def network(tmp_path, monkeypatch):
    """Write an ONNX file with no card, whose one operator works on the picture itself."""
    monkeypatch.setattr("edge.evaluation.own_backbone.cache_folder", lambda: tmp_path / "cache")

    def write(shape=("n", 3, "h", "w"), operator="Identity", **attributes):
        pixels = helper.make_tensor_value_info("pixels", TensorProto.FLOAT, shape)
        output = helper.make_tensor_value_info("embedding", TensorProto.FLOAT, None)
        node = helper.make_node(operator, ["pixels"], ["embedding"], **attributes)
        graph = helper.make_graph([node], "own", [pixels], [output])
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=7)
        onnx.save(model, tmp_path / "own.onnx")
        return tmp_path / "own.onnx"

    return write


@pytest.mark.parametrize("learner", ["mine:Mine", "mine.py:Mine"])
def test_own_learner_and_backbone_by_name(tmp_path, make, run, network, monkeypatch, learner):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(MINE)
    words = "--backbone", f"{network()}@32", "--runs", 2, "--width", 64, "--report", "r.html"
    result = run(
        "folders", make.folders(tmp_path / "d"), "--learner", f"{learner},NCM", *words, "--json"
    )
    mine, centres = result.figures["results"]
    assert (mine["learner"], mine["settings"], mine["state_bytes"]) == ("Mine", {"width": 64}, None)
    assert (mine["last"], centres["last"]) == (pytest.approx(33.333), 100)
    assert "ImageNet's mean" in result.stderr


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"learners": "absent:Mine"}, "No module named 'absent'"),
        ({"learners": "edge.learner:Dysen"}, "Did you mean 'Dyson'"),
        ({"learners": Mute(0)}, "Give its class"),
        ({"learners": Mute}, "missing a required argument: 'answer'"),
        ({"learners": [object]}, "has no learn"),
        ({"learners": [partial(Mute, np.zeros((2, 3)))]}, r"gave float64 \[2, 3\]"),
        ({"learners": [partial(Mute, ["ant", "ant"])]}, "of those that learn is given"),
        ({"scenario": "NC"}, "Did you mean 'nc'"),
        ({"runs": 0}, "runs is 0"),
    ],
)
def test_a_mistake_in_a_plan_is_named(tmp_path, make, network, fields, message):
    with pytest.raises(EdgeError, match=message):
        evaluate(Plan("folders", str(make.folders(tmp_path / "d")), backbone=network(), **fields))


@pytest.mark.parametrize("last", [False, True])
def test_a_card_gives_the_network_the_numbers_that_it_expects(tmp_path, network, last):
    own = network([1, 32, 32, 3], "ReduceMean", axes=[1, 2], keepdims=0) if last else network()
    out = add_card(own, tmp_path / "out.onnx", mean=[0.2, 0, 0], std=[1, 0.5, 1])
    backbone = open_backbone(out, provider="cpu")
    assert backbone.networks[0].size == (32 if last else 224)
    features = backbone.embed([np.full((40, 40, 3), (255, 51, 102), np.uint8)])
    np.testing.assert_allclose(features, [[0.8, 0.4, 0.4]], atol=1e-3)


def test_a_network_that_is_no_backbone_is_refused(tmp_path, network):
    for arguments, message in [
        ({"shape": ["n", 10]}, "Expected one input of pictures"),
        ({"shape": [8, 3, 32, 32]}, r"does not run on float32 \[1, 3, 32, 32\]"),
        ({"operator": "ReduceMean", "axes": [1], "keepdims": 0}, "tokens pooled"),
    ]:
        with pytest.raises(EdgeError, match=message):
            add_card(network(**arguments), tmp_path / "out.onnx")


def test_the_product_runs_beside_a_learner(tmp_path, make, run):
    scene = Scene()
    for thing, start in (1, 1), (6, 13):
        for session, times in (1, [0, 0.5, 1, 1.5, 2, 2.5]), (3, [6]):
            for number, seconds in enumerate(times):
                path = tmp_path / make.frame(session, thing, number)
                path.parent.mkdir(parents=True, exist_ok=True)
                Image.fromarray(scene.at(start + seconds)).resize((256, 192)).save(path)
    words = "--every", 2, "--backbone", "default", "--json", "--report", tmp_path / "r.html"
    figures = run("core50", tmp_path, "--learner", "product,ncm", *words).figures
    assert (figures["learner"], figures["last"], figures["average"]) == ("product", 100, None)
    assert (figures["right"] + figures["silent"], figures["wrong"]) == (100, 0)
    assert "product, every 2" in (tmp_path / "r.html").read_text("utf-8")
