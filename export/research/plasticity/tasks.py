"""The sequence of two-class tasks. A task depends only on the seed and its number."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import torch

from edge.evaluation.thumbnails import Thumbnails

MEAN, SPREAD = 120.0, 64.0
"""Of the bytes in everyday photos, roughly."""


class Purpose(IntEnum):
    """Each has its own random numbers, so that no treatment's draws disturb another's tasks."""

    CLASSES, PICTURES, WEIGHTS, BATCHES, TREATMENT = range(5)


def chance(seed: int, purpose: Purpose, number: int) -> np.random.Generator:
    return np.random.default_rng([int(purpose), number, seed])


class Sample(NamedTuple):
    pictures: torch.Tensor
    """[n, 3, 32, 32], normalised, with the channels last in memory."""
    labels: torch.Tensor
    """[n], as many 0 as 1, so that guessing scores one half."""


@dataclass(frozen=True)
class Task:
    number: int
    train: Sample
    test: Sample


def pair(classes: int, seed: int, number: int) -> np.ndarray:
    """Return a task's two classes. None comes again until the round of all classes is over."""
    rounds, place = divmod(number, classes // 2)
    return chance(seed, Purpose.CLASSES, rounds).permutation(classes)[2 * place : 2 * place + 2]


def draw_task(data: Thumbnails, seed: int, number: int, shots: int, device: str = "cpu") -> Task:
    """Draw `shots` training pictures of each class afresh, and take the test pictures."""
    classes = pair(len(data.classes), seed, number)
    random = chance(seed, Purpose.PICTURES, number)
    pixels = data.pixels()

    def sample(pools: list[np.ndarray], most: int) -> Sample:
        count = min(most, *map(len, pools))
        rows = np.concatenate([random.permutation(pool)[:count] for pool in pools])
        pictures = torch.from_numpy(pixels[rows]).to(device).float().sub_(MEAN).div_(SPREAD)
        labels = torch.arange(2, device=device).repeat_interleave(count)
        return Sample(pictures.permute(0, 3, 1, 2), labels)

    train = sample([data.train[c] for c in classes], shots)
    return Task(number, train, sample([data.test[c] for c in classes], len(pixels)))
