"""What watchers, leases and judges remember, as JSON under a subject."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import delete, insert, select

from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction
from hitrate.store.tables.saved_state import watches


def read_state(tx: Transaction, project: str, subject: int) -> Any:
    return tx.scalar(select(watches.c.state).where(watches.c.subject_digest == subject, watches.c.project == project))


def read_states(tx: Transaction, subjects: Collection[int]) -> dict[int, Any]:
    rows = select(watches.c.subject_digest, watches.c.state).where(in_values(tx, watches.c.subject_digest, subjects))
    return {row.subject_digest: row.state for row in tx.execute(rows)}


def save_state(tx: Transaction, project: str, subject: int, state: object) -> None:
    """`None` forgets it. The caller holds a lock on the subject."""
    tx.execute(delete(watches).where(watches.c.subject_digest == subject, watches.c.project == project))
    if state is not None:
        tx.execute(insert(watches).values(subject_digest=subject, project=project, state=state))
