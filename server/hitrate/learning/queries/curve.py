"""Counting a series' decisions in runs, for a learning curve."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import func, select

from hitrate.domain.filters import Moment, PeriodFilter
from hitrate.domain.rows import HISTORICAL_SOURCES
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction
from hitrate.store.selection import between
from hitrate.store.tables.decisions import decisions
from hitrate.store.time_order import within


class RunCounts(NamedTuple):
    decisions: int
    automated: int
    outcomes: int
    weighted_hits: float | None
    weighted_graded: float | None
    squared_weights: float | None


def count_runs(
    tx: Transaction, series_ids: Collection[int], runs: int, period: PeriodFilter, after: Moment | None
) -> list[RunCounts]:
    """Split the series' live decisions, in order, into at most `runs` of equal length, and count each."""
    own = decisions.c
    numbered = select(func.ntile(runs).over(order_by=own.seq).label("run"), *own["action", "outcome", "owed", "chance"])
    live = numbered.where(in_values(tx, own.series_id, series_ids), own.source.not_in(HISTORICAL_SOURCES))
    row = live.where(*between(period.since, period.until), *within(after)).subquery().c
    graded, weight = row.outcome.in_(["hit", "miss"]), func.sum(1 / row.chance)
    counts = select(
        func.count(),
        func.count().filter(row.action == "auto"),
        func.count().filter(graded),
        weight.filter(row.owed, row.outcome == "hit"),
        weight.filter(row.owed, graded),
        func.sum(1 / (row.chance * row.chance)).filter(row.owed, graded),
    )
    return [RunCounts(*values) for values in tx.execute(counts.group_by(row.run).order_by(row.run))]
