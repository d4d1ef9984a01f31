"""The pending decisions that callers made, as opposed to the rows that repeat them."""

from collections.abc import Collection, Mapping
from datetime import datetime

from sqlalchemy import and_, func, or_, select

from hitrate.store.database import Transaction
from hitrate.store.selection import in_series
from hitrate.store.tables.decisions import decisions
from hitrate.store.time_order import MADE_AT


def count_own_pending(tx: Transaction, series_by_due: Mapping[datetime, Collection[int]]) -> tuple[int, int]:
    """Count the pending and the overdue, without the rows of cascades' members and of shadows.

    `series_by_due` gathers the series under the time by which a decision must have been made to be overdue.
    """
    row, series_ids = decisions.c, [series_id for some in series_by_due.values() for series_id in some]
    late = or_(*(and_(in_series(tx, some), due >= MADE_AT) for due, some in series_by_due.items()))
    counts = select(func.count(), func.count().filter(late, row.settles_at.is_(None)))
    own = counts.where(in_series(tx, series_ids), row.outcome == "pending", row.parent.is_(None))
    pending, overdue = tx.execute(own).one()
    return pending, overdue
