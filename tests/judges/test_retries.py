import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from hitrate.domain.errors import JudgeFailed, JudgeUnavailable
from tests.judges.asking import ask, separation
from tests.judges.providers import Anthropic, OpenAI, anthropic_error, openai_error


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


def test_rotations_run_at_the_same_time(provider, judge_on):
    all_four = threading.Barrier(4, timeout=30)
    provider.intercept = lambda body: all_four.wait() and None
    assert ask(judge_on(provider, attempts=1), options="abcd").judging.calls == 4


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
