"""The graph's pixels beside OpenCV's."""

import numpy as np
import pytest

from edge.backbone import fit
from edge.classifier import pictures
from edge.find import Region

SIZE = 56


def noise(*shape):
    return np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)


@pytest.mark.parametrize("shape", [(1, 1), (20, 31), (56, 56), (9, 900), (200, 131)])
def test_any_shape_is_resized_to_rounding(compiled, shape):
    run = compiled(lambda picture: pictures.fit(picture, SIZE), "picture")
    found = run(picture=noise(*shape).transpose(2, 0, 1)).transpose(1, 2, 0)
    assert np.abs(found - fit(noise(*shape), SIZE)).max() <= 2


@pytest.mark.parametrize("box", [(0, 0, 30, 50), (60, 20, 160, 90), (70, 40, 82, 49)])
def test_an_object_is_cut_out_alike(compiled, box):
    line = np.linspace(-1.5, 1.5, 24)
    mask = np.exp(-(line[:, None] ** 2) - (line - 0.3) ** 2)
    window, picture = np.add(box, (-4.5, -3, 4.5, 3)), noise(90, 160)

    def write(picture):
        region = pictures.Regions(*map(picture.graph.of, (mask, window, box, 1, 0)))
        return pictures.cut_out(picture, region, SIZE)[0]

    found = compiled(write, "picture")(picture=picture.transpose(2, 0, 1)).transpose(1, 2, 0)
    assert np.abs(found - Region(box, mask, tuple(window)).cut_out(picture, SIZE)[0]).max() <= 4
