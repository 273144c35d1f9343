"""Work that is skipped must not change an answer. Composed, except where `data` is used."""

import numpy as np
import pytest
from scenes import AWAY, HOME, holds, show

from edge.datasets import read_dataset
from edge.draw.film import Film
from edge.layout import Zone
from edge.sources import read_still
from edge.stopwatch import recording

BALL_AT, BALL = (330, 370), (250, 290, 410, 450)


def passes(work, *arguments):
    """Return the result, and how often the backbone embedded something for it."""
    with recording() as laps:
        return work(*arguments), len(laps["embed"])


def two(room=AWAY):
    return show("ball", show("mug", room, (130, 200), 200), BALL_AT, 200)


@pytest.mark.parametrize("size", [90, 130])
def test_a_small_object_is_found_beside_a_prominent_one(knows_two, size):
    picture = show("mug", show("bottle", AWAY, (200, 240), 320), (520, 330), size)
    assert [holds(each.box, (520, 330)) for each in knows_two.find("mug", picture)] == [True]


def test_corrections_outrank_the_first_opinion_of_a_boxed_object(blank):
    blank.teach("ball", two(HOME), BALL)
    answer = blank.predict(two(HOME))
    assert (answer.label, holds(answer.box, BALL_AT)) == ("ball", True)
    blank.correct("globe", two(HOME))
    assert [each.label for each in blank.predict(two(HOME)).objects] == ["globe"]
    blank.undo()
    blank.deny("ball", two(HOME), BALL)
    assert not blank.predict(two(HOME)).objects


def test_most_real_parking_places_are_judged_by_the_light_network_alone(blank, data):
    def crops(picture):
        frame = read_still(picture.path)
        return [Zone(tuple(box)).crop(frame) for box in picture.boxes.astype(int).tolist()]

    taught = [
        pair
        for picture in read_dataset(data / "parking/teach")
        for pair in zip(picture.names[::4], crops(picture)[::4], strict=True)
    ]
    states = sorted({name for name, _ in taught})
    for state in states:
        blank.teach(state, [crop for name, crop in taught if name == state])
    test = read_dataset(data / "parking/test")[3]
    answers, counts = zip(*(passes(blank.judge, crop, states) for crop in crops(test)), strict=True)
    assert np.mean([a.label == name for a, name in zip(answers, test.names, strict=True)]) >= 0.95
    assert counts.count(1) > len(counts) / 2


@pytest.mark.parametrize(("size", "right"), [(90, 640), (200, 550)], ids=["small", "at the side"])
def test_a_newcomer_that_quick_searches_pass_over_is_named_by_the_next_thorough_one(
    knows_two, size, right
):
    watch = knows_two.watch()
    for n in range(26):
        frame = show("bottle", at=(150 + 3 * n, 240))
        frame = show("mug", frame, (520, 330), size) if n >= 12 else frame
        answer = watch.predict(frame[:, :right], n / 10)
    assert sorted(each.label for each in answer.objects) == ["bottle", "mug"]


@pytest.fixture
def video(tmp_path):
    def write(names):
        film = Film(path := tmp_path / "clip.mp4")
        for n, name in enumerate(names):
            film.add(show(name, at=(250 + 3 * n, 240)), n / 30)
        film.close()
        return path

    return write


def test_a_lesson_counts_every_frame_of_video_but_reads_only_some(blank, video):
    report, count = passes(blank.teach, "mug", video(["mug"] * 24))
    assert (report.frames, report.left_out) == (24, 0)
    assert count < 24
    assert blank.predict(show("mug", AWAY)).label == "mug"


def test_a_frame_of_another_object_is_never_taken_for_the_one_before(blank, video):
    assert blank.teach("mug", video(["mug"] * 13 + ["vase"] * 11)).frames == 13
