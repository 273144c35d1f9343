"""Pictures with named boxes, from the COCO, YOLO and VOC folders that labelling tools write."""

from edge.datasets.labelled import Labelled
from edge.datasets.reading import read_dataset

__all__ = ["Labelled", "read_dataset"]
