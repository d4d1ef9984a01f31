"""What was done with decisions, against what happened."""

from typing import Any

from hitrate.decisions.outcomes import settle_due
from hitrate.domain.access import Caller
from hitrate.ledger.context import Ledger
from hitrate.reports.models.actions import ConductQuery, ConductReport, Counts, SeriesConduct
from hitrate.reports.queries.actions import count_conduct
from hitrate.reports.stats.escape_ratio import escape_of
from hitrate.store.series import list_series


def report_conduct(ledger: Ledger, caller: Caller, query: ConductQuery) -> ConductReport:
    """Reads every row of the series that match."""
    caller.require("read")
    settle_due(ledger)
    with ledger.store.reading() as tx:
        series = list_series(tx, caller.project, query.category, query.judge)
        counts = count_conduct(tx, series.keys(), query.since, query.until)
    ordered = sorted(counts, key=lambda series_id: [part or "" for part in series[series_id]])
    return ConductReport(
        **conduct_fields(Counts(*map(sum, zip(*counts.values(), strict=True)))),
        series=[
            SeriesConduct(**series[series_id]._asdict(), **conduct_fields(counts[series_id])) for series_id in ordered
        ],
    )


def conduct_fields(counts: Counts) -> dict[str, Any]:
    return counts._asdict() | {"escape": escape_of(counts.auto, counts.auto_settled, counts.escapes)}
