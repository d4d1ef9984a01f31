"""One series' counts by the hour, in a single pass."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, func, select

from hitrate.domain.filters import Moment
from hitrate.reports.models.timeline import HourCount
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.selection import WEIGHT, between, group_by_hashing
from hitrate.store.tables.decisions import decisions
from hitrate.store.time_order import within


def count_hours(
    tx: Transaction,
    series_id: int,
    after_seq: int,
    since: datetime | None,
    until: datetime | None,
    after: Moment | None,
) -> list[HourCount]:
    """Count a series' decisions and hits for each hour in which it decided any, and each weight."""
    row, postgres = decisions.c, is_postgres(tx)
    group_by_hashing(tx)
    start: ColumnElement[Any] = (
        func.date_trunc("hour", row.decided_at) if postgres else func.substr(row.decided_at, 1, 13)
    )
    known = row.outcome.in_(["hit", "miss"])
    hours = select(
        start.label("start"),
        WEIGHT.label("weight"),
        func.count().filter(known),
        func.count().filter(row.outcome == "hit"),
        func.count().filter(row.outcome == "pending"),
        func.count().filter(row.outcome == "unchecked"),
        func.count(row.confidence).filter(known),
        func.coalesce(func.sum(row.confidence).filter(known), 0.0),
    )
    hours = hours.where(row.series_id == series_id, *between(since, until), *within(after)).group_by("start", "weight")
    hours = hours.where(row.seq > after_seq) if after_seq else hours
    return [
        HourCount((hour if postgres else datetime.fromisoformat(hour)).replace(tzinfo=UTC), *counts)
        for hour, *counts in tx.execute(hours)
    ]
