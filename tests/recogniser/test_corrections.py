"""Corrections, on real weights and composed pictures."""

import shutil
from pathlib import Path

import pytest
from scenes import AWAY, near, show

from edge import Recogniser

FORMATS = Path(__file__).parents[1] / "memory" / "formats"


@pytest.mark.parametrize("mistaught", [False, True])
def test_the_latest_correction_names_its_view_and_no_other(knows_two, mistaught):
    if mistaught:
        knows_two.teach("vase", [near("ball", step) for step in range(5)])
    for name in ("bottle", "mug", "bottle"):
        knows_two.correct(name, [near("ball", step) for step in range(3)])
        assert knows_two.predict(near("ball", 4)).label == name
    assert [knows_two.predict(show(name, AWAY)).label for name in ("mug", "bottle")] == [
        "mug",
        "bottle",
    ]
    knows_two.undo()
    assert knows_two.predict(near("ball", 4)).label == "mug"


def test_corrections_merge_in_one_order_whatever_the_clocks_say(
    knows_two, path, tmp_path, monkeypatch
):
    knows_two.correct("mug", show("ball"))
    other = Recogniser(tmp_path / "other.edge")
    other.merge(path)
    monkeypatch.setattr("time.time_ns", lambda: 0)
    other.correct("bottle", show("ball"))
    knows_two.merge(other.memory.path)
    assert {each.predict(show("ball")).label for each in (knows_two, other)} == {"bottle"}


@pytest.mark.parametrize("stored", sorted(FORMATS.glob("corrected/*")))
def test_a_released_correction_still_rules(blank, path, stored):
    shutil.copy(stored, path)
    blank.refresh()
    assert blank.predict(near("mug", 4)).label == "blue mug"
    blank.undo()
    assert blank.predict(near("mug", 4)).label == "mug"
