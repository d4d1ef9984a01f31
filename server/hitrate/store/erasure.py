"""Finding the decisions that still hold text, and clearing what SQLite keeps of text that is gone."""

import time

from sqlalchemy import and_, exists, or_, select

from hitrate.domain.erasure import ErasureRequest
from hitrate.domain.errors import Overloaded
from hitrate.domain.limits import MIB
from hitrate.store.database import Store, Transaction
from hitrate.store.engines import LOCK_WAIT_SECONDS, dump_json
from hitrate.store.selection import between, metadata_value
from hitrate.store.tables.decisions import decisions, details, outcomes

# Writes wait while the file is rebuilt.
_REBUILT_UP_TO_BYTES = 128 * MIB
_PATIENCE_SECONDS = 20


def list_projects_with(tx: Transaction, category: str) -> list[str]:
    return list(tx.execute(select(decisions.c.project).where(decisions.c.category == category).distinct()).scalars())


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


def drop_old_pages(store: Store, *, rebuild: bool) -> None:
    """SQLite's log keeps pages as they were, and its file keeps scraps of rows that once moved between pages."""
    if store.is_postgres:
        return
    with store.reading() as tx:
        size = tx.exec_driver_sql("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").scalar_one()
        tx.commit()
        if rebuild and size <= _REBUILT_UP_TO_BYTES:
            tx.exec_driver_sql("VACUUM")
        deadline = time.monotonic() + _PATIENCE_SECONDS
        # Writers queue behind a checkpoint that is waiting for a reader, so each try is short.
        tx.exec_driver_sql("PRAGMA busy_timeout = 100")
        try:
            while tx.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                if time.monotonic() > deadline:
                    raise Overloaded("The text is blanked, but a long read keeps older pages in SQLite's log.", 5)
                time.sleep(0.2)
        finally:
            tx.exec_driver_sql(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")
