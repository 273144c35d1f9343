"""Built graphs on disk: made once, checked at every start, made again when damaged."""

import hashlib
import json
import logging
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from edge.backbone.cards import Card
from edge.disk import write_whole
from edge.errors import EdgeError
from edge.paths import cache_folder

# Raise this with any change to what a build writes.
BUILD_VERSION = 3

log = logging.getLogger("edge")


@dataclass(frozen=True)
class Recipe:
    """A built-in network, or an exported file, and the outputs wanted from it."""

    card: Card
    file: Path | None
    outputs: tuple[str, ...]


@dataclass(frozen=True)
class Graph:
    path: Path
    precision: str
    sha256: str


def prepare(recipe: Recipe, variant: str) -> Graph:
    """Return the graph of a variant: `fp32`, `fp16`, or `cpu` for the best that a CPU can run."""
    card = recipe.card
    weights = digest(recipe.file) if recipe.file else card.sha256
    if recipe.file and recipe.outputs == card.outputs[:2] and variant != "fp16":
        return Graph(recipe.file, str(card.precision), str(weights))
    folder = cache_folder() / "models" / f"{weights!s:.16}-{card.size}-v{BUILD_VERSION}"
    path = folder / f"{variant}-{'-'.join(recipe.outputs)}.onnx"
    if graph := stored(path):
        return graph

    from filelock import FileLock

    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            return stored(path) or _build(recipe, variant, path)
    except OSError as error:
        raise EdgeError(
            f"Cannot write the model cache in {folder}: {error.strerror}. "
            "Set EDGE_LEARN_CACHE to a folder that can be written."
        ) from error


def stored(path: Path) -> Graph | None:
    """Return the graph at `path`, unless it is missing or differs from its record."""
    try:
        graph = Graph(path, **json.loads(path.with_suffix(".json").read_bytes()))
        return graph if digest(path) == graph.sha256 else None
    except OSError, TypeError, ValueError:
        return None


def store(path: Path, model: bytes, precision: str) -> None:
    write_whole(path, model)
    record = {"precision": precision, "sha256": hashlib.sha256(model).hexdigest()}
    write_whole(path.with_suffix(".json"), json.dumps(record).encode())


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _build(recipe: Recipe, variant: str, path: Path) -> Graph:
    """Build in a child process, whose memory goes back to the system when it ends."""
    log.info("Preparing %s. This happens once.", recipe.card.label)
    order = {
        "card": recipe.card.to_json(),
        "file": recipe.file and str(recipe.file.absolute()),
        "outputs": recipe.outputs,
        "variant": variant,
        "path": str(path.absolute()),
    }
    # The child searches where this process does, so that the user's own edge.py cannot get in.
    program = "import sys; sys.path[:] = sys.argv[2:]; from edge.backbone.build import main; main()"
    child = subprocess.run(
        [sys.executable, "-c", program, json.dumps(order), *sys.path],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        check=False,
    )
    if graph := stored(path):
        return graph
    said = child.stdout.decode(errors="replace").strip().rpartition("\n")[2]
    raise EdgeError(
        said
        or f"Preparing {recipe.card.label} stopped with status {child.returncode}. "
        "Check that the machine has memory to spare, and try again."
    )
