"""A timm model in, a verified ONNX file out."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import onnx
import torch
from edge_export.loading import load
from edge_export.tracing import Outputs, trace

from edge.backbone import graphs
from edge.backbone.agreement import CHECK_PICTURES, Agreement, compare
from edge.backbone.cards import Card
from edge.backbone.precision import Candidate
from edge.backbone.samples import samples
from edge.backbone.sessions import INPUT, open_session
from edge.backbone.vit import write_vit
from edge.disk import write_whole
from edge.errors import EdgeError

BATCH = 4  # not the size that was traced, so a graph that has it baked in is caught

log = logging.getLogger("edge")


@dataclass(frozen=True)
class Exported:
    card: Card
    agreement: Agreement  # with torch


def export_backbone(
    name: str, out: Path, *, size: int | None = None, precision: str | None = None
) -> Exported:
    """Write a file that agrees with torch. With no precision given: int8 if it does, else fp32."""
    if out.is_dir() or not out.absolute().parent.is_dir():
        raise EdgeError(f"Cannot write {out}: give the name of a file in a folder that exists.")
    return export_network(load(name, size), out, precision)


def export_network(network: Outputs, out: Path, precision: str | None) -> Exported:
    card = network.card
    pixels = samples("check", CHECK_PICTURES, card.size)
    reference = torch_outputs(network, pixels)
    candidate = _plain_vit(network, pixels, reference) or _traced(network)
    for choice in [precision] if precision else ["int8", "fp32"]:
        model = candidate.at(choice)
        agreement = _agreement(model, pixels, reference, choice)
        if agreement.passes(choice):
            card = replace(candidate.card, precision=choice)
            graphs.stamp(model, card)
            try:
                write_whole(out, model.SerializeToString())
            except OSError as error:
                raise EdgeError(f"Cannot write {out}: {error.strerror}.") from error
            return Exported(card, agreement)
        failure = f"{card.label} in {choice} disagrees with torch ({agreement})"
        if not precision and choice == "int8":
            log.warning("%s, so it stays in fp32.", failure)
    advice = "Choose another model." if choice == "fp32" else "Try --precision fp32."
    raise EdgeError(f"{failure}, so nothing was written. {advice}")


@torch.inference_mode()
def torch_outputs(network: Outputs, pixels: np.ndarray) -> list[np.ndarray]:
    """Run the timm model, with preprocessing that shares no code with the graph's."""
    mean, std = torch.tensor(network.card.mean), torch.tensor(network.card.std)
    x = ((torch.tensor(pixels) / 255 - mean) / std).permute(0, 3, 1, 2)
    return [torch.cat(each).numpy() for each in zip(*map(network, x.split(BATCH)), strict=True)]


def _agreement(
    model: onnx.ModelProto, pixels: np.ndarray, reference: list[np.ndarray], precision: str
) -> Agreement:
    session = open_session(model.SerializeToString(), batch=None)
    parts = [
        session.run(None, {INPUT: pixels[n : n + BATCH]}) for n in range(0, len(pixels), BATCH)
    ]
    found = [np.concatenate(each) for each in zip(*parts, strict=True)]
    # As on the first run, int8 is judged on its embedding.
    judged = slice(1 if precision == "int8" else None)
    return compare(found[judged], reference[judged])


def _plain_vit(
    network: Outputs, pixels: np.ndarray, reference: list[np.ndarray]
) -> Candidate | None:
    """Write the faster graph of the built-in ViTs, if it turns out to compute this model too."""
    card = network.card
    if not card.blocks:
        return None
    weights = {name: tensor.numpy() for name, tensor in network.model.state_dict().items()}
    try:
        model = write_vit(card, weights)
        agrees = _agreement(model, pixels, reference, "fp32").passes("fp32")
    except Exception:  # a tensor is missing or has another shape
        return None
    return Candidate(card, model, weights) if agrees else None


def _traced(network: Outputs) -> Candidate:
    """Trace any other model. Its graph does not name its blocks, so its card offers none."""
    card = network.card
    try:
        return Candidate(replace(card, blocks=0), graphs.complete(trace(network), card, {}))
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise EdgeError(f"torch cannot export {card.label} to ONNX: {cause}") from error
