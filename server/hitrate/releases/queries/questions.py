"""Decisions grouped by their question. A question that a judge met twice counts by its first outcome."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, and_, case, exists, func, or_, select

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
# Beside a graded decision on its item, such a one chose differently from a decision that got only `correct`.
_UNGRADED = and_(decisions.c.outcome == "pending", decisions.c.settles_as.is_(None), decisions.c.item_key.is_not(None))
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
            (func.min(case((and_(its, *_GRADED), decisions.c.seq * 4 + grade))) % 4).label(name),
            func.coalesce(func.max(case((its, decisions.c.chance))), 1.0).label(f"{name}_chance"),
            func.min(case((its, decisions.c.draw))).label(f"{name}_draw"),
            func.count().filter(its, _UNGRADED).label(f"{name}_ungraded"),
        ]

    questions = select(
        decisions.c.category,
        *of_judge("new", decisions.c.series_id.in_(new_ids)),
        *of_judge("old", decisions.c.series_id.in_(old_ids), *between(since, until)),
    )
    questions = questions.where(decisions.c.series_id.in_([*new_ids, *old_ids]), or_(and_(*_GRADED), _UNGRADED))
    graded = questions.group_by(*_QUESTION).subquery()
    category, new, new_chance, new_draw, new_ungraded, old, old_chance, old_draw, old_ungraded = graded.c
    new_waits, old_waits = and_(new.is_(None), new_ungraded > 0), and_(old.is_(None), old_ungraded > 0)
    not_asked = and_(new.is_(None), new_ungraded == 0)
    counted = (
        and_(new.is_not(None), old.is_not(None)),
        and_(new == _HIT, old != _HIT),
        and_(new != _HIT, old == _HIT),
        and_(not_asked, old != _MISS_WITH_NO_ANSWER),
        and_(not_asked, old == _MISS_WITH_NO_ANSWER),
        or_(and_(new_waits, old != _HIT), and_(old_waits, new == _HIT)),
        or_(and_(new_waits, old == _HIT), and_(old_waits, new != _HIT)),
    )
    keys = (category, new_chance, old_chance, new_draw == old_draw)
    rows = select(*keys, *(func.count().filter(condition) for condition in counted))
    rows = rows.where(or_(old.is_not(None), and_(old_waits, new.is_not(None))))
    found: dict[str, list[Pairs]] = defaultdict(list)
    for name, first, second, same_draw, *counts in tx.execute(rows.group_by(*keys)):
        both_owed = min(first, second) if same_draw else first * second
        found[name].append(Pairs(*counts)._replace(weight=1 / both_owed))
    return found


def share_graded(tx: Transaction, series_id: int, since: datetime | None, until: datetime | None) -> float:
    """Return the weighted share that is graded, of the series' decisions whose questions have had an outcome."""
    row, other = decisions.c, decisions.alias("other").c
    beside_graded = exists().where(
        other.project == row.project,
        other.item_key == row.item_key,
        other.item_key.is_not(None),
        other.category == row.category,
        other.outcome.in_(["hit", "miss"]),
    )
    weight = func.sum(1 / row.chance)
    sums = select(weight.filter(row.outcome.in_(["hit", "miss"])), weight.filter(_UNGRADED, beside_graded))
    graded, ungraded = tx.execute(sums.where(row.series_id == series_id, row.owed, *between(since, until))).one()
    return float((graded or 0) / ((graded or 0) + ungraded)) if ungraded else 1.0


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
