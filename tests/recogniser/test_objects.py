"""Several objects in one picture, and pointing at one. Composed, except where `data` is used."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from scenes import AWAY, HOME, holds, show

from edge import EdgeError
from edge.candidate import Candidate, Traits
from edge.datasets import read_dataset
from edge.find import Region
from edge.scoring import Answer, Truth, match, score_boxes

PLACES = [("mug", (110, 330)), ("mug", (300, 130)), ("bottle", (530, 300)), ("ball", (330, 370))]
BALL = (250, 290, 410, 450)


def bench(room=AWAY, shift=0):
    for name, (x, y) in PLACES:
        room = show(name, room, (x + shift * (name == "ball"), y), 200)
    return room


def found(answer):
    """Return the places whose objects were announced under their own names, and the count."""
    right = [
        n for n, (name, at) in enumerate(PLACES) if any(holds(o.box, at) for o in answer.find(name))
    ]
    return right, len(answer.objects)


def test_every_shown_object_is_found_and_no_stranger(knows_two):
    assert found(knows_two.predict(bench())) == ([0, 1, 2], 3)
    assert [each.track for each in knows_two.find("mug", bench())] == [None, None]
    with pytest.raises(EdgeError, match="Did you mean 'mug'"):
        knows_two.find("mugs", HOME)


def test_classes_stored_in_format_1_are_found_among_others(blank, path):
    shutil.copy(Path(__file__).parents[1] / "memory/formats/1.edge", path)
    blank.refresh()
    assert found(blank.predict(bench())) == ([0, 1, 3], 3)


def test_a_box_teaches_its_own_object_as_it_moves(blank):
    box = blank.object_at(bench(), 330, 370)
    assert box == pytest.approx(BALL, abs=25)
    assert blank.teach("ball", [bench(shift=6 * n) for n in range(6)], box).frames == 6
    assert found(blank.predict(bench(HOME))) == ([3], 1)


def test_not_this_stops_one_false_find_and_no_true_one(knows_two):
    knows_two.teach("mug", show("ball"))
    assert len(knows_two.find("mug", bench())) == 3
    knows_two.deny("mug", bench(), BALL)
    assert found(knows_two.predict(bench(shift=4))) == ([0, 1, 2], 3)


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ((1, 2, 3), "four numbers"),
        ((90, 9, 10, 80), "empty"),
        ((9, 9, 900, 80), "outside.*640 x 480"),
    ],
)
def test_a_bad_box_is_named_and_nothing_is_stored(knows_two, path, box, cause):
    before = path.read_bytes()
    with pytest.raises(EdgeError, match=cause):
        knows_two.teach("new", HOME, box)
    assert path.read_bytes() == before


def test_a_real_cluttered_desk_is_taught_from_its_boxes(blank, data):
    assert len(blank.teach_dataset(data / "scenes/desk/teach")) == 8
    outcomes = [
        match(
            list(map(Truth, each.names, each.boxes.tolist(), each.hidden, strict=True)),
            [Answer(o.label, o.box, o.score) for o in blank.predict(each.path).objects],
        )
        for each in read_dataset(data / "scenes/desk/test")[::8]
    ]
    assert score_boxes(outcomes)["f1"] > 45  # These five are harder than the whole set.


def test_a_subject_keeps_a_box_on_however_faint_an_outline():
    faint = Region(BALL, np.ones((24, 24)), BALL, certainty=0.1)
    assert Candidate(faint, {}, Traits(0, certainty=0.9)).box == BALL
    assert Candidate(faint, {}, Traits(0, certainty=0.1)).box is None
