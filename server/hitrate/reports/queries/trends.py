"""Many series' counts over the same few periods."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, case, func, literal_column, select

from hitrate.domain.bins import BinQuery
from hitrate.domain.filters import Moment
from hitrate.domain.rows import HISTORICAL_SOURCES
from hitrate.reports.models.overview import TREND_PERIODS, PeriodCount
from hitrate.store.database import Transaction
from hitrate.store.selection import WEIGHT, between, counted_once, group_by_hashing, in_series, select_decisions
from hitrate.store.tables.decisions import decisions
from hitrate.store.time_order import within

# A file with no times is stored over some minutes, and the order of its rows is no trend.
_SHORTEST_SPAN = timedelta(hours=1)


def count_periods(
    tx: Transaction, series_ids: Collection[int], query: BinQuery, after_seq: int, after: Moment | None
) -> list[PeriodCount]:
    """Count each series' decisions in equal periods, from the first of all the decisions to the last.

    Outcomes count only after `after_seq`, as in the tables.
    """
    row = decisions.c
    covered = [in_series(tx, series_ids), *between(query.since, query.until), *within(after), *counted_once(query)]
    first, last = tx.execute(select(func.min(row.decided_at), func.max(row.decided_at)).where(*covered)).one()
    if first is None:
        return []
    period: ColumnElement[Any] = literal_column("0")
    if (span := last - first) >= _SHORTEST_SPAN:
        ends = [first + span * (index / TREND_PERIODS) for index in range(1, TREND_PERIODS)]
        period = case(*((row.decided_at < end, index) for index, end in enumerate(ends)), else_=len(ends))
    counted, live = row.seq > after_seq, row.source.not_in(HISTORICAL_SOURCES)
    counts = select_decisions(
        tx,
        series_ids,
        query,
        row.series_id,
        period.label("period"),
        WEIGHT.label("weight"),
        func.count().filter(counted, row.outcome.in_(["hit", "miss"])),
        func.count().filter(counted, row.outcome == "hit"),
        func.count().filter(live),
        func.count().filter(live, row.action == "auto", row.parent.is_(None)),
        after=after,
    )
    group_by_hashing(tx)
    counts = counts.group_by(row.series_id, "period", "weight")
    return list(map(PeriodCount._make, tx.execute(counts)))
