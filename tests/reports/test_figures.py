"""Each figure against worked values, and against scikit-learn and SciPy."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, spearmanr
from sklearn import metrics

from benchmarks.coverage import table_of
from hitrate.reports.stats import ranking, score_distribution
from hitrate.reports.stats.calibration_error import mean_interval

scores = st.one_of(st.floats(0, 1), st.sampled_from([0.0, 0.3, 0.7, 0.9, 0.95, 1.0]))
samples = st.lists(st.tuples(scores, st.booleans()), min_size=1, max_size=60)


def arrays(rows):
    confidences, correct = zip(*rows, strict=True)
    return np.array(confidences), np.array(correct)


@pytest.fixture(autouse=True, scope="module")
def small_blocks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranking, "BLOCK", 7)
        patch.setattr(score_distribution, "BLOCK", 7)
        yield


@given(samples)
def test_the_figures_equal_those_of_scikit_learn_and_scipy(rows):
    confidences, correct = arrays(rows)
    table = table_of(confidences, correct)
    assert table.brier == pytest.approx(metrics.brier_score_loss(correct, confidences), abs=1e-12)
    assert table.log_loss == pytest.approx(metrics.log_loss(correct, confidences, labels=[False, True]), abs=1e-12)
    assert table.gap == pytest.approx(confidences.mean() - correct.mean(), abs=1e-12)
    if len(set(correct)) == 1:
        assert (table.auroc, table.auroc_ci_low, table.spearman) == (None, None, None)
        return
    assert table.auroc == pytest.approx(metrics.roc_auc_score(correct, confidences), abs=1e-12)
    rho = spearmanr(confidences, correct).statistic if len(set(confidences)) > 1 else None
    assert table.spearman == pytest.approx(rho, abs=1e-12)


@given(samples)
def test_every_estimate_lies_in_its_interval(rows):
    table = table_of(*arrays(rows))
    for name in ("gap", "ece", "auroc"):
        if (value := getattr(table, name)) is not None:
            assert getattr(table, f"{name}_ci_low") - 1e-12 <= value <= getattr(table, f"{name}_ci_high") + 1e-12
    assert 0 <= table.ece_corrected <= table.ece + 1e-12


@given(samples)
def test_the_shape_equals_a_plain_count(rows):
    confidences, correct = arrays(rows)
    found, counts = table_of(confidences, correct).shape, Counter(confidences.tolist())
    top = sorted(counts, key=lambda score: (counts[score], score), reverse=True)[:3]
    assert [common.score for common in found.commonest] == top
    assert (found.distinct, found.commonest_share) == (len(counts), sum(map(counts.get, top)) / len(rows))
    quantiles = np.quantile(confidences, [0, 0.05, 0.5, 0.95, 1])
    assert [found.min, found.p05, found.median, found.p95, found.max] == pytest.approx(quantiles, abs=1e-12)
    assert found.histogram == np.histogram(confidences, np.arange(21) / 20)[0].tolist()


def test_the_auroc_interval_rests_on_delongs_variance():
    random = np.random.default_rng(1)
    confidences = random.random(400).round(1)
    correct = random.random(400) < confidences
    wins = (np.sign(confidences[correct, None] - confidences[~correct]) + 1) / 2
    variance = wins.mean(1).var(ddof=1) / wins.shape[0] + wins.mean(0).var(ddof=1) / wins.shape[1]
    table = table_of(confidences, correct)
    expected = mean_interval(wins.mean(), variance, wins.size / 400)
    assert (table.auroc_ci_low, table.auroc_ci_high) == pytest.approx(expected, abs=1e-12)


def test_the_brier_score_comes_apart_as_worked_by_hand():
    table = table_of(*arrays([(0.9, True)] * 3 + [(0.9, False), (0.2, True), (0.2, False)]))
    assert dict(table.brier_parts) == pytest.approx(
        {
            "reliability": (4 * 0.15**2 + 2 * 0.3**2) / 6,
            "resolution": (4 / 12**2 + 2 / 6**2) / 6,
            "uncertainty": 2 / 9,
            "within_bins": 0,
        }
    )


@pytest.mark.parametrize("places", [1, 6])
def test_every_point_of_the_risk_coverage_curve_is_exact(places):
    random = np.random.default_rng(2)
    confidences = random.random(1000).round(places)
    correct = random.random(1000) < confidences
    curve = table_of(confidences, correct).risk_coverage
    assert len(curve) == (11 if places == 1 else 100)
    assert curve[-1].coverage == 1
    for point in curve:
        taken = correct[confidences >= point.threshold]
        interval = binomtest(int((~taken).sum()), len(taken)).proportion_ci(method="wilson")
        assert (point.coverage, point.error) == pytest.approx((len(taken) / 1000, 1 - taken.mean()))
        assert (point.error_ci_low, point.error_ci_high) == pytest.approx((interval.low, interval.high))


@pytest.mark.parametrize(
    ("confidences", "kinds"),
    [
        (np.linspace(0, 1, 100), []),
        (np.linspace(0.82, 1, 100), ["high"]),
        (np.linspace(0.6, 0.7, 100), ["narrow"]),
        (np.resize([0.2, 0.5, 0.8], 100), ["collapsed"]),
        (np.resize([0.9, 0.95, 1], 100), ["high", "narrow", "collapsed"]),
        (np.full(5, 0.99), []),
    ],
)
def test_scores_that_are_high_narrow_or_collapsed_get_a_warning(confidences, kinds):
    assert [warning.kind for warning in score_distribution.shape_of(np.sort(confidences)).warnings] == kinds
