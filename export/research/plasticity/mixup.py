"""Generalized Mixup for two classes."""

import numpy as np
import torch


def mixed_targets(
    first: torch.Tensor, second: torch.Tensor, shares: torch.Tensor, amplitude: float
) -> torch.Tensor:
    """Return targets [n, 2] for blends of `shares` (m) of one picture with 1 - m of another.

    Between classes, y = m y_K + (1 - m) y_K'. Within class K, its target is raised, and the other's
    lowered, by M/2 - M |0.5 - m|, where M is `amplitude`. A pure picture's target is 1 - M/2, so
    that the raised one stops at 1: beyond it, cross-entropy has no minimum.
    """
    pure = 1 - amplitude / 2
    between = shares * pure + (1 - shares) * (1 - pure)
    within = pure + amplitude / 2 - amplitude * (0.5 - shares).abs()
    own = torch.where(first == second, within, between)
    of_class_one = torch.where(first == 1, own, 1 - own)
    return torch.stack([1 - of_class_one, of_class_one], dim=1)


def mix(
    pictures: torch.Tensor, labels: torch.Tensor, amplitude: float, random: np.random.Generator
) -> tuple[torch.Tensor, torch.Tensor]:
    """Blend each picture of a shuffled batch with its neighbour, with m uniform from 0 to 1."""
    shares = torch.from_numpy(random.random(len(labels), np.float32)).to(pictures.device)
    rows = pictures.permute(0, 2, 3, 1)  # As they lie in memory.
    blends = torch.lerp(rows.roll(1, 0), rows, shares.view(-1, 1, 1, 1)).permute(0, 3, 1, 2)
    return blends, mixed_targets(labels, labels.roll(1), shares, amplitude)
