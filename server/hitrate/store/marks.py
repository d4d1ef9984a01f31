"""Storing the marks that writes leave for the policy, and listing the series that need an update."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Select, and_, bindparam, case, delete, func, or_, select

from hitrate.domain.marks import Mark, Risk, combined, risk_of
from hitrate.domain.rows import Decision
from hitrate.domain.spans import Span, joined
from hitrate.store.bulk import in_values, insert_rows
from hitrate.store.database import Transaction
from hitrate.store.tables.base import UtcTime
from hitrate.store.tables.policy import standings
from hitrate.store.tables.tallies import changes, series

_MARK_GAP = 500
_COLUMNS = ("series_id", "from_seq", "to_seq", "risk_score", "risk_since", "misses")
_NO_SPAN = (0, 0)
_NO_RISK = (None, None, None)


def insert_marks(tx: Transaction, marks: Iterable[tuple[int, Span | None, Risk | None]]) -> None:
    """Stores a mark for each series id, span and risk."""
    if rows := [(series_id, *(span or _NO_SPAN), *(risk or _NO_RISK)) for series_id, span, risk in marks]:
        insert_rows(tx, changes, _COLUMNS, rows)


def mark_series(tx: Transaction, series_ids: Iterable[int], risk: Risk | None = None) -> None:
    """Has the policy look at each series, though none of its decisions has changed."""
    insert_marks(tx, [(series_id, None, risk) for series_id in series_ids])


def mark_decisions(tx: Transaction, rows: Iterable[Decision], now: datetime) -> None:
    """Has the policy read the decisions again. Those that are in no series yet are passed over."""
    by_series: dict[int, list[Decision]] = defaultdict(list)
    for row in rows:
        if row.series_id is not None:
            by_series[row.series_id].append(row)
    marks: list[tuple[int, Span, Risk | None]] = []
    for series_id, changed in by_series.items():
        risks = {row.seq: risk for row in changed if (risk := risk_of(row, now))}
        risky = sorted(risks, reverse=True)
        for span in joined([(row.seq, row.seq) for row in changed], _MARK_GAP):
            inside = []
            while risky and risky[-1] <= span[1]:
                inside.append(risks[risky.pop()])
            marks.append((series_id, span, combined(inside)))
    insert_marks(tx, marks)


def read_marks(tx: Transaction, series_ids: Collection[int], limit: int) -> list[Mark]:
    """Reads the series' marks, oldest first."""
    query = select(changes.c.id, *changes.c[_COLUMNS]).where(in_values(tx, changes.c.series_id, series_ids))
    return [
        Mark(
            id=key,
            series_id=series_id,
            span=(first, last) if last else None,
            risk=None if score is None else Risk(score=score, since=since, misses=misses),
        )
        for key, series_id, first, last, score, since, misses in tx.execute(query.order_by(changes.c.id).limit(limit))
    ]


def take_marks(tx: Transaction, ids: Collection[int]) -> bool:
    """Deletes the marks. Returns False, and deletes none, if another process has deleted any of them."""
    wanted = in_values(tx, changes.c.id, ids)
    if tx.execute(select(func.count()).select_from(changes).where(wanted)).scalar_one() < len(ids):
        return False
    tx.execute(delete(changes).where(wanted))
    return True


class PendingUpdate(NamedTuple):
    """A series that needs an update."""

    project: str
    series_id: int
    marked: bool
    """False where only the passing of time calls for work."""
    behind: bool
    """A sweep is under way that has already run out of time once."""
    at_risk: bool
    """The update could take a proof away."""


def _pending_updates(*, at_risk_only: bool) -> Select[*tuple[Any, ...]]:
    mark, state, now = changes.c, standings.c, bindparam("now", type_=UtcTime)
    marks = select(
        mark.series_id,
        func.min(mark.id).label("first"),
        func.max(mark.risk_score).label("risk_score"),
        func.sum(mark.misses).label("misses"),
    ).group_by(mark.series_id)
    marked = (marks.where(mark.risk_score.is_not(None)) if at_risk_only else marks).subquery()
    timed = select(state.series_id).where(or_(state.due_at <= now, state.wake_at <= now))
    wanted = select(mark.series_id).where(mark.risk_score.is_not(None)) if at_risk_only else select(mark.series_id)
    falls_due = and_(state.proven_from.is_not(None), state.due_at <= now)
    at_risk = case((or_(marked.c.risk_score >= state.proven_from, falls_due), True), else_=False)
    behind = state.backlog.is_not(None)
    misses = case((at_risk, func.coalesce(marked.c.misses, 1)), else_=0)
    query = (
        select(
            series.c.project,
            series.c.id.label("series_id"),
            marked.c.first.is_not(None).label("marked"),
            behind.label("behind"),
            at_risk.label("at_risk"),
        )
        .select_from(series.outerjoin(marked, marked.c.series_id == series.c.id))
        .outerjoin(standings, state.series_id == series.c.id)
        .where(series.c.id.in_(wanted.union(timed.correlate(None))))
        # A series that is behind would use up a whole step, so it goes after those that need little.
        .order_by(at_risk.desc(), behind, misses.desc(), func.coalesce(marked.c.first, 0), series.c.id)
    )
    return query.where(at_risk) if at_risk_only else query


_PENDING = _pending_updates(at_risk_only=False)
_PENDING_IN_PROJECT = _PENDING.where(series.c.project == bindparam("project"))
_AT_RISK = _pending_updates(at_risk_only=True)


def list_pending_updates(tx: Transaction, now: datetime, project: str | None = None) -> list[PendingUpdate]:
    """Lists the series that need an update: first those at risk, by their unread misses, then the longest waiting."""
    rows = tx.execute(_PENDING if project is None else _PENDING_IN_PROJECT, {"now": now, "project": project})
    return [PendingUpdate(**row._mapping) for row in rows]


def list_at_risk(tx: Transaction, now: datetime) -> list[PendingUpdate]:
    """Lists the series of every project that are at risk, in the order of `list_pending_updates`."""
    return [PendingUpdate(**row._mapping) for row in tx.execute(_AT_RISK, {"now": now})]
