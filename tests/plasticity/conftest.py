import numpy as np
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def classes(tmp_path_factory):
    """Five classes of noisy colours, ten pictures each, with no test folder."""
    folder = tmp_path_factory.mktemp("data") / "<i>colours"
    random = np.random.default_rng(0)
    colours = [(200, 40, 40), (40, 200, 40), (40, 40, 200), (200, 200, 40), (40, 200, 200)]
    for name, colour in zip("abcde", colours, strict=True):
        (folder / name).mkdir(parents=True)
        for number in range(10):
            pixels = colour + random.integers(-40, 40, (20, 48, 3))
            Image.fromarray(pixels.astype(np.uint8)).save(folder / name / f"{number}.png")
    return folder


@pytest.fixture(scope="session")
def thumbnails(classes, tmp_path_factory):
    from edge.evaluation.any_classes import read_any
    from edge.evaluation.thumbnails import write_thumbnails

    file = tmp_path_factory.mktemp("thumbnails") / "pixels"
    return write_thumbnails(read_any(classes), file, train=600, test=100)


@pytest.fixture
def short():
    """Make a run of five short tasks."""
    from dataclasses import replace

    from edge_export.research.plasticity.settings import PRESETS, Run

    def make(treatment, preset="chaos", network="small", **changes):
        settings = replace(PRESETS[preset], **{"tasks": 5, "steps": 10, "batch": 6} | changes)
        return Run(preset, settings, network, treatment, 0)

    return make
