"""Quick seeded forms of `python -m benchmarks.policy cases`."""

import pytest

from benchmarks.policy import cases

QUICK = [(cases.flawless, 1), (cases.fall, 3), (cases.unanswered, 1), (cases.bad_fifth, 1), (cases.pull_requests, 1)]
SLOW = [
    (cases.late_fall, 3),
    (cases.complaints, 1),
    (cases.bad_merges, 4),
    (cases.rare_fall, 1),
    (cases.ticket_router, 1),
    (cases.sampled, 1),
]


@pytest.mark.parametrize(("case", "streams"), [*QUICK, *(pytest.param(*slow, marks=pytest.mark.slow) for slow in SLOW)])
def test_a_case_holds(case, streams):
    holds, figures = cases.run_case(case, streams, seed=1, quick=True)
    assert holds, figures


@pytest.mark.slow
def test_no_way_of_hiding_misses_is_proven():
    holds, figures = cases.wrongly_proven(2, 400, seed=1)
    assert holds, figures
