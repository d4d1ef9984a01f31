"""Posting alerts to HITRATE_ALERT_URL. The URL is a secret, so no message or log holds any part of it."""

import asyncio
import logging
import math
from contextvars import ContextVar
from datetime import timedelta
from functools import partial

from pydantic import SecretStr

from hitrate.alerts.models import Alert
from hitrate.alerts.queries import alerts
from hitrate.alerts.webhook_messages import webhook_message
from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.domain.errors import BadSettings, HitrateError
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
        super().__init__(f"HITRATE_ALERT_URL {reason}.")
        self.retry_after_seconds = retry_after_seconds


def deliver_alerts(ledger: Ledger) -> None:
    """Post the undelivered alerts that are due.

    One comes twice only if a server dies between posting it and noting that.
    """
    url = ledger.settings.alert_url
    while url is not None:
        now = ledger.clock()
        with ledger.store.reading() as tx:
            undelivered = alerts.next_undelivered(tx, now)
        if undelivered is None:
            return
        alert, attempts = undelivered
        if not ledger.store.write(
            partial(alerts.begin_attempt, alert=alert, attempts=attempts, until=now + _ATTEMPT_LEASE)
        ):
            continue
        end = partial(alerts.end_attempt, alert=alert, post_at=None, delivered_at=None)
        if now - alert.raised_at > GIVE_UP_AFTER:
            log.warning("Alert %d is more than a day old, and will not be posted", alert.id)
            ledger.store.write(end)
            continue
        try:
            _post(url, alert)
        except NotDelivered as error:
            pause = min(max(_FIRST_PAUSE_SECONDS << attempts, error.retry_after_seconds), _LONGEST_PAUSE_SECONDS)
            log.warning("Alert %d will be posted again in %d s. %s", alert.id, pause, error)
            ledger.store.write(partial(end, post_at=ledger.clock() + timedelta(seconds=pause)))
            return
        ledger.store.write(partial(end, delivered_at=ledger.clock()))


def post_test_alert(settings: Settings, clock: Clock) -> None:
    """Post a test alert to the webhook, in one attempt and with nothing stored."""
    if settings.alert_url is None:
        raise BadSettings("HITRATE_ALERT_URL is not set. Set it to a webhook, such as one of Slack, Discord or Teams.")
    alert = Alert(
        id=0,
        kind="test",
        category=None,
        judge=None,
        text="This is a test of hitrate's alerts. Real ones will arrive here.",
        project=DEFAULT_PROJECT,
        raised_at=clock(),
        open=False,
        delivered_at=None,
    )
    _post(settings.alert_url, alert)


def _post(url: SecretStr, alert: Alert) -> None:
    import httpx

    async def call() -> httpx.Response:
        address = httpx.URL(url.get_secret_value())
        message = webhook_message(alert, address.host, address.path)
        # httpx times each read apart, so a receiver that sent a byte at a time would never time out.
        async with (
            asyncio.timeout(_TIMEOUT_SECONDS),
            httpx.AsyncClient(timeout=None) as client,
            client.stream("POST", address, json=message) as response,
        ):
            # The reply's body is never read, and a redirect is not followed.
            return response

    token = _posting.set(True)
    try:
        response = asyncio.run(call())
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
        raise NotDelivered("is not a URL that begins with http:// or https://") from None
    except TimeoutError:
        raise NotDelivered(f"did not answer within {_TIMEOUT_SECONDS} s") from None
    except httpx.HTTPError as error:
        raise NotDelivered(f"could not be reached ({type(error).__name__})") from None
    finally:
        _posting.reset(token)
    if not response.is_success:
        wait = math.ceil(retry_after_seconds(response.headers) or 0)
        raise NotDelivered(f"answered with status {response.status_code}", wait)
