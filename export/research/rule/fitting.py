"""Fits the rule to episodes, by the likelihood of the true answers."""

from pathlib import Path

import numpy as np
import torch
from edge_export.research.rule.episodes import Episode
from edge_export.research.rule.network import Rule, Weigher
from edge_export.research.small_graphs import write
from torch import Tensor

from edge.score.classifier import Evidence

STEPS, BATCH = 2000, 512


def joined(episodes: list[Episode]) -> Episode:
    starts = np.cumsum([0, *(len(each.right) for each in episodes[:-1])])
    evidence, members, *rest = zip(*episodes, strict=True)
    members = tuple(each + start for each, start in zip(members, starts, strict=True))
    arrays = map(np.concatenate, zip(*evidence, strict=True))
    return Episode(Evidence(*arrays), *map(np.concatenate, (members, *rest)))


def chances(rule: Rule | Weigher, episode: Episode, queries: np.ndarray) -> tuple[Tensor, Tensor]:
    """Return the rule's chances, and which are right: [queries, candidates, k] each."""
    rows, back = np.unique(episode.members[queries], return_inverse=True)
    scores = rule(*(torch.from_numpy(array[rows]) for array in episode.evidence))
    return scores[back], torch.from_numpy(episode.right[rows][back])


def fit(sets: list[tuple[list[Episode], float]], steps: int = STEPS) -> Rule:
    """Each set has the say that is given with it, whatever its size."""
    torch.manual_seed(0)
    rule = Rule()
    for outlined, weigher in enumerate((rule.subjects, rule.outlines)):
        parts = []
        for episodes, say in sets:
            if own := [each for each in episodes if each.evidence.traits[0, 0] == outlined]:
                part = joined(own)
                parts.append(part._replace(weights=part.weights * say / part.weights.sum()))
        _fit_one(weigher, joined(parts), steps)
    return rule.eval()


def _fit_one(rule: Weigher, data: Episode, steps: int) -> None:
    shares = data.weights / data.weights.sum()
    draws = np.random.default_rng(0).choice(len(shares), (steps, BATCH), p=shares)
    optimiser = torch.optim.AdamW(rule.parameters(), weight_decay=0.15)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 0.012, total_steps=steps, pct_start=0.1
    )
    for queries in draws:
        scores, right = chances(rule, data, queries)
        # The true class must win somewhere in the picture, and no other anywhere.
        found = (scores * right).amax((1, 2))
        false = (scores * ~right).sum(2).amax(1).clamp(max=1)
        loss = -torch.where(right.any((1, 2)), (found + 1e-4).log(), 0) - (
            1.0001 - false
        ).log() * torch.where(right.any((1, 2)), 0.3, 1.0)
        optimiser.zero_grad()
        loss.mean().backward()
        torch.nn.utils.clip_grad_norm_(rule.parameters(), 1.0)
        optimiser.step()
        schedule.step()


def save(rule: Rule, example: Evidence, out: Path) -> None:
    inputs = {name: torch.from_numpy(array[:3]) for name, array in example._asdict().items()}
    write(rule, inputs, ["chances"], out, [{0: torch.export.Dim("batch")}] * len(inputs))
