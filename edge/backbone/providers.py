"""Choosing where a network runs, and stepping down when that goes wrong."""

import logging
from collections.abc import Sequence

import numpy as np

from edge.backbone import gpu, nvidia
from edge.backbone.agreement import compare
from edge.backbone.cache import Recipe, prepare
from edge.backbone.gpu import Mode
from edge.backbone.samples import samples
from edge.backbone.sessions import Runner, open_session
from edge.errors import EdgeError, suggestion

PLACES = {"tensorrt": "TensorRT", "cuda": "CUDA", "cpu": "the CPU"}
REFERENCE_PICTURES = 4  # a CUDA graph is captured on an early run, so the last ones test replay

log = logging.getLogger("edge")


def start(
    recipe: Recipe, outputs: Sequence[str], provider: str, threads: int | None, batch: int
) -> tuple[Runner, Mode]:
    """Return the fastest runner that gives right answers, and how it runs."""
    modes, label = _gpu_modes(recipe, provider), recipe.card.label
    if modes:
        pixels = samples("check", REFERENCE_PICTURES, recipe.card.size)
        reference = _on_cpu(recipe, outputs, "fp32", threads)[0].run(pixels)
    for mode, following in zip(modes, [*modes[1:], None], strict=False):
        found = _try(recipe, mode, pixels, dict(zip(outputs, reference, strict=True)), batch)
        if isinstance(found, Runner):
            return found, mode
        failure = f"{label} failed in {_in_words(mode)}: {found}."
        if not following and provider != "auto":
            raise EdgeError(f"{failure} Choose another --provider.")
        log.warning("%s Trying %s.", failure, _in_words(following) if following else "the CPU")
    return _on_cpu(recipe, outputs, "cpu", threads)


def _gpu_modes(recipe: Recipe, provider: str) -> list[Mode]:
    """List the ways worth trying on a GPU, fastest first."""
    if provider not in (choices := ["auto", *PLACES]):
        hint = suggestion(provider, choices)
        raise EdgeError(f"There is no provider {provider!r}.{hint} Use {', '.join(choices)}.")
    if provider == "cpu" or (provider == "auto" and not nvidia.driver()):
        return []
    places = list(nvidia.NAMES) if provider == "auto" else [provider]
    usable = [place for place in places if not nvidia.obstacle(place)]
    if not usable:
        reason = f"{PLACES[places[-1]]} cannot load: {nvidia.obstacle(places[-1])}"
    elif recipe.card.precision == "int8":
        reason = f"{recipe.file} is int8, which is for CPUs. For a GPU, export it in fp16"
    else:
        ways = [("fp16", True), ("fp16", False)]
        ways += [] if recipe.card.precision == "fp16" else [("fp32", False)]
        return [Mode(place, *way) for place in usable for way in ways]
    if provider != "auto":
        raise EdgeError(f"{reason}, or use --provider cpu.")
    log.warning("%s. Running %s on the CPU.", reason, recipe.card.label)
    return []


def _try(
    recipe: Recipe, mode: Mode, pixels: np.ndarray, reference: dict[str, np.ndarray], batch: int
) -> Runner | str:
    """Return a runner that agrees with the reference, or else what went wrong."""
    try:
        runner = gpu.open_on_gpu(recipe, mode, reference, batch)
        runner.run(pixels[::-1])  # stale buffers would now give the wrong pictures' answers
        agreement = compare(runner.run(pixels), list(reference.values()))
    except Exception as error:  # ONNX Runtime's errors share no base class
        return " ".join(str(error).split())[:300]
    # GPUs round fp32 products too, so one tolerance serves both precisions.
    return runner if agreement.passes("fp16") else f"against the CPU it gave {agreement}"


def _on_cpu(
    recipe: Recipe, outputs: Sequence[str], variant: str, threads: int | None
) -> tuple[Runner, Mode]:
    graph = prepare(recipe, variant)
    try:
        session = open_session(graph.path, threads, spin=not recipe.card.patch)
    except Exception as error:
        cause = " ".join(str(error).split())[:300]
        raise EdgeError(f"ONNX Runtime cannot load {recipe.file or graph.path}: {cause}") from error
    return Runner(session, outputs), Mode("cpu", graph.precision)


def _in_words(mode: Mode) -> str:
    return f"{mode.precision} on {PLACES[mode.provider]}" + " with a CUDA graph" * mode.cuda_graph
