"""Setting, trying and removing a project's webhook. Nothing here gives its URL back."""

from pydantic import SecretStr

from hitrate.access.audit import audit
from hitrate.alerts.models import Webhook, WebhookRequest
from hitrate.alerts.queries import webhooks
from hitrate.alerts.queries.webhooks import StoredWebhook
from hitrate.alerts.webhook import post_test, read_destinations
from hitrate.alerts.webhook_addresses import checked_addresses, parse_webhook_url
from hitrate.domain.access import Caller
from hitrate.domain.errors import NotFound
from hitrate.ledger.context import Ledger
from hitrate.store.database import Transaction


def show_webhook(ledger: Ledger, caller: Caller) -> Webhook:
    caller.require("admin")
    with ledger.store.reading() as tx:
        if own := webhooks.read_webhooks(tx, caller.project).get(caller.project):
            return Webhook(project=caller.project, source="project", set_by=own.set_by, set_at=own.set_at)
    return Webhook(project=caller.project, source="server" if caller.project in read_destinations(ledger) else "none")


def set_webhook(ledger: Ledger, caller: Caller, request: WebhookRequest) -> Webhook:
    caller.require("admin")
    url, now = request.url.strip(), ledger.clock()
    checked_addresses(parse_webhook_url(url), ledger.settings.webhook_internal_hosts)

    def save(tx: Transaction) -> None:
        webhooks.save_webhook(tx, caller.project, StoredWebhook(SecretStr(url), caller.name, now))
        audit(tx, caller, "webhook_set", now)

    ledger.store.write(save)
    return show_webhook(ledger, caller)


def remove_webhook(ledger: Ledger, caller: Caller) -> Webhook:
    caller.require("admin")

    def save(tx: Transaction) -> None:
        if webhooks.delete_webhook(tx, caller.project):
            audit(tx, caller, "webhook_removed", ledger.clock())

    ledger.store.write(save)
    return show_webhook(ledger, caller)


def try_webhook(ledger: Ledger, caller: Caller) -> Webhook:
    """Post a test alert to where the project's alerts go."""
    caller.require("admin")
    if (destination := read_destinations(ledger).get(caller.project)) is None:
        raise NotFound(f"The project {caller.project!r} has no webhook. Set one first.")
    post_test(destination, caller.project, ledger.clock())
    return show_webhook(ledger, caller)
