"""A convolutional network with two outputs, and the exponents of its representation."""

import numpy as np
import torch
from edge_export.research.plasticity.settings import Convolution
from torch import nn
from torch.nn.functional import max_pool2d

from edge.diagnostics import lyapunov_exponents
from edge.evaluation.thumbnails import SIDE


class Network(nn.Module):
    def __init__(self, hidden: list[Convolution | int], *, layer_norm: bool = False) -> None:
        super().__init__()
        self.layers: list[nn.Conv2d | nn.Linear] = []
        """The hidden layers, then the head."""
        self.pooled = [isinstance(layer, Convolution) and layer.pooled for layer in hidden]
        width, side = 3, SIDE
        for layer in [*hidden, 2]:
            if isinstance(layer, Convolution):
                self.layers.append(nn.Conv2d(width, layer.channels, layer.kernel, layer.stride))
                side = ((side - layer.kernel) // layer.stride + 1) // (2 if layer.pooled else 1)
                width = layer.channels
            else:
                self.layers.append(nn.Linear(width * side**2, layer))
                width, side = layer, 1
        self.weighted = nn.ModuleList(self.layers)
        # One group is layer norm: over all of a picture's units, with a gain for each channel.
        self.norms = nn.ModuleList(
            nn.GroupNorm(1, len(layer.weight)) for layer in self.layers[:-1] if layer_norm
        )
        self.to(memory_format=torch.channels_last)

    @torch.no_grad()
    def initialise(self, random: np.random.Generator) -> None:
        for layer in self.layers:
            redraw(layer, np.arange(len(layer.weight)), random)

    def activations(self, pictures: torch.Tensor) -> list[torch.Tensor]:
        """Return each hidden layer's output. The last, [n, width], is the representation."""
        outputs, signal = [], pictures
        for place, layer in enumerate(self.layers[:-1]):
            signal = layer(signal.flatten(1) if isinstance(layer, nn.Linear) else signal)
            signal = (self.norms[place](signal) if self.norms else signal).relu_()
            outputs.append(signal := max_pool2d(signal, 2) if self.pooled[place] else signal)
        return outputs

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.layers[-1](self.activations(pictures)[-1])

    def exponents(self, pictures: torch.Tensor) -> np.ndarray:
        """Return the largest exponent from each picture to its representation; NaN on overflow."""
        width = self.layers[-1].weight.shape[1]
        # A copy of the picture for each unit yields the whole Jacobian in one backward pass.
        copies = pictures.repeat_interleave(width, 0).requires_grad_()
        units = self.activations(copies)[-1].view(-1, width, width).diagonal(dim1=1, dim2=2)
        (rows,) = torch.autograd.grad(units.sum(), copies)
        jacobians = rows.reshape(len(pictures), width, -1).double()
        if not (jacobians.isfinite().all() and units.isfinite().all()):
            return np.full(len(pictures), np.nan)
        # J J' is small, and has the squares of J's singular values: the same at twice the depth.
        squares = (jacobians @ jacobians.mT).cpu().numpy()
        return lyapunov_exponents(squares, 2 * len(self.pooled))[:, 0]


def redraw(layer: nn.Conv2d | nn.Linear, units: np.ndarray, random: np.random.Generator) -> None:
    """Give these units He's initial weights and no bias."""
    shape = layer.weight.shape[1:]
    weights = random.standard_normal((len(units), *shape), np.float32) * (2 / shape.numel()) ** 0.5
    layer.weight[units] = torch.from_numpy(weights).to(layer.weight.device)
    layer.get_parameter("bias")[units] = 0
