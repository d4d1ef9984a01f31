"""The labels and references that a reviewer's answer is set beside."""

from collections.abc import Collection

from sqlalchemy import select

from hitrate.domain.rows import Decision
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction
from hitrate.store.tables.decisions import decisions, outcomes

_RECENT = 2_000


def other_labels(tx: Transaction, row: Decision) -> list[str]:
    """Return the labels that the latest other decisions of the row's series chose, or were told were right."""
    latest = select(*decisions.c["choice_label", "best_label"]).where(decisions.c.series_id == row.series_id)
    pairs = tx.execute(latest.where(decisions.c.seq != row.seq).order_by(decisions.c.seq.desc()).limit(_RECENT))
    return sorted({label for pair in pairs for label in pair if label})


def find_references(tx: Transaction, seqs: Collection[int]) -> dict[int, str]:
    """Return, by seq, the last reference text that could not be matched with a decision's answer."""
    if not seqs:
        return {}
    unsure = (outcomes.c.problem.is_not(None), outcomes.c.best.is_not(None), in_values(tx, outcomes.c.seq, seqs))
    rows = tx.execute(select(*outcomes.c["seq", "best"]).where(*unsure).order_by(outcomes.c.position))
    return {row.seq: row.best for row in rows}
