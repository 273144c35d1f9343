"""The object finder's head: DINOv2-S patch tokens in, masks of things and people out."""

import torch
from torch import Tensor, nn
from torch.nn import functional

GRID, DETAIL, WIDTH = 11, 4, 96
"""Patches along a side, mask cells along a patch's side, and the head's channels."""


class Mixer(nn.Module):
    """Each patch consults its neighbours, then all the patches that look like it."""

    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Conv2d(WIDTH, WIDTH, 3, padding=1, groups=WIDTH)
        self.ask = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 64 + 48))
        self.answer = nn.Linear(48, WIDTH)
        self.think = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 160), nn.ReLU(), nn.Linear(160, WIDTH)
        )

    def forward(self, patches: Tensor) -> Tensor:
        patches = patches + self.near(_as_picture(patches)).flatten(2).transpose(1, 2)
        query, key, value = self.ask(patches).split([32, 32, 48], dim=2)
        patches = patches + self.answer((query @ key.transpose(1, 2) / 32**0.5).softmax(2) @ value)
        return patches + self.think(patches)


class Head(nn.Module):
    def __init__(self, taps: int) -> None:
        super().__init__()
        self.squeeze = nn.Linear(taps * 384, WIDTH)
        self.mix = nn.Sequential(Mixer(), Mixer())
        self.spread = nn.Linear(WIDTH, 8 * DETAIL**2)
        self.edges = nn.Conv2d(3, 8, 4, stride=2, padding=1)
        self.refine = nn.Sequential(
            nn.Conv2d(16, 16, 3, padding=1), nn.ReLU(), nn.Conv2d(16, 3, 3, padding=1)
        )

    def forward(self, tokens: Tensor, pixels: Tensor) -> Tensor:
        """Return logits [n, 3, 44, 44] of thing, person and room.

        `tokens` is [n, 121, taps, 384]; `pixels` is uint8 RGB [n, 88, 88, 3].
        """
        tokens = functional.layer_norm(tokens, [384]).flatten(2)
        if self.training:  # Whole channels, for speed: one draw serves all of a picture's patches.
            tokens = tokens * functional.dropout(torch.ones_like(tokens[:, :1]), 0.15)
        patches = self.mix(self.squeeze(tokens))
        coarse = functional.pixel_shuffle(_as_picture(self.spread(patches)), DETAIL)
        fine = self.edges(pixels.float().permute(0, 3, 1, 2) / 64 - 2).relu()
        return coarse[:, :3] + self.refine(torch.cat([coarse, fine], dim=1))


def _as_picture(patches: Tensor) -> Tensor:
    return patches.transpose(1, 2).unflatten(2, (GRID, GRID))
