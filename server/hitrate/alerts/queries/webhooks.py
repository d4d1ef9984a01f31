"""Each project's webhook."""

from datetime import datetime
from typing import NamedTuple

from pydantic import SecretStr
from sqlalchemy import delete, insert, select

from hitrate.store.database import Transaction, lock
from hitrate.store.tables.alerts import webhooks


class StoredWebhook(NamedTuple):
    url: SecretStr
    set_by: str
    set_at: datetime


def read_webhooks(tx: Transaction, project: str | None = None) -> dict[str, StoredWebhook]:
    """Read one project's webhook or all of them, by project."""
    query = select(webhooks) if project is None else select(webhooks).where(webhooks.c.project == project)
    return {row.project: StoredWebhook(SecretStr(row.url), row.set_by, row.set_at) for row in tx.execute(query)}


def save_webhook(tx: Transaction, project: str, webhook: StoredWebhook) -> None:
    delete_webhook(tx, project)
    values = webhook._asdict() | {"project": project, "url": webhook.url.get_secret_value()}
    tx.execute(insert(webhooks).values(values))


def delete_webhook(tx: Transaction, project: str) -> bool:
    """Delete a project's webhook, and tell whether it had one."""
    lock(tx, "webhook", project)
    return tx.execute(delete(webhooks).where(webhooks.c.project == project)).rowcount == 1
