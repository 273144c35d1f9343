"""One suite of checks, run over every learner."""

import numpy as np
import pytest

from edge.errors import EdgeError
from edge.learner import LEARNERS, Summary, SummaryLearner, make_learner

VARIANTS = {name: (name, {}) for name in LEARNERS} | {
    "wide": ("dyson", {"width": 128}),
    "lifted": ("dyson", {"width": 128, "shapes": False}),
    "mixed": ("dyson", {"mixup": 0.5}),
    "mixed lda": ("slda", {"mixup": 0.5}),
    "mixed sgd": ("dyson-sgd", {"mixup": 0.5}),
    "printed": ("dyson-sgd", {"as_printed": True}),
    "bare": ("dyson-sgd", {"placeholders": 0, "pseudo_features": False}),
}
BUFFERLESS = [variant for variant in VARIANTS if variant != "knn"]
EXACT = ["dyson", "lifted", "ncm", "slda"]
every = pytest.mark.parametrize("variant", VARIANTS)


def make(variant, features=None, labels=None):
    name, switches = VARIANTS[variant]
    learner = make_learner(name, **switches)
    if features is not None:
        learner.learn(features, labels)
    return learner


def by_label(learner, features):
    return learner.scores(features)[:, np.argsort(learner.labels)]


def summarise(features, labels):
    return {int(label): Summary.of(features[labels == label]) for label in np.unique(labels)}


@every
def test_it_learns_and_predicts_its_best_score(variant, blobs):
    features, labels = blobs(each=400)
    learner = make(variant, features[200:], labels[200:])
    predicted = learner.predict(features[:200])
    assert np.mean(predicted == labels[:200]) > 0.95
    assert predicted == [learner.labels[c] for c in learner.scores(features[:200]).argmax(axis=1)]


@every
def test_one_row_scores_as_it_does_in_a_batch(variant, blobs):
    features, labels = blobs()
    learner = make(variant, features, labels)
    alone, together = learner.scores(features[:1]), learner.scores(features)[:1]
    np.testing.assert_allclose(alone, together, atol=1e-4 * np.abs(together).max())


@pytest.mark.parametrize("variant", [*LEARNERS, "wide"])  # The ablations do forget.
def test_a_late_class_of_any_label_is_learnt_and_the_old_ones_kept(variant, blobs):
    features, labels = blobs(each=400)
    names = ["mug", 7, ("a", 1), None]
    learner = make(variant)
    for group in ([0, 1, 2], [3]):
        chosen = np.isin(labels, group)
        learner.learn(features[chosen], [names[label] for label in labels[chosen]])
        learner.scores(features[:1])
    assert learner.labels[-1] is None
    hits = [a == names[b] for a, b in zip(learner.predict(features), labels, strict=True)]
    assert np.mean(hits) > 0.9


@every
def test_same_seed_same_result_and_inputs_untouched(variant, blobs):
    features, labels = blobs()
    kept = features.copy()
    first, second = (make(variant, features, labels).scores(features) for _ in range(2))
    np.testing.assert_array_equal(first, second)
    np.testing.assert_array_equal(features, kept)


@every
@pytest.mark.parametrize(
    "features, labels",
    [
        ([[1, 2, 3]], "a"),
        ([[1, 2, 3]] * 5, "aaaaa"),
        ([[1, 2, 3]] * 2, "ab"),
        ([[0, 0, 0]] * 2, "ab"),
        (np.random.default_rng(0).normal(size=(15, 3)), "abcdefghijklmno"),
    ],
    ids=["one frame", "no scatter", "same centres", "zeros", "more classes than dimensions"],
)
def test_degenerate_lessons_give_finite_scores(variant, features, labels):
    scores = make(variant, features, list(labels)).scores([[1, 2, 3], [0, 0, 0]])
    assert scores.shape == (2, len(set(labels)))
    assert np.isfinite(scores).all()


@every
def test_an_empty_learner_has_no_scores(variant):
    learner = make(variant, np.zeros((0, 3)), [])
    assert learner.scores(np.ones((2, 3))).shape == (2, 0)
    with pytest.raises(EdgeError, match="no class yet"):
        learner.predict(np.ones((2, 3)))


@every
@pytest.mark.parametrize(
    "features, labels, message",
    [
        (np.ones((1, 4)), ["b"], r"\[n, 3\], and found \[1, 4\]"),
        (np.ones(3), ["b"], r"found \[3\]"),
        (np.ones((2, 3)), ["b"], "Expected 2 labels"),
        (np.ones((3, 3)), "mug", "one string"),
        ([[1, np.nan, 1]], ["b"], "NaN"),
        ([["x", "y", "z"]], ["b"], "numbers"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(variant, features, labels, message):
    learner = make(variant, [[1, 2, 3]], ["a"])
    with pytest.raises(EdgeError, match=message):
        learner.learn(features, labels)
    assert learner.labels == ["a"]


@pytest.mark.parametrize("variant", BUFFERLESS)
def test_the_state_stops_growing_with_frames(variant, blobs):
    features, labels = blobs()
    learner = make(variant, features, labels)
    size = learner.nbytes
    learner.learn(np.tile(features, (10, 1)), np.tile(labels, 10))
    assert learner.nbytes == size > 0


@pytest.mark.parametrize("variant", EXACT)
@pytest.mark.parametrize("seed", range(3))
def test_order_and_batching_do_not_matter(variant, seed, blobs):
    features, labels = blobs(seed=seed)
    piecemeal = make(variant)
    for part in np.array_split(np.argsort(labels)[::-1], 37 + seed):
        piecemeal.learn(features[part], labels[part])
    expected = by_label(make(variant, features, labels), features)
    np.testing.assert_allclose(
        by_label(piecemeal, features), expected, atol=1e-3 * np.abs(expected).max()
    )


@pytest.mark.parametrize("variant", BUFFERLESS)
def test_summaries_teach_alike_in_any_order(variant, blobs):
    features, labels = blobs()
    summaries = summarise(features, labels)
    forwards, backwards = make(variant), make(variant)
    forwards.learn_summaries(summaries)
    backwards.learn_summaries(dict(reversed(summaries.items())))
    np.testing.assert_array_equal(forwards.scores(features), backwards.scores(features))
    assert np.mean(forwards.predict(features) == labels) > 0.95


@pytest.mark.parametrize("variant", ["dyson", "ncm", "slda"])
def test_untruncated_summaries_are_as_good_as_the_frames(variant, blobs):
    features, labels = blobs(each=16)
    learner = make(variant, features[:20], labels[:20])
    learner.learn_summaries(summarise(features[20:], labels[20:]))
    expected = by_label(make(variant, features, labels), features)
    np.testing.assert_allclose(
        by_label(learner, features), expected, atol=1e-3 * np.abs(expected).max()
    )


def test_only_knn_needs_frames():
    assert [n for n in LEARNERS if not isinstance(make_learner(n), SummaryLearner)] == ["knn"]


@pytest.mark.parametrize(
    "name, switches, message",
    [
        ("dysno", {}, "Did you mean 'dyson'"),
        ("ncm", {"width": 8}, "no setting 'width'"),
        ("dyson-sgd", {"placeholder": 3}, "Did you mean 'placeholders'"),
        ("dyson-sgd", {"placeholders": -1}, "found -1"),
        ("dyson", {"width": 10**7}, "width from 0 to"),
        ("dyson", {"shrinkage": 2}, "from 0 to 1"),
    ],
)
def test_a_wrong_name_or_setting_is_explained(name, switches, message):
    with pytest.raises(EdgeError, match=message):
        make_learner(name, **switches)


@pytest.mark.parametrize("variant", BUFFERLESS)
def test_the_formula_gives_the_scores_up_to_a_scale_and_a_shift(variant, blobs):
    features, labels = blobs()
    learner = make(variant, features, labels)
    formula, directions = learner.formula(), features / np.linalg.norm(features, axis=1)[:, None]
    rows = features if formula.lift is None else np.maximum(directions @ formula.lift.T, 0)
    found = rows @ formula.weights.T + formula.offsets
    if formula.squares:
        terms = np.einsum("krd,nd->nkr", formula.squares[0], directions) - formula.squares[1]
        found += terms[..., 0] + np.square(terms[..., 1:]).sum(axis=2)
    for ours, theirs in zip(found, learner.scores(features), strict=True):
        assert np.corrcoef(ours, theirs)[0, 1] > 0.9999
    assert learner.jacobian().shape[1] == features.shape[1]


@pytest.mark.parametrize("variant", ["dyson", "ncm", "slda"])
def test_round_scatter_is_neither_stretched_nor_pressed(variant):
    features = 5 * np.random.default_rng(0).normal(size=(4000, 6))
    jacobian = make(variant, features, np.arange(4000) % 2).jacobian()
    np.testing.assert_allclose(np.linalg.svd(jacobian, compute_uv=False), 1, atol=0.06)


@pytest.mark.parametrize("variant", BUFFERLESS)
def test_a_copy_goes_on_learning_and_leaves_the_original_alone(variant, blobs):
    features, labels = blobs()
    first, later = summarise(features, labels), {9: Summary.of(-features[:9])}
    original, straight = make(variant), make(variant)
    for learner in (original, straight):
        learner.learn_summaries(first)
    before, copied = original.scores(features), original.copy()
    for learner in (copied, straight):
        learner.learn_summaries(later)
    np.testing.assert_array_equal(copied.scores(features), straight.scores(features))
    np.testing.assert_array_equal(original.scores(features), before)


@pytest.mark.parametrize("variant", ["dyson", "wide", "lifted"])
def test_taking_a_summary_out_is_as_if_it_was_never_learned(variant, blobs):
    features, labels = blobs(classes=6)
    summaries = summarise(features, labels)
    whole, fewer = make(variant), make(variant)
    whole.learn_summaries(summaries)
    before, gone = whole.scores(features), {2: summaries.pop(2)}
    fewer.learn_summaries(summaries)
    expected, slack = fewer.scores(features), 1e-5 if variant == "dyson" else 1e-4
    found = whole.without(gone).scores(features)
    np.testing.assert_allclose(found, expected, atol=slack * np.abs(expected).max())
    assert np.array_equal(whole.scores(features), before)
    assert whole.without(summaries) is None  # Too little would be left beside the rounding.
