"""Storing alerts, and the state of their delivery."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, exists, func, insert, select, update

from hitrate.alerts.models import GOOD_NEWS, OPEN_FOR, Alert, AlertQuery, NewAlert
from hitrate.domain.digests import digest
from hitrate.store.database import Transaction, lock
from hitrate.store.tables.alerts import alerts
from hitrate.store.tables.restores import restores


class Undelivered(NamedTuple):
    alert: Alert
    attempts: int
    """How often posting it has been tried."""


def has_alert(tx: Transaction, project: str, key: str) -> bool:
    raised = exists().where(alerts.c.key_digest == digest(key), alerts.c.project == project)
    return tx.execute(select(raised)).scalar_one()


def add_alert(tx: Transaction, new: NewAlert, now: datetime) -> bool:
    """Raise an alert unless the project has had one with its key. Returns whether it is new.

    The lock lasts until the commit, so a project's ids become visible in order and a poller misses none.
    Call this late in a transaction. The text is plain: it is escaped on its way to the webhook.
    """
    project, kind, key, category, judge, text = new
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
            open_until=now if kind in GOOD_NEWS else now + OPEN_FOR,
            post_at=now,
            attempts=0,
        )
    )
    return True


def _matching(project: str, query: AlertQuery, now: datetime) -> list[ColumnElement[bool]]:
    wanted = {"project": project, "kind": query.kind, "category": query.category, "judge": query.judge}
    conditions = [alerts.c[name] == value for name, value in wanted.items() if value is not None]
    if query.open:
        conditions.append(alerts.c.open_until > now)
    return [*conditions, alerts.c.id > (query.after or 0)]


def count_alerts(tx: Transaction, project: str, query: AlertQuery, now: datetime) -> int:
    return tx.execute(select(func.count()).where(*_matching(project, query, now))).scalar_one()


def list_alerts(tx: Transaction, project: str, query: AlertQuery, now: datetime, limit: int) -> list[Alert]:
    rows = _shown(now).where(*_matching(project, query, now))
    rows = rows.order_by(alerts.c.id.desc() if query.order == "newest" else alerts.c.id).limit(limit)
    return [Alert(**row) for row in tx.execute(rows).mappings()]


def find_restored_alert(tx: Transaction, like: NewAlert, now: datetime) -> Alert | None:
    """Find the latest open alert with the same kind, category and judge, if its project came from an export."""
    same = [alerts.c[name] == getattr(like, name) for name in ("project", "kind", "category", "judge")]
    rows = _shown(now).where(*same, alerts.c.open_until > now, exists().where(restores.c.project == like.project))
    row = tx.execute(rows.order_by(alerts.c.id.desc()).limit(1)).mappings().first()
    return None if row is None else Alert(**row)


def close_alert(tx: Transaction, project: str, key: str, now: datetime) -> None:
    _close(tx, project, alerts.c.key_digest == digest(key), now)


def dismiss_alert(tx: Transaction, project: str, alert_id: int, now: datetime) -> Alert | None:
    _close(tx, project, alerts.c.id == alert_id, now)
    row = tx.execute(_shown(now).where(alerts.c.project == project, alerts.c.id == alert_id)).mappings().first()
    return None if row is None else Alert(**row)


def next_undelivered(tx: Transaction, projects: Collection[str], now: datetime) -> Undelivered | None:
    """Find the alert of these projects that should be posted next, if one is due."""
    due = _shown(now).add_columns(alerts.c.attempts).where(alerts.c.post_at <= now, alerts.c.project.in_(projects))
    row = tx.execute(due.order_by(alerts.c.post_at, alerts.c.id).limit(1)).mappings().first()
    return None if row is None else Undelivered(Alert(**row), row["attempts"])


def begin_attempt(tx: Transaction, alert: Alert, attempts: int, until: datetime) -> bool:
    """Keep other replicas off the alert for a while. False if one of them came first."""
    untouched = update(alerts).where(*_identity(alert), alerts.c.attempts == attempts)
    return tx.execute(untouched.values(attempts=attempts + 1, post_at=until)).rowcount == 1


def end_attempt(tx: Transaction, alert: Alert, *, post_at: datetime | None, delivered_at: datetime | None) -> None:
    """Note that an alert was delivered, or when to post it again. With neither time, it is given up."""
    undelivered = update(alerts).where(*_identity(alert), alerts.c.delivered_at.is_(None))
    tx.execute(undelivered.values(post_at=post_at, delivered_at=delivered_at))


def _identity(alert: Alert) -> list[ColumnElement[bool]]:
    return [alerts.c.project == alert.project, alerts.c.id == alert.id]


def _close(tx: Transaction, project: str, which: ColumnElement[bool], now: datetime) -> None:
    # Not `now`, so that a replica whose clock is behind sees it closed too.
    still_open = update(alerts).where(alerts.c.project == project, which, alerts.c.open_until > now)
    tx.execute(still_open.values(open_until=alerts.c.raised_at))


def _shown(now: datetime) -> Select[*tuple[Any, ...]]:
    stored = [alerts.c[name] for name in Alert.model_fields if name != "open"]
    return select(*stored, (alerts.c.open_until > now).label("open"))
