"""Leases on running decisions."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import delete, func, select, update

from hitrate.domain.rows import Job
from hitrate.store.bulk import in_values, insert_objects
from hitrate.store.database import Transaction
from hitrate.store.tables.decisions import jobs


def insert_jobs(tx: Transaction, rows: Sequence[Job]) -> None:
    insert_objects(tx, jobs, rows)


def delete_job(tx: Transaction, seq: int) -> None:
    tx.execute(delete(jobs).where(jobs.c.seq == seq))


def extend_leases(tx: Transaction, owner: str, seqs: Collection[int], until: datetime) -> None:
    tx.execute(update(jobs).where(in_values(tx, jobs.c.seq, seqs), jobs.c.owner == owner).values(leased_until=until))


def any_lapsed(tx: Transaction, now: datetime) -> bool:
    return tx.execute(select(jobs.c.seq).where(jobs.c.leased_until <= now).limit(1)).first() is not None


def claim_lapsed(tx: Transaction, owner: str, now: datetime, until: datetime) -> Job | None:
    """Give the oldest job whose lease has lapsed to `owner`, and count the attempt."""
    lapsed = select(jobs.c.seq).where(jobs.c.leased_until <= now).order_by(jobs.c.seq).limit(1)
    seq = tx.execute(lapsed.with_for_update(skip_locked=True)).scalar()
    if seq is None:
        return None
    claim = update(jobs).where(jobs.c.seq == seq)
    claim = claim.values(owner=owner, leased_until=until, attempts=jobs.c.attempts + 1)
    return Job(*tx.execute(claim.returning(*jobs.c)).one())


def count_jobs(tx: Transaction, project: str) -> int:
    return tx.execute(select(func.count()).where(jobs.c.project == project)).scalar_one()
