from types import SimpleNamespace

import pytest

from edge.results import Prediction


class Lamp:
    """In place of the networks: a bright crop is "on", a dark one "off", and a grey one neither."""

    def __init__(self):
        self.caution, self.judged, self.sure = 0.5, 0, 0.9
        self.learn("on", "off", "bolt", "nut")

    def learn(self, *names):
        self.classifier = SimpleNamespace(names=names)

    def judge(self, crop, among):
        self.judged += 1
        best, score = "on" if crop.mean() > 128 else "off", self.sure
        if abs(crop.mean() - 128) < 20 or best not in self.classifier.names:
            return Prediction()
        label = best if score >= self.caution else None
        return Prediction(label, best, score, ranking=((best, score),))


@pytest.fixture
def lamp():
    return Lamp()
