"""Posting alerts to their projects' webhooks. A URL is a secret, so no message or log holds any part of it."""

import asyncio
import logging
import math
from contextlib import suppress
from contextvars import ContextVar
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

from pydantic import SecretStr

from hitrate.alerts.models import Alert
from hitrate.alerts.queries import alerts
from hitrate.alerts.queries.webhooks import read_webhooks
from hitrate.alerts.webhook_addresses import checked_addresses, parse_webhook_url
from hitrate.alerts.webhook_messages import webhook_message
from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.domain.errors import BadSettings, HitrateError, Invalid
from hitrate.domain.retry_after import retry_after_seconds
from hitrate.ledger.context import Clock, Ledger
from hitrate.settings import Settings

log = logging.getLogger(__name__)

GIVE_UP_AFTER = timedelta(days=1)
_TIMEOUT_SECONDS = 10
_ATTEMPT_LEASE = timedelta(minutes=1)
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 2, 900

# httpx logs every URL that it calls.
_posting = ContextVar("posting", default=False)
logging.getLogger("httpx").addFilter(lambda _record: not _posting.get())


class NotDelivered(HitrateError):
    code = "not_delivered"

    def __init__(self, reason: str, retry_after_seconds: int = 0) -> None:
        super().__init__(f"The webhook {reason}.")
        self.retry_after_seconds = retry_after_seconds


class Destination(NamedTuple):
    url: SecretStr
    internal_hosts: tuple[str, ...] | None = None
    """The only internal hosts that it may reach. `None` for the operator's own URL, which may reach any."""


def read_destinations(ledger: Ledger) -> dict[str, Destination]:
    """Return where each project's alerts go. HITRATE_ALERT_URL serves the default project alone."""
    settings = ledger.settings
    with ledger.store.reading() as tx:
        stored = read_webhooks(tx)
    own = {project: Destination(webhook.url, settings.webhook_internal_hosts) for project, webhook in stored.items()}
    return own if settings.alert_url is None else {DEFAULT_PROJECT: Destination(settings.alert_url)} | own


def deliver_alerts(ledger: Ledger) -> None:
    """Post the undelivered alerts that are due.

    One comes twice only if a server dies between posting it and noting that.
    """
    destinations = read_destinations(ledger)
    while destinations:
        now = ledger.clock()
        with ledger.store.reading() as tx:
            undelivered = alerts.next_undelivered(tx, destinations.keys(), now)
        if undelivered is None:
            return
        alert, attempts = undelivered
        if not ledger.store.write(
            partial(alerts.begin_attempt, alert=alert, attempts=attempts, until=now + _ATTEMPT_LEASE)
        ):
            continue
        end = partial(alerts.end_attempt, alert=alert, post_at=None, delivered_at=None)
        if now - alert.raised_at > GIVE_UP_AFTER:
            log.warning("Alert %d of %r is more than a day old, and will not be posted", alert.id, alert.project)
            ledger.store.write(end)
            continue
        try:
            _post(destinations[alert.project], alert)
        except NotDelivered as error:
            pause = min(max(_FIRST_PAUSE_SECONDS << attempts, error.retry_after_seconds), _LONGEST_PAUSE_SECONDS)
            log.warning("Alert %d of %r will be posted again in %d s. %s", alert.id, alert.project, pause, error)
            ledger.store.write(partial(end, post_at=ledger.clock() + timedelta(seconds=pause)))
            # The other projects' webhooks may be well.
            del destinations[alert.project]
            continue
        ledger.store.write(partial(end, delivered_at=ledger.clock()))


def post_test_alert(settings: Settings, clock: Clock) -> None:
    """Post a test alert to HITRATE_ALERT_URL."""
    if settings.alert_url is None:
        raise BadSettings("HITRATE_ALERT_URL is not set. Set it to a webhook, such as one of Slack, Discord or Teams.")
    post_test(Destination(settings.alert_url), DEFAULT_PROJECT, clock())


def post_test(destination: Destination, project: str, now: datetime) -> None:
    """Post a test alert, in one attempt and with nothing stored."""
    alert = Alert(
        id=0,
        kind="test",
        category=None,
        judge=None,
        text="This is a test of hitrate's alerts. Real ones will arrive here.",
        project=project,
        raised_at=now,
        open=False,
        delivered_at=None,
    )
    _post(destination, alert)


def _post(destination: Destination, alert: Alert) -> None:
    import httpx

    async def call(url: httpx.URL, address: str | None) -> httpx.Response:
        request: dict[str, Any] = {"url": url, "json": webhook_message(alert, url.host, url.path)}
        options: dict[str, Any] = {}
        if address is not None:
            request |= {
                "url": url.copy_with(host=address),
                "headers": {"host": url.netloc.decode()},
                "extensions": {"sni_hostname": url.raw_host.decode()},
            }
            # Through a proxy, the certificate would be checked against the address and not the name.
            options = {"trust_env": False, "verify": httpx.create_ssl_context()}
        async with httpx.AsyncClient(timeout=None, **options) as client, client.stream("POST", **request) as response:
            # The reply's body is never read, and a redirect is not followed.
            return response

    async def call_any_address() -> httpx.Response:
        url, allowed = parse_webhook_url(destination.url.get_secret_value()), destination.internal_hosts
        addresses = [] if allowed is None else checked_addresses(url, allowed)
        # httpx times each read apart, so a receiver that sent a byte at a time would never time out.
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            for address in addresses[:-1]:
                with suppress(httpx.ConnectError):
                    return await call(url, address)
            return await call(url, addresses[-1] if addresses else None)

    token = _posting.set(True)
    try:
        response = asyncio.run(call_any_address())
    except Invalid as error:
        raise NotDelivered(error.message.removeprefix("The webhook ").removesuffix(".")) from None
    except TimeoutError:
        raise NotDelivered(f"did not answer within {_TIMEOUT_SECONDS} s") from None
    except (httpx.HTTPError, UnicodeError) as error:
        raise NotDelivered(f"could not be reached ({type(error).__name__})") from None
    finally:
        _posting.reset(token)
    if not response.is_success:
        wait = math.ceil(retry_after_seconds(response.headers) or 0)
        raise NotDelivered(f"answered with status {response.status_code}", wait)
