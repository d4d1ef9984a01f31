import math
import random
from collections import Counter
from datetime import timedelta
from statistics import median

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.policy import failures, proofs
from hitrate.domain.specs import DECILES, Spec
from hitrate.policy.bands import bands_for
from hitrate.policy.calibrator import Answered, Curve, Sampled
from hitrate.policy.rules import Costs, Rules
from hitrate.policy.state import BinProofState, Proof
from hitrate.policy.stats.checkpoint_results import advance_by_counts, evaluate_checkpoint
from hitrate.policy.stats.conformal import conformal_floor, conformal_set
from hitrate.policy.stats.fit_curve import (
    Sample,
    cross_validate,
    errors_of,
    fit_curve,
    isotonic_regression,
    prior_correction,
    typical_scores,
    weigh,
)
from hitrate.policy.stats.sequential_test import Prover, outcomes_to_go


def sample(scores, hits, weights=None):
    return Sample(np.array(scores, float), np.array(hits, float), np.array(weights or [1] * len(hits), float))


def overconfident(size, temperature):
    chance = np.random.default_rng(1)
    logits = chance.normal(2, 2, size)
    return sample(1 / (1 + np.exp(-logits)), chance.random(size) < 1 / (1 + np.exp(-logits / temperature)))


def test_the_worked_numbers():
    assert Curve(kind="temperature", scale="confidence", slope=1 / 1.5).at(1 / (1 + math.exp(-3))) == pytest.approx(
        0.881, abs=5e-4
    )
    assert prior_correction("confidence", 0.01, 0.5).at(0.5) == pytest.approx(0.01)
    assert Costs(gain=200, loss=2000).max_error == pytest.approx(0.091, abs=5e-4)


def test_isotonic_pools_equal_scores_and_is_level_outside_them():
    curve = isotonic_regression(sample([0.6, 0.6, 0.6, 0.8], [1, 1, 1, 0]), "confidence")
    assert [curve.at(score) for score in (0, 0.6, 0.7, 0.8, 1)] == [0.75] * 5


def test_isotonic_agrees_with_scikit_learn():
    from sklearn.isotonic import IsotonicRegression

    chance, grid = np.random.default_rng(1), np.linspace(0, 1, 77)
    for size in (1, 2, 10, 500):
        scores = chance.random(size).round(2)
        rows = sample(scores, chance.random(size) < scores, list(chance.uniform(0.01, 1, size)))
        theirs = IsotonicRegression(out_of_bounds="clip").fit(*rows).predict(grid)
        assert list(map(isotonic_regression(rows, "confidence").at, grid)) == pytest.approx(theirs)


def test_temperature_and_platt_recover_the_truth():
    rows = overconfident(20_000, 1.5)
    assert 1 / fit_curve(rows, "confidence", Rules(calibrator="temperature")).slope == pytest.approx(1.5, abs=0.05)
    platt = fit_curve(rows, "confidence", Rules(calibrator="platt"))
    assert (platt.slope, platt.intercept) == pytest.approx((1 / 1.5, 0), abs=0.04)


def test_platt_stands_in_on_few_rows():
    assert [fit_curve(overconfident(n, 2), "confidence", Rules()).kind for n in (199, 200)] == ["platt", "isotonic"]


@given(
    st.lists(st.tuples(st.sampled_from([0, 1e-300, 0.5, 0.9, 1]), st.booleans()), min_size=1, max_size=6),
    st.sampled_from([1, 200]),
    st.sampled_from(["isotonic", "platt", "temperature", "prior"]),
)
def test_every_calibrator_rises_and_stays_short_of_certainty(rows, copies, kind):
    curve = fit_curve(sample(*zip(*rows * copies, strict=True)), "confidence", Rules(calibrator=kind))
    chances = [curve.at(score) for score in (0, 0.5, 0.9, 1)]
    assert chances == sorted(chances)
    assert 0 < curve.at(rows[0][0]) < 1


def test_recent_outcomes_weigh_more_but_a_files_order_does_not_matter():
    def rate(rows):
        return fit_curve(weigh(rows), "confidence", Rules()).at(0.9)

    assert rate([Sampled(0.9, age < 1000, True, 0) for age in range(2000)]) == pytest.approx(2 / 3, abs=0.01)
    assert rate([Sampled(0.9, age < 1000, False, 0) for age in range(2000)]) == pytest.approx(1 / 2, abs=0.01)
    month = 30 * 86_400
    assert rate([Sampled(0.9, new, False, month * new) for new in [0, 1] * 500]) == pytest.approx(2 / 3, abs=0.01)


def test_quality_is_not_flattered_by_the_rows_that_were_fitted():
    chance = random.Random(1)
    rows = [Sampled(score := chance.random(), chance.random() < score, False, 0, score) for _ in range(300)]
    quality = cross_validate(rows, "confidence", Rules(), seed=0)
    curve = fit_curve(weigh(rows), "confidence", Rules())
    seen = errors_of(np.array([curve.at(row.score) for row in rows]), weigh(rows).hits)
    assert seen[0] < 0.01 < quality.ece_after
    assert seen[1] < quality.brier_before < quality.brier_after


@pytest.mark.parametrize(("closed", "typical"), [("left", [None, 0.5]), ("right", [0.5, 1])])
def test_a_typical_score_lies_in_its_bin(closed, typical):
    assert typical_scores(sample([0.5, 1], [1, 1]), Spec("s", (0, 0.5, 1), closed)) == typical


@pytest.mark.parametrize("misses_name_the_answer", [True, False])
def test_conformal_sets_hold_the_answer_as_often_as_promised(misses_name_the_answer):
    chance, covered = np.random.default_rng(1), []
    for _ in range(30):
        rows = [(list(p), chance.choice(4, p=p**0.5 / sum(p**0.5))) for p in chance.dirichlet([0.5] * 4, 200)]
        known = [
            Answered(p, top := int(np.argmax(p)), best if misses_name_the_answer or best == top else None)
            for p, best in rows[:100]
        ]
        floor = conformal_floor(known, 0.9)
        covered += [best in conformal_set(p, floor) for p, best in rows[100:]]
    assert 0.885 < np.mean(covered) < (0.92 if misses_name_the_answer else 1)


def test_no_conformal_set_is_promised_without_the_means():
    hit, outside = Answered([0.9, 0.1], 0, 0), Answered([0.9, 0.1], 0, None, True)
    assert [conformal_floor(rows, 0.9) for rows in ([hit] * 8, [hit] * 9, [hit, outside] * 50)] == [None, 0.9, None]


def test_the_e_value_is_the_stated_mixture_and_fair_at_the_limit():
    prover = Prover(0.05)
    by_hand = 0.7 * np.mean(
        [(rate / 0.95) ** 97 * ((1 - rate) / 0.05) ** 3 for rate in (0.96, 0.97, 0.98, 0.99, 0.995)]
    )
    assert math.exp(prover.log_e_value(97, 3)) == pytest.approx(by_hand)
    after = 0.95 * math.exp(prover.log_e_value(98, 3)) + 0.05 * math.exp(prover.log_e_value(97, 4))
    assert after == pytest.approx(by_hand)
    assert [outcomes_to_go(prover, 20 / 0.35, *counts) for counts in ((0, 0), (90, 10))] == [118, None]


def test_a_bad_start_is_outlived():
    assert proofs.until_it_turns(Proof(), [False] * 100 + [True] * 1_000) < 300


@given(
    *[st.lists(st.sampled_from([True, True, False, None]), min_size=90, max_size=100)] * 2,
    st.lists(st.sampled_from([True, True, False, None]), max_size=12),
    st.sampled_from([0.3, 0.7]),
)
def test_a_leap_by_counts_lands_where_reading_the_rows_would(old_rows, new_rows, rows, max_error):
    leap, _, _, read = leap_and_reading(
        max_error, *([(hit, None) for hit in run] for run in (old_rows, new_rows, rows))
    )
    assert leap in (None, read)


def leap_and_reading(max_error, old_rows, new_rows, rows):
    """Rows are a result and a choice. Gives the leap over `rows`, the proofs before them, and their reading."""
    bands, now = bands_for(Rules(max_error=max_error), DECILES), proofs.ROW.made_at

    def read(results, proof):
        outcomes = {True: "hit", False: "miss", None: "pending"}
        read_rows = [
            proofs.ROW._replace(job_id=str(at), score=0.9, outcome=outcomes[hit], choice_key=choice)
            for at, (hit, choice) in enumerate(results)
        ]
        states = [BinProofState(epoch=1, after_seq=0) for _ in bands.all]
        return evaluate_checkpoint(read_rows, {9: proof}, states, bands, timedelta(days=1), now)[0].get(9)

    entered, entering = read(old_rows, Proof()).proof, read(new_rows, Proof()).proof
    checkpoint = read(rows, entered)
    leap = advance_by_counts(Prover(max_error), entered, entering, checkpoint)
    return leap, entered, entering, read(rows, entering).proof


def test_late_outcomes_are_carried_over_later_starts_and_choices_records_without_reading():
    draw, leaps = random.Random(1), Counter()

    def some_rows(count, pending):
        choices, right = draw.choice([2, 3, 12]), draw.choice([0.5, 0.9, 1])
        return [
            (None if draw.random() < pending else draw.random() < right, draw.randrange(1, choices))
            for _ in range(count)
        ]

    for _ in range(600):
        start, waiting = (
            some_rows(draw.choice([5, 20, 60]), draw.choice([0.1, 0.8])),
            some_rows(draw.choice([0, 30, 80]), 1),
        )
        changed = [(draw.choice([True, True, False, None]) if draw.random() < 0.1 else hit, key) for hit, key in start]
        rows = some_rows(draw.choice([5, 30, 120]), draw.choice([0, 0.9, 1]))
        leap, entered, entering, read = leap_and_reading(
            draw.choice([0.05, 0.3]), start + waiting, changed + waiting, rows
        )
        assert leap in (None, read)
        if leap and entered != entering:
            leaps.update(starts=leap.starts != entering.starts, records=entered.records != entering.records)
    assert min(leaps["starts"], leaps["records"]) > 20


def test_a_short_simulation_meets_the_guarantee():
    assert proofs.share_finite(proofs.promotions(0.949, 100, 2_000, seed=1)) <= 0.05
    assert proofs.share_finite(proofs.promotions(0.92, 100, 1_000, seed=1)) <= 0.01
    assert median(proofs.promotions(0.99, 100, 2_000, seed=1)) <= 300
    assert median(proofs.losses(0.8, 100, 2_000, seed=1)) <= 60
    assert proofs.share_finite(proofs.losses(0.99, 50, 1_000, seed=1)) == 0


def test_a_sorted_file_imported_as_evidence_is_not_promoted_but_a_good_one_is():
    bad, good = failures.sorted_file(random.Random(1), 300), failures.Stream([True] * 150, [], imported=True)
    assert proofs.until_it_turns(Proof(), bad.naive) == 118
    assert (failures.promoted([bad]), failures.promoted([good])) == (0, 1)
