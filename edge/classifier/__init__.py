"""A memory as one ONNX file: the networks that `predict` runs, joined by the steps between them."""

from edge.classifier.assembly import export_classifier

__all__ = ["export_classifier"]
