"""The quick form of `python -m benchmarks.coverage`."""

import pytest

from benchmarks.coverage import INTERVALS, WORLDS, simulate

RUNS = 200
# Three standard errors of a 95% rate over this many runs.
SLACK = 3 * (0.95 * 0.05 / RUNS) ** 0.5


@pytest.mark.parametrize("n", [30, 1000])
@pytest.mark.parametrize("world", WORLDS)
def test_the_intervals_cover_and_the_verdicts_are_true(world, n):
    result = simulate(WORLDS[world], n, RUNS)
    assert {name: result[name] for name in INTERVALS if result[name] < 0.95 - SLACK} == {}
    assert result["untrue_verdicts"] <= 0.05 + SLACK


def test_the_intervals_do_not_cover_by_being_wide():
    result = simulate(WORLDS["five round values"], 2000, 2 * RUNS)
    assert {name: result[name] for name in INTERVALS if result[name] > 0.985} == {}


def test_the_correction_removes_most_of_the_ece_of_a_perfect_judge():
    result = simulate(WORLDS["calibrated"], 100, RUNS)
    assert result["ece_bias"] > 0.08
    assert result["corrected_bias"] < result["ece_bias"] / 3
