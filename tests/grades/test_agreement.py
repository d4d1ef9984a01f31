import pytest
from sklearn.metrics import cohen_kappa_score

from hitrate.grades.stats.agreement import Pairs, agreement_figures


def test_a_sampled_decision_stands_for_those_that_were_not():
    pairs = [Pairs(True, True, 10, 9), Pairs(True, False, 10, 1), Pairs(False, False, 1, 15), Pairs(False, True, 1, 5)]
    figures = agreement_figures(pairs)
    called, hit, weights = zip(*((pair.called_hit, pair.hit, pair.weight * pair.n) for pair in pairs), strict=True)
    assert figures["kappa"] == pytest.approx(cohen_kappa_score(called, hit, sample_weight=weights))
    assert (figures["n"], figures["agreement"], figures["too_lenient_rate"]) == pytest.approx((30, 105 / 120, 10 / 25))
