"""What a lesson teaches, on real weights and composed frames."""

import cv2
import numpy as np
import pytest
from scenes import AWAY, HOME, PROPS, clip, holds, show

from edge import EdgeError
from edge.sources import Frame, read_picture
from edge.teaching import coach, digest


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
    monkeypatch.setattr(digest, "STRETCH", 6)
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


def test_a_lesson_stays_on_its_object_and_says_what_it_left_out(blank):
    lesson = blank.lesson("ball")
    progress = [lesson.add(frame) for frame in (*clip("ball"), *clip("vase", frames=7))]
    assert progress[-1].advice == (coach.STRAYED,)
    (report,) = blank.finish(lesson)
    assert (report.frames, report.left_out) == (10, 7)
    assert [blank.predict(show(name)).label for name in ("ball", "vase")] == ["ball", None]


def test_each_file_of_a_lesson_is_judged_on_its_own(blank):
    still, moving = [show("bottle")] * 8, clip("mug", frames=8)
    lesson = blank.lesson("thing")
    for name, frames in (("still.mp4", still), ("moving.mp4", moving)):
        for index, rgb in enumerate(frames):
            lesson.add(Frame(rgb, (640, 480), name, index, index / 30))
    assert blank.finish(lesson)[0].frames == 16
    assert {blank.predict(show(name, AWAY)).label for name in ("mug", "bottle")} == {"thing"}


@pytest.mark.parametrize("as_arrays", [False, True])
def test_photos_of_different_things_on_one_backdrop_all_count(blank, data, as_arrays):
    paths = sorted((data / "objects").glob("*[a-z]1/090-045.webp"))
    photos = list(map(read_picture, paths)) if as_arrays else paths
    assert blank.teach("thing", photos).frames == len(paths) == 8
    assert {blank.predict(photo).label for photo in photos[::7]} == {"thing"}


def test_gestures_in_one_place_are_told_apart(blank, data):
    for folder in (data / "gestures/teach").iterdir():
        report = blank.teach(folder.name, sorted(folder.iterdir())[::5])
        assert not {coach.TURN_IT, coach.TOO_SMALL} & set(report.advice)
    tests = sorted((data / "gestures/test").glob("*/*"))[::15]
    assert [blank.predict(path).label for path in tests] == [path.parent.name for path in tests]


def test_mirror_images_are_told_apart(blank):
    def arrow(way, left, top):
        points = np.array([(0, 50), (70, 0), (70, 30), (190, 30), (190, 70), (70, 70), (70, 100)])
        points = np.abs(points - (190 * (way == "right"), 0)) + np.array([left, top])
        return cv2.fillPoly(np.full((240, 320, 3), 235, np.uint8), [points], (20, 20, 20))

    for way in ("left", "right"):
        blank.teach(way, [arrow(way, *at) for at in ((40, 50), (90, 90), (65, 70))])
    assert [blank.predict(arrow(way, 75, 40)).label for way in ("left", "right")] == [
        "left",
        "right",
    ]
