import cv2
import numpy as np
import pytest
from edge.focus import Region, Tracker


def frame(seed, left, top):
    texture = np.random.default_rng(seed).integers(0, 255, (8, 8, 3), np.uint8)
    picture = np.full((440, 440, 3), 120, np.uint8)
    picture[top : top + 160, left : left + 160] = cv2.resize(texture, (160, 160))
    return picture


@pytest.fixture
def tracker():
    mask = np.zeros((44, 44), np.float32)
    mask[10:26, 10:26] = 1
    return Tracker(frame(0, 100, 100), Region(mask, (0, 0, 440, 440), 1.0, 1.0, person=False))


def test_the_outline_moves_with_the_object(tracker):
    assert tracker.follow(frame(0, 118, 91)).box == pytest.approx((118, 91, 278, 251), abs=3)


def test_another_object_in_its_place_is_not_followed(tracker):
    assert tracker.follow(frame(1, 100, 100)) is None
    assert tracker.follow(np.full((440, 440, 3), 120, np.uint8)) is None
    assert tracker.follow(frame(0, 100, 100)[:400]) is None
