"""Composes training scenes: photographs, alone or four together, with objects pasted on.

The pasted objects come scattered, in heaps and rows of one kind, and tiny, since photographs have
few of those and their labels miss most.
"""

from dataclasses import dataclass, field

import cv2
import numpy as np
from edge_export.research.outliner.photos import Photo

_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_OVAL = 0.5 + 0.45 * np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
"""Stands for the shape of an object of which only the box is known."""


@dataclass
class Scene:
    picture: np.ndarray
    owners: np.ndarray
    """[side, side]: the number of the object in front at each pixel, from 1."""
    boxes: list[np.ndarray | None] = field(default_factory=list)
    """In pixels. None where the box is that of the visible pixels."""
    areas: list[float] = field(default_factory=list)
    """What each would cover if nothing hid it."""

    def add(self, box: np.ndarray | None, area: float) -> int:
        self.boxes.append(box)
        self.areas.append(area)
        return len(self.areas)


class Composer:
    def __init__(self, sources: list[list[Photo]], cutouts: list[np.ndarray], seed: int) -> None:
        self._sources, self._cutouts, self._rng = sources, cutouts, np.random.default_rng(seed)

    def scene(self, side: int) -> Scene:
        rng, style = self._rng, self._rng.random()
        scene = Scene(np.zeros((side, side, 3), np.float32), np.zeros((side, side), np.int16))
        if style < 0.2:
            self._backdrop(scene)
        elif style < 0.45:
            x, y = (side * rng.uniform(0.35, 0.65, 2)).astype(int)
            for window in [(0, 0, x, y), (x, 0, side, y), (0, y, x, side), (x, y, side, side)]:
                self._photo(scene, window)
        else:
            self._photo(scene, (0, 0, side, side))
        if style < 0.2 or rng.random() < 0.6:
            self._paste_many(scene)
        picture = cv2.GaussianBlur(scene.picture, (0, 0), rng.uniform(0.3, 0.75))
        grey = picture.mean(axis=2, keepdims=True)
        picture = (grey + rng.uniform(0.5, 1.3) * (picture - grey)) * rng.uniform(0.6, 1.2)
        picture += rng.uniform(0, 5) * rng.standard_normal(picture.shape, np.float32)
        scene.picture = picture.clip(0, 255).astype(np.uint8)
        return scene

    def _spread(self, low: float, high: float) -> float:
        return float(np.exp(self._rng.uniform(np.log(low), np.log(high))))

    def _any[T](self, items: list[T]) -> T:
        return items[self._rng.integers(len(items))]

    def _backdrop(self, scene: Scene) -> None:
        """A plain wash, or a scrap of a photograph repeated as a texture."""
        rng, side = self._rng, len(scene.picture)
        if rng.random() < 0.6:
            wash = rng.uniform(20, 230) * rng.uniform(0.6, 1.2, 3) + rng.normal(0, 14, (3, 3, 1))
            scene.picture[:] = cv2.resize(wash, (side, side), interpolation=cv2.INTER_CUBIC)
        else:
            scrap = self._any(self._sources[0]).read()[: rng.integers(8, 50), : rng.integers(8, 50)]
            scene.picture[:] = np.pad(scrap, [(0, side), (0, side), (0, 0)], "symmetric")[
                :side, :side
            ]

    def _photo(self, scene: Scene, window: tuple[int, int, int, int]) -> None:
        rng, (x0, y0, x1, y1) = self._rng, window
        photo, size = self._any(self._any(self._sources)), np.array([x1 - x0, y1 - y0])
        zoomed = np.rint(size * rng.uniform(0.95, 1.4, 2).clip(1)).astype(int)
        left, top = corner = rng.integers(0, zoomed - size + 1)
        flip = rng.random() < 0.5
        picture = cv2.resize(photo.read(), zoomed.tolist(), interpolation=cv2.INTER_AREA)
        scene.picture[y0:y1, x0:x1] = picture[:, :: 1 - 2 * flip][
            top : top + size[1], left : left + size[0]
        ]

        def placed(points: np.ndarray) -> np.ndarray:
            return np.abs([flip, 0] - points) * zoomed - corner

        owners = np.zeros((y1 - y0, x1 - x0), np.int16)
        for mark in sorted(photo.marks, key=lambda m: -np.prod(m.box[2:] - m.box[:2]))[:50]:
            shapes = mark.polygons or [mark.box[:2] + _OVAL * (mark.box[2:] - mark.box[:2])]
            polygons = [np.rint(8 * placed(shape) - 4).astype(np.int32) for shape in shapes]
            box = (
                np.sort(placed(mark.box.reshape(2, 2)), axis=0).clip(0, size) + window[:2]
            ).ravel()
            number = scene.add(
                None if mark.polygons else box, sum(map(cv2.contourArea, polygons)) / 64
            )
            cv2.fillPoly(owners, polygons, [number], shift=3)
        scene.owners[y0:y1, x0:x1] = owners

    def _paste_many(self, scene: Scene) -> None:
        rng, side = self._rng, len(scene.picture)
        style = rng.choice(["scattered", "heap", "rows", "tiny"], p=[0.42, 0.28, 0.15, 0.15])
        length = self._spread(7, 22) if style == "tiny" else self._spread(20, 0.55 * side)
        count = int(min(self._spread(3, 40), 1 + 1.2 * (side / length) ** 2))
        kinds = [self._any(self._cutouts) for _ in range(rng.integers(1, 4))]
        reach = min(side / 2, length * count**0.5 * rng.uniform(0.35, 1.0 + 3 * (style == "tiny")))
        middle, shade = rng.uniform(reach, side - reach + 1, 2), rng.uniform(0, 0.5)
        spin, x, y = rng.choice([15, 180]), 0.0, rng.uniform(0.5, 1.5) * length
        for number in range(count * (2 if style == "rows" else 1)):
            if style == "rows":
                cutout = kinds[number // 4 % len(kinds)]
                width = length * cutout.shape[1] / max(cutout.shape[:2]) * rng.uniform(0.85, 1.2)
                x, y = (
                    (x + width, y) if x < side else (width / 2, y + length * rng.uniform(0.8, 1.4))
                )
                self._paste(scene, cutout, (x - width / 2, y), length, rng.normal(0, 2), shade)
            else:
                cutout = self._any(kinds if style == "heap" else self._cutouts)
                variety = (
                    self._spread(0.5, 1.7) if style == "scattered" else self._spread(0.85, 1.2)
                )
                x, y = middle + rng.uniform(-reach, reach, 2)
                self._paste(
                    scene, cutout, (x, y), length * variety, rng.uniform(-spin, spin), shade
                )

    def _paste(
        self,
        scene: Scene,
        cutout: np.ndarray,
        at: tuple[float, float],
        length: float,
        angle: float,
        shade: float,
    ) -> None:
        sides = np.maximum(
            np.multiply(cutout.shape[1::-1], length / max(cutout.shape[:2])), 3
        ).astype(int)
        cutout = cv2.resize(cutout, sides.tolist(), interpolation=cv2.INTER_AREA)
        half, side = int(0.8 * length) + 4, len(scene.picture)
        (x0, y0), (x1, y1) = (
            np.clip(np.add(at, step), 0, side).astype(int) for step in (-half, half)
        )
        if x1 <= x0 or y1 <= y0:
            return
        pose = cv2.getRotationMatrix2D((sides / 2).tolist(), angle, 1)
        pose[:, 2] += np.subtract(at, (x0, y0)) - sides / 2
        layer = cv2.warpAffine(cutout, pose, (int(x1 - x0), int(y1 - y0))).astype(np.float32)
        alpha, behind = layer[..., 3] / 255, scene.picture[y0:y1, x0:x1]
        shadow = np.roll(cv2.GaussianBlur(alpha, (0, 0), 0.5 + length / 25), int(length / 16), 0)
        behind *= 1 - shade * shadow[..., None]
        behind += alpha[..., None] * (layer[..., :3] * self._rng.uniform(0.75, 1.15) - behind)
        scene.owners[y0:y1, x0:x1][alpha > 0.5] = scene.add(None, float(cutout[..., 3].sum()) / 255)
