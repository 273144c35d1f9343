"""Which taught class a candidate is, and how surely."""

from edge.score.classifier import Classifier
from edge.score.knowledge import Knowledge

__all__ = ["Classifier", "Knowledge"]
