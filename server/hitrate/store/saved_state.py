"""Reading and writing small JSON values, each under a project and a subject. Its table's module lists their uses."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import delete, insert, select

from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction
from hitrate.store.tables.saved_state import watches

WHOLE_LEDGER = ""
"""The project under which state that belongs to no project is saved. No project can have this name."""


def read_state(tx: Transaction, project: str, subject: int) -> Any:
    """Return what is saved under the project and subject, or `None`."""
    return tx.scalar(select(watches.c.state).where(watches.c.subject_digest == subject, watches.c.project == project))


def read_states(tx: Transaction, subjects: Collection[int]) -> dict[int, Any]:
    """Return what is saved under each of the subjects, in any project."""
    rows = select(watches.c.subject_digest, watches.c.state).where(in_values(tx, watches.c.subject_digest, subjects))
    return {row.subject_digest: row.state for row in tx.execute(rows)}


def save_state(tx: Transaction, project: str, subject: int, state: object) -> None:
    """Replace what is saved under the project and subject. `None` deletes it. The caller must lock the subject."""
    tx.execute(delete(watches).where(watches.c.subject_digest == subject, watches.c.project == project))
    if state is not None:
        tx.execute(insert(watches).values(subject_digest=subject, project=project, state=state))
