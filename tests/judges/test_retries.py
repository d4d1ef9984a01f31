import gzip
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from hitrate.domain import limits
from hitrate.domain.errors import JudgeFailed, JudgeUnavailable
from tests.judges.asking import ask, separation
from tests.support.providers import Anthropic, OpenAI, Response, anthropic_error, openai_error

SPEND_LIMIT = "You have reached your specified workspace API usage limits. You will regain access on 2027-01-01."
TIER_CAP = {
    "type": "rate_limit_error",
    "message": "Stopped.",
    "details": {"error_code": "enforced_spend_limit_reached"},
}


def gemini_error(status, message, *details):
    return Response(status, [{"error": {"code": status, "message": message, "details": details}}])


def rate_limited(retry_after):
    return openai_error(429, "Rate limit reached.", code="rate_limit_exceeded", headers={"retry-after": retry_after})


@pytest.mark.parametrize(
    ("kind", "response"),
    [
        *((OpenAI, openai_error(status, "Try again.")) for status in (408, 429, 500, 502, 503)),
        (OpenAI, rate_limited("soon")),
        (Anthropic, anthropic_error(529, "overloaded_error", "Overloaded")),
    ],
)
def test_a_failure_that_may_clear_is_retried(start, judge_on, waits, kind, response):
    provider = start(kind)
    provider.script = [response]
    assert separation(ask(judge_on(provider))) == 0.9
    assert (len(provider.requests), len(waits)) == (3, 1)


def test_the_waits_grow_until_the_attempts_are_spent(provider, judge_on, waits):
    provider.intercept = lambda body: "A. keep" in str(body) and openai_error(503, "Down.")
    with pytest.raises(JudgeFailed, match=r"in 4 attempts: .* HTTP 503"):
        ask(judge_on(provider))
    assert waits == pytest.approx([0.75, 1.25, 2.25], abs=0.25)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(provider, judge_on, waits, as_date):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=60), usegmt=True)
    provider.script = [rate_limited(date if as_date else "60")]
    ask(judge_on(provider))
    assert waits == [pytest.approx(60, abs=10 * as_date)]


@pytest.mark.parametrize(
    "response",
    [
        openai_error(429, "Rate limit reached.", headers={"retry-after-ms": "34500"}),
        gemini_error(
            429,
            "You exceeded your current quota, please check your plan and billing details.",
            {"@type": "type.googleapis.com/google.rpc.QuotaFailure"},
            {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "34.5s"},
        ),
    ],
)
def test_the_waits_of_azure_and_gemini_are_honoured(provider, judge_on, waits, response):
    provider.script = [response]
    ask(judge_on(provider))
    assert waits == [34.5]


def test_a_wait_of_an_hour_is_passed_on_to_the_caller(provider, judge_on, waits):
    provider.script = [rate_limited("3600")]
    with pytest.raises(JudgeFailed, match="asks for a wait of 3600 s"):
        ask(judge_on(provider))
    assert waits == []


@pytest.mark.parametrize(
    ("kind", "response", "advice"),
    [
        (OpenAI, openai_error(429, "You exceeded your current quota.", code="insufficient_quota"), "Add credit"),
        (Anthropic, anthropic_error(400, "invalid_request_error", "Your credit balance is too low."), "Add credit"),
        (OpenAI, openai_error(401, "Incorrect API key provided.", code="invalid_api_key"), "Check its API key"),
        (OpenAI, openai_error(404, "The model does not exist.", code="model_not_found"), "Check the model's name"),
        (OpenAI, gemini_error(400, "Please pass a valid API key"), "Check its API key"),
        (OpenAI, gemini_error(400, "API key expired. Please renew the API key."), "Check its API key"),
        (Anthropic, anthropic_error(400, "invalid_request_error", SPEND_LIMIT), "raise its spend limit"),
        (Anthropic, Response(429, {"type": "error", "error": TIER_CAP}), "raise its spend limit"),
        (Anthropic, anthropic_error(400, "invalid_request_error", "anthropic-workspace-id is required"), "headers"),
    ],
)
def test_a_permanent_error_is_not_retried(start, judge_on, kind, response, advice):
    provider = start(kind)
    provider.intercept = lambda body: response
    with pytest.raises(JudgeUnavailable, match=advice):
        ask(judge_on(provider))
    assert len(provider.prompts) == len(set(provider.prompts))


def test_a_server_that_is_down_is_named(provider, judge_on):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(JudgeFailed, match=f"{host} could not be reached"):
            ask(judge_on(provider, url=f"http://{host}/v1"))


def test_a_server_that_hangs_times_out(provider, judge_on):
    over = threading.Event()
    provider.intercept = lambda body: over.wait(30) and None
    with pytest.raises(JudgeFailed, match=r"in 2 attempts: .* timed out"):
        ask(judge_on(provider, timeout_seconds=0.05, attempts=2))
    over.set()


@pytest.mark.parametrize(
    "opening", [b"HTTP/1.1 200 OK\r\nx-slow: ", b"HTTP/1.1 200 OK\r\ncontent-length: 100000\r\n\r\n"]
)
def test_a_server_that_drips_bytes_times_out_and_is_hung_up_on(provider, judge_on, opening):
    def drip(listener):
        with listener.accept()[0] as connection:
            connection.sendall(opening)
            for _ in range(2_000):
                connection.sendall(b"x")
                time.sleep(0.01)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        listener.settimeout(30)
        dripping = pool.submit(drip, listener)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        with pytest.raises(JudgeFailed, match="timed out"):
            ask(judge_on(provider, url=url, timeout_seconds=0.5, attempts=1))
        assert isinstance(dripping.exception(), ConnectionError)


@pytest.mark.parametrize(("status", "encoding"), [(200, "identity"), (200, "gzip"), (500, "identity")])
def test_a_reply_past_the_size_limit_fails_with_no_retry(provider, judge_on, waits, monkeypatch, status, encoding):
    def padded(size, status):
        def reply(body):
            text = json.dumps(provider.answer(body).body).ljust(size).encode()
            return Response(status, gzip.compress(text) if encoding == "gzip" else text, {"content-encoding": encoding})

        return reply

    monkeypatch.setattr(limits, "PROVIDER_REPLY_BYTES", limits.MIB)
    provider.intercept = padded(limits.MIB, 200)
    assert separation(ask(judge_on(provider))) == 0.9
    provider.intercept = padded(limits.MIB + 1, status)
    with pytest.raises(JudgeFailed, match="past the limit of 1 MiB"):
        ask(judge_on(provider))
    assert waits == []


def test_a_reply_in_an_encoding_that_was_not_asked_for_is_not_unpacked(provider, judge_on):
    provider.intercept = lambda body: Response(
        200,
        gzip.compress(gzip.compress(json.dumps(provider.answer(body).body).encode())),
        {"content-encoding": "gzip, gzip"},
    )
    with pytest.raises(JudgeFailed, match="neither plain nor in gzip"):
        ask(judge_on(provider))
    assert provider.headers[0]["accept-encoding"] == "gzip"


def test_closing_a_judge_ends_its_requests(provider, judge_on):
    asked, over = threading.Event(), threading.Event()
    provider.intercept = lambda body: asked.set() or (over.wait(30) and None)
    judge = judge_on(provider)
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(ask, judge)
        assert asked.wait(30)
        judge.close()
        assert "closed before it answered" in asking.exception().message
    over.set()


def test_rotations_run_at_the_same_time(provider, judge_on):
    judge = judge_on(provider, attempts=1)
    ask(judge)
    all_four = threading.Barrier(4, timeout=30)
    provider.intercept = lambda body: all_four.wait() and None
    assert ask(judge, options="abcd").judging.calls == 4


def test_a_host_has_one_limit_for_all_its_judges(provider, open_judges):
    in_flight, counts = [], []

    def count(body):
        in_flight.append(body)
        counts.append(len(in_flight))
        time.sleep(0.02)
        in_flight.pop()

    provider.intercept = count
    named = {
        "one": {"model": "openai:one", "url": provider.url, "concurrency": 2},
        "two": {"model": "openai:two", "url": provider.url},
    }
    judges = open_judges({"named": named})
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: ask(judges.get(name), options="abcd"), named))
    assert len(counts) == 8
    assert max(counts) <= 2
