"""What was done with decisions, against what happened."""

from typing import Any

from hitrate.domain.access import Caller
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.reports.models.actions import ActionCounts, ActionQuery, ConductReport, SeriesConduct
from hitrate.reports.queries.actions import count_actions
from hitrate.reports.stats.escape_ratio import escape_of
from hitrate.store.series import list_series


def action_report(ledger: Ledger, caller: Caller, query: ActionQuery) -> ConductReport:
    """Count the actions taken against the outcomes, for each series and in all. It reads every matching row."""
    caller.require("read", "figures")
    with read_current(ledger, caller.project, "rows") as tx:
        series = list_series(tx, caller.project, query.category, query.judge, query.version)
        counts = count_actions(tx, series.keys(), query.since, query.until)
    ordered = sorted(counts, key=lambda series_id: [part or "" for part in series[series_id]])
    return ConductReport(
        **action_figures(ActionCounts.total(counts.values())),
        series=[
            SeriesConduct(**series[series_id]._asdict(), **action_figures(counts[series_id])) for series_id in ordered
        ],
    )


def action_figures(counts: ActionCounts) -> dict[str, Any]:
    """Return the fields of a `Conduct` reply: the counts and their escape ratio."""
    return counts._asdict() | {"escape": escape_of(counts)}
