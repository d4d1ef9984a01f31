"""Decisions grouped by their question. A question that a judge met twice counts by its first outcome."""

from collections import defaultdict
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
# Outcomes that were not owed are often only the complaints.
_GRADED = (decisions.c.owed, decisions.c.outcome.in_(["hit", "miss"]), decisions.c.question_digest.is_not(None))
_MISS, _HIT, _MISS_WITH_NO_ANSWER = range(3)


def count_pairs(
    tx: Transaction, new_ids: Collection[int], old_ids: Collection[int], since: datetime | None, until: datetime | None
) -> dict[str, list[Pairs]]:
    """Count, for each category and weight, how two judges did on the same questions.

    The times choose among the old judge's decisions, since a replay's are all recent.
    """
    has_no_answer = and_(decisions.c.best_index.is_(None), ~decisions.c.outside_options)
    grade = case((decisions.c.outcome == "hit", _HIT), (has_no_answer, _MISS_WITH_NO_ANSWER), else_=_MISS)

    def of_judge(name: str, *conditions: ColumnElement[bool]) -> list[ColumnElement[Any]]:
        its = and_(*conditions)
        return [
            (func.min(case((its, decisions.c.seq * 4 + grade))) % 4).label(name),
            func.coalesce(func.max(case((its, decisions.c.chance))), 1.0).label(f"{name}_chance"),
            func.min(case((its, decisions.c.draw))).label(f"{name}_draw"),
        ]

    questions = select(
        decisions.c.category,
        *of_judge("new", decisions.c.series_id.in_(new_ids)),
        *of_judge("old", decisions.c.series_id.in_(old_ids), *between(since, until)),
    )
    graded = questions.where(decisions.c.series_id.in_([*new_ids, *old_ids]), *_GRADED).group_by(*_QUESTION).subquery()
    category, new, new_chance, new_draw, old, old_chance, old_draw = graded.c
    counted = (
        new.is_not(None),
        and_(new == _HIT, old != _HIT),
        and_(new != _HIT, old == _HIT),
        and_(new.is_(None), old != _MISS_WITH_NO_ANSWER),
        and_(new.is_(None), old == _MISS_WITH_NO_ANSWER),
    )
    keys = (category, new_chance, old_chance, new_draw == old_draw)
    rows = select(*keys, *(func.count().filter(condition) for condition in counted)).where(old.is_not(None))
    found: dict[str, list[Pairs]] = defaultdict(list)
    for name, first, second, same_draw, *counts in tx.execute(rows.group_by(*keys)):
        both_owed = min(first, second) if same_draw else first * second
        found[name].append(Pairs(*counts)._replace(weight=1 / both_owed))
    return found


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
