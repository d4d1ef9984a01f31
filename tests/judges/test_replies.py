"""Replies as models really write them, and those that must never become a score."""

import pytest

from hitrate.domain.errors import JudgeFailed
from tests.judges.asking import ask, separation
from tests.support.providers import RATIONALE, Anthropic, OpenAI, Response


def probabilities_read(provider, judge_on, response, options=("keep", "drop"), **table):
    provider.intercept = lambda body: response
    return ask(judge_on(provider, **table), options=options).judging.rotations[0].probabilities


@pytest.mark.parametrize("kind", [OpenAI, Anthropic])
@pytest.mark.parametrize(
    "wrap",
    [
        "```json\n{}\n```",
        '<think>It could be {"A": 0.2, "B": 0.8}, or {so I thought.</think>\n{}',
        'It could be {"A": 0.2, "B": 0.8}.</think>{}',
        'At first {"A": 0.2, "B": 0.8}, but on {reflection}:\n```\n{}\n```\nI hope that helps.',
    ],
)
def test_json_is_read_inside_a_fence_and_after_a_thought(start, judge_on, kind, wrap):
    provider = start(kind)
    provider.wrap = wrap
    assert separation(ask(judge_on(provider, signal="verbalized"))) == 0.9


@pytest.mark.parametrize("text", ['{"a": 80, "b": 20}', '{"B": "20%", "A": "80%"}', '{"A": 0.76, "B": 0.19}'])
def test_stated_probabilities_are_read_in_any_plain_spelling(provider, judge_on, text):
    read = probabilities_read(provider, judge_on, provider.completion(text), signal="verbalized")
    assert read == pytest.approx([0.8, 0.2])


@pytest.mark.parametrize(
    "text", ['{"A": 1}', '{"A": 0, "B": 0}', '{"A": NaN, "B": 1}', '{"A": 1.5, "B": -0.5}', '{"A": true, "B": 0}', "A"]
)
def test_stated_probabilities_that_make_no_sense_give_no_score(provider, judge_on, text):
    with pytest.raises(JudgeFailed):
        probabilities_read(provider, judge_on, provider.completion(text), signal="verbalized")


def test_the_spellings_of_a_letter_are_added_up(provider, judge_on):
    reply = provider.completion("A", tokens=[("A", [("A", 0.5), (" A", 0.25), ("B", 0.25)])])
    assert probabilities_read(provider, judge_on, reply) == pytest.approx([0.75, 0.25])


def test_letters_missing_from_the_top_share_what_is_left_over(provider, judge_on):
    reply = provider.completion("A", tokens=[("A", [("A", 0.7), ("C", 0.2)])])
    assert probabilities_read(provider, judge_on, reply, "wxyz") == pytest.approx([0.7, 0.05, 0.2, 0.05])


def test_a_letter_missing_from_the_top_never_beats_the_answer(provider, judge_on):
    reply = provider.completion("A", tokens=[("A", [("A", 0.3), ("The", 0.2), ("Option", 0.1)])])
    assert probabilities_read(provider, judge_on, reply) == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize("before", [["**"], ["The", " answer", " is", " "], ["<think>", "A", "?", "</think>", "\n"]])
def test_probabilities_are_read_where_the_answer_stands(provider, judge_on, before):
    tokens = [(token, [("A", 0.99)]) for token in before] + [("B", [("B", 0.8), ("A", 0.2)])]
    reply = provider.completion("".join(before) + "B", tokens=tokens)
    assert probabilities_read(provider, judge_on, reply, signal="logprob") == pytest.approx([0.2, 0.8])


@pytest.mark.parametrize(
    ("token", "own", "top", "expected"),
    [
        ("A", 0.9, [("B", 0.1)], [0.9, 0.1]),
        ("A", 0.9, [("B", 0.08), (" A", 0.01), ("The", 0.01)], [0.91 / 0.99, 0.08 / 0.99]),
        ("A", 0.8, [("B", 0.1), ("A", 0.1)], [0.9, 0.1]),
        ("A,", 0.9, [("A,", 0.9), ("B", 0.1)], [0.9, 0.1]),
        (" A", 0.4, [("ĠA", 0.4), ("ĠB", 0.1)], [0.8, 0.2]),
    ],
)
def test_the_token_that_was_sampled_counts_once_whether_or_not_it_is_listed(
    provider, judge_on, token, own, top, expected
):
    reply = provider.completion(token, tokens=[(token, top)], own=own)
    assert probabilities_read(provider, judge_on, reply) == pytest.approx(expected)


def test_an_answer_with_no_probability_of_its_own_gives_no_score(provider, judge_on):
    reply = provider.completion("A", tokens=[("A", [("B", 0.1)])])
    reply.body["choices"][0]["logprobs"]["content"][0]["logprob"] = None
    with pytest.raises(JudgeFailed, match="came with no probability"):
        probabilities_read(provider, judge_on, reply)


@pytest.mark.parametrize("signal", ["logprob", "verbalized", "votes"])
@pytest.mark.parametrize(
    ("text", "fields", "reason"),
    [
        ("", {}, "empty"),
        (None, {}, "empty"),
        ('{"A": 0.9, "B', {"finish": "length"}, "cut off"),
        ("<think>A is", {"finish": "length"}, "cut off"),
        (None, {"refusal": "I can't help with that."}, "refused"),
        ("A", {"finish": "content_filter"}, "refused"),
        ("I cannot help with that.", {}, "did not pick an option|no JSON object"),
        ("A good question, but I decline.", {}, "did not pick an option|no JSON object"),
    ],
)
def test_an_unusable_reply_is_retried_and_then_fails_with_the_reason(provider, judge_on, signal, text, fields, reason):
    tokens = [(text, [(text, 0.98), ("A", 0.01)])] if text else None
    with pytest.raises(JudgeFailed, match=f"in 4 attempts: .*({reason})"):
        probabilities_read(provider, judge_on, provider.completion(text, tokens=tokens, **fields), signal=signal)


@pytest.mark.parametrize(("stop_reason", "reason"), [("max_tokens", "cut off"), ("refusal", "refused")])
def test_only_end_turn_is_a_whole_answer_from_anthropic(start, judge_on, stop_reason, reason):
    anthropic = start(Anthropic)
    with pytest.raises(JudgeFailed, match=reason):
        probabilities_read(anthropic, judge_on, anthropic.message('{"A": 0.9, "B": 0.1}', stop_reason))


@pytest.mark.parametrize("kind", [OpenAI, Anthropic])
@pytest.mark.parametrize("body", ["<html>Welcome</html>", {"choices": []}, [], "null"])
def test_a_reply_of_another_shape_fails(start, judge_on, kind, body):
    with pytest.raises(JudgeFailed, match=r"did not answer in JSON|was not a"):
        probabilities_read(start(kind), judge_on, Response(200, body))


def test_a_retry_can_succeed_and_every_reply_is_counted(provider, judge_on):
    provider.script = [provider.completion("")]
    verdict = ask(judge_on(provider))
    assert separation(verdict) == 0.9
    assert (verdict.judging.calls, verdict.judging.input_tokens, verdict.judging.output_tokens) == (3, 300, 15)


def test_a_rationale_ends_with_its_concern(provider, judge_on):
    rambling = provider.completion(f"{RATIONALE}\n\nOption E is the weakest. Option F is", finish="length")
    provider.intercept = lambda body: "was chosen" in str(body) and rambling
    assert ask(judge_on(provider), explain=True).rationale == RATIONALE


def test_a_rationale_is_made_storable(provider, judge_on):
    provider.intercept = lambda body: "was chosen" in str(body) and provider.completion("It\0 helps\ud800.")
    assert ask(judge_on(provider), explain=True).rationale == "It\ufffd helps?."


def test_the_score_stands_when_the_rationale_fails(provider, judge_on):
    provider.intercept = lambda body: "was chosen" in str(body) and Response(500, "")
    verdict = ask(judge_on(provider), explain=True)
    assert (separation(verdict), verdict.rationale) == (0.9, None)
