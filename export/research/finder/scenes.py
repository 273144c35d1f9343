"""Composed training scenes for the object finder: cut-outs, arms and people over backdrops."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

SIDE = 240
"""The height of a composed scene, in pixels."""
PALE_SKIN, DARK_SKIN = np.array([235, 190, 170]), np.array([95, 60, 45])


@dataclass(frozen=True)
class Stock:
    """What scenes are made of. Cut-outs are RGBA, backdrops RGB."""

    things: Sequence[np.ndarray]
    people: Sequence[np.ndarray]
    hands: Sequence[np.ndarray]
    backdrops: Sequence[np.ndarray]


def cut_out(picture: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return the part of a picture under a uint8 mask as a tight RGBA cut-out."""
    x, y, width, height = cv2.boundingRect((mask > 127).view(np.uint8))
    return np.dstack([picture, mask])[y : y + height, x : x + width]


def compose(rng: np.random.Generator, stock: Stock) -> tuple[np.ndarray, np.ndarray]:
    """Return an RGB scene and its masks [h, w, 2] of things and of people, from 0 to 1."""
    size = np.array([int(SIDE * rng.choice([1, 1, 1, 4 / 3, 4 / 3, 16 / 9, 3 / 4])), SIDE])
    scene = np.zeros((SIDE, size[0], 5), np.float32)
    scene[..., :3] = _backdrop(rng, _pick(rng, stock.backdrops), size)
    if rng.random() < 0.2:
        centre = size * rng.uniform([0.15, 0.55], [0.85, 0.9])
        _paste(rng, scene, _pick(rng, stock.people), centre, SIDE * rng.uniform(0.8, 1.6), 8, 4)
    for _ in range(rng.choice(4, p=[0.1, 0.78, 0.08, 0.04])):
        length = size.min() * np.exp(rng.uniform(np.log(0.17), np.log(0.95)))
        centre = size / 2 + rng.uniform(-1, 1, 2) * np.maximum(size - 0.8 * length, 0) / 2
        held, behind = rng.random() < 0.3, rng.random() < 0.6
        if held and behind:
            _reach(rng, scene, _pick(rng, stock.hands), centre, length)
        tilt = float(rng.choice([25, 25, 180]))
        _paste(rng, scene, _pick(rng, stock.things), centre, length, tilt, 3)
        if held and not behind:
            _reach(rng, scene, _pick(rng, stock.hands), centre, length)
    return film(rng, scene[..., :3]), scene[..., 3:]


def film(rng: np.random.Generator, picture: np.ndarray) -> np.ndarray:
    """Give a picture a cheap camera's blur, cast, noise and compression."""
    blurred = cv2.GaussianBlur(picture.astype(np.float32), (0, 0), rng.uniform(0.3, 1.3))
    picture = blurred * rng.uniform(0.55, 1.2) * rng.uniform(0.9, 1.1, 3)
    picture += rng.standard_normal(picture.shape, np.float32) * rng.uniform(0, 4)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 98))]
    _, jpeg = cv2.imencode(".jpg", picture.clip(0, 255).astype(np.uint8), quality)
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def _pick(rng: np.random.Generator, pictures: Sequence[np.ndarray]) -> np.ndarray:
    return pictures[int(rng.integers(len(pictures)))][:, :: rng.choice([1, -1])]


def _backdrop(rng: np.random.Generator, photo: np.ndarray, size: np.ndarray) -> np.ndarray:
    whole = np.array(photo.shape[1::-1])
    width, height = (size * (whole / size).min() * min(1, rng.uniform(0.5, 1.3))).astype(int)
    x, y = rng.integers(0, whole - (width, height) + 1)
    return cv2.resize(
        photo[y : y + height, x : x + width], tuple(size), interpolation=cv2.INTER_AREA
    )


def _paste(
    rng: np.random.Generator,
    scene: np.ndarray,
    cutout: np.ndarray,
    centre: np.ndarray,
    length: float,
    tilt: float,
    channel: int,
) -> None:
    """Lay a cut-out over the scene, and mark it in one of the scene's two mask channels."""
    scale = length / max(cutout.shape[:2])
    shape = np.maximum(np.array(cutout.shape[1::-1]) * scale, 2).astype(int)
    cutout = cv2.resize(cutout, shape, interpolation=cv2.INTER_AREA)
    motion = cv2.getRotationMatrix2D(tuple(shape / 2), rng.uniform(-tilt, tilt), 1)
    motion[:, 2] += centre - shape / 2
    placed = cv2.warpAffine(cutout, motion, scene.shape[1::-1]).astype(np.float32)
    colour = placed[..., :3]
    # Washed-out things that hardly stand out are the ones that a finder misses.
    colour += (colour.mean(2, keepdims=True) - colour) * max(0, rng.uniform(-0.6, 0.8))
    colour += (scene[..., :3].mean((0, 1)) - colour) * max(0, rng.uniform(-0.5, 0.5))
    _cover(scene, colour * rng.uniform(0.7, 1.15), placed[..., 3:] / 255, channel)


def _cover(scene: np.ndarray, colour: np.ndarray, alpha: np.ndarray, channel: int) -> None:
    scene *= 1 - alpha
    scene[..., :3] += alpha * colour
    scene[..., channel] += alpha[..., 0]


def _reach(
    rng: np.random.Generator, scene: np.ndarray, hand: np.ndarray, centre: np.ndarray, length: float
) -> None:
    """Draw an arm from outside the scene, with a photographed hand at the edge of a thing."""
    angle = rng.uniform(-0.4, np.pi + 0.4)
    outwards = np.array([np.cos(angle), np.sin(angle)])
    span = length * rng.uniform(0.5, 0.9)
    grip = centre + outwards * length * 0.45
    ends = [tuple((grip + outwards * far).astype(int)) for far in (span * 0.3, 2 * SIDE)]
    arm = np.zeros(scene.shape[:2], np.float32)
    cv2.line(arm, ends[0], ends[1], 1.0, max(2, int(span * 0.42)))
    skin = PALE_SKIN + (DARK_SKIN - PALE_SKIN) * rng.random()
    tone = skin if rng.random() < 0.7 else rng.uniform(20, 200) * rng.uniform(0.6, 1.2, 3)
    shade = cv2.GaussianBlur(arm, (0, 0), span * 0.12)[..., None]
    _cover(scene, tone * (0.2 + 0.85 * shade), arm[..., None], 4)
    _paste(rng, scene, hand, grip, span, 180, 4)
