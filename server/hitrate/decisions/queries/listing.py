"""The filtered, ordered list of decisions."""

from typing import Any

from sqlalchemy import ColumnElement, func, select, tuple_, union_all

from hitrate.domain.answers import DecisionQuery
from hitrate.domain.decisions import key_of_item
from hitrate.domain.rows import Decision
from hitrate.domain.specs import DECILES
from hitrate.store.database import Transaction
from hitrate.store.decisions import DECISION_COLUMNS
from hitrate.store.selection import in_series, matching
from hitrate.store.series import list_series
from hitrate.store.tables.decisions import decisions
from hitrate.store.tallies import read_tallies
from hitrate.store.time_order import MOMENT

_FEW_DECISIONS = 20_000


def list_decisions(
    tx: Transaction, project: str, query: DecisionQuery, after: Decision | None, limit: int
) -> list[Decision]:
    """Up to `limit` decisions that follow `after` in the query's order."""
    conditions = matching(project, query, query.status, query.outcome)
    flags = query.model_dump(include={"version", "owed", "spot_check"}, exclude_none=True)
    conditions += [decisions.c[name] == value for name, value in flags.items()]
    if query.item is not None:
        conditions.append(decisions.c.item_key == key_of_item(query.item))
    if query.ref is not None:
        conditions.append(decisions.c.ref == query.ref)
    elif query.item is None:
        conditions += _shortcut(tx, project, query)

    descending = query.order in ("newest", "highest_score")
    keys: list[ColumnElement[Any]] = [*MOMENT]
    place: list[object] = [after.decided_at, after.seq] if after else []
    if query.order.endswith("_score"):
        last = -1.0 if descending else 2.0  # Where a decision with no score goes.
        keys.insert(0, func.coalesce(decisions.c.score, last))
        place.insert(0, last if after is None or after.score is None else after.score)
    if after is not None:
        conditions.append(tuple_(*keys) < tuple(place) if descending else tuple_(*keys) > tuple(place))
    order = [key.desc() if descending else key for key in keys]
    # Sorting whole rows would take several times as long.
    seqs = tx.execute(select(decisions.c.seq).where(*conditions).order_by(*order).limit(limit)).scalars().all()
    rows = select(*DECISION_COLUMNS).where(decisions.c.seq.in_(seqs)).order_by(*order)
    return [Decision(*row) for row in tx.execute(rows)]


def _shortcut(tx: Transaction, project: str, query: DecisionQuery) -> list[ColumnElement[bool]]:
    """Return a condition that finds decisions by their series if few can match, which spares a scan of the rest."""
    undone = query.status in ("running", "failed")
    series_ids = () if undone else list_series(tx, project, query.category, query.judge, query.version).keys()
    if sum(tally.decisions for tally in read_tallies(tx, series_ids, DECILES.name).values()) > _FEW_DECISIONS:
        return []
    seqs = select(decisions.c.seq).correlate(None)
    return [
        decisions.c.seq.in_(
            union_all(seqs.where(in_series(tx, series_ids)), seqs.where(decisions.c.series_id.is_(None)))
        )
    ]
