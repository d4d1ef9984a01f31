"""Long option lists, which a project stores once for all the decisions that offer them.

A list is deleted with its last user. On Postgres, row locks keep that apart from a new decision that takes it up.
"""

from collections.abc import Collection, Iterable, Sequence
from hashlib import blake2b

from sqlalchemy import delete, exists, func, or_, select
from sqlalchemy.dialects import postgresql, sqlite

from hitrate.domain.rows import Decision
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.engines import dump_json
from hitrate.store.tables.base import Json
from hitrate.store.tables.decisions import details, option_lists

StoredOptions = list[dict[str, str]]
# A shorter list is often a set of drafts that never recurs, and takes little more room than its key and index would.
FEWEST_SHARED = 5

_SHARED = select(option_lists.c.options).where(option_lists.c.digest == details.c.option_list).correlate(details)
OPTIONS = func.coalesce(details.c.options, _SHARED.scalar_subquery(), type_=Json).label("options")
"""A decision's options, in a query that reads `details`."""
HAS_OPTIONS = or_(details.c.options.is_not(None), details.c.option_list.is_not(None))


def share_lists(tx: Transaction, project: str, lists: Sequence[StoredOptions | None]) -> list[str | None]:
    """Return the key of each list, or `None` for one that is not shared, and store those that are new."""
    keys = [_key_of(project, options) if options and len(options) >= FEWEST_SHARED else None for options in lists]
    unheld = {key: options for key, options in zip(keys, lists, strict=True) if key}
    while unheld:
        stored = select(option_lists.c.digest).where(in_values(tx, option_lists.c.digest, unheld))
        for key in tx.scalars(stored.order_by(option_lists.c.digest).with_for_update(read=True, key_share=True)).all():
            del unheld[key]
        if unheld:
            insert = postgresql.insert(option_lists) if is_postgres(tx) else sqlite.insert(option_lists)
            rows = [{"digest": key, "project": project, "options": unheld[key]} for key in sorted(unheld)]
            tx.execute(insert.on_conflict_do_nothing(), rows)
    return keys


def _key_of(project: str, options: StoredOptions) -> str:
    return blake2b(dump_json([project, options]).encode(), digest_size=16).hexdigest()


def find_list_keys(tx: Transaction, rows: Iterable[Decision]) -> dict[int, str]:
    """Return, by seq, the key of each stored decision that uses a shared list."""
    if not (seqs := [row.seq for row in rows if (row.option_count or 0) >= FEWEST_SHARED]):
        return {}
    query = select(details.c.seq, details.c.option_list).where(in_values(tx, details.c.seq, seqs))
    return {seq: key for seq, key in tx.execute(query) if key}


def read_list(tx: Transaction, key: str) -> StoredOptions:
    options: StoredOptions = tx.execute(select(option_lists.c.options).where(option_lists.c.digest == key)).scalar_one()
    return options


def delete_unused_lists(tx: Transaction, keys: Collection[str]) -> None:
    """Delete those of the lists that no decision uses."""
    if not keys:
        return
    wanted = in_values(tx, option_lists.c.digest, keys)
    # The lock comes first, so that the next statement sees the decisions of every writer that held a list.
    tx.execute(select(option_lists.c.digest).where(wanted).order_by(option_lists.c.digest).with_for_update()).all()
    tx.execute(delete(option_lists).where(wanted, ~exists().where(details.c.option_list == option_lists.c.digest)))
