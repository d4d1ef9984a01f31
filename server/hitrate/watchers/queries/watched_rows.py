"""What the watchers read. Each query starts from a cursor, so that no row is read on pass after pass."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    and_,
    case,
    cast,
    exists,
    func,
    literal_column,
    or_,
    select,
    union,
    union_all,
)

from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.domain.rows import HISTORICAL_SOURCES
from hitrate.domain.specs import DECILES, Spec
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction
from hitrate.store.hidden_projects import is_visible, list_hidden, was_restored
from hitrate.store.selection import bin_index
from hitrate.store.tables.decisions import decisions, jobs, outcomes
from hitrate.store.tables.restores import restores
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


class OldestUnmatched(NamedTuple):
    """The oldest held outcome that is late, or else the first that may become late."""

    seq: int
    received_at: datetime | None
    """`None` where there is neither, and `seq` is the last that there is."""


class SeriesTotals(NamedTuple):
    n: int
    hits: int
    pending: int
    unchecked: int


def running_seqs(tx: Transaction, to_seq: int) -> list[int]:
    """List the decisions up to `to_seq` that a judge has yet to answer."""
    return list(tx.scalars(select(jobs.c.seq).where(jobs.c.seq <= to_seq).order_by(jobs.c.seq)))


def read_traffic(
    tx: Transaction, after_seq: int, to_seq: int, earlier: Collection[int], slice_size: int, cells: Spec
) -> list[Traffic]:
    """Group the decisions after `after_seq` and up to `to_seq`. Those of `earlier` join the first slice."""
    columns = (
        decisions.c.series_id,
        bin_index(cells).label("cell"),
        decisions.c.option_count,
        (decisions.c.action == "auto").label("auto"),
        decisions.c.received_at,
    )
    live = (decisions.c.status == "done", decisions.c.source.not_in(HISTORICAL_SOURCES), ~was_restored(decisions.c.seq))
    slice_index = (decisions.c.seq - (after_seq + 1)) // literal_column(str(slice_size), BigInteger)
    rows = union_all(
        select(slice_index.label("slice"), *columns).where(decisions.c.seq.between(after_seq + 1, to_seq), *live),
        select(literal_column("0", BigInteger), *columns).where(in_values(tx, decisions.c.seq, earlier), *live),
    )
    *keys, received_at = rows.subquery().c
    groups = select(*keys, func.count(), func.max(received_at)).group_by(*keys).order_by(keys[0])
    return [Traffic._make(row) for row in tx.execute(groups)]


def shadowed_series(tx: Transaction, series_ids: Collection[int], *, at: Literal["first", "last"]) -> set[int]:
    """Return those of the series whose first or last decision is a shadow's."""
    order = decisions.c.seq.asc() if at == "first" else decisions.c.seq.desc()
    role = select(decisions.c.role).where(decisions.c.series_id == series.c.id).order_by(order).limit(1)
    # Most series have no member or shadow, which a partial index tells at once.
    has_parents = exists().where(decisions.c.series_id == series.c.id, decisions.c.parent.is_not(None))
    is_shadow = case((has_parents, role.scalar_subquery())) == "shadow"
    return set(tx.scalars(select(series.c.id).where(in_values(tx, series.c.id, series_ids), is_shadow)))


def read_totals(tx: Transaction) -> dict[int, SeriesTotals]:
    """Add up the tallies of every series, by its id."""
    sums = [cast(func.sum(column), BigInteger) for column in tallies.c[SeriesTotals._fields]]
    rows = select(tallies.c.series_id, *sums).where(tallies.c.spec == DECILES.name)
    rows = rows.where(tallies.c.series_id.in_(select(series.c.id).where(is_visible(series.c.project))))
    return {series_id: SeriesTotals(*totals) for series_id, *totals in tx.execute(rows.group_by(tallies.c.series_id))}


def list_watched_projects(tx: Transaction) -> list[str]:
    """List the projects that have a series or a token, since one with no decision can still hold outcomes."""
    projects = {DEFAULT_PROJECT, *tx.scalars(union(select(series.c.project), select(tokens.c.project)))}
    return sorted(projects - set(list_hidden(tx)))


def list_restored_projects(tx: Transaction) -> set[str]:
    return set(tx.scalars(select(restores.c.project).where(restores.c.finished)))


def _unmatched(project: str, after: datetime) -> ColumnElement[bool]:
    # A reference that could not be matched with an answer has found its decision, and is for the review queue.
    unjoined = and_(decisions.c.project == project, decisions.c.outcome_at.is_(None), decisions.c.stance.is_(None))
    return and_(
        outcomes.c.received_at > after, select(unjoined).where(decisions.c.seq == outcomes.c.seq).scalar_subquery()
    )


def first_unmatched(tx: Transaction, project: str, from_seq: int, after: datetime, cutoff: datetime) -> OldestUnmatched:
    """Find the oldest unmatched outcome of those that came after `after`. It is late if it came by `cutoff`."""
    held = select(outcomes.c.seq, outcomes.c.received_at).where(outcomes.c.result.is_(None))
    first = held.where(outcomes.c.seq >= from_seq, or_(outcomes.c.received_at > cutoff, _unmatched(project, after)))
    if row := tx.execute(first.order_by(outcomes.c.seq, outcomes.c.position).limit(1)).first():
        return OldestUnmatched(*row)
    return OldestUnmatched(tx.scalar(held.with_only_columns(func.max(outcomes.c.seq))) or 0, None)


def count_unmatched(tx: Transaction, project: str, from_seq: int, after: datetime, cutoff: datetime) -> int:
    """Count the late unmatched outcomes, among the first `MOST_COUNTED` that are held from `from_seq` on."""
    late = and_(_unmatched(project, after), outcomes.c.received_at <= cutoff).label("late")
    rows = select(late).where(outcomes.c.result.is_(None), outcomes.c.seq >= from_seq)
    some = rows.order_by(outcomes.c.seq, outcomes.c.position).limit(MOST_COUNTED).subquery()
    return tx.execute(select(func.count()).where(some.c.late)).scalar_one()
