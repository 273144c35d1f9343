import numpy as np
import pytest
from edge_export.research.plasticity.results import Outcome, over_seeds


def outcome(run, train, test, exponent):
    """A run that is healthy until its last tenth."""
    healthy = np.tile([1.0, 0.8, 0.3, 0.3], (100, 1))
    rows = healthy.copy()
    rows[90:] = train, test, exponent, exponent
    return Outcome(run, rows, healthy)


@pytest.mark.parametrize(
    ("end", "expected"),
    [((1, 0.8, 0.3), "neither"), ((0.5, 0.5, -14), "type 1"), ((1, 0.7, 0.7), "type 2")],
)
def test_the_verdict_rests_on_the_last_tenth(end, expected, short):
    assert outcome(short("none", tasks=100), *end).verdict == expected


def test_the_table_averages_fifths_and_seeds(short):
    figures = over_seeds([outcome(short("none", tasks=100), 1, test, 0) for test in (0.4, 0.8)])
    assert figures["test"] == pytest.approx([0.8, 0.8, 0.8, 0.8, 0.7])
    assert (figures["last"], figures["average"]) == pytest.approx((70, 78))
    assert figures["last_spread"] == pytest.approx(10 * np.sqrt(2))
