"""Where a correction, or a "not this", outranks the lessons: on the views that it was shown."""

import numpy as np

from edge.score.knowledge import Knowledge
from edge.views import COLOUR, OBJECT, SCENE, VIEWS

SAME_VIEW = 0.8
"""The least cosine at which one applies."""
JITTER = 0.005
"""Added to distances, 1 - cosine, before they are compared: no two frames are ever quite alike."""
NEARER = 0.7
"""A correction rules at this share of the nearest lesson's distance. Lookalikes lie beyond it."""
TIE = 2.5
"""Corrections whose distances from a candidate are within this factor are about the same view."""
DENIED = 0.9
"""The cosine from which a "not this" holds even against a lesson that lies nearer."""
RULED = 0.95
"""The least score of a class whose correction rules."""


def nearness(known: Knowledge, cosines: np.ndarray) -> np.ndarray:
    """Turn cosines [n, L, views] into one for each look [n, L].

    It is the lowest of the object's, the colour's and, for a correction that has it, the scene's.
    """
    objects, colours, scenes = (cosines[..., VIEWS.index(v)] for v in (OBJECT, COLOUR, SCENE))
    return np.fmin(np.fmin(objects, (1 + colours) / 2), np.where(known.lessons, 1, scenes))


def ruling(known: Knowledge, near: np.ndarray, allowed: np.ndarray) -> int | None:
    """Return the place of the latest correction that was made on this very view, if any."""
    places = known.corrections[allowed[known.corrections]]
    if not len(places):
        return None
    distances = 1 - near + JITTER
    own, lesson = distances[places], distances[known.lessons & allowed].min(initial=2)
    claims = (own <= np.maximum(known.reaches[places], NEARER * lesson)) & (
        near[places] >= SAME_VIEW
    )
    claims &= ~np.isin(known.owners[places], list(denied(known, near)))
    claims &= own <= TIE * own[claims].min(initial=2)
    return int(places[claims.argmax()]) if claims.any() else None


def denied(known: Knowledge, near: np.ndarray) -> set[int]:
    """Return the classes with a "not this" that is nearer than all that they were taught."""
    if not len(known.denials):
        return set()
    taught = np.where(known.lessons, near.clip(max=DENIED), near)
    taught[known.denials] = -1
    owners, own = known.owners[known.denials], near[known.denials]
    return set(owners[own >= np.maximum.reduceat(taught, known.starts)[owners]].tolist())
