"""A composed scene for trying the program with no camera: objects in a drawn room."""

import itertools
import math
from collections.abc import Iterator

import cv2
import numpy as np

from edge.sources.frame import Frame, Rgb
from edge.sources.props import SIDE, Prop, make_props

WIDTH, HEIGHT, RATE = 640, 480, 20
SHOWN_SECONDS, EMPTY_SECONDS = 10, 2
_TABLE = 340
_SHADOW = np.array([[1.0, 0, 12], [0, 1, 10]])
_WINDOW = 340
"""Side of the square that holds an object at any tilt, and its shadow."""


class Scene:
    """The mug, the bottle, the ball, the vase and then all four, with empty spells between."""

    def __init__(self) -> None:
        self._room = _room()
        self._props = make_props()

    def at(self, seconds: float) -> Rgb:
        turn, shown = divmod(seconds, SHOWN_SECONDS + EMPTY_SECONDS)
        picture = self._room.copy()
        if shown >= SHOWN_SECONDS:
            return picture
        # The first object is in view from the start.
        rising = max(0, 1 - shown / 0.4) if seconds > SHOWN_SECONDS else 0
        sinking = max(0, 1 - (SHOWN_SECONDS - shown) / 0.4)
        away, turn = 400 * max(rising, sinking) ** 2, turn % (len(self._props) + 1)
        if turn < len(self._props):
            x = WIDTH / 2 + 135 * math.sin(1.1 * seconds)
            y = 245 + 45 * math.sin(1.7 * seconds) + away
            _draw(picture, self._props[int(turn)], x, y, 1, seconds)
            return picture
        for place, prop in enumerate(self._props):
            own = seconds + 2 * place
            x = 88 + 156 * place + 8 * math.sin(1.1 * own)
            _draw(picture, prop, x, 300 + 25 * math.sin(0.9 * own) + away, 0.62, own)
        return picture


def _draw(picture: Rgb, prop: Prop, x: float, y: float, size: float, seconds: float) -> None:
    corner = np.array([int(x), int(y)]) - _WINDOW // 2
    (left, top), (right, bottom) = corner.clip(0), corner + _WINDOW
    behind = picture[top:bottom, left:right]
    if not behind.size:
        return
    tilt, scale = 14 * math.sin(1.3 * seconds), size * (1 + 0.08 * math.sin(0.8 * seconds))
    pose = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), tilt, scale)
    shift = np.array([x % 1, y % 1]) + (_WINDOW - SIDE) / 2 + corner.clip(None, 0)
    pose = np.column_stack([pose[:, :2], pose[:, 2] + shift])
    *colours, alpha = cv2.split(cv2.warpAffine(prop.draw(seconds / 7), pose, behind.shape[1::-1]))
    shadow = cv2.blur(cv2.warpAffine(alpha, _SHADOW, (0, 0)), (21, 21))
    through = cv2.merge([(1 - alpha) * (1 - 0.22 * shadow)] * 3)
    behind[:] = cv2.convertScaleAbs(behind * through + cv2.merge(colours))


def frames() -> Iterator[tuple[Frame, float]]:
    """Yield frames for ever, each with the seconds since the one before."""
    scene = Scene()
    for index in itertools.count():
        yield Frame(scene.at(index / RATE), (WIDTH, HEIGHT)), 1 / RATE


def _room() -> Rgb:
    rng = np.random.default_rng(0)
    room = np.full((HEIGHT, WIDTH, 3), (214, 212, 203), np.uint8)

    def block(x0: int, y0: int, x1: int, y1: int, colour: tuple[int, int, int]) -> None:
        room[y0 + 4 : y1 + 5, x0 + 4 : x1 + 5] = room[y0 + 4 : y1 + 5, x0 + 4 : x1 + 5] * 0.85
        room[y0:y1, x0:x1] = colour

    block(0, 236, WIDTH, 243, (232, 230, 222))
    room[243:_TABLE] = (150, 168, 166)
    room[243:_TABLE, 20::40] = room[243:_TABLE, 21::40] = (132, 150, 149)
    block(30, 26, 190, 200, (244, 243, 238))
    sky = np.linspace((168, 200, 228), (232, 238, 236), 154)[:, None]
    room[36:190, 40:106] = room[36:190, 114:180] = sky
    room[110:116, 40:180] = (244, 243, 238)
    block(430, 130, 622, 139, (150, 112, 78))
    x = 446
    while x < 590:
        width, muted = int(rng.integers(11, 22)), rng.integers(95, 150) + rng.integers(-25, 35, 3)
        top = 130 - int(rng.integers(50, 76))
        room[top:130, x : x + width] = muted
        room[top + 10 : top + 14, x + 2 : x + width - 2] = (222, 214, 196)
        x += width + 1

    streaks = cv2.resize(
        rng.normal(0, 1, (60, 5)), (WIDTH, HEIGHT - _TABLE), None, 0, 0, cv2.INTER_CUBIC
    )
    room[_TABLE:] = (1 + 0.05 * streaks[..., None]) * (190, 150, 108)
    room[_TABLE - 3 : _TABLE + 1] = room[_TABLE - 3 : _TABLE + 1] * 0.75

    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    light = 1.05 - 0.3 * ((columns / WIDTH - 0.35) ** 2 + (rows / HEIGHT - 0.35) ** 2)
    lit = cv2.GaussianBlur(room, (0, 0), 1.3) * light[..., None] + rng.normal(0, 1.5, room.shape)
    return lit.clip(0, 255).astype(np.uint8)
