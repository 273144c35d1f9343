import numpy as np
import pytest

from edge.boxes import iou, nested
from edge.find.blobs import find_regions
from edge.find.regions import GREY


def regions(things, people=(), window=(0, 0, 440, 440)):
    masks = np.zeros((2, 44, 44), np.float32)
    for mask, cells in zip(masks, (things, people), strict=True):
        for cell in cells:
            mask[cell] = 1
    return find_regions(*masks, window)


def test_the_box_is_in_the_pictures_pixels_through_any_window():
    (region,) = regions([np.s_[10:20, 4:8]], window=(100, 50, 980, 490))
    assert region.box == pytest.approx((180, 150, 260, 250), abs=3)


def test_a_held_object_outranks_a_larger_one():
    held, _ = regions([np.s_[2:12, 2:12], np.s_[30:36, 30:36]], [np.s_[36:44, 28:38]])
    assert held.box[0] > 250


def test_fingers_do_not_split_an_object():
    halves = [np.s_[10:18, 10:20], np.s_[22:30, 10:20]]
    assert len(regions(halves)) == 2
    assert len(regions(halves, [np.s_[18:22, 10:44]])) == 1


@pytest.mark.parametrize("cells", [np.s_[10:30, 14:24], np.s_[:20, :10], np.s_[24:, 34:]])
def test_the_cut_out_holds_the_object_and_none_of_the_room(cells):
    (region,) = regions([cells])
    inside = np.kron(region.mask, np.ones((10, 10)))[..., None] > 0
    picture = np.where(inside, (255, 0, 0), (0, 0, 255)).astype(np.uint8)
    cutout, mask = region.cut_out(picture, 154)
    assert tuple(cutout[77, 77]) == (255, 0, 0)
    assert cutout[..., 2].max() <= GREY[2] + 10
    assert mask.mean() == pytest.approx(0.38, abs=0.04)


@pytest.mark.parametrize("seed", range(5))
def test_overlaps_agree_with_counting_pixels(seed):
    corners = np.sort(np.random.default_rng(seed).choice(24, (2, 2, 2), replace=False), axis=1)
    boxes, masks = corners.reshape(2, 4), np.zeros((2, 24, 24), bool)
    for mask, (x0, y0, x1, y1) in zip(masks, boxes, strict=True):
        mask[y0:y1, x0:x1] = True
    both = masks.all(axis=0).sum()
    assert iou(*boxes).item() == pytest.approx(both / masks.any(axis=0).sum())
    assert nested(*boxes).item() == pytest.approx(both / masks.sum(axis=(1, 2)).min())
