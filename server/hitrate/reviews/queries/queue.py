"""Finding the decisions that wait for a reviewer, and keeping reviewers apart."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    FromClause,
    Select,
    and_,
    any_,
    case,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    update,
)

from hitrate.domain.rows import NO_OUTCOME, Action, Decision
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.decisions import DECISION_COLUMNS
from hitrate.store.tables.decisions import decisions, details, outcomes
from hitrate.store.tables.queue import REVIEWABLE, WAITING_SPOT_CHECK, review_leases, review_skips
from hitrate.store.tables.regrades import regrades
from hitrate.store.tables.tallies import series

# Erased decisions that have no ref are in the index, and nobody can review them. This bounds the walk past them.
_MOST_PASSED = 20_000


def _identifiable(rows: FromClause) -> ColumnElement[bool]:
    has_text = or_(details.c.task.is_not(None), details.c.answer.is_not(None))
    return or_(rows.c.ref.is_not(None), select(has_text).where(details.c.seq == rows.c.seq).scalar_subquery())


def _needs_person(rows: FromClause) -> ColumnElement[bool]:
    """Return the condition that a row owes an outcome, has one, or has a reference that could not be matched."""
    unsure = exists().where(outcomes.c.seq == rows.c.seq, outcomes.c.problem.is_not(None))
    return or_(rows.c.outcome != "unchecked", unsure)


def _stands_for_item(tx: Transaction, rows: FromClause, series_ids: Collection[int]) -> ColumnElement[bool]:
    """Return the condition that no spot check or older decision on the row's item waits before it."""
    own, other = decisions.alias("own"), decisions.alias("other")
    goes_first = case((other.c.spot_check == own.c.spot_check, other.c.seq < own.c.seq), else_=other.c.spot_check)
    waits = and_(other.c.outcome == "pending", other.c.settles_as.is_(None), _identifiable(other))
    can_be_answered = or_(other.c.choice.is_not(None), other.c.stance.is_not(None))
    before = exists().where(
        own.c.seq == rows.c.seq,
        own.c.outcome == "pending",
        other.c.item_key == own.c.item_key,
        other.c.category == own.c.category,
        in_values(tx, other.c.series_id + 0, series_ids),
        goes_first,
        waits,
        can_be_answered,
    )
    return or_(rows.c.item_key.is_(None), ~before)


CAN_BE_SHOWN = and_(or_(decisions.c.choice.is_not(None), decisions.c.stance.is_not(None)), _identifiable(decisions))
"""Whether a reviewer could tell which decision this is, and give an answer that means something."""


@dataclass(frozen=True, slots=True)
class QueueSearch:
    series_ids: Collection[int]
    passed: Collection[int]
    """The seqs to leave out."""
    limit: int
    reviewer_name: str | None = None
    """Leave out the second opinions on outcomes that were given under this name."""


def spot_checks(tx: Transaction, wanted: QueueSearch) -> list[Decision]:
    """Find the spot checks that wait for an outcome. The oldest come first, since they fall due first."""
    waiting = select(decisions.c.seq).where(WAITING_SPOT_CHECK, in_values(tx, decisions.c.series_id, wanted.series_ids))
    return _first(tx, wanted, select(*DECISION_COLUMNS).where(decisions.c.seq.in_(waiting.correlate(None))))


def least_sure(tx: Transaction, wanted: QueueSearch, action: Action) -> list[Decision]:
    """Find the pending decisions with `action` that are least likely to be right, among each series' lowest scores."""
    if is_postgres(tx):
        # The planner takes every series to be of average size, and would sort the largest rather than walk its index.
        tx.exec_driver_sql("SET LOCAL enable_sort = off")
    pending = decisions.alias("pending")
    keys = (pending.c.score, pending.c.seq)
    lowest = select(*keys, pending.c.ref, pending.c.outcome, pending.c.item_key).where(
        REVIEWABLE, pending.c.series_id == series.c.id, pending.c.action == action, ~pending.c.spot_check
    )
    near = lowest.correlate(series).order_by(*keys).limit(wanted.limit + len(wanted.passed) + _MOST_PASSED).subquery()
    seqs = select(near.c.seq).where(~in_values(tx, near.c.seq, wanted.passed), _identifiable(near), _needs_person(near))
    seqs = seqs.where(_stands_for_item(tx, near, wanted.series_ids))
    # SQLite keeps the inner order, and would sort every row again if asked for it.
    seqs = seqs.order_by(near.c.score, near.c.seq) if is_postgres(tx) else seqs
    first = seqs.limit(wanted.limit).scalar_subquery()
    joined = decisions.c.seq == any_(func.array(first)) if is_postgres(tx) else decisions.c.seq.in_(first)
    chance = func.coalesce(decisions.c.calibrated, decisions.c.confidence, decisions.c.score)
    rows = select(*DECISION_COLUMNS).join_from(series, decisions, joined)
    rows = rows.where(in_values(tx, series.c.id, wanted.series_ids))
    return _read(tx, rows.order_by(chance, decisions.c.score, decisions.c.seq).limit(wanted.limit))


def pending_among(tx: Transaction, wanted: QueueSearch, seqs: Collection[int]) -> list[Decision]:
    """Find those of `seqs` that match the search and wait for a first outcome."""
    return _first(tx, wanted, select(*DECISION_COLUMNS).where(REVIEWABLE, in_values(tx, decisions.c.seq, seqs)))


def drawn(tx: Transaction, wanted: QueueSearch, project: str, seqs: Collection[int] | None = None) -> list[Decision]:
    """Find the drawn decisions that wait for a second opinion."""
    rows = select(*DECISION_COLUMNS).where(_is_drawn(project, wanted.reviewer_name))
    return _first(tx, wanted, rows if seqs is None else rows.where(in_values(tx, decisions.c.seq, seqs)))


def _is_drawn(project: str, reviewer_name: str | None) -> ColumnElement[bool]:
    waiting = select(regrades.c.seq).where(regrades.c.project == project, regrades.c.result.is_(None))
    if reviewer_name is not None:
        waiting = waiting.where(regrades.c.first_by != reviewer_name)
    return and_(decisions.c.seq.in_(waiting), decisions.c.outcome.not_in(NO_OUTCOME), CAN_BE_SHOWN)


def count_pending(tx: Transaction, wanted: QueueSearch, actions: Collection[Action], *, spot_checks: bool) -> int:
    """Count, up to the limit, the decisions with one of `actions` that wait, and the spot checks if asked."""
    in_part = case((decisions.c.spot_check, spot_checks), else_=decisions.c.action.in_(actions))
    in_series = in_values(tx, decisions.c.series_id, wanted.series_ids)
    return _count(tx, wanted, select(decisions.c.seq).where(REVIEWABLE, in_series, in_part))


def count_drawn(tx: Transaction, wanted: QueueSearch, project: str) -> int:
    """Count, up to the limit, the drawn decisions that wait for a second opinion."""
    return _count(tx, wanted, select(decisions.c.seq).where(_is_drawn(project, wanted.reviewer_name)))


def _count(tx: Transaction, wanted: QueueSearch, rows: Select[*tuple[Any, ...]]) -> int:
    found = _matching(tx, wanted, rows).limit(wanted.limit).subquery()
    return tx.execute(select(func.count()).select_from(found)).scalar_one()


def _first(tx: Transaction, wanted: QueueSearch, rows: Select[*tuple[Any, ...]]) -> list[Decision]:
    return _read(tx, _matching(tx, wanted, rows).order_by(decisions.c.seq + 0).limit(wanted.limit))


def _matching(tx: Transaction, wanted: QueueSearch, rows: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    return rows.where(
        # Adding 0 keeps the planner on the few seqs, and off the index of whole series.
        in_values(tx, decisions.c.series_id + 0, wanted.series_ids),
        ~in_values(tx, decisions.c.seq, wanted.passed),
        _identifiable(decisions),
        _needs_person(decisions),
        _stands_for_item(tx, decisions, wanted.series_ids),
    )


def _read(tx: Transaction, rows: Select[*tuple[Any, ...]]) -> list[Decision]:
    return [Decision(*row) for row in tx.execute(rows)]


def read_leases(tx: Transaction, project: str, now: datetime) -> dict[int, int]:
    """Return the reviewer of each claimed decision, by its seq."""
    rows = select(review_leases.c.seq, review_leases.c.reviewer)
    return {row.seq: row.reviewer for row in tx.execute(rows.where(_current(review_leases, project, now)))}


def read_skips(tx: Transaction, project: str, reviewers: Collection[int], now: datetime) -> set[int]:
    """Return the seqs that these reviewers have skipped, and are not yet shown again."""
    theirs = review_skips.c.reviewer.in_(reviewers)
    rows = select(review_skips.c.seq).where(theirs, _current(review_skips, project, now))
    return set(tx.execute(rows).scalars())


def _current(table: FromClause, project: str, now: datetime) -> ColumnElement[bool]:
    return and_(table.c.project == project, table.c.lapses_at > now)


def lease(tx: Transaction, project: str, reviewer: int, seq: int, now: datetime, until: datetime) -> None:
    """Claim a decision for a reviewer, and end any other claim of theirs."""
    ended = or_(review_leases.c.reviewer == reviewer, review_leases.c.seq == seq, review_leases.c.lapses_at <= now)
    tx.execute(delete(review_leases).where(review_leases.c.project == project, ended))
    tx.execute(insert(review_leases).values(seq=seq, project=project, reviewer=reviewer, lapses_at=until))


def release(tx: Transaction, reviewer: int, seq: int) -> None:
    """End the reviewer's claim on a decision."""
    tx.execute(delete(review_leases).where(review_leases.c.seq == seq, review_leases.c.reviewer == reviewer))


def release_all(tx: Transaction, reviewer: int) -> None:
    """End whatever claim the reviewer has."""
    tx.execute(delete(review_leases).where(review_leases.c.reviewer == reviewer))


def hand_over_skips(tx: Transaction, reviewer: int, heir: int) -> None:
    """Make one reviewer's skips another's."""
    skips = review_skips.c
    handed = select(skips.seq).where(skips.reviewer == reviewer).correlate(None)
    tx.execute(delete(review_skips).where(skips.reviewer == heir, skips.seq.in_(handed)))
    tx.execute(update(review_skips).where(skips.reviewer == reviewer).values(reviewer=heir))


def skip(tx: Transaction, project: str, reviewer: int, seq: int, now: datetime, until: datetime) -> None:
    tx.execute(delete(review_skips).where(review_skips.c.project == project, review_skips.c.lapses_at <= now))
    if not tx.scalar(select(exists().where(review_skips.c.reviewer == reviewer, review_skips.c.seq == seq))):
        tx.execute(insert(review_skips).values(reviewer=reviewer, seq=seq, project=project, lapses_at=until))


def unskip(tx: Transaction, reviewer: int, seq: int) -> bool:
    """Take back a reviewer's skip, and return whether there was one."""
    mine = delete(review_skips).where(review_skips.c.reviewer == reviewer, review_skips.c.seq == seq)
    return tx.execute(mine).rowcount > 0
