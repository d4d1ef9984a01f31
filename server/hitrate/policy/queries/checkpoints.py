"""A series' checkpoints, which let a proof resume from near any row that has changed."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Row, bindparam, delete, select

from hitrate.domain.spans import Span
from hitrate.policy.state import BinCheckpoint, Checkpoint
from hitrate.store.bulk import in_values, insert_rows
from hitrate.store.database import Transaction
from hitrate.store.engines import dump_json
from hitrate.store.tables.policy import checkpoints

_BINS = TypeAdapter(dict[int, BinCheckpoint])
_BINS_COLUMN = checkpoints.c.legs.name
_PLAIN_COLUMNS = tuple(column.name for column in checkpoints.c if column.name != _BINS_COLUMN)
_IN_SERIES = checkpoints.c.series_id == bindparam("series_id")
_FIRST = checkpoints.c.first_seq
_AT = select(checkpoints).where(_IN_SERIES, bindparam("seq") >= _FIRST).order_by(_FIRST.desc()).limit(2)
_AFTER = select(checkpoints).where(_IN_SERIES, bindparam("seq") < _FIRST).order_by(_FIRST).limit(64)
_DELETE = delete(checkpoints).where(_IN_SERIES, bindparam("first") == _FIRST)


def _checkpoint(row: Row[Any]) -> Checkpoint:
    return Checkpoint(**{name: getattr(row, name) for name in _PLAIN_COLUMNS}, bins=_BINS.validate_json(row.legs))


def checkpoints_from(
    tx: Transaction, series_id: int, seq: int
) -> tuple[dict[int, BinCheckpoint], Iterator[Checkpoint]]:
    """Returns the bins of the checkpoint before the one that holds `seq`, and the checkpoints from that one on."""
    found = [_checkpoint(row) for row in tx.execute(_AT, {"series_id": series_id, "seq": seq})]

    def onward(last: Checkpoint) -> Iterator[Checkpoint]:
        yield last
        while rows := tx.execute(_AFTER, {"series_id": series_id, "seq": last.first_seq}).all():
            for row in rows:
                yield (last := _checkpoint(row))

    return found[1].bins if found[1:] else {}, onward(found[0] if found else Checkpoint(series_id, 1))


def first_checkpoints(tx: Transaction, series_ids: Collection[int]) -> dict[int, Checkpoint]:
    """Returns the first checkpoint of each series, which is empty for a new one."""
    query = select(checkpoints).where(in_values(tx, checkpoints.c.series_id, series_ids), _FIRST == 1)
    stored = {row.series_id: _checkpoint(row) for row in tx.execute(query)}
    return {series_id: stored.get(series_id) or Checkpoint(series_id, 1) for series_id in series_ids}


def due_spans(tx: Transaction, series_id: int, now: datetime) -> list[Span]:
    """Returns a span in each checkpoint that holds a row that has fallen due."""
    query = select(_FIRST).where(checkpoints.c.series_id == series_id, checkpoints.c.due_at <= now)
    return [(first, first) for first in tx.execute(query).scalars()]


def save_checkpoints(tx: Transaction, rows: Sequence[Checkpoint]) -> None:
    if rows:
        tx.execute(_DELETE, [{"series_id": row.series_id, "first": row.first_seq} for row in rows])
        values = ([*(getattr(row, name) for name in _PLAIN_COLUMNS), dump_json(row.bins)] for row in rows)
        insert_rows(tx, checkpoints, (*_PLAIN_COLUMNS, _BINS_COLUMN), values)


def spans_with_outcomes(
    tx: Transaction, series_id: int, *, live: bool, after_seq: int = 0, limit: int | None = None
) -> list[tuple[Span, int]]:
    """Returns the span and count of each checkpoint with live, or else historical, outcomes, newest first."""
    count = checkpoints.c.live_outcomes if live else checkpoints.c.historical_outcomes
    query = select(_FIRST, checkpoints.c.last_seq, count).where(
        checkpoints.c.series_id == series_id, after_seq < _FIRST, count > 0
    )
    return [((first, last), n) for first, last, n in tx.execute(query.order_by(_FIRST.desc()).limit(limit))]
