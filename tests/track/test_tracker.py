"""Flow and identities, on textured squares. No network runs."""

import cv2
import numpy as np
import pytest

from edge.candidate import Candidate, Traits
from edge.find import Region
from edge.track import Track, Tracker
from edge.track.flow import Thumbnail
from edge.track.tracker import follow


def frame(seed, left, top):
    texture = np.random.default_rng(seed).integers(0, 255, (8, 8, 3), np.uint8)
    picture = np.full((440, 440, 3), 120, np.uint8)
    picture[top : top + 160, left : left + 160] = cv2.resize(texture, (160, 160))
    return Thumbnail(picture)


def track(left, top, side=160, look=0):
    box = left, top, left + side, top + side
    region = Region(box, np.ones((24, 24), np.float32), box)
    return Track(Candidate(region, {"context": np.eye(2)[look]}, Traits(1, 1)))


def test_the_outline_moves_with_the_object():
    followed = track(100, 100)
    follow([followed], frame(0, 100, 100), frame(0, 118, 91), 0.1)
    assert followed.held
    assert followed.candidate.box == pytest.approx((118, 91, 278, 251), abs=2)


@pytest.mark.parametrize("after", [frame(1, 100, 100), frame(0, 280, 280)])
def test_another_object_or_none_in_its_place_is_not_followed(after):
    followed = track(100, 100)
    follow([followed], frame(0, 100, 100), after, 0.1)
    assert not followed.held


@pytest.fixture
def tracker():
    tracker = Tracker()
    tracker.update([track(0, 0, 50), track(100, 0, 50)], 0)
    for number, each in enumerate(tracker.tracks, 1):
        each.number = number
    return tracker


def test_twins_keep_their_numbers_in_whatever_order_they_are_found(tracker):
    tracker.update([track(92, 4, 50), track(200, 0, 50), track(8, 4, 50)], 0.3)
    assert [each.number for each in tracker.tracks] == [2, None, 1]


@pytest.mark.parametrize(("look", "later", "number"), [(0, 1, 1), (1, 1, None), (0, 5, None)])
def test_only_the_same_object_soon_after_takes_a_hidden_ones_number(tracker, look, later, number):
    for seconds in (0.3, later - 0.1):
        tracker.update([track(100, 0, 50)], seconds)
    tracker.update([track(0, 55, 50, look), track(100, 0, 50)], later)
    assert tracker.tracks[0].number == number
