"""What each chat service is sent, on a mock transport, and how long a receiver may take."""

import json
import socket
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import partial

import httpx
import pytest
from pydantic import SecretStr

from hitrate.alerts import webhook
from hitrate.alerts.models import Alert

NAME = "@everyone <@&1> **bold** [a](http://x.invalid) ``` {{DATE(2026-01-01T00:00:00Z)}}"


def post(url, text=NAME):
    blank = {"category": None, "judge": None, "delivered_at": None}
    alert = Alert(id=7, kind="drift", text=text, project="default", raised_at=datetime.now(UTC), open=True, **blank)
    webhook._post(webhook.Destination(SecretStr(url)), alert)


@pytest.fixture
def sent_to(monkeypatch):
    """A function from a URL to the JSON that it would get. Nothing leaves the process."""
    bodies = []

    def receive(request):
        bodies.append(json.loads(request.content))
        return send.response

    def send(url, text=NAME):
        post(url, text)
        return bodies.pop()

    send.response = httpx.Response(204)
    monkeypatch.setattr(httpx, "AsyncClient", partial(httpx.AsyncClient, transport=httpx.MockTransport(receive)))
    return send


@pytest.mark.parametrize("host", ["discord.com", "canary.discord.com", "DiscordApp.com"])
def test_discord_gets_content_with_no_mentions_or_markup(sent_to, host):
    message = sent_to(f"https://{host}/api/webhooks/1/key")
    assert message["allowed_mentions"] == {"parse": []}
    before, shown, after = message["content"].split("```")
    assert (before, shown.strip().replace("\N{MODIFIER LETTER GRAVE ACCENT}", "`"), after) == ("", NAME, "")


def test_discords_limit_is_kept_and_its_slack_form_mentions_nobody(sent_to):
    content = sent_to("https://discord.com/api/webhooks/1/key", "\N{DIRECT HIT}" * 3_000)["content"]
    assert 1_990 < len(content.encode("utf-16-le")) / 2 <= 2_000
    assert content.endswith("\N{DIRECT HIT}…\n```")
    text = sent_to("https://discord.com/api/webhooks/1/key/slack")["text"]
    assert ("everyone" in text, "@everyone" in text, "<@" in text) == (True, False, False)


@pytest.mark.parametrize(
    ("host", "has_fields"),
    [
        ("example.webhook.office.com", False),
        ("prod-1.westus.logic.azure.com:443", True),
        ("example.environment.api.powerplatform.com", True),
    ],
)
def test_teams_gets_a_card_of_plain_text(sent_to, host, has_fields):
    message = sent_to(f"https://{host}/key")
    [attachment] = message["attachments"]
    assert (message["type"], attachment["contentType"]) == ("message", "application/vnd.microsoft.card.adaptive")
    [block] = attachment["content"]["body"]
    runs = [run["text"] for run in block["inlines"]]
    assert (block["type"], "".join(runs), any("{{" in run for run in runs)) == ("RichTextBlock", NAME, False)
    assert ("kind" in message) == has_fields


def test_any_other_host_gets_the_fields(sent_to):
    message = sent_to("https://discord.com.example.invalid/discord.com")
    assert message.keys() == {"id", "kind", "category", "judge", "text", "project", "raised_at", "mrkdwn"}


def test_retry_after_may_be_a_date(sent_to):
    later = format_datetime(datetime.now(UTC) + timedelta(minutes=10), usegmt=True)
    sent_to.response = httpx.Response(429, headers={"retry-after": later})
    with pytest.raises(webhook.NotDelivered) as refused:
        sent_to("https://example.invalid")
    assert 500 < refused.value.retry_after_seconds <= 600


def test_the_timeout_is_for_the_whole_call(monkeypatch):
    monkeypatch.setattr(webhook, "_TIMEOUT_SECONDS", 0.5)

    def trickle():
        with suppress(OSError), listener.accept()[0] as connection:
            for byte in b"HTTP/1.1 200 OK\r\nx: " + b"a" * 100 + b"\r\n\r\n":
                connection.sendall(bytes([byte]))
                time.sleep(0.05)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, daemon=True).start()
        with pytest.raises(webhook.NotDelivered, match="did not answer within"):
            post(f"http://127.0.0.1:{listener.getsockname()[1]}")
