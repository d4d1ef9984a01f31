"""What a judge has found out about its provider outlives the process, and is shared."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hitrate.domain.errors import DatabaseUnavailable, JudgeFailed
from hitrate.judges.provider_memory import CLAIM_SECONDS, FALLBACK_SECONDS
from hitrate.ledger.judge_memory import JudgeMemory
from tests.judges.asking import ask
from tests.support.providers import OpenAIReasoning, openai_error

on_sqlite = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def new_process(ledger, open_judges, clock):
    """A function from a mock provider to a judge that shares nothing with the others but the database."""

    def make(provider, **table):
        table = {"model": "openai:some-model", "url": provider.url, **table}
        judges = open_judges({"named": {"it": table}}, clock=lambda: clock().timestamp())
        judges.remember_in(JudgeMemory(ledger.store))
        return judges.get("it")

    return make


def refusing(parameter):
    return lambda body: parameter in body and openai_error(400, f"{parameter} is not supported.")


def count_requests(provider, judge):
    provider.requests.clear()
    ask(judge, options=("keep", "drop", "wait", "ask"))
    return len(provider.requests)


def test_what_a_provider_refuses_is_found_out_once(start, new_process):
    provider = start(OpenAIReasoning)
    # Three parameters are refused, and one reply is cut off.
    assert count_requests(provider, new_process(provider)) == 4 + 4
    assert count_requests(provider, new_process(provider)) == 4


def test_first_decisions_that_come_together_wait_for_one_to_find_out(start, new_process):
    provider = start(OpenAIReasoning)
    with ThreadPoolExecutor(6) as pool:
        verdicts = list(pool.map(ask, [new_process(provider), new_process(provider)] * 3))
    assert len(provider.requests) == 4 + 6 * 2
    assert len({verdict.judge for verdict in verdicts}) == 1


@on_sqlite
def test_a_decision_that_stalls_while_finding_out_neither_blocks_nor_overrules_the_rest(provider, new_process, clock):
    asked, go_on = threading.Event(), threading.Event()
    provider.intercept = lambda body: asked.set() or (go_on.wait(30) and refusing("logprobs")(body))
    with ThreadPoolExecutor(1) as pool:
        stalled = pool.submit(ask, new_process(provider))
        assert asked.wait(30)
        provider.intercept = lambda body: None
        clock.advance(seconds=CLAIM_SECONDS)
        assert ask(new_process(provider)).signal == "logprob"
        go_on.set()
        assert stalled.result().signal == "verbalized"
    assert ask(new_process(provider)).signal == "logprob"


@on_sqlite
@pytest.mark.parametrize(
    ("parameter", "setting"), [("logprobs", {"signal": "logprob"}), ("temperature", {"temperature": 0})]
)
def test_a_refusal_that_ends_keeps_the_record_until_a_setting_asks_for_more(
    provider, new_process, clock, parameter, setting
):
    provider.intercept = refusing(parameter)
    settled = ask(new_process(provider)).judge
    provider.intercept = lambda body: None
    clock.advance(days=365)
    assert ask(new_process(provider)).judge == settled
    assert ask(new_process(provider, **setting)).judge != settled
    assert parameter in provider.requests[-1]


@on_sqlite
def test_a_new_model_behind_the_name_is_not_held_to_what_the_last_one_refused(provider, new_process):
    provider.intercept = refusing("logprobs")
    judge = new_process(provider)
    assert ask(judge).signal == "verbalized"
    provider.intercept, provider.model = lambda body: None, "some-model-2026-06-01"
    assert [ask(judge).signal for _ in range(2)] == ["verbalized", "logprob"]


@on_sqlite
def test_a_name_that_alternates_between_models_is_not_found_out_again_each_time(start, new_process):
    provider = start(OpenAIReasoning)
    judge, counts = new_process(provider), []
    for provider.model in "ababab":
        counts.append(count_requests(provider, judge))
    assert counts[3:] == [4, 4, 4]


@on_sqlite
@pytest.mark.parametrize("parameter", ["logprobs", "temperature"])
def test_a_judge_returns_to_its_record_when_a_later_refusal_ends(provider, new_process, clock, parameter):
    settled = ask(new_process(provider)).judge
    provider.intercept = refusing(parameter)
    assert ask(new_process(provider)).judge != settled
    assert count_requests(provider, new_process(provider)) == 4
    clock.advance(seconds=FALLBACK_SECONDS)
    assert [count_requests(provider, new_process(provider)) for _ in range(2)] == [5, 4]
    provider.intercept = lambda body: None
    clock.advance(seconds=FALLBACK_SECONDS)
    assert [ask(new_process(provider)).judge for _ in range(2)] == [settled] * 2


@on_sqlite
def test_the_limit_goes_back_to_its_first_name_when_the_second_is_refused(provider, new_process):
    for refused, sent in [("max_tokens", "max_completion_tokens"), ("max_completion_tokens", "max_tokens")]:
        provider.intercept = refusing(refused)
        ask(new_process(provider))
        assert count_requests(provider, new_process(provider)) == 4
        assert sent in provider.requests[0]


@on_sqlite
@pytest.mark.parametrize("word", ["logprobs", "temperature"])
def test_an_error_that_quotes_the_task_is_not_remembered_as_a_refusal(provider, new_process, judge_on, word):
    task = f"A forbidden task about {word}"
    provider.intercept = lambda body: task in str(body) and openai_error(400, f"Filtered: {task}")
    judge = new_process(provider)
    with pytest.raises(JudgeFailed):
        ask(judge, task)
    assert ask(judge).judge == ask(judge_on(provider)).judge


@on_sqlite
def test_a_judge_goes_on_with_what_it_knows_while_the_database_is_down(start, new_process, monkeypatch):
    def down(*arguments):
        raise DatabaseUnavailable("Down.")

    provider = start(OpenAIReasoning)
    known, new = new_process(provider), new_process(provider)
    ask(known)
    monkeypatch.setattr(JudgeMemory, "read", down)
    monkeypatch.setattr(JudgeMemory, "update", down)
    assert [count_requests(provider, judge) for judge in (known, new, new)] == [4, 8, 4]
