"""Tables that are counted from the rows, however the reading is cut up."""

import random
from collections import defaultdict

import pytest

from hitrate.domain.bins import BinQuery
from hitrate.domain.specs import SpecRequest
from hitrate.domain.tallies import total
from hitrate.reports.bins import bin_table
from hitrate.reports.calibration import report
from hitrate.reports.queries import packed_groups
from hitrate.reports.queries.counts import count_rows
from hitrate.reports.queries.waiting import read_waiting_scores
from hitrate.reports.specs import declare_spec
from hitrate.reports.stats import split_tallies
from hitrate.store.recount import recount_cells
from hitrate.store.series import list_series
from hitrate.store.specs import read_specs
from tests.reports.test_sampled import set_draws
from tests.support.traffic import Traffic

EDGES = [0, 0.29, 0.295, 0.57, 1]
METADATA = [None, {}, {"team": None}, {"team": "web"}, {"team": "web", "tier": 1}, {"team": True, "tier": [1, "é"]}]


@pytest.fixture
def traffic(ledger, admin):
    """Rows of every scale and weight, out of order in time, from before and after a spec's declaration."""
    traffic, draw = Traffic(ledger, admin), random.Random(1)

    def score(_):
        return draw.choice([0.0, 1e-300, 0.29, 0.295, 0.57, 0.58, 1.0, draw.random(), draw.random()])

    def write():
        shared = {
            "choice": lambda _: draw.choice("AB"),
            "metadata": lambda _: draw.choice(METADATA),
            "decided_at": lambda _: f"2020-0{draw.randint(1, 3)}-{draw.randint(10, 28)}T00:00:00Z",
        }
        for scores in (
            {"confidence": score},
            {"confidence": lambda place: score(place) if place % 3 else None, "separation": score},
            {"confidence": None},
        ):
            refs = traffic.settle(draw.choices([True, True, False, None], k=40), **scores, **shared)
            set_draws(ledger, refs[:12], owed=[True, False] * 6, chance=0.5)
            traffic.report(traffic.record(2, **scores, **shared), void=True)

    write()
    declare_spec(ledger, admin, SpecRequest(name="uneven", edges=EDGES, closed="right"))
    write()
    return traffic


def test_the_counts_equal_those_that_the_database_makes(traffic, monkeypatch):
    monkeypatch.setattr(packed_groups, "FIRST_STEP", 10)
    monkeypatch.setattr(split_tallies, "GROUPS_AT_ONCE", 3)
    with traffic.ledger.store.reading() as tx:
        series, specs = list_series(tx, "default"), read_specs(tx, "default")
        assert {name.scale for name in series.values()} == {"confidence", "separation", "none"}
        for spec in specs.values():
            query = BinQuery(spec=spec.name, by="judge,month,metadata.team")
            counts, by_cell = count_rows(tx, series, spec, query), defaultdict(list)
            for cell, _, tally in counts.tallies():
                by_cell[cell].append(tally)
            assert {cell: total(parts) for cell, parts in by_cell.items()} == recount_cells(tx, series.keys(), spec)

            found, expected = (
                sorted(groups, key=lambda group: (repr(group[:3]), group.mean_score))
                for groups in (counts.waiting(), read_waiting_scores(tx, series.keys(), spec, query))
            )
            assert len(expected) > 20
            assert found == [group._replace(mean_score=pytest.approx(group.mean_score)) for group in expected]


def test_no_value_comes_before_an_empty_one_whichever_was_written_first(ledger, admin):
    for judge, values in (("a", ["", None]), ("b", [None, ""])):
        for value in values:
            Traffic(ledger, admin).settle([value is None], judge=judge, metadata={"team": value})
    tables = bin_table(ledger, admin, BinQuery(by="judge,metadata.team")).tables
    assert [table.split["metadata.team"] for table in tables] == [None, "", None, ""]


@pytest.mark.parametrize("kinds_of_metadata", [0, len(METADATA)])
def test_many_steps_give_the_figures_of_one(traffic, monkeypatch, kinds_of_metadata):
    queries = [
        BinQuery(by="metadata.tier,month,metadata.team"),
        BinQuery(by="week,choice", spec="uneven", since="2020-02-01", until="2020-03-20"),
        BinQuery(by="metadata.team", spec="uneven", exploratory=True),
        BinQuery(spec="uneven"),
    ]

    def figures():
        return [read(traffic.ledger, traffic.caller, query).tables for query in queries for read in (bin_table, report)]

    in_one_step = figures()
    assert {table.split["metadata.team"] for table in in_one_step[0]} == {None, "web", "true"}
    monkeypatch.setattr(packed_groups, "FIRST_STEP", 10)
    monkeypatch.setattr(packed_groups, "LARGEST_STEP", 100)
    monkeypatch.setattr(packed_groups, "FEW_KINDS_OF_METADATA", kinds_of_metadata)
    assert figures() == in_one_step
