"""Trains the finder's head.

python -m edge_export.research.finder.train DATA models/finder.onnx
"""

import copy
from pathlib import Path

import click
import numpy as np
import torch
from edge_export.research import small_graphs
from torch import Tensor
from torch.nn import functional

from edge.find.finder import TAPS

from .finder_data import Example, training_set
from .finder_head import Head

BATCH = 32


def train(examples: list[Example], epochs: int) -> Head:
    torch.manual_seed(0)
    head, steps = Head(len(TAPS)), len(examples) // BATCH
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, epochs * steps, pct_start=0.1)
    for epoch in range(epochs):
        total = 0.0
        for batch in torch.randperm(len(examples))[: steps * BATCH].view(steps, BATCH):
            parts = zip(*(examples[index] for index in batch), strict=True)
            tokens, guides, masks = (torch.from_numpy(np.stack(part)) for part in parts)
            loss = _loss(head(tokens.float(), guides), masks.permute(0, 3, 1, 2))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        click.echo(f"Epoch {epoch + 1}: loss {total / steps:.3f}", err=True)
    return head.eval()


def _loss(logits: Tensor, masks: Tensor) -> Tensor:
    """Cross-entropy, plus an overlap term that makes a small object count as much as a large."""
    truth = torch.cat([masks, (1 - masks.sum(1, keepdim=True)).clamp(0, 1)], dim=1)
    found, thing = logits.softmax(1)[:, 0], masks[:, 0]
    both = (found * thing).sum((1, 2))
    overlap = (both + 4) / ((found + thing).sum((1, 2)) - both + 4)
    return functional.cross_entropy(logits, truth) + 0.5 * (1 - overlap).mean()


def write(head: Head, example: Example, out: Path) -> None:
    """Write the head with probabilities as its output, and its weights stored in half precision."""
    head = copy.deepcopy(head)
    head.register_forward_hook(lambda _module, _inputs, logits: logits.softmax(1))
    tokens, pixels = torch.tensor(example.tokens[None]).float(), torch.tensor(example.guide[None])
    small_graphs.write(head, {"tokens": tokens, "pixels": pixels}, ["masks"], out)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--scenes", default=11_000, help="How many scenes to compose.")
@click.option("--epochs", default=7)
def main(data: Path, out: Path, scenes: int, epochs: int) -> None:
    """Train on DATA, laid out as models/README.md says, and write OUT."""
    examples = training_set(data, scenes)
    write(train(examples, epochs), examples[0], out)


if __name__ == "__main__":
    main()
