"""What the Python client does with replies that a healthy server does not give."""

import time
from email.utils import formatdate

import httpx
import pytest

from hitrate_client import Client, HitrateError


def refusal(status, code, **headers):
    return httpx.Response(status, json={"error": {"code": code, "message": "No."}}, headers=headers)


@pytest.fixture
def pauses(monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    return pauses


def given(*replies):
    replies = iter([*replies, httpx.Response(200, json={"specs": []})])
    return Client("http://127.0.0.1", "token", transport=httpx.MockTransport(lambda _: next(replies)))


def test_retry_after_is_honoured_as_seconds_and_as_a_date(pauses):
    date = formatdate(time.time() + 100, usegmt=True)
    client = given(refusal(429, "rate_limited", **{"retry-after": "37"}), refusal(503, "x", **{"retry-after": date}))
    assert client.list_specs() == {"specs": []}
    assert pauses == [37, pytest.approx(100, abs=30)]


def test_a_proxys_errors_are_retried_with_growing_pauses_and_then_raised(pauses):
    with pytest.raises(HitrateError, match=r"^bad_response.*HTTP 502"):
        given(*[httpx.Response(502, text="<h1>Bad Gateway</h1>")] * 6).list_specs()
    assert len(pauses) == 5
    assert pauses == sorted(pauses)


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (refusal(503, "judge_unavailable"), "judge_unavailable"),
        (refusal(500, "internal"), "internal"),
        (refusal(429, "rate_limited", **{"retry-after": "86400"}), "rate_limited"),
        (httpx.Response(200, text="<h1>Sign in</h1>"), "bad_response"),
        (httpx.Response(301, headers={"location": "/elsewhere"}), "bad_response"),
        (httpx.Response(400, json={"error": "another service's"}), "bad_response"),
    ],
)
def test_what_waiting_cannot_mend_raises_at_once(pauses, reply, code):
    with pytest.raises(HitrateError, match=f"^{code}"):
        given(reply).list_specs()
    assert pauses == []


def test_the_environment_names_the_server_and_the_token(monkeypatch):
    monkeypatch.setenv("HITRATE_URL", "http://127.0.0.1:9/behind/a/proxy/")
    monkeypatch.setenv("HITRATE_TOKEN", "secret\n")
    echo = httpx.MockTransport(lambda sent: httpx.Response(200, json={str(sent.url): sent.headers["authorization"]}))
    assert Client(transport=echo).list_specs() == {"http://127.0.0.1:9/behind/a/proxy/v1/specs": "Bearer secret"}


@pytest.mark.parametrize(
    ("url", "token", "named"),
    [("localhost:8000", "secret", "HITRATE_URL"), (None, None, "HITRATE_TOKEN"), (None, "secret\nx", "HITRATE_TOKEN")],
)
def test_a_bad_setting_is_named_and_not_shown(url, token, named):
    with pytest.raises(ValueError, match=named) as raised:
        Client(url, token)
    assert "secret" not in str(raised.value)
