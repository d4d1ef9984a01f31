"""Drawing decisions at random, and keeping second opinions."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from datetime import date, datetime
from random import Random
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, delete, exists, func, select

from hitrate.domain.rows import Decision, Result
from hitrate.reviews.queries.queue import CAN_BE_SHOWN
from hitrate.reviews.regrade_models import Regrade, RegradeView
from hitrate.store.bulk import in_values, insert_objects
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.decisions import DECISION_COLUMNS, last_seq
from hitrate.store.tables.decisions import decisions
from hitrate.store.tables.regrades import regrades

_COLUMNS = [regrades.c[field.name] for field in fields(Regrade)]
_PROBES_A_ROW = 50


def find_regrades(tx: Transaction, seqs: Collection[int]) -> dict[int, Regrade]:
    return {row.seq: Regrade(*row) for row in tx.execute(select(*_COLUMNS).where(in_values(tx, regrades.c.seq, seqs)))}


def delete_regrades(tx: Transaction, seqs: Collection[int]) -> None:
    tx.execute(delete(regrades).where(in_values(tx, regrades.c.seq, seqs)))


def save_regrades(tx: Transaction, rows: Sequence[Regrade]) -> None:
    """Insert or replace regrades. The caller must hold the locks of their decisions."""
    delete_regrades(tx, [row.seq for row in rows])
    insert_objects(tx, regrades, rows)


def sample_settled(
    tx: Transaction, series_ids: Collection[int], since: datetime | None, count: int, random: Random
) -> list[Decision]:
    """Draw a uniform random sample of the hits and misses that have no regrade, and that a reviewer could answer.

    Seqs tried at random find enough unless such rows are rare, and only then are the series read whole.
    """
    eligible = select(*DECISION_COLUMNS).where(
        decisions.c.outcome.in_(["hit", "miss"]),
        decisions.c.source != "replay",
        CAN_BE_SHOWN,
        ~exists().where(regrades.c.seq == decisions.c.seq),
        *([] if since is None else [decisions.c.outcome_at >= since]),
    )
    last = last_seq(tx)
    probes = random.sample(range(1, last + 1), min(last, _PROBES_A_ROW * (count + 100)))
    probed = eligible.where(
        in_values(tx, decisions.c.seq, probes), in_values(tx, decisions.c.series_id + 0, series_ids)
    )
    seqs = sorted(tx.scalars(probed.with_only_columns(decisions.c.seq)))
    if len(seqs) >= count:
        rows = eligible.where(in_values(tx, decisions.c.seq, random.sample(seqs, count)))
    else:
        rows = eligible.where(in_values(tx, decisions.c.series_id, series_ids)).order_by(func.random()).limit(count)
    return sorted((Decision(*row) for row in tx.execute(rows)), key=lambda row: row.seq)


class RegradeCount(NamedTuple):
    day: date
    """The day of the first outcome."""
    first_by: str
    drawn: bool
    first_result: Result
    result: Result | None
    n: int


def count_regrades(tx: Transaction, project: str, series_ids: Collection[int]) -> list[RegradeCount]:
    keys = (
        # SQLite's date() rounds to the millisecond, and has no day after the last instant of 9999.
        func.date(regrades.c.first_at) if is_postgres(tx) else func.substr(regrades.c.first_at, 1, 10),
        regrades.c.first_by,
        regrades.c.drawn_at.is_not(None),
        regrades.c.first_result,
        regrades.c.result,
    )
    rows = tx.execute(_of_series(tx, project, series_ids, *keys, func.count()).group_by(*keys))
    return [RegradeCount(date.fromisoformat(str(day)), *rest) for day, *rest in rows]


def list_disagreements(tx: Transaction, project: str, series_ids: Collection[int], limit: int) -> list[RegradeView]:
    names = decisions.c["job_id", "ref", "category", "judge"]
    rows = _of_series(tx, project, series_ids, *_COLUMNS, *names, regrades.c.drawn_at.is_not(None).label("drawn"))
    rows = rows.where(regrades.c.result != regrades.c.first_result, regrades.c.result != "void")
    rows = rows.order_by(regrades.c.received_at.desc(), regrades.c.seq.desc()).limit(limit)
    return [RegradeView(**row) for row in tx.execute(rows).mappings()]


def _of_series(
    tx: Transaction, project: str, series_ids: Collection[int], *columns: ColumnElement[Any]
) -> Select[*tuple[Any, ...]]:
    rows = select(*columns).join_from(regrades, decisions, decisions.c.seq == regrades.c.seq)
    # Adding 0 keeps the planner on the regrades, which are few, and off the index of whole series.
    return rows.where(regrades.c.project == project, in_values(tx, decisions.c.series_id + 0, series_ids))
