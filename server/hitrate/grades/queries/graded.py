"""Finding graded decisions, and counting their grades."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import case, exists, func, select

from hitrate.domain.filters import PeriodFilter
from hitrate.domain.rows import Outcome
from hitrate.store.database import Transaction
from hitrate.store.hidden_projects import is_visible
from hitrate.store.outcomes import IS_CURRENT_ENTRY
from hitrate.store.selection import WEIGHT, between, in_series
from hitrate.store.tables.decisions import decisions, outcomes
from hitrate.store.tables.grades import grades
from hitrate.store.tables.policy import policies


def projects_with_policies(tx: Transaction) -> list[str]:
    return list(tx.scalars(select(policies.c.project).where(is_visible(policies.c.project)).distinct()))


def graded_after(tx: Transaction, project: str, after_seq: int, limit: int) -> list[tuple[int, str]]:
    """Return the seq and job id of the project's next decisions that have grades."""
    rows = select(grades.c.seq, decisions.c.job_id).join_from(grades, decisions, decisions.c.seq == grades.c.seq)
    rows = rows.where(grades.c.seq > after_seq, grades.c.position == 1, decisions.c.project == project)
    return [(seq, job_id) for seq, job_id in tx.execute(rows.order_by(grades.c.seq).limit(limit))]


class GradeCount(NamedTuple):
    """How many decisions have one current grade and one outcome."""

    category: str
    name: str
    truth: bool | None
    number: float | None
    label_key: int | None
    outcome: Outcome
    supplied: int
    """1 if this grader supplied the outcome."""
    weight: float
    n: int


def count_grades(tx: Transaction, series_ids: Collection[int], period: PeriodFilter) -> list[GradeCount]:
    """Count the current grades of the series' decisions."""
    later = grades.alias("later").c
    replaced = exists().where(
        later.seq == grades.c.seq, later.name == grades.c.name, later.position > grades.c.position
    )
    rows = (
        select(
            decisions.c.category,
            *grades.c["name", "truth", "number", "label_key"],
            decisions.c.outcome,
            case((outcomes.c.grade == grades.c.name, 1), else_=0).label("supplied"),
            WEIGHT.label("weight"),
        )
        .join_from(grades, decisions, decisions.c.seq == grades.c.seq)
        .outerjoin(outcomes, IS_CURRENT_ENTRY)
        .where(in_series(tx, series_ids), ~replaced, *between(period.since, period.until))
        .subquery()
    )
    return [GradeCount._make(row) for row in tx.execute(select(*rows.c, func.count()).group_by(*rows.c))]
