"""Answers on real weights. The pictures are composed, except where `data` gives footage."""

import itertools

import numpy as np
import pytest
from scenes import AWAY, HOME, PROPS, holds, show

from edge.sources import open_files, read_picture


@pytest.mark.parametrize("name", ["mug", "bottle"])
@pytest.mark.parametrize(("at", "size"), [((470, 300), 320), ((110, 120), 150)])
def test_an_object_is_boxed_and_named_anywhere_in_another_room(knows_two, name, at, size):
    picture = show(name, AWAY, at, size, turn=0.33)
    untouched = picture.copy()
    answer = knows_two.predict(picture)
    assert answer.label == name
    assert holds(answer.box, at)
    assert answer.box[3] - answer.box[1] < 1.1 * size
    assert np.array_equal(picture, untouched)


@pytest.mark.parametrize("forgotten", [[], ["bottle"]])
def test_strangers_and_empty_views_are_unknown(knows_two, forgotten):
    for name in forgotten:
        knows_two.forget(name)
    for picture in (HOME, AWAY, show("ball"), 0 * HOME, HOME[:1, :1], HOME[:2], HOME[:, :3]):
        answer = knows_two.predict(picture)
        assert answer.label is None
        assert answer.best is not None
        assert 0 <= answer.score < 0.5


def test_many_pictures_get_the_answers_that_each_gets_alone(knows_two, monkeypatch):
    monkeypatch.setattr("edge.recogniser.FEW", 1)
    pictures, buffer = [show(name) for name in PROPS], HOME.copy()
    reused = (np.copyto(buffer, picture) or buffer for picture in pictures)
    for answer, picture in zip(knows_two.predict_all(reused), pictures, strict=True):
        alone = knows_two.predict(picture)
        assert (answer.best, answer.box) == (alone.best, alone.box)
        assert answer.score == pytest.approx(alone.score, abs=1e-3)


def test_an_empty_memory_has_no_best(blank):
    answer = blank.predict(show("mug"))
    assert (answer.label, answer.best, answer.score) == (None, None, 0)


def test_caution_trades_silence_for_answers_but_never_names_an_empty_room(knows_two):
    score = knows_two.predict(show("mug", AWAY)).score
    for caution, label in ((score - 0.001, "mug"), (1, None)):
        knows_two.caution = caution
        assert knows_two.predict(show("mug", AWAY)).label == label
    knows_two.caution = 0
    assert knows_two.predict(HOME).label is None


def test_real_objects_are_boxed_without_the_arm_and_told_apart(blank, data):
    footage = {}
    for name in ("box", "flask", "bottles"):
        with open_files([data / "videos" / f"{name}.mp4"]) as frames:
            footage[name] = [frame.rgb for frame in itertools.islice(frames, 0, 210, 7)]
        blank.teach(name, footage[name][:12:2])
    for name, frames in footage.items():
        assert {blank.predict(frame).label for frame in frames[20::9]} == {name}
    assert blank.predict(footage["flask"][0]).box == pytest.approx((308, 125, 415, 385), abs=25)
    for room in sorted((data / "rooms").iterdir())[1::70]:
        assert blank.predict(read_picture(room)).label is None
