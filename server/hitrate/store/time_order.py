"""Ordering decisions by when they were made, and finding where the latest begin."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Select, case, select, tuple_

from hitrate.domain.filters import Moment
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction
from hitrate.store.tables.decisions import decisions
from hitrate.store.tables.tallies import series

MOMENT: tuple[ColumnElement[Any], ...] = (decisions.c.decided_at, decisions.c.seq)
MADE_AT = case(
    (decisions.c.decided_at < decisions.c.received_at, decisions.c.decided_at), else_=decisions.c.received_at
)
"""When a decision's age counts from. A caller may say that it is older than it is, but cannot put off a deadline."""
_NEWEST_FIRST = [column.desc() for column in MOMENT]


def within(after: Moment | None, top: Moment | None = None) -> list[ColumnElement[bool]]:
    """Choose the decisions that are later than `after`, and no later than `top`."""
    conditions = [] if after is None else [tuple_(*MOMENT) > tuple(after)]
    return conditions if top is None else [*conditions, tuple_(*MOMENT) <= tuple(top)]


def moment_before_latest(
    tx: Transaction, series_ids: Collection[int] | None, count: int, top: Moment | None = None
) -> Moment | None:
    """Find a moment after which the series, or else the ledger, have at most `count` decisions up to `top`.

    `None` if that is all of them. Several series each get an equal share of `count`.
    """
    earlier = select(*MOMENT).where(*within(None, top)).order_by(*_NEWEST_FIRST).limit(1)
    if series_ids is None:
        return _first(tx, earlier.offset(count))
    of_series = earlier.with_only_columns(decisions.c.seq).where(decisions.c.series_id == series.c.id)
    cut = of_series.offset(max(1, count // max(1, len(series_ids)))).correlate(series).scalar_subquery()
    seqs = [seq for seq in tx.scalars(select(cut).where(in_values(tx, series.c.id, series_ids))) if seq is not None]
    return max(map(Moment._make, tx.execute(select(*MOMENT).where(in_values(tx, decisions.c.seq, seqs)))), default=None)


def start_of_latest(
    tx: Transaction, series_ids: Collection[int], count: int, top: Moment | None = None
) -> Moment | None:
    """Find an early moment after which the series have at most `count` decisions, or `None` if that is all of them."""
    # Each is a bound. The series' is late where their sizes differ, and the ledger's where other projects are busier.
    of_ledger = moment_before_latest(tx, None, count, top)
    of_series = of_ledger and moment_before_latest(tx, series_ids, count, top)
    return min(of_series, of_ledger) if of_series and of_ledger else None


def _first(tx: Transaction, moments: Select[*tuple[Any, ...]]) -> Moment | None:
    row = tx.execute(moments).first()
    return None if row is None else Moment(*row)
