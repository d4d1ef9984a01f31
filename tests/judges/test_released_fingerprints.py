"""Every value here was computed by 0.1.0. A change to one starts its users' records afresh."""

import pytest

from hitrate.domain.judge_config import JudgeConfig, Measurement
from tests.judges.asking import ask
from tests.support.providers import Anthropic, Gemini, LMDeploy, Ollama, OllamaThinking, OpenAI, OpenAIReasoning

LOGPROB = "fd6370"


def mark(judge):
    return ask(judge).judge.rpartition("@")[2]


@pytest.mark.parametrize(
    ("kind", "table", "released"),
    [
        (OpenAI, {}, LOGPROB),
        (OpenAI, {"signal": "verbalized"}, "7074df"),
        (OpenAI, {"signal": "votes"}, "8e00db"),
        (OpenAI, {"signal": "votes", "votes": 2}, "d1991b"),
        (OpenAI, {"reasoning": True}, "df46a4"),
        (OpenAI, {"temperature": 0.5, "rotations": 2, "extra_body": {"top_p": 0.5}}, "832761"),
        (Ollama, {}, LOGPROB),
        (OpenAIReasoning, {}, "e0379b"),
        (Gemini, {}, "7074df"),
        (Anthropic, {}, "7074df"),
        (Anthropic, {"reasoning": True}, "f3d4ef"),
        (OllamaThinking, {"signal": "logprob"}, LOGPROB),
        (LMDeploy, {"signal": "votes"}, "8e00db"),
    ],
)
def test_a_judge_that_was_right_keeps_its_fingerprint(start, judge_on, kind, table, released):
    assert mark(judge_on(start(kind), **table)) == released


def test_a_panel_keeps_its_fingerprint(provider, open_judges):
    named = {
        "a": {"model": "openai:a", "url": provider.url, "rotations": 2},
        "b": {"model": "openai:b", "url": provider.url},
        "board": {"members": ["b", "a"]},
    }
    assert mark(open_judges({"named": named}).get("board")) == "8d375f"


@pytest.mark.parametrize("kind", [LMDeploy, OllamaThinking])
def test_a_judge_whose_scores_were_wrong_starts_a_new_record(start, judge_on, kind):
    assert mark(judge_on(start(kind))) != LOGPROB


def test_a_sample_from_below_the_likeliest_tokens_is_no_sign_of_another_server(provider, judge_on):
    provider.script = [provider.completion("B", tokens=[("B", [("A", 0.9), ("The", 0.05)])], own=0.01)]
    assert mark(judge_on(provider)) == LOGPROB


def test_replays_keep_the_settings_that_they_are_filed_under():
    released = '{"signal":null,"reasoning":false,"rotations":2,"votes":5,"temperature":null,"extra_body":{}}'
    assert JudgeConfig(model="openai:a", rotations=2, headers={"a": "b"}).measurement_json() == released


@pytest.mark.parametrize("name", Measurement.model_fields)
def test_each_setting_of_the_measurement_changes_the_fingerprint(provider, judge_on, name):
    others = {
        "signal": "verbalized",
        "reasoning": True,
        "rotations": 2,
        "votes": 2,
        "temperature": 0.5,
        "extra_body": {"top_p": 0.5},
    }
    table = {"signal": "votes", "votes": 1, "temperature": 1}
    assert mark(judge_on(provider, **table | {name: others[name]})) != mark(judge_on(provider, **table))
