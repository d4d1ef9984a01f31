"""Counting the questions, calls and tokens of a category's members and shadows."""

from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Text, and_, case, cast, func, literal, or_, select

from hitrate.cascades.models import CascadeQuery
from hitrate.domain.rows import Role
from hitrate.judges.cascades import CASCADE
from hitrate.ledger.shadow_jobs import SHADOW
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.selection import between, metadata_value
from hitrate.store.tables.decisions import decisions, details, shadow_jobs

_row = decisions.c


class Use(NamedTuple):
    """The rows of one judge that have the same role and status."""

    judge: str
    role: Role | None
    status: str
    shadow: str | None
    """As hitrate.toml refers to it."""
    rows: int
    agreed: int
    need_best: int
    calls: int
    tokens: int


def count_uses(tx: Transaction, project: str, category: str, query: CascadeQuery) -> list[Use]:
    parent = decisions.alias("parent_row")
    shadow = case((_row.role == "shadow", metadata_value(tx, SHADOW))).label("shadow")
    keys = (_row.judge, _row.role, _row.status, shadow)
    tokens = _judging(tx, "input_tokens") + _judging(tx, "output_tokens")
    rows = select(
        *keys,
        func.count(),
        func.count().filter(_row.choice_index == parent.c.choice_index),
        func.count().filter(_row.status == "done", _row.outcome == "pending", parent.c.outcome.in_(["hit", "miss"])),
        cast(func.sum(_judging(tx, "calls")), BigInteger),
        cast(func.sum(tokens), BigInteger),
    ).select_from(
        decisions.join(details, details.c.seq == _row.seq).outerjoin(
            parent, and_(parent.c.job_id == _row.parent, parent.c.project == project)
        )
    )
    rows = rows.where(
        _row.project == project,
        _row.category == category,
        or_(_row.role == "shadow", and_(_row.judge.startswith(f"{CASCADE}:"), _row.source != "record")),
        *between(query.since, query.until),
    )
    return [Use(*row) for row in tx.execute(rows.group_by(*keys))]


def count_waiting(tx: Transaction, project: str, category: str) -> dict[str, int]:
    """Count the questions that each of a category's shadows has yet to answer."""
    job = shadow_jobs.c
    rows = select(job.judge, func.count()).join_from(shadow_jobs, decisions, _row.seq == job.seq)
    rows = rows.where(job.project == project, _row.category == category).group_by(job.judge)
    return {row[0]: row[1] for row in tx.execute(rows)}


def _judging(tx: Transaction, key: str) -> ColumnElement[Any]:
    column = details.c.judging
    value = column.op("->>")(literal(key, Text)) if is_postgres(tx) else func.json_extract(column, f"$.{key}")
    return func.coalesce(cast(value, BigInteger), 0)
