"""Finding the decisions that share a question."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import exists, select

from hitrate.domain.rows import Decision
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction, is_postgres, lock
from hitrate.store.decisions import DECISION_COLUMNS
from hitrate.store.selection import in_series
from hitrate.store.tables.decisions import decisions

_row = decisions.c


def lock_items(tx: Transaction, project: str, keys: Collection[int]) -> list[Decision]:
    """Lock and return the project's decisions that have one of the item keys.

    A row's lock cannot keep another transaction from adding to its item, so those that touch items take turns. A lock
    for each item would fill Postgres's table of locks.
    """
    lock(tx, "items", project)
    query = select(*DECISION_COLUMNS).where(_row.project == project, in_values(tx, _row.item_key, keys))
    query = query.where(_row.item_key.is_not(None))
    return [Decision(*row) for row in tx.execute(query.with_for_update() if is_postgres(tx) else query)]


def find_item_names(tx: Transaction, seqs: Collection[int]) -> dict[int, str | None]:
    return {row.seq: row.item for row in tx.execute(select(_row.seq, _row.item).where(in_values(tx, _row.seq, seqs)))}


def find_written_answers(tx: Transaction, project: str, keys: Collection[int]) -> dict[str, list[str]]:
    """Return, by item, the job ids of its free-text answers."""
    query = select(_row.item, _row.job_id).where(_row.project == project, in_values(tx, _row.item_key, keys))
    found: dict[str, list[str]] = defaultdict(list)
    for item, job_id in tx.execute(query.where(_row.item_key.is_not(None), _row.stance.is_not(None))):
        found[item].append(job_id)
    return found


def has_members_or_shadows(tx: Transaction, series_ids: Collection[int]) -> bool:
    return bool(tx.scalar(select(exists().where(_row.parent.is_not(None), in_series(tx, series_ids)))))
