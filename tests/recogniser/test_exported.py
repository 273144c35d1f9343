"""An exported classifier beside `predict`, on real weights and composed pictures."""

import json

import cv2
import onnx
import onnxruntime as ort
import pytest
from scenes import AWAY, HOME, clip, show

from edge import Recogniser
from edge.classifier import export_classifier


@pytest.mark.parametrize(
    "choice",
    [{}, {"learner": "slda"}, {"width": 256, "backbone": "resnet18"}],
)
def test_an_exported_classifier_answers_as_predict_does(tmp_path, choice):
    recogniser = Recogniser(tmp_path / "memory.edge", **choice)
    recogniser.teach("mug", clip("mug", frames=5))
    recogniser.teach("bottle", show("bottle", size=460))
    recogniser.teach("room", [AWAY])
    recogniser.correct('é "ball"', show("ball"))
    names = export_classifier(recogniser.memory.path, tmp_path / "out.onnx")
    session = ort.InferenceSession(tmp_path / "out.onnx", providers=["CPUExecutionProvider"])
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == names
    two = show("mug", show("vase", at=(450, 240), size=330), (120, 300), 200)
    large = cv2.resize(show("bottle", AWAY, (90, 90), 150), (1300, 900))
    for picture in (
        show("ball"),
        show("bottle", size=440),
        two,
        large,
        AWAY,
        0 * HOME,
        HOME[:1, :3],
    ):
        expected = recogniser.predict(picture)
        (scores,), (label,), (box,) = session.run(None, {"picture": picture[None].copy()})
        assert dict(zip(names, scores, strict=True)) == pytest.approx(
            dict(expected.ranking), abs=0.02
        )
        assert (names[scores.argmax()], [*names, None][label]) == (expected.best, expected.label)
        assert tuple(box) == (expected.box or (-1,) * 4)


def test_a_classifier_in_fp32_has_standard_operators_only(knows_two, path, tmp_path):
    export_classifier(path, tmp_path / "out.onnx", precision="fp32")
    assert [opset.domain for opset in onnx.load(tmp_path / "out.onnx").opset_import] == [""]
    onnx.checker.check_model(tmp_path / "out.onnx")
    session = ort.InferenceSession(tmp_path / "out.onnx", providers=["CPUExecutionProvider"])
    assert session.run(["label"], {"picture": show("mug", AWAY)[None]})[0].tolist() == [1]
