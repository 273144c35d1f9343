import numpy as np
import pytest
from scipy.stats import multivariate_normal

from edge.learner import Dyson, StreamingLda, Summary
from edge.learner.arrays import unit
from edge.learner.geometry import Geometry
from edge.learner.shapes import Shapes


def drift_bound(before, added):
    """The squared distance that old prototypes move as a simplex grows (Eqs. 13, 15)."""
    after = before + added
    return 2 - 2 * ((before - 1) * after / (before * (after - 1))) ** 0.5


def moments(features, labels):
    features = features.astype(np.float64)
    centres = np.stack([features[labels == label].mean(axis=0) for label in np.unique(labels)])
    return centres, np.cov((features - centres[labels]).T, bias=True)


@pytest.mark.parametrize("shrinkage", [0, 0.1, 0.5, 1])
def test_scores_are_whitened_uncentred_cosines(shrinkage, blobs):
    features, labels = blobs()
    centres, covariance = moments(features, labels)
    shrunk = (1 - shrinkage) * covariance + shrinkage * covariance.diagonal().mean() * np.eye(24)
    whiten = np.linalg.cholesky(np.linalg.inv(shrunk))
    learner = Dyson(shrinkage=shrinkage)
    learner.learn(features, labels)
    expected = unit(features @ whiten) @ unit(centres @ whiten).T
    np.testing.assert_allclose(learner.scores(features), expected[:, learner.labels], atol=1e-4)


def test_slda_is_linear_discriminant_analysis(blobs):
    features, labels = blobs()
    centres, covariance = moments(features, labels)
    weights = centres @ np.linalg.inv(0.9999 * covariance + 1e-4 * np.eye(24))
    learner = StreamingLda()
    learner.learn(features, labels)
    expected = features @ weights.T - (weights * centres).sum(axis=1) / 2
    np.testing.assert_allclose(learner.scores(features), expected[:, learner.labels], atol=0.05)


@pytest.mark.parametrize("repeats", [1, 30])
def test_without_scatter_scores_are_plain_cosines(repeats):
    centres, queries = np.random.default_rng(0).normal(size=(2, 3, 40))
    learner = Dyson()
    learner.learn_summaries({k: Summary.of([centres[k]] * repeats) for k in range(3)})
    np.testing.assert_allclose(learner.scores(queries), unit(queries) @ unit(centres).T, atol=1e-4)


@pytest.mark.parametrize("classes", [1, 2, 9, 30])
def test_the_nearest_prototype_is_the_best_score(classes, blobs):
    features, labels = blobs(classes=classes, each=10)
    learner = Dyson()
    learner.learn(features, labels)
    nearest = (learner.project(features) @ learner.prototypes.T).argmax(axis=1)
    np.testing.assert_array_equal(nearest, learner.scores(features).argmax(axis=1))


@pytest.mark.parametrize("placeholders", [0, 2, 10])
@pytest.mark.parametrize("dimensions", [1, 6, 64])
@pytest.mark.parametrize("kind", ["moving", "identical", "zero"])
def test_the_simplex_grows_within_the_drift_bound(placeholders, dimensions, kind):
    rng = np.random.default_rng(dimensions)
    geometry, count, old = Geometry(placeholders=placeholders), 0, None
    for added in [2, 1, 1, 5, 1, 1, 3, 1, 20]:
        before, count = max(count, placeholders), count + added
        shape = (count, dimensions)
        centres = rng.normal(size=shape) if kind == "moving" else np.full(shape, kind != "zero")
        new = geometry.prototypes(centres.astype(float))
        corners = max(count, placeholders)
        eq12 = (corners * np.eye(count) - 1) / (corners - 1)
        np.testing.assert_allclose(new @ new.T, eq12, atol=1e-9)
        if old is not None:
            old = np.pad(old, ((0, 0), (0, new.shape[1] - old.shape[1])))
            drift = np.square(new[: len(old)] - old).sum(axis=1)
            np.testing.assert_allclose(drift, drift_bound(before, corners - before), atol=1e-9)
            assert drift.max() <= drift_bound(max(placeholders, 2), added) + 1e-9
        old = new


def test_shapes_are_gaussian_log_likelihoods(blobs):
    features, labels = blobs(each=20, dimensions=12)  # Under 16 dimensions nothing is truncated.
    centres, covariance = moments(features, labels)
    shrinkage, share = 12 / (12 + 80), 0.25
    shared = (1 - shrinkage) * covariance + shrinkage * covariance.diagonal().mean() * np.eye(12)
    owns = (np.cov(features[labels == label].T, bias=True) for label in range(4))
    expected = np.transpose(
        [
            multivariate_normal(c, shared + share * own).logpdf(features)
            for c, own in zip(centres, owns, strict=True)
        ]
    )
    shapes = Shapes()
    shapes.add(features[labels < 2], labels[labels < 2])
    doubled = [features[labels == label].repeat(2, axis=0) for label in (2, 3)]
    shapes.add_summaries([Summary.whole(rows, 20) for rows in doubled], np.array([2, 3]))
    assert np.ptp(shapes.scores(features) - expected, axis=1).max() < 0.01


def test_shapes_tell_apart_classes_with_one_centre():
    rng = np.random.default_rng(0)
    labels = np.arange(1200) % 8
    features = rng.normal(size=(1200, 40)) * 0.1 + 3
    features[np.arange(1200), labels] += rng.choice([-1, 1], 1200)

    def accuracy(learner):
        learner.learn(features[200:], labels[200:])
        return np.mean(learner.predict(features[:200]) == labels[:200])

    assert accuracy(Dyson(width=16, shapes=False)) < 0.5 < 0.85 < accuracy(Dyson(width=16))


def test_with_shapes_order_matters_only_through_their_truncation(blobs):
    features, labels = blobs(dimensions=40)
    whole, piecemeal = Dyson(width=64), Dyson(width=64)
    whole.learn(features, labels)
    for part in np.array_split(np.arange(len(labels)), 30):
        piecemeal.learn(features[part], labels[part])
    expected = whole.scores(features)
    assert np.abs(piecemeal.scores(features) - expected).max() < 0.02 * np.ptp(expected)
