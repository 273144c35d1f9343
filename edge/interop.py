"""Predictions in the forms of other libraries, none of which edge-learn needs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from edge.errors import EdgeError
from edge.results import Prediction


def to_supervision(prediction: Prediction, names: Sequence[str] | None = None) -> Any:
    """Return a prediction's objects as `supervision.Detections`.

    `class_id` is a place in `names`, or else among this prediction's own names, sorted. Pass
    every class's name to keep the numbers, and so the colours, the same from frame to frame.
    """
    try:
        import supervision
    except ImportError:
        raise EdgeError("This needs the supervision package: pip install supervision.") from None

    objects = prediction.objects
    labels, tracks = [each.label for each in objects], [each.track for each in objects]
    names = sorted(set(labels)) if names is None else list(names)
    if strangers := set(labels) - set(names):
        raise EdgeError(f'"{min(strangers)}" is in the prediction, and not among the names given.')
    return supervision.Detections(
        xyxy=np.array([each.box for each in objects], np.float32).reshape(-1, 4),
        confidence=np.array([each.score for each in objects], np.float32),
        class_id=np.array([names.index(label) for label in labels], int),
        tracker_id=None if None in tracks else np.array(tracks, int),
        data={"class_name": np.array(labels, str)},
    )
