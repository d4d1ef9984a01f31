"""Finding the decisions that still hold text."""

from sqlalchemy import and_, exists, or_, select

from hitrate.domain.erasure import ErasureRequest
from hitrate.store.database import Transaction
from hitrate.store.engines import dump_json
from hitrate.store.selection import between, metadata_value
from hitrate.store.tables.decisions import decisions, details, outcomes


def find_erasable(
    tx: Transaction, project: str, request: ErasureRequest, after_seq: int, limit: int
) -> list[tuple[int, str]]:
    """The seq and job id of the matching decisions that follow `after_seq` and have something to erase."""
    best_is_text = and_(outcomes.c.best.is_not(None), or_(details.c.options.is_not(None), outcomes.c.result.is_(None)))
    in_history = exists().where(outcomes.c.seq == decisions.c.seq, or_(outcomes.c.note.is_not(None), best_is_text))
    conditions = [
        decisions.c.project == project,
        decisions.c.seq > after_seq,
        or_(and_(details.c.seq.is_not(None), details.c.erased_at.is_(None)), in_history),
        *between(request.since, request.before),
    ]
    for name in ("ref", "job_id", "category"):
        if (value := getattr(request, name)) is not None:
            conditions.append(decisions.c[name] == value)
    for key, value in (request.metadata or {}).items():
        conditions.append(metadata_value(tx, key) == (value if isinstance(value, str) else dump_json(value)))
    query = select(decisions.c.seq, decisions.c.job_id).outerjoin(details, details.c.seq == decisions.c.seq)
    rows = tx.execute(query.where(*conditions).order_by(decisions.c.seq).limit(limit))
    return [(row.seq, row.job_id) for row in rows]
