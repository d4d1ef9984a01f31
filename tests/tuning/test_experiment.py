from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import t as student
from sklearn.metrics import roc_auc_score

from hitrate.domain.question import choose
from hitrate.domain.tunings import Adjustment
from hitrate.tuning.stats.auroc import Marks, auroc, paired_gain
from hitrate.tuning.stats.experiment import LEVEL, run_experiment, split
from hitrate.tuning.stats.fits import difference_of_means
from tests.tuning.planted import TELLING_LAYER, sample, unmoved


def test_weighted_auroc_with_ties_is_scikit_learns():
    rng = np.random.default_rng(0)
    marks = Marks(rng.integers(0, 9, 200) / 8, rng.random(200) < 0.6, rng.choice([1.0, 10.0], 200))
    assert auroc(marks) == pytest.approx(roc_auc_score(marks.hits, marks.scores, sample_weight=marks.weights))


def test_on_the_same_choices_the_interval_is_delongs():
    rng = np.random.default_rng(1)
    hits = np.arange(50) < 30
    old = rng.normal(hits)
    new = old + rng.normal(hits)
    won = [(scores[hits, None] > scores[~hits]).astype(float) for scores in (new, old)]
    pairs = won[0] - won[1]
    error = np.sqrt(pairs.mean(1).var(ddof=1) / 30 + pairs.mean(0).var(ddof=1) / 20)
    spread = error * student.ppf(0.9875, 19)
    found = paired_gain(Marks(new, hits, np.ones(50)), Marks(old, hits, np.ones(50)), LEVEL)
    assert found == pytest.approx((pairs.mean(), pairs.mean() - spread, pairs.mean() + spread))


@pytest.mark.parametrize(("count", "weights"), [(30, [1.0]), (200, [1.0]), (200, [1.0, 5.0])])
def test_the_interval_seldom_misses_no_gain_though_the_choices_differ(count, weights):
    rng, missed = np.random.default_rng(2), 0
    for _ in range(600):
        shared, drawn = rng.normal(size=count), rng.choice(weights, count)
        hits = [(np.arange(count) % 2 == 0) ^ (rng.random(count) < 0.1) for _ in range(2)]
        _, low, high = paired_gain(*(Marks(shared + rng.normal(each), each, drawn) for each in hits), LEVEL)
        missed += not low <= 0 <= high
    assert 3 <= missed <= 24


def test_the_direction_runs_from_confident_misses_to_hits():
    marks = Marks(np.array([0.5, 0.5, 0.9, 0.1]), np.array([True, True, False, False]), np.ones(4))
    assert difference_of_means(np.array([[1.0], [3.0], [-1.0], [100.0]]), marks).tolist() == [3.0]


def test_the_halves_share_no_question_and_split_the_misses_evenly():
    observations = sample(0, 101, 0)
    first, second = split(observations)
    assert sorted(each.key for each in first + second) == list(range(101))
    assert abs(sum(not each.hit for each in first) - sum(not each.hit for each in second)) <= 1


def test_a_planted_signal_is_found_by_the_probe_in_its_layer():
    experiment = run_experiment(sample(0, 300, 3), unmoved)
    direction, probe = experiment.trials
    assert (experiment.winner.method, experiment.winner.layer) == ("probe", TELLING_LAYER)
    assert probe.auroc > 0.9
    assert probe.ci_low > 0.1
    assert probe.hit_rate == experiment.hit_rate
    assert (direction.gain, direction.better) == (0, False)


@pytest.mark.parametrize("seed", range(2))
def test_noise_gives_no_winner(seed):
    rng = np.random.default_rng(seed)

    def jitter(observation, directions):
        tops = np.clip(observation.probabilities[0] + rng.normal(0, 0.05, len(directions)), 0.501, 0.999)
        return [[top, 1 - top] for top in tops]

    assert run_experiment(sample(seed, 120, 0), jitter).winner is None


def test_the_held_out_half_has_no_say_in_what_is_fitted():
    observations = sample(0, 200, 3)
    fitted, held_out = split(observations)
    shifted = [replace(each, activations={k: v + 0.1 for k, v in each.activations.items()}) for each in held_out]
    winner = run_experiment(observations, unmoved).winner
    assert winner is not None
    assert run_experiment(fitted + shifted, unmoved).winner == winner


def steered_in_one_layer(observation, directions, doubtful_hits_lost=False):
    moved = [0.99, 0.01] if observation.hit else [0.51, 0.49]
    if doubtful_hits_lost and observation.hit and observation.key % 4 == 0:
        moved = [0.49, 0.51]
    return [moved if direction.layer == 7 else observation.probabilities[::-1] for direction in directions]


def test_a_direction_that_helps_wins_in_its_layer():
    experiment = run_experiment(sample(0, 120, 0), steered_in_one_layer)
    assert (experiment.winner.method, experiment.winner.layer, experiment.trials[0].auroc) == ("direction", 7, 1)


def test_a_direction_that_ranks_better_by_losing_hits_does_not_win():
    experiment = run_experiment(sample(0, 120, 0), lambda *asked: steered_in_one_layer(*asked, True))
    assert experiment.trials[0].ci_low > 0
    assert experiment.winner is None


@pytest.mark.parametrize("probabilities", [[0.2, 0.7, 0.1], [0.0, 1.0, 0.0], [0.49, 0.51]])
def test_a_probe_keeps_the_choice_and_its_separation_rises_with_the_chance(probabilities):
    probe = Adjustment(method="probe", layer=0, vector=[1.0])
    answers = [probe.rescored(probabilities, [logit]) for logit in (-2000, -3, -1, 1, 3, 2000)]
    assert {choose(answer).index for answer in answers} == {1}
    assert [sum(answer) for answer in answers] == pytest.approx([1] * 6)
    assert np.all(np.diff([choose(answer).separation for answer in answers]) > 0)
    assert answers[3][1] == pytest.approx(0.731, abs=0.001)
