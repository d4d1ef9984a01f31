"""The learned judge's mathematics, on seeded vectors."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from hitrate.learning.learner import Learner, Lesson
from hitrate.learning.stats import calibration
from hitrate.learning.stats.calibration import PRIOR_WEIGHTS, Trial, calibrate
from hitrate.learning.stats.features import OptionSet
from hitrate.learning.stats.neighbours import Labelled, NeighbourIndex
from hitrate.learning.stats.vectors import as_floats, rounded


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


@pytest.mark.parametrize("shared", [0, 5], ids=["spread", "one template"])
def test_the_shortlist_finds_the_nearest_after_removals(shared):
    random = np.random.default_rng(0)
    topics = random.normal(size=(100, 384)) + shared * random.normal(size=384)
    vectors = rounded(unit(topics[random.integers(100, size=6_020)] + random.normal(size=(6_020, 384))))
    index = NeighbourIndex(384)
    index.add([Labelled(str(number), vector, number) for number, vector in enumerate(vectors[:6_000])])
    for number in range(1_000):
        assert index.remove(str(number)).answer_key == number
    for vector in vectors[6_000:]:
        exact = 1_000 + np.argsort(-(as_floats(vectors[1_000:6_000]) @ as_floats(vector)))[:10]
        near = index.nearest(vector, 10)
        assert set(map(int, near.ids)) == set(near.answer_keys) == set(exact)


def test_the_fit_is_the_weighted_maximum_that_scipy_finds():
    random = np.random.default_rng(1)
    features = random.normal(size=(400, 3, 5)) * 0.3
    answers = [random.choice(3, p=softmax(rows @ [2, 1, 1, 0, -9])) for rows in features]
    weights = random.choice([1.0, 10.0], 400)
    fitted = calibrate(
        [Trial(*each, 0.8) for each in zip(features, np.eye(3, dtype=bool)[answers], weights, strict=True)]
    )

    def loss(w):
        surprise = logsumexp(features @ w, axis=1) - (features @ w)[np.arange(400), answers]
        prior = calibration._PRIOR_PRECISION @ (w - PRIOR_WEIGHTS) ** 2 / 2
        return weights @ surprise * weights.sum() / (weights @ weights) + prior

    assert fitted.weights == pytest.approx(minimize(loss, PRIOR_WEIGHTS).x, abs=0.02)


def run(noise, weight):
    """Return the separations and hits of 600 decisions among three topics, with a share of the answers at random."""
    random = np.random.default_rng(2)
    topics, learner, results = random.normal(size=(3, 32)), Learner(32), []
    options = OptionSet([(key, key) for key in range(3)], unit(random.normal(size=(3, 32))))
    for number in range(600):
        topic = random.choice(3, p=[0.8, 0.15, 0.05])
        vector = rounded(unit(topics[topic] + random.normal(size=32)))
        answer = random.integers(3) if random.random() < noise else topic
        scored = learner.score(vector, options)
        second, first = np.sort(scored.probabilities)[-2:]
        results.append((first - second, np.argmax(scored.probabilities) == answer))
        learner.learn([Lesson(Labelled(str(number), vector, int(answer)), number, scored.candidates, weight)])
    return np.array(results[300:]).T, learner


def test_high_separation_is_given_only_where_it_is_right():
    (separations, hits), _ = run(noise=0, weight=1)
    assert (separations >= 0.9).mean() > 0.8
    assert hits[separations >= 0.9].mean() > 0.99
    (separations, _), _ = run(noise=0.5, weight=1)
    assert (separations >= 0.9).mean() < 0.02


def test_outcomes_that_nobody_owed_are_learnt_and_leave_the_weights_alone():
    (_, hits), learner = run(noise=0, weight=0)
    assert hits.mean() > 0.95
    assert learner._fitted()[1].weights.tolist() == PRIOR_WEIGHTS.tolist()
