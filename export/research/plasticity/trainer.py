"""One network under one treatment, learning task after task."""

import numpy as np
import torch
from edge_export.research.plasticity.mixup import mix
from edge_export.research.plasticity.network import Network
from edge_export.research.plasticity.renewal import Renewal
from edge_export.research.plasticity.settings import NETWORKS, Run
from edge_export.research.plasticity.tasks import Purpose, Sample, Task, chance
from torch.nn.functional import cross_entropy


class Trainer:
    def __init__(self, run: Run, born: int = 0, device: str = "cpu") -> None:
        """Start with the random weights that belong to task number `born`."""
        self.run, settings = run, run.settings
        self.network = Network(NETWORKS[run.network], layer_norm=run.treatment == "layer-norm")
        self.network.to(device).initialise(chance(run.seed, Purpose.WEIGHTS, born))
        self._parameters = list(self.network.parameters())
        self._initial = [parameter.detach().clone() for parameter in self._parameters]
        self._optimiser = (
            torch.optim.Adam(self._parameters, settings.rate, fused=True)
            if settings.optimiser == "adam"
            else torch.optim.SGD(self._parameters, settings.rate, momentum=0.9, fused=True)
        )
        self._renewal = Renewal(self.network, self._optimiser, settings.replacement_rate)
        # An empty step makes the optimiser create its state, so that a checkpoint can fill it.
        for parameter in self._parameters:
            parameter.grad = torch.zeros_like(parameter)
        self._optimiser.step()
        for tensor in self._optimiser_state():
            tensor.zero_()

    def tensors(self) -> list[torch.Tensor]:
        """Return all that learning changes, sharing its memory."""
        weights = (parameter.detach() for parameter in self._parameters)
        return [*weights, *self._optimiser_state(), *self._renewal.tensors()]

    def learn(self, task: Task) -> None:
        settings, treatment, head = self.run.settings, self.run.treatment, self.network.layers[-1]
        if settings.head == "zero":
            for parameter in head.parameters():
                parameter.detach().zero_()
        shuffles = chance(self.run.seed, Purpose.BATCHES, task.number)
        random = chance(self.run.seed, Purpose.TREATMENT, task.number)
        rows, labels = task.train.pictures.permute(0, 2, 3, 1), task.train.labels
        waiting = np.zeros(0, int)
        for _ in range(settings.steps):
            if len(waiting) < settings.batch:
                waiting = np.concatenate([waiting, shuffles.permutation(len(labels))])
            chosen = torch.from_numpy(waiting[: settings.batch]).to(labels.device)
            waiting = waiting[settings.batch :]
            pictures, targets = rows.index_select(0, chosen).permute(0, 3, 1, 2), labels[chosen]
            if treatment == "g-mixup":
                pictures, targets = mix(pictures, targets, settings.mixup, random)
            activations = self.network.activations(pictures)
            loss = cross_entropy(head(activations[-1]), targets)
            for parameter in self._parameters:
                parameter.grad = None
            loss.backward()
            if treatment == "l2-init":
                self._pull_back()
            self._optimiser.step()
            if treatment == "cbp":
                self._renewal.step(activations, random)

    @torch.no_grad()
    def accuracy(self, sample: Sample) -> float:
        answers = torch.cat([self.network(part).argmax(1) for part in sample.pictures.split(256)])
        return int((answers == sample.labels).sum()) / len(answers)

    @torch.no_grad()
    def _pull_back(self) -> None:
        """Add the gradient of l2 * |weights - initial weights|^2."""
        for parameter, initial in zip(self._parameters, self._initial, strict=True):
            if parameter.grad is not None:
                parameter.grad.add_(parameter - initial, alpha=2 * self.run.settings.l2)

    def _optimiser_state(self) -> list[torch.Tensor]:
        return [t for p in self._parameters for t in self._optimiser.state[p].values()]
