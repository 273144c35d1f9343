"""Composed pictures: drawn props pasted into two rooms."""

import cv2
import numpy as np

from edge.sources.demo import Scene
from edge.sources.props import make_props

PROPS = dict(zip(["mug", "bottle", "ball", "vase"], make_props(), strict=True))
HOME = Scene().at(11)
AWAY = np.ascontiguousarray(HOME[::-1, ::-1, ::-1])


def show(name, room=HOME, at=(320, 240), size=280, turn=0.1):
    sprite = cv2.resize(PROPS[name].draw(turn), (size, size), interpolation=cv2.INTER_AREA)
    picture, (left, top) = room.copy(), np.subtract(at, size // 2)
    behind = picture[top : top + size, left : left + size]
    behind[:] = (behind * (1 - sprite[..., 3:]) + sprite[..., :3]).clip(0, 255)
    return picture


def clip(name, room=HOME, frames=10):
    return [show(name, room, (280 + 9 * n, 240), turn=n / frames) for n in range(frames)]


def near(name, step, **placing):
    """One view, as a hand holds it."""
    return show(name, at=(320 + 3 * step, 240 - 2 * step), **placing)


def holds(box, point):
    return box[0] < point[0] < box[2] and box[1] < point[1] < box[3]
