"""A small picture of a case that went wrong."""

import io

import numpy as np
from PIL import Image, ImageOps

from edge.draw.overlay import LINE, RIGHT, WRONG, Canvas
from edge.sources import Frame
from edge.trial.cases import Case, Named

SUBJECT_SIDE, SCENE_SIDE = 320, 720
TEXT_SIZE = 18
"""Pixels. The report shows its pictures at about two thirds of their size."""


def picture_of(frame: Frame, case: Case) -> bytes:
    """Return a JPEG with right answers in green, wrong ones in red and misses in yellow."""
    side = SUBJECT_SIDE if isinstance(case, Named) else SCENE_SIDE
    small = ImageOps.contain(Image.fromarray(frame.rgb), (side, side))
    canvas, answer = Canvas(np.asarray(small), frame.size, TEXT_SIZE), case.prediction
    if not isinstance(case, Named):
        outcome = case.outcome
        for truth in outcome.missed:
            canvas.box(canvas.scaled(truth.box), LINE, truth.label, below=True)
        for answers, colour in (outcome.found, RIGHT), (outcome.false, WRONG):
            for each in answers:
                canvas.box(canvas.scaled(each.box), colour, f"{each.label}  {each.score:.0%}")
    elif answer.box:
        colour, text = (WRONG, answer.label) if answer.label else (LINE, "unknown")
        canvas.box(canvas.scaled(answer.box), colour, text)
    jpeg = io.BytesIO()
    Image.fromarray(canvas.finished()).save(jpeg, "JPEG", quality=80)
    return jpeg.getvalue()
