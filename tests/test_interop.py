import sys
from types import SimpleNamespace

import pytest

from edge import EdgeError
from edge.interop import to_supervision
from edge.results import Detection, Prediction

TWO = Prediction(
    objects=(Detection("nut", 0.5, (1, 2, 3, 4), 7), Detection("bolt", 0.25, (5, 6, 7, 8), 9))
)


@pytest.fixture(autouse=True)
def supervision(monkeypatch):
    """The real package where it is installed, and else only the fields that it is given."""
    try:
        import supervision  # noqa: F401
    except ImportError:
        monkeypatch.setitem(sys.modules, "supervision", SimpleNamespace(Detections=SimpleNamespace))


def test_objects_become_detections():
    found = to_supervision(TWO, ["washer", "bolt", "nut"])
    assert found.xyxy.tolist() == [[1, 2, 3, 4], [5, 6, 7, 8]]
    columns = found.confidence, found.class_id, found.tracker_id, found.data["class_name"]
    assert [it.tolist() for it in columns] == [[0.5, 0.25], [2, 1], [7, 9], ["nut", "bolt"]]
    assert to_supervision(Prediction()).xyxy.shape == (0, 4)
    assert to_supervision(Prediction(objects=(Detection("a", 1, (0, 0, 1, 1)),))).tracker_id is None


def test_a_lack_is_named(monkeypatch):
    with pytest.raises(EdgeError, match='"nut" is in the prediction'):
        to_supervision(TWO, ["bolt"])
    monkeypatch.setitem(sys.modules, "supervision", None)
    with pytest.raises(EdgeError, match="pip install supervision"):
        to_supervision(TWO)
