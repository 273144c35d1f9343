"""The scoring rule. Every view counts for a class, never against it.

Small networks set only how much each view counts. They read what kind of lesson and picture are at
hand, and how alike two rivals' own centres are in each view. So the scene can decide between
gestures that were taught in one place, and is ignored between objects from different rooms.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

VIEWS, LOOK_TRAITS, TRAITS, HIDDEN = 5, 17, 7, 24
NEAR = 0.01
"""Added to a distance, 1 - cosine, before its logarithm is taken."""
ABSENT = -30.0


def _mlp(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, outputs))


class Weigher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.alone = _mlp(LOOK_TRAITS + TRAITS + VIEWS, 2 * VIEWS + 1)
        self.pair = _mlp(2 * LOOK_TRAITS + TRAITS + 2 * VIEWS, 4 * VIEWS + 2)

    def forward(
        self, cosines: Tensor, present: Tensor, twins: Tensor, looks: Tensor, traits: Tensor
    ) -> Tensor:
        """Return the chance [n, k] that each look is the right one. `Evidence` has the inputs."""
        real, count = present[..., 0], cosines.shape[1]
        # Each view counts both by its cosine, and by ratios of distances, which need no scale.
        closeness = torch.cat([6 * (cosines - 0.6), -torch.log((1 + NEAR - cosines) / 0.4)], -1)
        traits = traits[:, None].expand(-1, count, -1)
        gains, bias = self.alone(torch.cat([looks, traits, present], -1)).split(2 * VIEWS, -1)
        alone = (functional.softplus(gains) * closeness * present.repeat(1, 1, 2)).sum(-1)
        alone = alone + 4 * bias[..., 0]

        both = present[:, :, None] * present[:, None]
        apart = both * torch.log((1 + NEAR - twins) / 0.3) / 2
        ours, theirs = looks[:, :, None], looks[:, None]
        shared = [(ours + theirs) / 2, (ours - theirs).abs(), both, apart]
        facts = torch.cat([*shared, traits[:, None].expand(-1, count, -1, -1)], -1)
        choosing, knowing, trust, shift = self.pair(facts).split([2 * VIEWS, 2 * VIEWS, 1, 1], -1)
        leads = (closeness[:, :, None] - closeness[:, None]) * both.repeat(1, 1, 1, 2)
        votes = (functional.softplus(2 * choosing) * leads).sum(-1)
        votes = votes + trust[..., 0].sigmoid() * (alone[:, :, None] - alone[:, None])
        threats = (-votes).clamp(-25, 25) + ABSENT * 3 * (1 - real[:, None])
        winning = (3 * ABSENT * (1 - real) - threats.logsumexp(-1)).softmax(-1)

        # A stranger is about as like one class as another, so the lead over the nearest counts too.
        rivals = real[:, None] * (1 - torch.eye(count))
        nearest = (threats + 3 * ABSENT * (1 - rivals)).softmax(-1) * rivals
        margins = (functional.softplus(knowing - 1) * 2 * (leads / 2).tanh()).sum(-1)
        known = alone + (nearest * (margins + 4 * shift[..., 0])).sum(-1)
        return winning * known.clamp(min=ABSENT).neg().exp().add(1).reciprocal() * real


class Rule(nn.Module):
    """Subjects and outlines are weighed apart, since most outlines are parts or clutter."""

    def __init__(self) -> None:
        super().__init__()
        self.subjects, self.outlines = Weigher(), Weigher()

    def forward(
        self, cosines: Tensor, present: Tensor, twins: Tensor, looks: Tensor, traits: Tensor
    ) -> Tensor:
        evidence = cosines, present, twins, looks, traits
        return torch.where(traits[:, :1] > 0.5, self.outlines(*evidence), self.subjects(*evidence))
