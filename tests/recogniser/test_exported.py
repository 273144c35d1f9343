"""An exported classifier beside `predict`, on real weights and composed pictures."""

import json

import onnx
import pytest
from scenes import AWAY, HOME, clip, holds, show

from edge import Recogniser
from edge.backbone.sessions import open_session
from edge.classifier import export_classifier


def exported(memory, out, **options):
    names = export_classifier(memory, out, **options)
    session = open_session(out, batch=None)
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == names

    def ask(picture):
        (scores,), (label,), (box,) = session.run(None, {"picture": picture[None].copy()})
        return [*names, None][label], scores.max(), box

    return ask


def test_it_answers_as_predict_does(knows_two, path, tmp_path):
    knows_two.correct('é "ball"', show("ball"), (200, 120, 440, 360))
    ask = exported(path, tmp_path / "out.onnx")
    for picture in (show("mug", AWAY), show("ball"), HOME[:1, :3]):
        expected, (label, score, _) = knows_two.predict(picture), ask(picture)
        assert (label, score) == (expected.label, pytest.approx(expected.score, abs=0.05))


def test_it_searches_when_the_subject_is_a_stranger(knows_two, path, tmp_path):
    picture = show("mug", show("vase", at=(400, 240), size=400), (230, 330), 170)
    assert knows_two.judge(picture, ["mug", "bottle"]).label is None
    label, _, box = exported(path, tmp_path / "out.onnx")(picture)
    assert label == "mug"
    assert holds(box, (230, 330))


def test_another_backbone_and_learner_in_fp32_with_standard_operators(tmp_path):
    recogniser = Recogniser(tmp_path / "memory.edge", backbone="resnet18", learner="slda")
    for name in ("mug", "bottle"):
        recogniser.teach(name, clip(name, frames=4))
    ask = exported(recogniser.memory.path, tmp_path / "out.onnx", precision="fp32")
    model = onnx.load(tmp_path / "out.onnx")
    assert [opset.domain for opset in model.opset_import] == [""]
    onnx.checker.check_model(model)
    label, _, box = ask(show("bottle"))
    assert label == "bottle"
    assert holds(box, (320, 240))
