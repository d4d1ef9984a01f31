"""The filtered, ordered list of decisions."""

from typing import Any

from sqlalchemy import ColumnElement, func, select, tuple_

from hitrate.domain.answers import DecisionQuery
from hitrate.domain.rows import Decision
from hitrate.store.database import Transaction
from hitrate.store.decisions import DECISION_COLUMNS
from hitrate.store.selection import between
from hitrate.store.tables.decisions import decisions

_FILTERS = ("ref", "category", "judge", "status", "action", "outcome", "trace")


def list_decisions(
    tx: Transaction, project: str, query: DecisionQuery, after: Decision | None, limit: int
) -> list[Decision]:
    """Up to `limit` decisions that follow `after` in the query's order."""
    conditions = [
        decisions.c.project == project,
        decisions.c.status != "awaited",
        *between(query.since, query.until),
    ]
    conditions += [decisions.c[name] == value for name in _FILTERS if (value := getattr(query, name)) is not None]
    if query.outcome is not None:
        conditions.append(decisions.c.status == "done")

    descending = query.order in ("newest", "highest_score")
    keys: list[ColumnElement[Any]] = [decisions.c.seq]
    place: list[float] = [after.seq] if after else []
    if query.order.endswith("_score"):
        last = -1.0 if descending else 2.0  # Where a decision with no score goes.
        keys.insert(0, func.coalesce(decisions.c.score, last))
        place.insert(0, last if after is None or after.score is None else after.score)
    if after is not None:
        conditions.append(tuple_(*keys) < tuple(place) if descending else tuple_(*keys) > tuple(place))
    ordered = select(*DECISION_COLUMNS).where(*conditions).order_by(*(k.desc() if descending else k for k in keys))
    return [Decision(*row) for row in tx.execute(ordered.limit(limit))]
