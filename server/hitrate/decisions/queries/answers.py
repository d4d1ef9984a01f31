"""The texts that are compared by meaning."""

from collections.abc import Collection

from sqlalchemy import func, select

from hitrate.store.database import Transaction
from hitrate.store.tables.decisions import details, outcomes


def read_answer_text(tx: Transaction, seq: int) -> tuple[str, str] | None:
    """Return a decision's task and answer, or `None` if the answer is not kept."""
    found = tx.execute(select(details.c.task, details.c.answer).where(details.c.seq == seq)).first()
    return None if found is None or found.answer is None else (found.task or "", found.answer)


def read_references(tx: Transaction, seq: int, most_characters: int) -> Collection[str]:
    """Return each `best` of a decision's history, cut to just past `most_characters`."""
    query = select(func.substr(outcomes.c.best, 1, most_characters + 1))
    return set(tx.execute(query.where(outcomes.c.seq == seq, outcomes.c.best.is_not(None))).scalars())
