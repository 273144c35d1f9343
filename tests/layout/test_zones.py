import itertools
from concurrent.futures import Future
from types import SimpleNamespace

import numpy as np
import pytest

from edge import EdgeError
from edge.layout import Layout, Line, Monitor, Zone
from edge.results import Detection, Prediction
from edge.sources import Frame

LAMP = Layout({"lamp": Zone((10, 10, 50, 50), ("on", "off"))})
TRAY = Layout({"tray": Zone((0, 0, 100, 100), expect={"bolt": 2})})
ON, OFF, HIDDEN = 220, 30, 128


def player(monitor):
    """Return a function that shows noisy frames of these levels, ten to a second."""
    clock, rng = itertools.count(), np.random.default_rng(0)

    def play(levels, prediction=None):
        noisy = (rng.normal(level, 3, (120, 160, 3)).astype(np.uint8) for level in levels)
        return [monitor.update(it, prediction or Prediction(), next(clock) / 10) for it in noisy]

    return play


def labels(readings):
    return [reading.zones["lamp"].label for reading in readings]


def holding(*places):
    objects = (Detection(name, 0.9, (x, 10, x + 10, 20), x) for name, x in places)
    return Prediction(objects=tuple(objects))


def test_an_unchanged_zone_is_judged_once_and_a_change_is_told_once(lamp):
    play = player(Monitor(lamp, LAMP))
    readings = play([OFF] * 50)
    assert (set(labels(readings)), lamp.judged) == ({"off"}, 1)
    readings += play([ON] * 15)
    told = [(event["previous"], event["label"]) for each in readings for event in each.events]
    assert (told, lamp.judged) == ([(None, "off"), ("off", "on")], 2)


@pytest.mark.parametrize("passing", [[ON], [ON] * 6, [180, 240] * 6, [HIDDEN] * 25])
def test_flicker_and_someone_walking_past_change_nothing(lamp, passing):
    assert set(labels(player(Monitor(lamp, LAMP))([OFF] * 9 + passing + [OFF] * 20))) == {"off"}


def test_a_state_that_never_rests_is_still_judged_and_a_covered_zone_has_none(lamp):
    play = player(Monitor(lamp, LAMP))
    assert labels(play([OFF] + [180, 240] * 12))[-1] == "on"
    assert labels(play([HIDDEN] * 40))[-1] is None


def test_the_caution_and_the_memory_act_on_the_next_frame(lamp):
    play = player(Monitor(lamp, LAMP))
    play([ON] * 5)
    lamp.caution = 0.95
    assert labels(play([ON])) == [None]
    lamp.sure = 0.99
    lamp.learn("on", "off")
    assert labels(play([ON])) == ["on"]
    lamp.learn("off")
    assert labels(play([ON])) == [None]


def test_no_frame_waits_for_an_executor(lamp):
    jobs = []
    executor = SimpleNamespace(submit=lambda *call: jobs.append((Future(), call)) or jobs[-1][0])
    play = player(Monitor(lamp, LAMP, executor=executor))
    waiting = play([ON] * 20)
    assert set(labels(waiting)) == {None} and not any(each.events for each in waiting)
    ((future, (judge, *arguments)),) = jobs
    future.set_result(judge(*arguments))
    assert labels(play([ON])) == ["on"]


def test_a_new_layout_leaves_unchanged_zones_alone(lamp):
    play = player(monitor := Monitor(lamp, LAMP))
    play([ON])
    monitor.layout = Layout(LAMP.zones | TRAY.zones)
    (reading,) = play([ON])
    assert (list(reading.zones), reading.events, lamp.judged) == (["lamp", "tray"], [], 1)


def test_pictures_are_judged_alone_and_in_the_pixels_of_the_original(lamp):
    monitor = Monitor(lamp, Layout(LAMP.zones | TRAY.zones))
    for level, label in (ON, "on"), (OFF, "off"):
        rgb = np.full((60, 80, 3), HIDDEN, np.uint8)
        rgb[5:25, 5:25] = level
        frame = Frame(rgb, (160, 120))
        assert (LAMP.zones["lamp"].crop(frame) == np.full((20, 20, 3), level)).all()
        said = monitor.update(frame, holding(("bolt", 30), ("nut", 40), ("bolt", 60))).to_json()
        assert (said["zones"]["lamp"]["label"], said["lines"]) == (label, {})
    assert said["zones"]["tray"] == {
        "label": None,
        "score": 0,
        "counts": {"bolt": 1, "nut": 1},
        "missing": {"bolt": 1},
        "extra": {"nut": 1},
    }


def test_a_hand_over_a_kit_is_no_event_and_a_part_taken_is(lamp):
    play, both = player(Monitor(lamp, TRAY)), holding(("bolt", 10), ("bolt", 40))
    readings = play([ON] * 2) + play([ON] * 20, both) + play([ON] * 6) + play([ON] * 20, both)
    readings += play([ON] * 15, holding(("bolt", 10)))
    assert [event["missing"] for each in readings for event in each.events] == [{}, {"bolt": 1}]


def test_an_unknown_class_and_a_place_outside_are_named(lamp):
    layout = Layout({"z": Zone((0, 0, 200, 50), ("onn",))}, {"l": Line((0, 0), (0, 121))})
    with pytest.raises(EdgeError, match=r"\"z\" names \"onn\".*Did you mean 'on'"):
        Monitor(lamp, layout)
    lenient = Monitor(lamp, layout, strict=False)
    assert player(lenient)([ON])[0].zones["z"].label is None
    assert len(lenient.problems) == 3
    lamp.learn("onn")
    with pytest.raises(EdgeError, match=r'"z", with box = \[0, 0, 200, 50\].*160 x 120'):
        player(Monitor(lamp, layout))([ON])


def test_a_reading_in_words(lamp):
    monitor = Monitor(lamp, Layout(LAMP.zones | TRAY.zones, {"gate": Line((0, 0), (0, 9))}))
    monitor.totals.add("gate", "nut", -1)
    (reading,) = player(monitor)([ON], holding(("bolt", 60), ("nut", 80)))
    assert [*map(reading.zone_text, reading.zones), reading.line_text("gate")] == [
        "lamp: on",
        "tray: 1 x bolt, 1 x nut, missing 1 x bolt, extra 1 x nut",
        "gate: -1 nut",
    ]
