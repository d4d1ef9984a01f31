"""Reading and writing decisions and their details by key."""

from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from datetime import datetime
from functools import cache
from itertools import starmap
from typing import Any, Literal

from sqlalchemy import Select, Text, bindparam, cast, delete, func, select

from hitrate.domain.rows import Decision, Details
from hitrate.store.bulk import fetch_rows, in_parameter, in_values, insert_objects, update_alike_objects, update_objects
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.engines import dump_json
from hitrate.store.hidden_projects import is_visible
from hitrate.store.option_lists import OPTIONS, share_lists
from hitrate.store.tables.decisions import decisions, details

DECISION_COLUMNS = [decisions.c[field.name] for field in fields(Decision)]
"""In the order of the dataclass, so that `Decision(*row)` reads a row."""
DETAILS_COLUMNS = [OPTIONS if field.name == "options" else details.c[field.name] for field in fields(Details)]
_OUTCOME_FIELDS = (
    "outcome",
    "settles_as",
    "settles_at",
    "outcome_at",
    "best_index",
    "best_label",
    "outside_options",
    "entries",
    "taken",
    "edited",
)
KeyName = Literal["job_id", "ref"]


@cache
def _by_keys(postgres: bool, key: KeyName, locked: bool) -> Select[*tuple[Any, ...]]:
    wanted = in_parameter(postgres, decisions.c[key], bindparam("keys", type_=Text))
    query = select(*DECISION_COLUMNS).where(decisions.c.project == bindparam("project"), wanted)
    # Everyone locks in one order, so batches that overlap queue rather than deadlock.
    return query.order_by(decisions.c.seq).with_for_update() if locked and postgres else query


def find_decisions(
    tx: Transaction, project: str, key: KeyName, values: Collection[str], *, locked: bool = False
) -> list[Decision]:
    """Return the project's decisions whose `key` is in `values`. With `locked`, their rows are locked for update."""
    if not values:
        return []
    query = _by_keys(is_postgres(tx), key, locked)
    return list(starmap(Decision, fetch_rows(tx, query, {"project": project, "keys": dump_json(list(values))})))


def find_details(tx: Transaction, seqs: Collection[int]) -> dict[int, Details]:
    rows = tx.execute(select(*DETAILS_COLUMNS).where(in_values(tx, details.c.seq, seqs)))
    return {row.seq: Details(*row) for row in rows}


def find_options(tx: Transaction, seqs: Collection[int], most_characters: int | None = None) -> dict[int, Any]:
    """Return the decisions' options by seq, leaving out those whose JSON is longer than `most_characters`."""
    query = select(details.c.seq, OPTIONS).where(in_values(tx, details.c.seq, seqs))
    if most_characters is not None:
        query = query.where(func.coalesce(func.length(cast(OPTIONS, Text)), 0) <= most_characters)
    return {row.seq: row.options for row in tx.execute(query)}


def find_erased(tx: Transaction, seqs: Collection[int]) -> set[int]:
    """Return those of `seqs` whose text has been erased."""
    if not seqs:
        return set()
    query = select(details.c.seq).where(in_values(tx, details.c.seq, seqs), details.c.erased_at.is_not(None))
    return set(tx.execute(query).scalars())


def last_seq(tx: Transaction) -> int:
    return tx.execute(select(func.max(decisions.c.seq))).scalar() or 0


def take_seqs(tx: Transaction, count: int) -> Sequence[int]:
    """Reserve the next `count` seqs, and return them in rising order."""
    if count == 0:
        return []
    if is_postgres(tx):
        query = f"SELECT json_agg(nextval('decisions_seq_seq')) FROM generate_series(1, {count:d})"
        return sorted(tx.exec_driver_sql(query).scalar_one())
    last = last_seq(tx)
    return range(last + 1, last + 1 + count)


def insert_decisions(tx: Transaction, rows: Sequence[Decision]) -> None:
    insert_objects(tx, decisions, rows)


def insert_details(tx: Transaction, project: str, rows: Sequence[Details]) -> set[str]:
    """Store details, and return the keys of the shared option lists that they use."""
    keys = share_lists(tx, project, [row.options for row in rows])
    stored = [
        replace(row, options=None if key else row.options, option_list=key) if key or row.option_list else row
        for row, key in zip(rows, keys, strict=True)
    ]
    insert_objects(tx, details, stored)
    return {key for key in keys if key}


def update_outcomes(tx: Transaction, rows: Sequence[Decision]) -> None:
    """Store only the columns of the rows that an outcome or an action can change."""
    update_alike_objects(tx, decisions, _OUTCOME_FIELDS, rows)


def update_decisions(tx: Transaction, rows: Sequence[Decision]) -> None:
    update_objects(tx, decisions, tuple(name for name in decisions.c.keys() if name != "seq"), rows)  # noqa: SIM118


def delete_details(tx: Transaction, seqs: Collection[int]) -> None:
    if seqs:
        tx.execute(delete(details).where(in_values(tx, details.c.seq, seqs)))


def delete_placeholders(tx: Transaction, seqs: Collection[int]) -> None:
    if seqs:
        tx.execute(delete(decisions).where(in_values(tx, decisions.c.seq, seqs), decisions.c.status == "awaited"))


_DUE = (
    select(decisions.c.project, decisions.c.job_id)
    .where(decisions.c.settles_as.is_not(None), decisions.c.settles_at <= bindparam("now"))
    .where(is_visible(decisions.c.project))
    .order_by(decisions.c.settles_at)
    .limit(bindparam("limit"))
)


def due_to_settle(tx: Transaction, now: datetime, limit: int) -> list[tuple[str, str]]:
    """Return the project and job id of the decisions whose provisional outcome has reached its time."""
    return [(row.project, row.job_id) for row in tx.execute(_DUE, {"now": now, "limit": limit})]
