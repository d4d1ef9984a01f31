"""The counts of free-text answers by their stance."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import case, func, literal_column, select

from hitrate.domain.bins import BinQuery
from hitrate.domain.rows import Stance
from hitrate.store.database import Transaction
from hitrate.store.selection import WEIGHT, select_decisions
from hitrate.store.tables.decisions import decisions, outcomes

_row = decisions.c
_ABSTAINED = _row.stance == "abstained"
_REPORTED = (
    select(outcomes.c.result)
    .where(outcomes.c.seq == _row.seq, outcomes.c.result.is_not(None), outcomes.c.retracted_at.is_(None))
    .order_by(outcomes.c.position.desc())
    .limit(1)
    .scalar_subquery()
)


class StanceCount(NamedTuple):
    answers: int
    series_id: int
    stance: Stance
    result: str | None
    weight: float
    split: tuple[str | None, ...]


def count_stances(tx: Transaction, series_ids: Collection[int], query: BinQuery, after_seq: int) -> list[StanceCount]:
    """Count the answers that follow `after_seq`. An abstention's result is read from its history."""
    columns = (
        _row.series_id,
        _row.stance,
        case((_ABSTAINED, _REPORTED), else_=_row.outcome).label("result"),
        case((_ABSTAINED, literal_column("1.0")), else_=WEIGHT).label("weight"),
    )
    rows = select_decisions(tx, series_ids, query, *columns).where(_row.stance.is_not(None), _row.seq > after_seq)
    keys = rows.subquery().c
    return [
        StanceCount(answers, series_id, stance, result, float(weight), tuple(split))
        for answers, series_id, stance, result, weight, *split in tx.execute(
            select(func.count(), *keys).group_by(*keys)
        )
    ]
