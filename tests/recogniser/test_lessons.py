"""What a lesson teaches, on real weights and composed frames."""

import numpy as np
import pytest
from scenes import AWAY, HOME, PROPS, clip, holds, show

from edge import EdgeError
from edge.teaching import coach, samples


def test_a_photo_a_still_clip_and_a_moving_clip_share_a_memory(knows_two):
    knows_two.teach("ball", show("ball"))
    knows_two.teach("vase", [show("vase")] * 6)
    for name in PROPS:
        assert knows_two.predict(show(name, AWAY, (400, 260))).label == name
    assert knows_two.predict(HOME).label is None


def test_the_moving_object_is_learned_and_not_the_bystander(blank):
    room = show("ball", at=(500, 200), size=260)
    frames = [show("mug", room, (130 + 9 * n, 300), 230, n / 14) for n in range(14)]
    blank.teach("mug", frames)
    assert blank.predict(show("mug", AWAY)).label == "mug"
    assert blank.predict(room).label is None
    assert holds(blank.predict(frames[0]).box, (130, 300))


@pytest.mark.parametrize("room", [HOME, show("ball", at=(540, 110), size=190)])
def test_stretches_without_the_object_are_not_learned(blank, monkeypatch, room):
    monkeypatch.setattr(samples, "STRETCH", 6)
    blank.teach("mug", [*[room] * 6, *clip("mug", room, frames=6), *[room] * 12])
    assert blank.predict(show("mug")).label == "mug"
    assert blank.predict(room).label is None


def test_every_clip_and_photo_of_one_lesson_is_kept(blank):
    still = [show("bottle", AWAY)] * 10
    blank.teach("thing", [*still, *clip("mug"), show("ball", AWAY)])
    assert [blank.predict(show(name)).label for name in ("bottle", "mug", "ball")] == ["thing"] * 3


def test_a_late_lesson_counts_against_a_long_one(blank):
    blank.teach("thing", clip("mug", frames=20))
    blank.teach("thing", show("bottle"))
    assert {blank.predict(show(name, AWAY)).label for name in ("mug", "bottle")} == {"thing"}
    assert blank.classes[0].frames == 21


@pytest.mark.parametrize(
    ("frames", "advice"),
    [
        ([show("ball")] * 6, coach.TURN_IT),
        ([frame // 6 for frame in clip("ball", frames=3)], coach.TOO_DARK),
        ([show("ball", size=100)], coach.TOO_SMALL),
        ([np.full_like(HOME, 200)], coach.NOT_FOUND),
        (clip("mug", frames=3), coach.looks_like("mug")),
    ],
)
def test_a_poor_lesson_is_coached_and_still_stored(knows_two, frames, advice):
    assert advice in knows_two.teach("new", frames).advice
    assert "new" in [info.name for info in knows_two.classes]


def test_a_good_lesson_needs_no_advice(blank):
    tumbling = [np.rot90(show("mug", turn=n / 8)[:, 80:560], n // 2) for n in range(8)]
    assert blank.teach("mug", tumbling).advice == ()


@pytest.mark.parametrize("bad", [None, "mug.jpg", HOME / 255, HOME[..., 0], [], [HOME, None]])
def test_bad_pictures_change_nothing(knows_two, path, bad):
    before = path.read_bytes()
    with pytest.raises(EdgeError, match="picture"):
        knows_two.teach("new", bad)
    assert path.read_bytes() == before
