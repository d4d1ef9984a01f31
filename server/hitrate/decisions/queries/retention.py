"""The list of decisions whose text will expire. Each decision is read once to fill it, by one replica."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import delete, insert, select

from hitrate.domain.digests import digest
from hitrate.domain.text_rules import EVERY_PROJECT
from hitrate.store.bulk import in_values
from hitrate.store.database import Store, Transaction, lock
from hitrate.store.decisions import last_seq
from hitrate.store.hidden_projects import is_visible
from hitrate.store.saved_state import WHOLE_LEDGER, read_state, save_state
from hitrate.store.tables.decisions import decisions
from hitrate.store.tables.text_rules import expiring_texts
from hitrate.store.tallies import wait_for_writers
from hitrate.store.time_order import MADE_AT

_CURSOR = digest("retention")
_SEQS_AT_ONCE = 50_000


def list_new_decisions(store: Store, categories: list[str]) -> None:
    """Add the decisions of `categories` that have come since the last call, or all of them if the categories differ."""
    with store.reading() as tx:
        if read_state(tx, WHOLE_LEDGER, _CURSOR) == (
            {"categories": categories, "seq": last_seq(tx)} if categories else None
        ):
            return
    with store.writing() as tx:
        # On Postgres a lower seq may commit after a higher one.
        wait_for_writers(tx)
        last = last_seq(tx)
    while store.write(lambda tx: _list_some(tx, categories, last)):
        pass


def _list_some(tx: Transaction, categories: list[str], last: int) -> bool:
    """List one run of seqs, and tell whether more are left."""
    lock(tx, "retention")
    cursor = read_state(tx, WHOLE_LEDGER, _CURSOR)
    if cursor is None or cursor["categories"] != categories:
        tx.execute(delete(expiring_texts))
        cursor = {"seq": 0}
    if not categories:
        save_state(tx, WHOLE_LEDGER, _CURSOR, None)
        return False
    row, upto = decisions.c, max(cursor["seq"], min(last, cursor["seq"] + _SEQS_AT_ONCE))
    new = select(row.seq, row.category, row.project, MADE_AT).where(
        row.seq > cursor["seq"],
        row.seq <= upto,
        in_values(tx, row.category, categories),
        row.status != "awaited",
        is_visible(row.project),
    )
    tx.execute(insert(expiring_texts).from_select(expiring_texts.c.keys(), new))
    save_state(tx, WHOLE_LEDGER, _CURSOR, {"categories": categories, "seq": upto})
    return upto < last


def list_again(tx: Transaction) -> None:
    """Make retention read every decision again. A restore needs it, since its rows appear behind the cursor."""
    lock(tx, "retention")
    save_state(tx, WHOLE_LEDGER, _CURSOR, None)


def find_expired(
    tx: Transaction, project: str, category: str, before: datetime, limit: int
) -> list[tuple[int, str, str | None]]:
    """Return the seq, project and job id of listed decisions made before a time. One that is gone has no job id."""
    listed = expiring_texts.c
    job_id = select(decisions.c.job_id).where(decisions.c.seq == listed.seq).scalar_subquery()
    query = select(listed.seq, listed.project, job_id).where(listed.category == category, listed.made_at < before)
    if project != EVERY_PROJECT:
        query = query.where(listed.project == project)
    return [
        (seq, found_in, job_id) for seq, found_in, job_id in tx.execute(query.order_by(listed.made_at).limit(limit))
    ]


def unlist(tx: Transaction, seqs: Collection[int]) -> None:
    """Take decisions off the list of those whose text will expire."""
    tx.execute(delete(expiring_texts).where(in_values(tx, expiring_texts.c.seq, seqs)))
