import numpy as np
import pytest

from benchmarks.coverage import table_of


def verdict_of(*bands):
    """Bands of (confidence, hits, n)."""
    confidences = np.concatenate([np.full(n, confidence) for confidence, _, n in bands])
    return table_of(confidences, np.concatenate([np.arange(n) < hits for _, hits, n in bands])).verdict


def test_a_verdict_gives_the_claim_the_rate_and_the_ranking():
    assert verdict_of((0.87, 88, 200), (0.95, 120, 200)).text == (
        "Overconfident: claims 0.91, is right 0.52 of the time (0.47 to 0.57); the score barely ranks (AUROC 0.58)."
    )


@pytest.mark.parametrize(
    ("bands", "kind", "words"),
    [
        ([(0.6, 160, 200)], "underconfident", "no better than chance"),
        ([(0.2, 400, 2000), (0.9, 1800, 2000)], "calibrated", "ranks well"),
        ([(0.2, 160, 200), (0.8, 40, 200)], "uneven", "ranks backwards"),
        ([(0.9, 1, 5)], "too_few", "about 15 more outcomes"),
        ([(0.996, 1992, 2000)], "calibrated", "claims 0.996"),
    ],
)
def test_each_kind_of_judge_gets_its_verdict(bands, kind, words):
    verdict = verdict_of(*bands)
    assert verdict.kind == kind
    assert words in verdict.text


@pytest.mark.parametrize(("hits", "kind"), [(32, "calibrated"), (29, "overconfident")])
def test_about_the_outcomes_asked_for_settle_the_verdict_if_the_rate_holds(hits, kind):
    size = (40 + verdict_of((0.8, hits, 40)).outcomes_needed) / 40
    more, fewer = round(size * 1.25), max(1, round(size * 0.6))
    assert verdict_of((0.8, hits * more, 40 * more)).kind == kind
    assert verdict_of((0.8, hits * fewer, 40 * fewer)).kind == "too_few"
