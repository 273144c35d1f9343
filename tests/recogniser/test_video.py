"""Following an object, on real weights and composed frames."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scenes import HOME, clip, holds, show


def test_video_follows_a_change_of_object(knows_two):
    frames = [*clip("mug"), *clip("bottle"), *[HOME] * 8]
    watch = knows_two.watch()
    labels = [watch.predict(frame, n / 10).label for n, frame in enumerate(frames)]
    assert [label for label, _ in itertools.groupby(labels)] == ["mug", "bottle", None]
    assert (labels[14], labels[24]) == ("bottle", None)


@pytest.mark.parametrize("swap", range(5, 9))
def test_a_swap_between_searches_is_named_within_150_ms(knows_two, swap):
    watch = knows_two.watch()
    for n in range(swap + 5):
        at = (250 + 5 * n, 240)
        answer = watch.predict(show("mug" if n < swap else "bottle", at=at), n / 30)
        assert holds(answer.box, at)
    assert answer.label == "bottle"


def test_a_still_view_is_carried_and_still_follows_the_memory_and_a_small_change(knows_two):
    watch, rng = knows_two.watch(), np.random.default_rng(0)

    def answer(picture, frame):
        noisy = (picture + rng.normal(0, 3, picture.shape)).clip(0, 255).astype(np.uint8)
        return watch.predict(noisy, frame / 30)

    answers = [answer(show("mug"), frame) for frame in range(20)]
    assert {each.label for each in answers} == {"mug"}
    assert sum(each.carried for each in answers) > 15
    knows_two.rename("mug", "cup")
    assert answer(show("mug"), 20).label == "cup"
    assert not answer(show("mug")[..., ::-1] // 8 + show("mug") // 8 * 7, 21).carried


def test_a_recoloured_twin_in_the_same_place_is_named_within_150_ms(blank):
    def twin(picture):
        return np.where(picture != HOME, picture[..., ::-1], picture)

    blank.teach("mug", clip("mug"))
    blank.teach("twin", map(twin, clip("mug")))
    watch = blank.watch()
    labels = [
        watch.predict(show("mug") if n < 9 else twin(show("mug")), n / 30).label for n in range(14)
    ]
    assert (labels[8], labels[13]) == ("mug", "twin")


def test_no_frame_waits_for_a_search_beside_it(knows_two, until):
    release, frames = threading.Event(), itertools.count()
    with ThreadPoolExecutor(1) as searcher:
        searcher.submit(release.wait, 60)
        watch = knows_two.watch(searcher)
        for n in itertools.islice(frames, 15):
            answer = watch.predict(show("mug", at=(250 + 4 * n, 240)), n / 30)
            assert (answer.label, answer.carried) == ("mug", n > 0)
            assert holds(answer.box, (250 + 4 * n, 240))
        release.set()
        until(lambda: watch.predict(show("bottle"), next(frames) / 30).label == "bottle")


def test_each_object_keeps_its_number_through_a_pan_and_a_short_occlusion(knows_two):
    watch, numbers = knows_two.watch(), set()
    for n in range(24):
        frame = show("mug", show("mug", at=(480, 240), size=220), (110 + 3 * n, 260), 200)
        if 9 <= n < 15:
            frame[:, 370:] = HOME[:, 370:]
        answer = watch.predict(np.roll(frame, -2 * n, axis=1), n / 15)
        numbers |= {(each.track, each.centre[0] > 320) for each in answer.objects}
        if n in (8, 14, 23):
            assert len(answer.objects) == (1 if n == 14 else 2)
    assert len(numbers) == len({track for track, _ in numbers}) == 2
