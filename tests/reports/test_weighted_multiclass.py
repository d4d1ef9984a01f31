"""The ledger's figures over all classes, where only some decisions owe an outcome."""

import pytest
from sklearn.metrics import brier_score_loss, log_loss

from tests.decisions.test_unchecked import SPOT_CHECK, UNCHECKED, drawn_by_metadata  # noqa: F401
from tests.reports.test_multiclass import sample


def test_a_spot_check_weighs_one_over_its_chance_and_an_outcome_not_owed_nothing(http):
    probabilities, answers = sample(3, 30)
    draws, weights = [None, SPOT_CHECK, UNCHECKED] * 10, [1, 10, 0] * 10
    rows = [
        {"ref": f"r{i}", "probabilities": row, "metadata": draws[i]} for i, row in enumerate(probabilities.tolist())
    ]
    http.post("/v1/decisions", json=rows).raise_for_status()
    outcomes = [{"ref": f"r{i}", "best": "ABC"[answer]} for i, answer in enumerate(answers)]
    http.post("/v1/outcomes", json=outcomes).raise_for_status()
    [table] = http.get("/v1/report").raise_for_status().json()["tables"]
    expected = [score(answers, probabilities, sample_weight=weights) for score in (brier_score_loss, log_loss)]
    assert [table["multiclass"][name] for name in ("n", "brier", "log_loss")] == pytest.approx([20, *expected])
