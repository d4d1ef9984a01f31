"""What the watchers read. Each query starts from a cursor, so that no row is read on pass after pass."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Select, and_, cast, func, literal_column, or_, select, tuple_, union

from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.domain.rows import HISTORICAL_SOURCES, Series
from hitrate.domain.specs import DECILES, Spec
from hitrate.store.bulk import among
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.selection import bin_index
from hitrate.store.tables.decisions import decisions, jobs, outcomes
from hitrate.store.tables.tallies import series, tallies
from hitrate.store.tables.tokens import tokens

MOST_COUNTED = 100_000


class Traffic(NamedTuple):
    """Live decisions that are alike, from one slice of the ledger."""

    slice: int
    series_id: int
    cell: int
    option_count: int | None
    auto: bool
    n: int
    received_at: datetime


class Late(NamedTuple):
    """The oldest that is late, or else the first that may become so."""

    seq: int
    received_at: datetime | None
    """`None` where there is neither, and `seq` is the last that there is."""


def last_judged_seq(tx: Transaction) -> int:
    """No decision up to this one is still running."""
    running, last = (select(value).scalar_subquery() for value in (func.min(jobs.c.seq), func.max(decisions.c.seq)))
    return int(tx.execute(select(func.coalesce(running - 1, last, 0))).scalar_one())


def read_traffic(tx: Transaction, after_seq: int, to_seq: int, slice_size: int, cells: Spec) -> list[Traffic]:
    rows = select(
        ((decisions.c.seq - (after_seq + 1)) // literal_column(str(slice_size), BigInteger)).label("slice"),
        decisions.c.series_id,
        bin_index(cells).label("cell"),
        decisions.c.option_count,
        (decisions.c.action == "auto").label("auto"),
        decisions.c.received_at,
    )
    live = (decisions.c.status == "done", decisions.c.source.not_in(HISTORICAL_SOURCES))
    *keys, received_at = rows.where(decisions.c.seq.between(after_seq + 1, to_seq), *live).subquery().c
    groups = select(*keys, func.count(), func.max(received_at)).group_by(*keys).order_by(keys[0])
    return [Traffic._make(row) for row in tx.execute(groups)]


def name_series(tx: Transaction, ids: Collection[int]) -> dict[int, tuple[str, Series]]:
    """Each one's project and name."""
    rows = select(*series.c["id", "project", "category", "judge", "scale", "signal"]).where(among(tx, series.c.id, ids))
    return {
        series_id: (project, Series(category, judge or None, scale, signal or None))
        for series_id, project, category, judge, scale, signal in tx.execute(rows)
    }


def read_totals(tx: Transaction) -> dict[int, list[int]]:
    """For every series, its n, hits, pending and void."""
    sums = [cast(func.sum(column), BigInteger) for column in tallies.c["n", "hits", "pending", "void"]]
    rows = select(tallies.c.series_id, *sums).where(tallies.c.spec == DECILES.name).group_by(tallies.c.series_id)
    return {series_id: totals for series_id, *totals in tx.execute(rows)}


def _owed(after: datetime) -> ColumnElement[bool]:
    waits = (decisions.c.outcome == "pending", decisions.c.settles_as.is_(None), decisions.c.provable)
    return and_(*waits, decisions.c.received_at > after)


def _series_from(
    tx: Transaction, series_id: int, from_seq: int, *columns: ColumnElement[Any]
) -> Select[*tuple[Any, ...]]:
    place = (decisions.c.series_id, decisions.c.seq)
    rows = select(*columns).order_by(*place)
    if not is_postgres(tx):
        return rows.where(decisions.c.series_id == series_id, decisions.c.seq >= from_seq)
    # Given an equality, Postgres may walk the whole ledger by seq, in search of a series that has gone quiet.
    return rows.where(tuple_(*place) >= (series_id, from_seq), decisions.c.series_id <= series_id)


def first_overdue(tx: Transaction, series_id: int, from_seq: int, after: datetime, cutoff: datetime) -> Late:
    """Among the decisions that came after `after`. One is late if it came by `cutoff` and has no outcome."""
    rows = _series_from(tx, series_id, from_seq, decisions.c.seq, decisions.c.received_at)
    if row := tx.execute(rows.where(or_(decisions.c.received_at > cutoff, _owed(after))).limit(1)).first():
        return Late(*row)
    newest_first = rows.order_by(None).order_by(decisions.c.series_id.desc(), decisions.c.seq.desc())
    return Late(tx.scalar(newest_first.limit(1)) or from_seq, None)


def count_overdue(tx: Transaction, series_id: int, from_seq: int, after: datetime, cutoff: datetime) -> int:
    """Among the next `MOST_COUNTED` decisions."""
    late = and_(_owed(after), decisions.c.received_at <= cutoff).label("late")
    some = _series_from(tx, series_id, from_seq, late).limit(MOST_COUNTED).subquery()
    return tx.execute(select(func.count()).where(some.c.late)).scalar_one()


def list_watched_projects(tx: Transaction) -> list[str]:
    """A project whose every outcome is unmatched has a token, though it has no decision."""
    return sorted({DEFAULT_PROJECT, *tx.scalars(union(select(series.c.project), select(tokens.c.project)))})


def _unmatched(project: str, after: datetime) -> ColumnElement[bool]:
    unjoined = and_(decisions.c.project == project, decisions.c.outcome_at.is_(None))
    return and_(
        outcomes.c.received_at > after, select(unjoined).where(decisions.c.seq == outcomes.c.seq).scalar_subquery()
    )


def first_unmatched(tx: Transaction, project: str, from_seq: int, after: datetime, cutoff: datetime) -> Late:
    """As `first_overdue`, of the outcomes that are held."""
    held = select(outcomes.c.seq, outcomes.c.received_at).where(outcomes.c.result.is_(None))
    first = held.where(outcomes.c.seq >= from_seq, or_(outcomes.c.received_at > cutoff, _unmatched(project, after)))
    if row := tx.execute(first.order_by(outcomes.c.seq, outcomes.c.position).limit(1)).first():
        return Late(*row)
    return Late(tx.scalar(held.with_only_columns(func.max(outcomes.c.seq))) or 0, None)


def count_unmatched(tx: Transaction, project: str, from_seq: int, after: datetime, cutoff: datetime) -> int:
    late = and_(_unmatched(project, after), outcomes.c.received_at <= cutoff).label("late")
    rows = select(late).where(outcomes.c.result.is_(None), outcomes.c.seq >= from_seq)
    some = rows.order_by(outcomes.c.seq, outcomes.c.position).limit(MOST_COUNTED).subquery()
    return tx.execute(select(func.count()).where(some.c.late)).scalar_one()
