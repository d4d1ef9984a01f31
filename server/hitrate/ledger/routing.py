"""Gives each new decision its action, and the evidence behind it."""

from collections.abc import Mapping, Sequence

from hitrate.domain.rows import HISTORICAL_SOURCES, Details
from hitrate.domain.specs import DECILES, Spec
from hitrate.domain.tallies import Cell, Tally
from hitrate.ledger.batch import Batch
from hitrate.ledger.cases import Case
from hitrate.stats.intervals import wilson_interval
from hitrate.store.tallies import read_tallies


def route(batch: Batch, cases: Sequence[Case], specs: Mapping[str, Spec]) -> None:
    """Called inside the batch's transaction for the decisions that have just become done."""
    live = [case for case in cases if case.row.source not in HISTORICAL_SOURCES]
    if not live:
        return
    spec = specs[DECILES.name]
    tallies = read_tallies(batch.tx, {case.row.series_id or 0 for case in live}, spec.name)
    for case in live:
        row = case.row
        assert row.series_id is not None
        assert row.score is not None
        index = spec.bin_of(row.score)
        tally = tallies.get(Cell(row.series_id, spec.name, index, False), Tally())
        low, high = wilson_interval(tally.hits, tally.n)
        row.action = "review"
        case.details = case.details or Details()
        case.details.routing = {
            "why": "No policy has earned automation, so a person should review this.",
            "evidence": {
                "spec": spec.name,
                "lo": spec.edges[index],
                "hi": spec.edges[index + 1],
                "n": tally.n,
                "hit_rate": tally.hits / tally.n if tally.n else None,
                "ci_low": low,
                "ci_high": high,
            },
        }
