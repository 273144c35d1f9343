"""Measure a learner of your own on CoRe50, beside a built-in one.

Run: python own_learner.py DIR [BACKBONE], where BACKBONE is a built-in name or your ONNX file.
"""

import sys

import numpy as np

from edge.evaluation import Plan, evaluate


class MeanDirection:
    """Keeps the sum of each class's features, and answers by the cosine."""

    def __init__(self):
        self.sums = {}

    def learn(self, features, labels):
        for row, label in zip(features, labels, strict=True):
            self.sums[label] = self.sums.get(label, 0) + row

    def predict(self, features):
        directions = np.array([total / np.linalg.norm(total) for total in self.sums.values()])
        return np.array(list(self.sums))[(features @ directions.T).argmax(axis=1)]


backbone = sys.argv[2] if len(sys.argv) > 2 else "resnet18@128"
plan = Plan("core50", sys.argv[1], learners=[MeanDirection, "dyson"], backbone=backbone, runs=2)
for result in evaluate(plan).results:
    print(f"{result.learner}: {result.figures()['last']:.1f}% at the end")
