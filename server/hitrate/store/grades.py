"""The histories of grades."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

from sqlalchemy import Select, bindparam, exists, func, null, or_, select, tuple_, update

from hitrate.domain.grades import GRADE_TEXTS, GradeRecord
from hitrate.store.bulk import in_values, insert_objects
from hitrate.store.database import Transaction
from hitrate.store.tables.decisions import decisions
from hitrate.store.tables.grades import grades

HAS_GRADE_TEXT = exists().where(
    grades.c.seq == decisions.c.seq, or_(*(grades.c[name].is_not(None) for name in GRADE_TEXTS))
)


def find_grades(tx: Transaction, seqs: Collection[int], *, text: bool = True) -> dict[int, list[GradeRecord]]:
    """Return each decision's grades by its seq, oldest first, with or without their labels and comments."""
    found: dict[int, list[GradeRecord]] = defaultdict(list)
    if seqs:
        columns = [grades.c[one.name] if text or one.name not in GRADE_TEXTS else null() for one in fields(GradeRecord)]
        query = select(*columns).where(in_values(tx, grades.c.seq, seqs)).order_by(grades.c.seq, grades.c.position)
        for row in tx.execute(query):
            found[row[0]].append(GradeRecord(*row))
    return found


def _held(project: str) -> Select[*tuple[Any, ...]]:
    row = decisions.c
    held = select(row.ref, *(grades.c[one.name] for one in fields(GradeRecord)))
    # A placeholder has no series, which lets the index of series find it.
    return held.join_from(decisions, grades, grades.c.seq == row.seq).where(
        row.series_id.is_(None), row.status == "awaited", row.project == project
    )


def find_held_grades(
    tx: Transaction, project: str, after: tuple[int, int], limit: int
) -> list[tuple[str, GradeRecord]]:
    """Return the grades that wait for their decisions, with their refs, from the one after a seq and position."""
    query = _held(project).where(decisions.c.seq >= after[0], tuple_(grades.c.seq, grades.c.position) > after)
    rows = tx.execute(query.order_by(decisions.c.seq, grades.c.position).limit(limit))
    return [(row[0], GradeRecord(*row[1:])) for row in rows]


def count_held_grades(tx: Transaction, project: str, after: datetime, until: datetime, most: int) -> int:
    """Count, up to `most`, the grades that came in a period and still wait for their decisions."""
    late = _held(project).where(grades.c.received_at > after, grades.c.received_at <= until)
    some = late.with_only_columns(grades.c.seq).limit(most).subquery()
    return tx.execute(select(func.count()).select_from(some)).scalar_one()


def insert_grades(tx: Transaction, rows: Sequence[GradeRecord]) -> None:
    insert_objects(tx, grades, rows)


def move_grades(tx: Transaction, new_seqs: Mapping[int, int]) -> None:
    """Hand placeholders' grades to their decisions, given each decision's seq by its placeholder's."""
    if new_seqs:
        move = update(grades).where(grades.c.seq == bindparam("old")).values(seq=bindparam("new"))
        tx.execute(move, [{"old": old, "new": new} for old, new in new_seqs.items()])


def blank_grades(tx: Transaction, seqs: Collection[int]) -> None:
    """Remove the label and the comment from every grade of the decisions."""
    if seqs:
        tx.execute(update(grades).where(in_values(tx, grades.c.seq, seqs)).values(dict.fromkeys(GRADE_TEXTS)))
