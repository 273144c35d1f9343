"""A sheet that shows what a lesson took for the object. It is made only when the user asks."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from edge.errors import EdgeError
from edge.results import Box

SIDE, COLUMNS, MOST_ROWS = 200, 8, 200


class Sheet:
    """A row for each lesson, with frames from all along it."""

    def __init__(self) -> None:
        self._rows: dict[int, list[Image.Image]] = defaultdict(list)
        self._frames: Counter[int] = Counter()
        self._steps: dict[int, int] = defaultdict(lambda: 1)

    def add(self, row: int, picture: np.ndarray, box: Box | None) -> None:
        number = self._frames[row]
        self._frames[row] += 1
        if row >= MOST_ROWS or number % self._steps[row]:
            return
        small = ImageOps.contain(Image.fromarray(picture), (SIDE, SIDE))
        if box:
            corners = [side * small.width / picture.shape[1] for side in box]
            ImageDraw.Draw(small).rectangle(corners, outline="lime", width=2)
        self._rows[row].append(small)
        if len(self._rows[row]) > COLUMNS:
            del self._rows[row][1::2]
            self._steps[row] *= 2

    def write(self, path: Path) -> None:
        columns = max(map(len, self._rows.values()))
        sheet = Image.new("RGB", (SIDE * columns, SIDE * len(self._rows)))
        for row, frames in self._rows.items():
            for column, frame in enumerate(frames):
                sheet.paste(frame, (SIDE * column, SIDE * row))
        try:
            sheet.save(path)
        except (OSError, ValueError) as error:
            raise EdgeError(f"Cannot write {path}: {error}. Nothing was stored.") from None
