"""The questions on which a judge has an outcome, and whose text is stored."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, select

from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction
from hitrate.store.option_lists import HAS_OPTIONS
from hitrate.store.selection import between
from hitrate.store.tables.decisions import decisions, details


class Graded(NamedTuple):
    """A question, as one decision stores it, with the judge's first outcome on it."""

    seq: int
    job_id: str
    category: str
    decided_at: datetime
    received_at: datetime
    best_index: int
    chance: float
    hit: bool


def list_graded(
    tx: Transaction, judge_ids: Collection[int], text_ids: Collection[int], since: datetime | None, limit: int
) -> list[Graded]:
    """List the newest questions that the series `judge_ids` have an outcome for, each once.

    A replayed answer keeps no text, so the text and the right option come from any series of `text_ids`.
    """
    # Outcomes that were not owed are often only the complaints.
    graded = (decisions.c.owed, decisions.c.outcome.in_(["hit", "miss"]), *between(since, None))
    firsts = select(decisions.c.question_digest, func.min(decisions.c.seq).label("seq")).where(*graded)
    firsts = firsts.group_by(decisions.c.question_digest)
    own = firsts.where(in_values(tx, decisions.c.series_id, judge_ids)).subquery()
    texts = (
        firsts.join_from(decisions, details, details.c.seq == decisions.c.seq)
        .where(in_values(tx, decisions.c.series_id, text_ids), decisions.c.best_index.is_not(None))
        .where(details.c.task.is_not(None), HAS_OPTIONS)
        .subquery()
    )
    answer = decisions.alias("answer")
    rows = (
        select(*(decisions.c[name] for name in Graded._fields[:-1]), answer.c.outcome == "hit")
        .join_from(texts, decisions, decisions.c.seq == texts.c.seq)
        .join(own, own.c.question_digest == texts.c.question_digest)
        .join(answer, answer.c.seq == own.c.seq)
    )
    return [Graded._make(row) for row in tx.execute(rows.order_by(decisions.c.seq.desc()).limit(limit))]
