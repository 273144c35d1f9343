"""The graph's scores beside the classifier's, on made-up features."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from edge.candidate import Candidate, Traits
from edge.classifier.scores import class_scores
from edge.learner.arrays import unit
from edge.memory.looks import CLIP, NOT, PHOTOS
from edge.score import Classifier
from edge.score.corrections import RULED
from edge.teaching.digest import Sample, look_of
from edge.views import COLOUR, CONTEXT, OBJECT, POSE, SCENE, VIEWS

SUBJECT = (OBJECT, COLOUR, SCENE, POSE), Traits(0, 0.9, 0, 0.6, 0.9, 0, 0.1)
OUTLINED = (OBJECT, COLOUR, CONTEXT), Traits(1, 0.8)
FAINT = SUBJECT[0], Traits(0, 0.1)
WIDTH = 48


def seen(thing, views, rng, noise=0.3):
    centres = np.random.default_rng(thing).normal(size=(len(VIEWS), WIDTH))
    rows = unit(centres + noise * rng.normal(size=centres.shape)).astype("f4")
    return {view: rows[VIEWS.index(view)] for view in views}


def taught(classes, rng, **choice):
    def look(thing, kind=PHOTOS, read=SUBJECT, noise=0.3, **fields):
        samples = [Sample(seen(thing, read[0], rng, noise), read[1]) for _ in range(8)]
        return replace(look_of(kind, samples), **fields)

    reads = [SUBJECT, OUTLINED, FAINT]
    looks = {f"{n}/lesson": look(n, read=reads[n % 3]) for n in range(classes)}
    looks["0/clip"] = look(10, CLIP)
    looks["0/not"] = look(11, NOT, corrected=1)
    looks["0/earlier"] = look(1, CLIP, OUTLINED, 0.05, corrected=2, reach=0.1)
    looks["new/later"] = look(1, CLIP, OUTLINED, 0.05, corrected=3, reach=0.1)
    looks["1/place"] = look(12, CLIP, corrected=4)
    keys = {}
    for key in looks:
        keys.setdefault(key.split("/")[0], []).append(key)
    memory = SimpleNamespace(classes=keys, look=looks.get, holds=looks.__contains__)
    return Classifier(seeded=False, **choice).updated(memory)


@pytest.mark.parametrize("read", [SUBJECT, OUTLINED])
@pytest.mark.parametrize(
    ("classes", "choice"),
    [(2, {}), (8, {}), (3, {"learner": "slda"}), (8, {"learner": "ncm"}), (8, {"width": 64})],
)
def test_the_scores_are_the_classifiers(compiled, read, classes, choice):
    rng, (views, traits) = np.random.default_rng(99), read
    known = taught(classes, rng, **choice)
    run = compiled(lambda **features: class_scores(known, features, traits), *views)
    answers = {}
    for thing in range(16):
        features = seen(thing, views, rng, 0.05 if thing == 1 else 0.3)
        (expected,) = known.score([Candidate(None, features, traits)])
        answers[thing] = found = dict(zip(known.names, run(**features), strict=True))
        ranking = dict(expected.ranking)
        assert {name: found[name] for name in ranking} == pytest.approx(ranking, abs=1e-3)
        assert max(found.values()) == pytest.approx(expected.top, abs=1e-3)
    assert answers[1]["new"] >= np.float32(RULED)
    assert answers[11]["0"] == 0
