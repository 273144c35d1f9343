import csv

import numpy as np
import pytest

from edge import EdgeError
from edge.layout import Layout, Line, Monitor, Totals
from edge.results import Detection, Prediction

GATE = Layout(lines={"gate": Line((300, 0), (300, 200))})
PICTURE = np.zeros((400, 640, 3), np.uint8)
EMPTY = [[]] * 30


def going(places, track=1, name="bolt", y=100, score=0.9):
    """A frame for each place of the object's centre."""
    return [[Detection(name, score, (x - 30, y - 30, x + 30, y + 30), track)] for x in places]


def together(*runs):
    return [[each for objects in frame for each in objects] for frame in zip(*runs, strict=False)]


def count(lamp, frames):
    monitor, events = Monitor(lamp, GATE), []
    for step, objects in enumerate(frames):
        reading = monitor.update(PICTURE, Prediction(objects=tuple(objects)), step / 10)
        events += reading.events
    return reading.lines["gate"], events


ACROSS, NEAR, FAR = range(100, 500, 10), range(100, 280, 10), range(340, 500, 10)
CASES = {
    "across": (going(ACROSS), [1]),
    "the other way": (going(ACROSS[::-1]), [-1]),
    "there and back": (going([*ACROSS, *ACROSS[::-1]]), [1, -1]),
    "lingers and jitters": (going([*NEAR, *[292, 308] * 100, *FAR]), [1]),
    "touches and turns back": (going([*NEAR, 295, 305, 295, *NEAR[::-1]]), []),
    "beyond the end": (going(ACROSS, y=300), []),
    "hidden": (going(NEAR) + EMPTY[:6] + going(FAR), [1]),
    "hidden and renumbered": (going(NEAR) + EMPTY[:6] + going(FAR, 2), [1]),
    "renumbered after": (going(ACROSS[:25]) + EMPTY[:2] + going(ACROSS[27:], 2), [1]),
    "named in passing, and then doubted": (going(ACROSS[:3]) + going(ACROSS[3:], score=0.3), []),
    "doubled": (going(ACROSS[:24]) + together(going(FAR), going(FAR, 2)), [1]),
    "boxed twice all along": (together(going(ACROSS), going(range(80, 500, 10), 2)), [1]),
    "named late": (EMPTY + going(FAR), [1]),
    "already past at the start": (going(FAR), []),
    "put down past it": (EMPTY + going([340, 344] * 30 + [*FAR]), []),
    "five passes under one number": (going([*ACROSS] * 5), [1] * 5),
    "two alike, touching": (together(going(ACROSS), going(range(40, 500, 10), 2)), [1, 1]),
}


@pytest.mark.parametrize("case", CASES)
def test_each_object_counts_once(lamp, case):
    frames, directions = CASES[case]
    net, events = count(lamp, frames)
    assert [event["direction"] for event in events] == directions
    assert net == ({"bolt": sum(directions)} if sum(directions) else {})


def test_an_object_counts_as_what_it_is_mostly_called(lamp):
    slip = going(NEAR) + going(range(280, 340, 10), name="nut") + going(FAR)
    assert count(lamp, slip)[0] == {"bolt": 1}
    net, events = count(lamp, going(range(280, 340, 10), name="nut") + going(FAR))
    assert net == {"bolt": 1}
    assert [(it["event"], it["name"]) for it in events] == [
        ("crossed", "nut"),
        ("recounted", "bolt"),
    ]


def test_totals_survive_a_restart_a_rename_and_a_reset(tmp_path):
    totals = Totals(path := tmp_path / "totals.json")
    for line, direction in ("in", 1), ("in", 1), ("in", -1), ("out", -1):
        totals.add(line, "bolt", direction)
    Totals(path).rename("bolt", "M3")
    assert Totals(path).net("out") == {"M3": -1}
    Totals(path).reset("out")
    assert (Totals(path).net("in"), Totals(path).net("out")) == ({"M3": 1}, {})
    path.write_text("{")
    with pytest.raises(EdgeError, match=r"totals\.json cannot be read"):
        Totals(path)


def test_counting_goes_on_while_the_totals_cannot_be_saved(tmp_path):
    (blocker := tmp_path / "folder").touch()
    totals = Totals(blocker / "totals.json")
    totals.add("in", "bolt", 1)
    assert "cannot be saved" in totals.problem
    blocker.unlink()
    totals.add("in", "bolt", 1)
    assert (totals.problem, Totals(totals.path).net("in")) == (None, {"bolt": 2})


def test_names_stay_text_in_csv():
    totals = Totals()
    totals.add("=1+1", 'ねじ, "M3"', -1)
    assert list(csv.reader(totals.to_csv().splitlines(), quoting=csv.QUOTE_NONNUMERIC)) == [
        ["line", "class", "forward", "backward", "net"],
        ["'=1+1", 'ねじ, "M3"', 0, 1, -1],
    ]
