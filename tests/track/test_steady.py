import numpy as np
import pytest

from edge.track.steady import Steady


def labels(rows, rate):
    steady, shown = Steady(), []
    for number, row in enumerate(rows):
        steady.update(tuple(enumerate(row)), number / rate, 0.5)
        shown.append(steady.label)
    return shown


@pytest.mark.parametrize("rate", [5, 15, 30, 60])
@pytest.mark.parametrize("strength", [0.55, 1.0])
def test_a_label_comes_changes_and_goes_within_half_a_second(rate, strength):
    nothing, first, second = [0, 0], [strength, 0], [0, strength]
    shown = labels([r for r in (nothing, first, second, nothing) for _ in range(rate)], rate)
    for number, expected in enumerate([None, 0, 1, None]):
        assert set(shown[number * rate + rate // 2 : (number + 1) * rate]) == {expected}


@pytest.mark.parametrize("seed", range(5))
def test_noise_and_dropped_frames_do_not_flicker(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal([0.65, 0.4], 0.1, (300, 2))
    rows[10::13] = 0
    assert set(labels(rows, 30)[10:]) == {0}


def test_one_stray_frame_announces_nothing():
    assert set(labels([[0, 0]] * 5 + [[1, 0]] + [[0, 0]] * 5, 30)) == {None}


def test_a_change_of_caution_acts_at_once():
    steady = Steady()
    for number, (caution, label) in enumerate([(0.5, "a"), (0.8, None), (0.6, "a")]):
        steady.update((("a", 0.7),), number / 30, caution)
        assert steady.label == label
