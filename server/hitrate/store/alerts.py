"""Storing alerts."""

from datetime import datetime

from sqlalchemy import exists, func, insert, select

from hitrate.domain.digests import digest
from hitrate.store.database import Transaction, lock
from hitrate.store.tables.alerts import alerts


def has_alert(tx: Transaction, project: str, key: str) -> bool:
    raised = exists().where(alerts.c.key_digest == digest(key), alerts.c.project == project)
    return tx.execute(select(raised)).scalar_one()


def add_alert(
    tx: Transaction,
    project: str,
    now: datetime,
    *,
    kind: str,
    key: str,
    category: str | None,
    judge: str | None,
    text: str,
) -> bool:
    """Raise an alert unless the project has had one with this `key`. Returns whether it is new.

    The lock lasts until the commit, so a project's ids become visible in order and a poller misses none.
    Call this late in a transaction. `text` is plain: it is escaped on its way to the webhook.
    """
    if has_alert(tx, project, key):
        return False
    lock(tx, "alerts", project)
    if has_alert(tx, project, key):
        return False
    last = tx.execute(select(func.max(alerts.c.id)).where(alerts.c.project == project)).scalar_one() or 0
    tx.execute(
        insert(alerts).values(
            project=project,
            id=last + 1,
            key_digest=digest(key),
            kind=kind,
            category=category,
            judge=judge,
            text=text,
            raised_at=now,
            post_at=now,
            attempts=0,
        )
    )
    return True
