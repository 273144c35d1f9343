import itertools
import tomllib
from pathlib import Path

import pytest
from pytest import approx

from edge.scoring import Answer, Naming, Truth, iou, match, score_boxes, score_counts, score_names
from edge.sources import open_files

A, B, C = (0, 0, 10, 10), (20, 0, 30, 10), (40, 0, 50, 10)


def test_iou_of_every_pair():
    overlaps = iou([A, (5, 5, 15, 15)], [A, (0, 0, 10, 5), (20, 20, 30, 30)])
    assert overlaps.tolist() == [[1, 0.5, 0], [approx(25 / 175), 0, 0]]


def test_iou_of_no_boxes_and_of_empty_ones():
    assert iou([], [A, B]).shape == (0, 2)
    assert iou([A], []).shape == (1, 0)
    assert iou([(3, 3, 3, 3)], [(3, 3, 3, 3), A]).tolist() == [[0, 0]]


@pytest.mark.parametrize(("height", "found"), [(5, 1), (4.99, 0)])
def test_half_an_overlap_is_just_enough(height, found):
    outcome = match([Truth("nut", A)], [Answer("nut", (0, 0, 10, height), 1)])
    assert (len(outcome.found), len(outcome.missed)) == (found, 1 - found)


def test_a_wrong_name_is_both_false_and_a_miss():
    truth, answer = Truth("nut", A), Answer("bolt", A, 1)
    outcome = match([truth], [answer])
    assert (outcome.found, outcome.false, outcome.missed) == ([], [answer], [truth])


def test_the_surer_of_two_answers_takes_the_object_in_any_order():
    exact, surer = Answer("nut", A, 0.6), Answer("nut", (0, 0, 10, 7), 0.9)
    for answers in itertools.permutations([exact, surer]):
        outcome = match([Truth("nut", A)], answers)
        assert (outcome.found, outcome.false) == ([surer], [exact])


def test_an_answer_takes_its_closest_object_and_the_next_takes_what_is_left():
    truths = [Truth("nut", (2, 0, 12, 10)), Truth("nut", A)]
    assert match(truths, [Answer("nut", A, 0.9)]).missed == truths[:1]
    assert match(truths, [Answer("nut", A, 0.9), Answer("nut", A, 0.8)]).missed == []


@pytest.mark.parametrize(("answers", "false"), [(0, 0), (1, 0), (2, 1)])
def test_a_hidden_object_is_free_once(answers, false):
    outcome = match([Truth("nut", A, hidden=True)], [Answer("nut", A, 1)] * answers)
    assert (outcome.found, len(outcome.false), outcome.missed) == ([], false, [])


def test_three_pictures_worked_by_hand():
    outcomes = [
        # 2 found and 1 missed. The nuts are counted right, and the bolt is not.
        match(
            [Truth("nut", A), Truth("nut", B), Truth("bolt", C)],
            [Answer("nut", A, 0.9), Answer("nut", B, 0.8)],
        ),
        # 1 found, 1 false and 1 missed. The misplaced bolt still makes the count right.
        match(
            [Truth("bolt", A), Truth("nut", B), Truth("nut", C, hidden=True)],
            [Answer("bolt", C, 0.9), Answer("nut", B, 0.8), Answer("nut", C, 0.7)],
        ),
        # 2 false, and no class to count.
        match([], [Answer("nut", A, 0.9), Answer("bolt", B, 0.9)]),
    ]
    expected = {"precision": 50, "recall": 60, "f1": 600 / 11, "counted": 75}
    assert score_boxes(outcomes) == approx(expected)


def test_saying_nothing_scores_nothing():
    nothing = {"precision": 0, "recall": 0, "f1": 0, "counted": 0}
    assert score_boxes([match([Truth("nut", A)], [])]) == score_boxes([]) == nothing


def test_names_worked_by_hand():
    namings = [
        Naming("cup", "cup", "cup"),
        Naming("cup", None, "cup"),
        Naming("cup", None, "cup"),
        Naming("cup", "pen", "pen"),
        Naming("pen", None, "cup"),
    ]
    assert score_names(namings) == {"top1": 60, "right": 20, "wrong": 20, "silent": 60}


def test_any_name_for_a_stranger_is_wrong():
    strangers = [Naming(None, "cup", "cup"), *[Naming(None, None, "cup")] * 3]
    assert score_names(strangers) == {"wrong": 25, "silent": 75}
    mixed = score_names([*strangers, Naming("cup", "cup", "cup")])
    assert mixed == {"top1": 100, "right": 20, "wrong": 20, "silent": 60}


def test_a_count_must_be_exact():
    assert score_counts([(3, 3), (3, 2), (2, 3), (0, 0), (1, 1)]) == {"counted": 60}


@pytest.mark.parametrize("video", ["bottles.mp4", "cups.mp4"])
def test_the_benchmark_counts_cover_each_frame_once(video, data):
    labels = tomllib.loads((Path(__file__).parents[1] / "benchmarks/counts.toml").read_text())
    spans = labels[video]["counts"] + labels[video]["unsure"]
    covered = sorted(frame for first, last, *_ in spans for frame in range(first, last + 1))
    with open_files([data / "videos" / video], at_least=1) as frames:
        assert covered == [frame.index for frame in frames]
