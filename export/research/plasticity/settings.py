"""What the experiment can vary, and the values that it is reported with."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

TREATMENTS = {
    "none": "No intervention",
    "retrain": "Retrained",
    "l2-init": "L2 init",
    "layer-norm": "Layer norm",
    "cbp": "Continual backprop",
    "g-mixup": "G-mixup",
}
PROBES = 50
"""Tasks in a run after which the exponents are measured."""


class Convolution(NamedTuple):
    channels: int
    kernel: int
    stride: int = 1
    pooled: bool = False


NETWORKS: dict[str, list[Convolution | int]] = {
    "small": [Convolution(16, 4, 4), Convolution(16, 3, 2), 32],
    "large": [Convolution(16, 4, 4), Convolution(32, 3, 2), Convolution(64, 3), 64, 64],
    "dohare": [*(Convolution(*c, pooled=True) for c in [(32, 5), (64, 3), (128, 3)]), 128, 128],
}
"""Hidden layers, of which a number is a dense one. The last is Dohare et al.'s for ImageNet."""


@dataclass(frozen=True)
class Settings:
    """The same for every network and treatment. The last three each belong to one treatment."""

    tasks: int
    shots: int
    """Training pictures of each class in a task."""
    steps: int
    """Updates on each task."""
    batch: int
    optimiser: str
    """sgd, with momentum 0.9, or adam."""
    rate: float
    head: str
    """What happens to the output layer when a task begins: zero or keep."""
    l2: float
    replacement_rate: float
    mixup: float
    """The poster's M."""

    @property
    def judged(self) -> range:
        """The tasks that the verdict rests on: the last tenth."""
        return range(self.tasks - max(self.tasks // 10, 1), self.tasks)

    @property
    def probed(self) -> np.ndarray:
        """The tasks with exponents, evenly spread from the first to the last."""
        return np.unique(np.linspace(0, self.tasks - 1, PROBES).round().astype(int))


PRESETS = {
    "collapse": Settings(
        tasks=400,
        shots=100,
        steps=50,
        batch=32,
        optimiser="sgd",
        rate=0.02,
        head="keep",
        l2=0.03,
        replacement_rate=0.01,
        mixup=0.2,
    ),
    "chaos": Settings(
        tasks=700,
        shots=8,
        steps=40,
        batch=16,
        optimiser="adam",
        rate=0.001,
        head="keep",
        l2=0.1,
        replacement_rate=0.003,
        mixup=0.1,
    ),
}


@dataclass(frozen=True)
class Run:
    preset: str
    settings: Settings
    network: str
    treatment: str
    seed: int

    @property
    def name(self) -> str:
        return f"{self.preset}_{self.network}_{self.treatment}_{self.seed}"
