"""Continual backprop (Dohare et al., 2024): keep replacing the least useful hidden units."""

import numpy as np
import torch
from edge_export.research.plasticity.network import Network, redraw

DECAY = 0.99
MATURITY = 100
"""Updates for which a new unit is safe, since it starts with no utility."""


class Renewal:
    """A unit of a convolution is a channel. `rate` is replacements for each mature unit a step."""

    def __init__(self, network: Network, optimiser: torch.optim.Optimizer, rate: float) -> None:
        self._layers, self._optimiser, self._rate = network.layers, optimiser, rate
        self.utilities = [layer.weight.new_zeros(len(layer.weight)) for layer in self._layers[:-1]]
        self.ages = [np.zeros(len(utility), np.int64) for utility in self.utilities]
        self.owed = np.zeros(len(self.utilities))
        """Fractions of a replacement, carried over in each layer."""

    def tensors(self) -> list[torch.Tensor]:
        """Return the whole state, sharing its memory."""
        return [*self.utilities, *map(torch.from_numpy, [*self.ages, self.owed])]

    @torch.no_grad()
    def step(self, activations: list[torch.Tensor], random: np.random.Generator) -> None:
        """Eq. 1: utility is the running mean of |output| times the sum of |outgoing weights|."""
        for place, outputs in enumerate(activations):
            utility, ages = self.utilities[place], self.ages[place]
            following = self._layers[place + 1].weight
            outgoing = following.abs().sum(0).reshape(len(ages), -1)
            outputs = outputs.mean(0).reshape(len(ages), -1)  # After a ReLU, so never negative.
            if following.ndim == 4:  # Each weight of a convolution meets every position.
                outputs = outputs.mean(1, keepdim=True)
            utility.lerp_((outputs * outgoing).sum(1), 1 - DECAY)
            ages += 1
            mature = np.flatnonzero(ages > MATURITY)
            due, self.owed[place] = divmod(self.owed[place] + self._rate * len(mature), 1)
            if due:
                # A running mean that started from zero is too low while it is young.
                worth = utility.cpu().numpy()[mature] / (1 - DECAY ** ages[mature])
                self._replace(place, mature[np.argsort(worth, kind="stable")[: int(due)]], random)

    def _replace(self, place: int, units: np.ndarray, random: np.random.Generator) -> None:
        layer, following = self._layers[place], self._layers[place + 1].weight
        redraw(layer, units, random)
        # Zero outgoing weights keep the new unit from disturbing what has been learned.
        for tensor in (following, *self._moments(following)):
            tensor.unflatten(1, (len(layer.weight), -1))[:, units] = 0
        for parameter in layer.parameters():
            for moment in self._moments(parameter):
                moment[units] = 0
        self.utilities[place][units] = 0
        self.ages[place][units] = 0

    def _moments(self, parameter: torch.Tensor) -> list[torch.Tensor]:
        return [tensor for tensor in self._optimiser.state[parameter].values() if tensor.ndim]
