"""`edge-learn doctor`."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib import metadata
from pathlib import Path

import click

from edge.cli.options import memory_option
from edge.cli.terminal import counted, say
from edge.errors import EdgeError
from edge.paths import cache_folder

Check = tuple[str, Callable[[], str], bool]
"""What is tried, how, and whether the program needs it."""


@click.command(short_help="Try the providers, cameras and caches, and say what to mend.")
@click.option("--camera", "cameras", multiple=True, metavar="SOURCE", help="A camera to try.")
@memory_option
def doctor(cameras: tuple[str, ...], memory: Path | None) -> None:
    """Try each part, and say for each failure what to install or change.

    The exit status is 1 if something needed fails. A GPU and unnamed cameras are optional.
    """
    failed = False
    for name, check, needed in _checks(cameras, memory):
        try:
            say(f"ok      {name}: {check()}")
        except EdgeError as error:
            say(f"{'FAILED' if needed else 'absent'}  {name}: {error}")
            failed |= needed
    if failed:
        raise click.exceptions.Exit(1)


def _checks(cameras: tuple[str, ...], memory: Path | None) -> Iterator[Check]:
    yield "ONNX Runtime", _runtime, True
    yield "cache", _cache, True
    yield "memory", partial(_memory, memory), True
    for provider in ("tensorrt", "cuda", "cpu"):
        yield provider, partial(_provider, provider), provider == "cpu"
    for source in cameras or sorted(map(str, Path("/dev").glob("video[0-9]*"))) or ["0"]:
        yield "camera", partial(_camera, source), bool(cameras)


def _runtime() -> str:
    import onnxruntime as ort

    from edge.backbone.nvidia import NAMES, PUT_ON_TOP

    for_gpus = NAMES["cuda"] in ort.get_available_providers()
    if not for_gpus and any(metadata.distributions(name="onnxruntime-gpu")):
        raise EdgeError(f"onnxruntime has overwritten onnxruntime-gpu. Run: {PUT_ON_TOP}")
    return f"{'onnxruntime-gpu' if for_gpus else 'onnxruntime'} {ort.__version__}"


def _cache() -> str:
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise EdgeError(
            f"Cannot write in {folder}: {error.strerror}. Set EDGE_LEARN_CACHE to another folder."
        ) from error
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    return f"{size / 1e6:.0f} MB in {folder}"


def _memory(path: Path | None) -> str:
    from edge.memory import Memory
    from edge.memory.looks import Look
    from edge.memory.notices import damage

    memory = Memory(path)
    with memory.reading() as file:
        document = file.document()
        for problem in damage(document.ledger, file.lacks(document.ledger.looks())):
            raise EdgeError(problem)
        for key in document.ledger.looks():
            Look.decode(file.look(key))
    memory.check_writable()
    return f"{counted(len(document.ledger.by_name()), 'name')} in {memory.path}"


def _provider(provider: str) -> str:
    from edge.backbone import identify
    from edge.detector import Detector

    return Detector(identify("default"), provider).embedder.describe()


def _camera(source: str) -> str:
    from edge.sources import Camera

    with Camera(source) as camera:
        width, height = next(iter(camera)).size
        return f"{camera.name} gives {width} x {height}"
