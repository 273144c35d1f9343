"""The demo's objects: painted solids of revolution, which can be drawn from any side."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE = 256
"""Pixels along each side of a drawn object's square."""
ROUND = 720
"""Pixels of paint once around an object."""

Colour = tuple[int, int, int]
type Floats = NDArray[np.float32]


class Prop:
    """An object with `radii` [SIDE] in pixels, top to bottom, wrapped in `paint` [SIDE, ROUND]."""

    def __init__(self, radii: np.ndarray, paint: np.ndarray, gloss: float, handle: bool = False):
        rows, columns = np.mgrid[:SIDE, :SIDE].astype(np.float32)
        radius = np.maximum(radii, 1e-3)[:, None]
        across = columns - SIDE / 2
        sine = np.clip(across / radius, -1, 1)
        cosine = np.sqrt(1 - sine**2)
        self._longitude = (np.arcsin(sine) * ROUND / (2 * np.pi)).astype(np.float32)
        self._rows = (rows - 0.1 * radius * (cosine - 0.5)).clip(0, SIDE - 1).astype(np.float32)
        grain = np.random.default_rng(0).normal(0, 4, (SIDE, ROUND, 1))
        self._paint = np.clip(paint + grain, 0, 255).astype(np.uint8)

        slope = np.broadcast_to(np.gradient(radii).clip(-4, 4)[:, None], sine.shape)
        normals = np.dstack([sine, -slope, cosine])
        alpha = np.clip(radius - np.abs(across), 0, 1) * (radius > 1)
        if handle:
            out, down = across - radii[SIDE // 2], rows - SIDE / 2
            distance = np.hypot(out, 0.8 * down) + 1e-3
            tube = np.clip((distance - 36) / 11, -1, 1)
            ring = np.clip(11 * (1 - np.abs(tube)), 0, 1) * (out > -8)
            bent = np.dstack([tube * out / distance, tube * down / distance, np.sqrt(1 - tube**2)])
            outside = (alpha < 0.5) & (ring > 0)
            normals[outside], self._rows[outside] = bent[outside], 0
            alpha = np.maximum(alpha, ring)
        normals /= np.linalg.norm(normals, axis=2, keepdims=True)
        diffuse = 0.42 + 0.68 * np.clip(normals @ [-0.45, -0.35, 0.82], 0, 1)
        glint = 255 * gloss * np.clip(normals @ [-0.36, -0.14, 0.922], 0, 1) ** 50
        self._shade = np.dstack([diffuse * alpha] * 3).astype(np.float32)
        self._light = np.dstack([glint * alpha] * 3 + [alpha]).astype(np.float32)

    def draw(self, turns: float) -> Floats:
        """Return [SIDE, SIDE, 4]: RGB from 0 to 255, already multiplied by an alpha from 0 to 1."""
        longitude = self._longitude + np.float32(turns % 1 * ROUND)
        paint = cv2.remap(
            self._paint, longitude, self._rows, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP
        )
        sprite = self._light.copy()
        sprite[..., :3] += paint * self._shade
        return sprite


def make_props() -> list[Prop]:
    return [_mug(), _bottle(), _ball(), _vase()]


def _outline(rows: Sequence[int], radii: Sequence[int], softness: float) -> np.ndarray:
    sharp = np.interp(np.arange(SIDE), rows, radii)
    soft = cv2.GaussianBlur(sharp[:, None], (1, 0), 0.1, sigmaY=softness)[:, 0]
    return soft * (np.arange(SIDE) >= rows[0]) * (np.arange(SIDE) <= rows[-1])


def _painted(base: Colour, *bands: tuple[int, int, Colour]) -> np.ndarray:
    paint = np.full((SIDE, ROUND, 3), base, np.uint8)
    for top, bottom, colour in bands:
        paint[top:bottom] = colour
    return paint


def _mug() -> Prop:
    cream = (248, 240, 226)
    paint = _painted((206, 48, 44), (40, 52, cream), (204, 216, (150, 30, 30)))
    for line, y in enumerate(range(76, 200, 35)):
        for x in range(30 * (line % 2), ROUND + 1, 60):
            cv2.ellipse(paint, (x, y), (14, 10), 0, 0, 360, cream, -1, cv2.LINE_AA)
    return Prop(_outline([44, 52, 190, 212], [79, 76, 72, 60], 3), paint, 0.55, handle=True)


def _bottle() -> Prop:
    gold = (226, 180, 70)
    label = (122, 212, gold), (127, 207, (246, 238, 214))
    paint = _painted((26, 122, 70), (0, 30, gold), *label)
    for x in range(0, ROUND, ROUND // 3):
        cv2.ellipse(paint, (x + 110, 148), (40, 14), 0, 0, 360, (122, 184, 48), -1, cv2.LINE_AA)
        word = cv2.FONT_HERSHEY_DUPLEX, 1, (24, 84, 52), 2, cv2.LINE_AA
        lettering = cv2.putText(paint[168:204, :90].copy(), "LIME", (10, 28), *word)
        paint[168:204, x + 20 : x + 200] = cv2.resize(lettering, (180, 36))
    rows, radii = [4, 26, 30, 66, 108, 242, 251], [17, 17, 14, 17, 45, 45, 38]
    return Prop(_outline(rows, radii, 4), paint, 0.7)


def _ball() -> Prop:
    white = (246, 246, 242)
    panels = np.array([(250, 196, 30), white, (30, 110, 220), white, (240, 96, 40), white])
    paint = np.tile(np.repeat(panels, ROUND // len(panels), axis=0), (SIDE, 1, 1))
    paint[:40] = paint[216:] = white
    radii = np.sqrt(np.maximum(96**2 - (np.arange(SIDE) - SIDE / 2) ** 2, 0))
    return Prop(radii, paint, 0.45)


def _vase() -> Prop:
    cobalt = (32, 62, 150)
    paint = _painted((238, 241, 246), (0, 26, cobalt), (66, 74, cobalt), (214, SIDE, cobalt))
    for x in range(0, ROUND + 1, 120):
        for angle in range(0, 180, 45):
            cv2.ellipse(paint, (x, 142), (44, 8), angle, 0, 360, cobalt, -1, cv2.LINE_AA)
        cv2.circle(paint, (x, 142), 10, (232, 186, 70), -1, cv2.LINE_AA)
        for y in (96, 190):
            cv2.ellipse(paint, (x + 60, y), (16, 8), 0, 0, 360, cobalt, -1, cv2.LINE_AA)
    rows, radii = [12, 44, 66, 110, 150, 228, 244], [46, 24, 28, 76, 80, 38, 46]
    return Prop(_outline(rows, radii, 9), paint, 0.4)
