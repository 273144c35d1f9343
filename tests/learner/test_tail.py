import numpy as np

from edge.learner import Dyson


def test_a_tail_scores_as_a_learner_that_saw_only_those_features():
    rng = np.random.default_rng(0)
    labels = rng.integers(5, size=200)
    rows = rng.normal(size=(200, 24)) @ rng.normal(size=(24, 24)) + rng.normal(size=(5, 24))[labels]
    whole, part = Dyson(), Dyson()
    whole.learn(rows, labels.tolist())
    part.learn(rows[:, -9:], labels.tolist())
    before = whole.scores(rows)
    assert np.allclose(whole.tail(9).scores(rows[:, -9:]), part.scores(rows[:, -9:]), atol=1e-4)
    assert np.array_equal(whole.scores(rows), before)
