"""The outliner's head: DINOv2-S tokens in, and from every cell the box and mask of its object."""

import torch
from torch import Tensor, nn
from torch.nn import functional

TAPS = 4
WIDTH, MIDDLE, FINE = 128, 48, 24
"""Channels at one, two and four cells to a token's side."""
BASES, SHAPES = 16, 5
"""A mask is a weighted sum of this many maps of the picture, and of 1, x, y, x² and y²."""
REACH = (0.6, 2.0, 7.0)
"""For small, middling and large objects: a usual distance from a cell to an edge, in tokens."""
MARGIN = 1.2
"""A mask covers this many times its box."""


def _conv(before: int, after: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(before, after, kernel, stride, (kernel - stride + 1) // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(after), nn.ReLU())


class Block(nn.Module):
    """Each token consults a wide neighbourhood."""

    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.near = _conv(WIDTH, WIDTH // 2)
        self.far = nn.Conv2d(WIDTH // 2, WIDTH, 3, padding=dilation, dilation=dilation)

    def forward(self, tokens: Tensor) -> Tensor:
        return tokens + self.far(self.near(tokens))


class Kin(nn.Module):
    """Each token finds the nearby tokens of its own object, and learns where they lie."""

    def __init__(self) -> None:
        super().__init__()
        self.ask = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * 3 * 24))
        self.nearness = nn.Parameter(torch.tensor([-3.0, -5.5]))
        self.answer = nn.Sequential(nn.Linear(2 * 28, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))

    def forward(self, tokens: Tensor, places: Tensor) -> Tensor:
        asked = self.ask(tokens.flatten(2).mT).unflatten(2, (3, 2, 24)).permute(2, 0, 3, 1, 4)
        query, key, value = asked.float().unbind()
        with torch.autocast(tokens.device.type, enabled=False):
            pull = self.nearness.exp()[:, None, None]
            spots = places.expand(len(tokens), 2, -1, -1)
            # The product of these is the likeness, less a multiple of the squared distance.
            query = torch.cat([query / 24**0.5, 2 * pull * spots, -pull + 0 * spots], -1)
            key, value = (torch.cat([x, spots, spots**2], -1) for x in (key, value))
            if self.training:
                means = functional.scaled_dot_product_attention(query, key, value, scale=1)
            else:  # The same, without the denormal numbers that slow a CPU tenfold.
                logits = query @ key.mT
                means = (logits - logits.amax(-1, True)).clamp(min=-30).softmax(-1) @ value
            mixed, centre, square = means.split([24, 2, 2], -1)
            spread = ((square - centre**2).relu() + 0.1).sqrt()
            found = torch.cat([mixed, (centre - spots) / 3, spread / 3], -1)
        return tokens + self.answer(found.transpose(1, 2).flatten(2)).mT.reshape(tokens.shape)


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        outputs = 5 + BASES + SHAPES
        self.squeeze = nn.Linear(TAPS * 384, WIDTH)
        self.edges, self.corners = _conv(3, FINE, 4, 4), _conv(FINE, MIDDLE, 4, 2)
        self.blocks = nn.ModuleList(map(Block, (1, 2, 3, 1)))
        self.kin = nn.ModuleList([Kin(), Kin()])
        self.to_middle, self.to_fine = (
            nn.Conv2d(WIDTH, 4 * MIDDLE, 1),
            nn.Conv2d(MIDDLE, 4 * FINE, 1),
        )
        self.middle = nn.Sequential(_conv(MIDDLE, MIDDLE), _conv(MIDDLE, MIDDLE))
        self.bases = nn.Sequential(_conv(FINE, FINE), nn.Conv2d(FINE, BASES, 3, padding=1))
        self.small = nn.Conv2d(MIDDLE, outputs, 3, padding=1)
        self.larger = nn.Sequential(
            _conv(WIDTH, 2 * WIDTH, 1), nn.Conv2d(2 * WIDTH, 2 * outputs, 1)
        )

    def forward(self, tokens: Tensor, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return logits [n, c], boxes [n, c, 4] from 0 to 1, weights [n, c, 21] and bases.

        `tokens` is [n, g, g, taps, 384], and `pixels` is RGB [n, 14 g, 14 g, 3] from 0 to 255. The
        c cells are those of `cells`, and the bases are [n, 16, 4 g, 4 g].
        """
        grid = tokens.shape[1]
        tokens = functional.layer_norm(tokens, [384]).flatten(3)
        if self.training:  # Whole channels, for speed: one draw serves all of a picture's tokens.
            tokens = tokens * functional.dropout(torch.ones_like(tokens[:, :1, :1]), 0.1)
        x = self.squeeze(tokens).permute(0, 3, 1, 2)
        centres, reaches = cells(grid, tokens.device)
        places = (centres[-grid * grid :] - 0.5) * grid
        for number, block in enumerate(self.blocks):
            x = block(x)
            if number % 2 == 0:
                x = self.kin[number // 2](x, places)
        planes = pixels.float().permute(0, 3, 1, 2) / 64 - 2
        edges = self.edges(functional.interpolate(planes, 16 * grid, mode="bilinear"))
        middle = self.middle(functional.pixel_shuffle(self.to_middle(x), 2) + self.corners(edges))
        bases = self.bases(functional.pixel_shuffle(self.to_fine(middle), 2) + edges)
        levels = [self.small(middle), *self.larger(x).chunk(2, 1)]
        raw = torch.cat([level.flatten(2) for level in levels], 2).mT.float()
        gaps = raw[..., 1:5].clamp(max=4).exp() * reaches[:, None] / grid
        boxes = torch.cat([centres - gaps[..., :2], centres + gaps[..., 2:]], -1)
        return raw[..., 0] - 3, boxes, raw[..., 5:], bases.float()


def cells(grid: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Return the centres [c, 2], from 0 to 1, and the reach [c] of each level's cells in turn."""
    centres, reaches = [], []
    for side, reach in zip((2 * grid, grid, grid), REACH, strict=True):
        line = (torch.arange(side, device=device) + 0.5) / side
        centres.append(torch.stack(torch.meshgrid(line, line, indexing="xy"), -1).flatten(0, 1))
        reaches.append(torch.full((side * side,), reach, device=device))
    return torch.cat(centres), torch.cat(reaches)


def masks_of(boxes: Tensor, weights: Tensor, bases: Tensor, side: int) -> tuple[Tensor, Tensor]:
    """Return the logits [n, m, side, side] of masks over their boxes, and where each cell lies."""
    line = ((torch.arange(side, device=boxes.device) + 0.5) * 2 / side - 1) * MARGIN
    spots = torch.stack(torch.meshgrid(line, line, indexing="xy"), -1).flatten(0, 1)
    starts, ends = boxes[:, :, None].split(2, -1)
    grid = starts + ends - 1 + spots * (ends - starts)
    sampled = functional.grid_sample(bases, grid, padding_mode="border", align_corners=False)
    shapes = torch.cat([torch.ones_like(spots[:, :1]), spots, spots**2], 1)
    logits = (sampled * weights[..., :BASES].permute(0, 2, 1)[..., None]).sum(1)
    logits = logits + weights[..., BASES:] @ shapes.T
    return logits.unflatten(2, (side, side)), grid.unflatten(2, (side, side))
