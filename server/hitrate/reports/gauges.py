"""The state of a project, for monitoring. It comes from the database, so every worker reports the same."""

from hitrate.domain.access import Caller
from hitrate.domain.bins import BinQuery, Table
from hitrate.ledger.context import Ledger
from hitrate.reports.bins import bin_table
from hitrate.reports.models.gauges import Gauges
from hitrate.store.jobs import count_jobs
from hitrate.store.outcomes import count_held

# Callers name categories and judges freely, and each name would be a label.
MOST_SERIES = 100


def read_gauges(ledger: Ledger, caller: Caller) -> Gauges:
    """Return the largest series' tables, and the counts of running jobs and held outcomes."""
    tables = sorted(bin_table(ledger, caller, BinQuery()).tables, key=_size, reverse=True)
    with ledger.store.reading() as tx:
        return Gauges(
            tables=tables[:MOST_SERIES],
            series_unlisted=len(tables[MOST_SERIES:]),
            decisions_unlisted=sum(map(_size, tables[MOST_SERIES:])),
            jobs_running=count_jobs(tx, caller.project),
            outcomes_held=count_held(tx, caller.project),
        )


def _size(table: Table) -> int:
    return table.decisions
