"""Decisions grouped by their question. A question that a judge met twice counts by its first outcome."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, and_, case, func, select

from hitrate.domain.rows import Decision
from hitrate.releases.check_models import Pairs
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction
from hitrate.store.decisions import DECISION_COLUMNS
from hitrate.store.option_lists import HAS_OPTIONS
from hitrate.store.selection import between
from hitrate.store.tables.decisions import decisions, details

_QUESTION = (decisions.c.category, decisions.c.question_digest)
_GRADED = (decisions.c.outcome.in_(["hit", "miss"]), decisions.c.question_digest.is_not(None))
_MISS, _HIT, _MISS_WITH_NO_ANSWER = range(3)


def count_pairs(
    tx: Transaction, new_ids: Collection[int], old_ids: Collection[int], since: datetime | None, until: datetime | None
) -> dict[str, Pairs]:
    """Count, for each category, how two judges did on the same questions.

    The times choose among the old judge's decisions, since a replay's are all recent.
    """
    has_no_answer = and_(decisions.c.best_index.is_(None), ~decisions.c.outside_options)
    grade = case((decisions.c.outcome == "hit", _HIT), (has_no_answer, _MISS_WITH_NO_ANSWER), else_=_MISS)

    def first_grade(*conditions: ColumnElement[bool]) -> ColumnElement[Any]:
        return func.min(case((and_(*conditions), decisions.c.seq * 4 + grade))) % 4

    questions = select(
        decisions.c.category,
        first_grade(decisions.c.series_id.in_(new_ids)).label("new"),
        first_grade(decisions.c.series_id.in_(old_ids), *between(since, until)).label("old"),
    )
    graded = questions.where(decisions.c.series_id.in_([*new_ids, *old_ids]), *_GRADED).group_by(*_QUESTION).subquery()
    category, new, old = graded.c
    counted = (
        new.is_not(None),
        and_(new == _HIT, old != _HIT),
        and_(new != _HIT, old == _HIT),
        and_(new.is_(None), old != _MISS_WITH_NO_ANSWER),
        and_(new.is_(None), old == _MISS_WITH_NO_ANSWER),
    )
    rows = select(category, *(func.count().filter(condition) for condition in counted)).where(old.is_not(None))
    return {name: Pairs(*counts) for name, *counts in tx.execute(rows.group_by(category))}


def list_answered(tx: Transaction, series_ids: Collection[int], since: datetime | None) -> list[int]:
    """List a seq for each question whose text and right option are known, in a fixed, pseudo-random order."""
    rows = select(func.min(decisions.c.seq)).join_from(decisions, details, details.c.seq == decisions.c.seq)
    rows = rows.where(
        in_values(tx, decisions.c.series_id, series_ids),
        *_GRADED,
        *between(since, None),
        decisions.c.best_index.is_not(None),
        details.c.task.is_not(None),
        HAS_OPTIONS,
    )
    return list(tx.scalars(rows.group_by(*_QUESTION).order_by(*reversed(_QUESTION))))


def list_graded_live(tx: Transaction, series_ids: Collection[int]) -> set[tuple[str, int | None]]:
    """Return the category and digest of each question that these series have an outcome for, replays aside."""
    rows = select(*_QUESTION).where(in_values(tx, decisions.c.series_id, series_ids), *_GRADED)
    return {(category, question) for category, question in tx.execute(rows.where(decisions.c.source != "replay"))}


def find_by_seqs(tx: Transaction, seqs: Collection[int]) -> dict[int, Decision]:
    rows = tx.execute(select(*DECISION_COLUMNS).where(in_values(tx, decisions.c.seq, seqs)))
    return {row.seq: Decision(*row) for row in rows}
