"""Counting actions taken against outcomes."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import and_, func, or_, select

from hitrate.domain.filters import Moment
from hitrate.policy.queries.proof_rows import EDITED_NOT_UPHELD
from hitrate.reports.models.actions import ActionCounts
from hitrate.store.database import Transaction
from hitrate.store.selection import between, in_series
from hitrate.store.tables.decisions import decisions
from hitrate.store.time_order import within


def count_actions(
    tx: Transaction,
    series_ids: Collection[int],
    since: datetime | None,
    until: datetime | None = None,
    after: Moment | None = None,
) -> dict[int, ActionCounts]:
    """Count each series' actions against its outcomes. A series with no action and no `auto` is left out."""
    row = decisions.c
    hit, miss, auto = row.outcome == "hit", row.outcome == "miss", row.action == "auto"
    applied = and_(row.taken.in_(["auto_applied", "approved"]), ~row.edited)
    rejected = or_(row.taken == "rejected", row.edited)
    counted = (
        and_(applied, hit),
        and_(applied, miss),
        and_(rejected, miss),
        and_(rejected, hit),
        and_(row.taken.is_not(None), ~hit, ~miss),
        and_(row.taken == "auto_applied", ~auto),
        auto,
        and_(auto, or_(hit, miss, row.edited)),
        and_(auto, or_(miss, EDITED_NOT_UPHELD)),
        and_(auto, row.settles_as == "hit", ~row.edited),
    )
    wanted = in_series(tx, series_ids)
    rows = select(row.series_id, *(func.count().filter(condition) for condition in counted))
    rows = rows.where(wanted, or_(auto, row.taken.is_not(None)), *between(since, until)).group_by(row.series_id)
    rows = rows.where(*within(after))
    return {series_id: ActionCounts(*counts) for series_id, *counts in tx.execute(rows)}
