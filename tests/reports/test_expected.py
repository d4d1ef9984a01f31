"""The hit rate that tables expect of decisions whose outcomes have not come."""

import pytest

from hitrate.domain.bins import BinQuery
from hitrate.domain.specs import SpecRequest
from hitrate.reports.bins import bin_table
from hitrate.reports.calibration import report
from hitrate.reports.queries import counts
from hitrate.reports.specs import declare_spec
from tests.support.traffic import Traffic, every


@pytest.fixture
def traffic(ledger, admin):
    traffic = Traffic(ledger, admin)
    traffic.settle(every(10, 200), confidence=0.99)
    traffic.settle(every(4, 200), confidence=0.91)
    traffic.settle(every(2, 200), confidence=0.55)
    return traffic


def figures(traffic, read=bin_table, **query):
    tables = read(traffic.ledger, traffic.caller, BinQuery(**query)).tables
    return [(table.expected_hit_rate and round(table.expected_hit_rate, 2), table.expected_n) for table in tables]


@pytest.mark.parametrize("read", [bin_table, report])
def test_a_harder_week_shows_before_its_outcomes_even_within_one_bin(traffic, clock, read):
    for confidence in (0.99, 0.91):
        clock.advance(days=7)
        traffic.record(20, confidence=confidence)
    assert figures(traffic, read, by="week") == [(None, 0), (0.9, 20), (0.75, 20)]
    assert figures(traffic, read, by="week", since=clock.after(days=-1)) == [(0.75, 20)]


def test_the_plain_table_reads_no_rows_and_leaves_out_a_series_with_no_calibrator(traffic, monkeypatch):
    monkeypatch.delattr(counts, "read_groups")
    traffic.record(30, confidence=0.55)
    traffic.record(5, judge="new")
    assert figures(traffic) == [(None, 0), (0.5, 30)]
    [pooled] = bin_table(traffic.ledger, traffic.caller, BinQuery(by="none")).tables
    assert (pooled.pending, pooled.expected_n) == (35, 30)
    assert [pooled.bins[index].expected_hit_rate for index in (5, 9)] == [pytest.approx(0.5, abs=0.01), None]


@pytest.mark.parametrize("by", ["none", "month"])
def test_decisions_that_a_spec_excludes_are_left_out(traffic, admin, by):
    traffic.record(7, confidence=0.55)
    traffic.settle([True])
    declare_spec(traffic.ledger, admin, SpecRequest(name="halves", edges=[0, 0.5, 1]))
    traffic.record(3, confidence=0.55)
    assert [figures(traffic, spec="halves", by=by, exploratory=flag)[0][1] for flag in (False, True)] == [3, 10]


@pytest.mark.parametrize("by", ["judge", "judge,week"])
def test_nothing_is_expected_of_decisions_with_no_score(traffic, by):
    traffic.settle([True] * 60 + [None], judge="plain", confidence=None)
    assert figures(traffic, judge="plain", by=by) == [(None, 0)]
