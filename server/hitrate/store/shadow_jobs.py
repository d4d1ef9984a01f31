"""Leases on the questions that shadows have yet to answer."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import delete, select, tuple_, update

from hitrate.domain.rows import ShadowJob
from hitrate.store.bulk import insert_objects
from hitrate.store.database import Transaction
from hitrate.store.tables.decisions import shadow_jobs

_job = shadow_jobs.c
_KEY = tuple_(_job.seq, _job.judge)


def insert_shadow_jobs(tx: Transaction, rows: Sequence[ShadowJob]) -> None:
    insert_objects(tx, shadow_jobs, rows)


def delete_shadow_job(tx: Transaction, job: ShadowJob) -> bool:
    """Delete the job, and tell whether it was still there."""
    return tx.execute(delete(shadow_jobs).where(_job.seq == job.seq, _job.judge == job.judge)).rowcount > 0


def extend_shadow_leases(tx: Transaction, owner: str, keys: Collection[tuple[int, str]], until: datetime) -> None:
    tx.execute(update(shadow_jobs).where(_KEY.in_(keys), _job.owner == owner).values(leased_until=until))


def any_shadow_lapsed(tx: Transaction, now: datetime) -> bool:
    return tx.execute(select(_job.seq).where(_job.leased_until <= now).limit(1)).first() is not None


def claim_lapsed_shadows(tx: Transaction, owner: str, now: datetime, until: datetime, most: int) -> list[ShadowJob]:
    """Give the oldest jobs whose leases have lapsed to `owner`, and count the attempt."""
    lapsed = select(_job.seq, _job.judge).where(_job.leased_until <= now).order_by(_job.seq).limit(most)
    keys = [tuple(key) for key in tx.execute(lapsed.with_for_update(skip_locked=True))]
    claim = (
        update(shadow_jobs).where(_KEY.in_(keys)).values(owner=owner, leased_until=until, attempts=_job.attempts + 1)
    )
    return [ShadowJob(*row) for row in tx.execute(claim.returning(*_job))]
