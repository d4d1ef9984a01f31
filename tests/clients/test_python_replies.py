"""Recording the real SDKs' objects."""

import math
import time
from contextlib import closing

import httpx
import pytest

from tests.support import replies
from tests.support.replies import ANSWER, Writer

MESSAGES = [{"role": "user", "content": "How long do refunds take?"}]


@pytest.fixture
def provider():
    with closing(Writer()) as provider:
        yield provider


@pytest.fixture
def stored(client):
    return lambda reply, **fields: client.get_result(client.record_reply(reply, **fields)["job_id"])


def facts(row):
    return row["judge"], row["answer"], row["input_tokens"], row["output_tokens"]


def test_openai_s_replies_are_recorded(provider, stored):
    from openai import OpenAI

    with OpenAI(base_url=provider.url, api_key="unused") as sdk:
        chat = sdk.chat.completions.create(model="m", messages=MESSAGES, logprobs=True)
        response = sdk.responses.create(model="m", input="How long?")
        raw = sdk.chat.completions.with_raw_response.create(model="m", messages=MESSAGES, n=3)
    for reply in (chat, response):
        row = stored(reply, started=time.monotonic() - 2)
        assert facts(row) == ("some-model-2026", ANSWER, 12, 6)
        assert (row["ref"], row["signal"], row["confidence"]) == (reply.id, "sequence", pytest.approx(math.exp(-0.2)))
        assert row["latency_ms"] >= 2000
    row = stored(raw, ref="own")
    assert (row["ref"], row["samples"], row["signal"]) == ("own", [ANSWER] * 2, "agreement")
    assert row["latency_ms"] == round(raw.elapsed.total_seconds() * 1000)


def test_anthropic_s_reply_is_recorded_without_its_thinking(provider, stored):
    from anthropic import Anthropic

    with Anthropic(base_url=provider.url.removesuffix("/v1"), api_key="unused") as sdk:
        row = stored(sdk.messages.create(model="m", messages=MESSAGES, max_tokens=100))
    assert (*facts(row), row["confidence"]) == ("some-model-2026", ANSWER, 12, 6, None)


def test_refusals_tool_calls_short_ids_and_chunks(client, stored):
    def saying(**message):
        return replies.chat() | {"id": "chatcmpl-7", "choices": [{"message": message}]}

    assert stored(saying(refusal="That is outside our terms."))["outcome"] == "abstained"
    assert stored(replies.message() | {"content": [], "stop_reason": "refusal"})["outcome"] == "abstained"
    assert stored(saying(tool_calls=[{}]))["answer"] is None
    with pytest.raises(TypeError, match="final reply"):
        client.record_reply(replies.chat() | {"object": "chat.completion.chunk"})


def test_a_reply_that_only_calls_tools_has_the_calls_as_its_answer(stored):
    call = {"name": "search", "arguments": '{"query":"maybe: caf\\u00e9"}'}
    sql, given = {"name": "sql", "input": "SELECT 1"}, {"query": "maybe: café"}
    uses = [{"type": "tool_use", "name": "search", "input": given}, {"type": "tool_use", "name": "stop", "input": {}}]
    for reply, second in (
        ({"choices": [{"message": {"tool_calls": [{"function": call}, {"custom": sql}]}}]}, "sql(SELECT 1)"),
        (
            {"object": "response", "output": [call | {"type": "function_call"}, sql | {"type": "custom_tool_call"}]},
            "sql(SELECT 1)",
        ),
        ({"type": "message", "model": "m", "content": uses}, "stop({})"),
    ):
        row = stored(reply)
        assert (row["answer"], row["stance"]) == ('search({"query": "maybe: café"})\n' + second, "direct")
        assert stored(reply, choice="search", confidence=0.9)["answer"] is None


def test_answer_follows_its_job(through):
    paths = []

    def network(request, _forward):
        paths.append(request.url.path)
        status = "running" if request.method == "POST" else "done"
        return httpx.Response(200, json={"job_id": "1", "status": status, "error": None})

    assert through(network).answer(task="Why?")["status"] == "done"
    assert paths == ["/v1/answer", "/v1/decisions/1"]
