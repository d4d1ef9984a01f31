"""Each provider's wire format and habits."""

import json

import httpx
import pytest

from hitrate.domain.errors import JudgeFailed, JudgeUnavailable, TooLarge
from tests.judges.asking import ask, separation
from tests.support.providers import (
    KEY,
    VLLM,
    Anthropic,
    Gemini,
    LMDeploy,
    Mistral,
    Ollama,
    OllamaThinking,
    OpenAI,
    OpenAIReasoning,
    Response,
    anthropic_error,
    favours_first,
    openai_error,
)

BEST_SIGNALS = {
    OpenAI: "logprob",
    Ollama: "logprob",
    OpenAIReasoning: "verbalized",
    Gemini: "verbalized",
    LMDeploy: "logprob",
    OllamaThinking: "verbalized",
    Mistral: "verbalized",
    VLLM: "verbalized",
    Anthropic: "verbalized",
}


@pytest.mark.parametrize(("kind", "signal"), BEST_SIGNALS.items())
def test_a_provider_is_scored_under_the_best_signal_that_it_has(start, judge_on, kind, signal):
    verdict = ask(judge_on(start(kind)))
    assert (verdict.signal, separation(verdict)) == (signal, 0.9)
    assert verdict.probabilities == pytest.approx([0.95, 0.05])


@pytest.mark.parametrize("kind", BEST_SIGNALS)
@pytest.mark.parametrize("options", ["ab", "abc", "abcd"])
def test_a_judge_that_always_favours_the_first_option_has_no_separation(start, judge_on, kind, options):
    provider = start(kind)
    provider.mind = favours_first
    assert separation(ask(judge_on(provider), options=options)) == 0


def test_what_a_reasoning_model_refused_is_not_sent_again(start, judge_on):
    provider = start(OpenAIReasoning)
    judge = judge_on(provider)
    first = ask(judge)
    provider.requests.clear()
    assert ask(judge).judge == first.judge
    assert len(provider.requests) == 2


def test_a_reasoning_model_that_runs_out_of_room_with_a_400_is_given_more(start, judge_on):
    provider = start(OpenAIReasoning)
    provider.out_of_room = lambda: openai_error(
        400,
        "Could not finish the message because max_tokens or model output limit was reached. "
        "Please try again with higher max_tokens.",
    )
    assert separation(ask(judge_on(provider))) == 0.9


@pytest.mark.parametrize("status", [400, 403])
@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    ("refused", "signal"),
    [({"temperature"}, "logprob"), ({"logprobs"}, "verbalized"), ({"temperature", "logprobs"}, "verbalized")],
)
def test_a_refused_parameter_is_dropped_whether_or_not_the_error_names_it(
    provider, judge_on, status, named, refused, signal
):
    def refuse(body):
        if found := refused & set(body):
            return openai_error(status, f"{min(found)} is not supported." if named else "Invalid argument.")
        return None

    provider.intercept = refuse
    verdict = ask(judge_on(provider))
    assert (verdict.signal, separation(verdict)) == (signal, 0.9)
    assert ("temperature" in provider.requests[-1]) == ("temperature" not in refused)


def test_a_refusal_of_the_question_itself_does_not_change_how_the_judge_asks(provider, judge_on):
    provider.intercept = lambda body: "forbidden" in str(body) and openai_error(400, "Filtered.", code="content_filter")
    judge = judge_on(provider)
    with pytest.raises(JudgeFailed, match=r"HTTP 400 \(content_filter\)"):
        ask(judge, "A forbidden task")
    assert ask(judge).judge == ask(judge_on(provider)).judge


def test_a_provider_that_ignores_logprobs_is_verbalized(provider, judge_on):
    provider.intercept = lambda body: "logprobs" in body and provider.completion("A")
    assert ask(judge_on(provider)).signal == "verbalized"


def test_a_judge_keeps_to_its_signal_when_one_reply_lacks_logprobs(provider, judge_on):
    judge = judge_on(provider)
    before = ask(judge)
    provider.script = [provider.completion("A")]
    assert ask(judge).judge == before.judge


def test_a_first_reply_that_lacks_logprobs_does_not_settle_the_signal(provider, judge_on):
    provider.script = [provider.completion("A")] * 2
    assert ask(judge_on(provider, attempts=1)).signal == "logprob"


def test_a_judge_fails_and_keeps_its_record_while_no_reply_has_logprobs(provider, judge_on):
    judge = judge_on(provider)
    before = ask(judge)
    provider.intercept = lambda body: provider.completion("A")
    with pytest.raises(JudgeFailed, match="left out the token probabilities"):
        ask(judge)
    provider.intercept = lambda body: None
    assert ask(judge).judge == before.judge


@pytest.mark.parametrize(
    ("before", "message", "thinking_tokens", "signal"),
    [
        ("<think>Hm.</think>", {}, None, "verbalized"),
        ("", {"reasoning_content": "Hm."}, None, "verbalized"),
        ("", {"content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "A"}]}, 0, "verbalized"),
        ("", {}, 200, "verbalized"),
        ("<think>\n\n</think>\n", {}, None, "logprob"),
        ("", {"reasoning_content": "\n\n", "reasoning": None}, 3, "logprob"),
    ],
)
def test_a_letter_is_not_scored_after_a_thought(provider, judge_on, before, message, thinking_tokens, signal):
    reply = provider.completion(f"{before}A", tokens=[(before, []), ("A", [("A", 0.9), ("B", 0.1)])])
    reply.body["choices"][0]["message"] |= message
    reply.body["usage"]["completion_tokens_details"] = {"reasoning_tokens": thinking_tokens}
    provider.intercept = lambda body: "logprobs" in body and reply
    assert ask(judge_on(provider)).signal == signal


def through(provider):
    """A transport that hands every request to a mock, whatever its URL."""

    def handle(request):
        response = provider.handle(provider.path, request.headers, json.loads(request.content))
        return httpx.Response(response.status, json=response.body)

    return httpx.MockTransport(handle)


def on_openrouter(provider, open_judges, **table):
    table = {"model": "openai:some-model", "url": "https://openrouter.ai/api/v1", **table}
    return open_judges({"named": {"it": table}}, through(provider)).get("it")


@pytest.mark.parametrize("routing", [{}, {"provider": {"sort": "price"}}])
def test_openrouter_is_told_to_use_only_hosts_with_logprobs(provider, open_judges, judge_on, routing):
    judge = ask(on_openrouter(provider, open_judges, extra_body=routing)).judge
    expected = routing.get("provider", {}) | {"require_parameters": True}
    assert [body["provider"] for body in provider.requests] == [expected] * 2
    assert ask(judge_on(provider, extra_body=routing)).judge == judge
    assert provider.requests[-1].get("provider") == routing.get("provider")


def test_a_model_that_no_host_of_openrouter_gives_logprobs_for_is_verbalized(provider, open_judges):
    no_host = openai_error(404, "No endpoints found that can handle the requested parameters.", code=404)
    provider.intercept = lambda body: "provider" in body and no_host
    assert ask(on_openrouter(provider, open_judges)).signal == "verbalized"


@pytest.mark.parametrize(("context", "thinking"), [(8_192, 3_000), (4_096, 2_500), (2_048, 900)])
def test_room_to_think_is_fitted_to_the_context(start, judge_on, context, thinking):
    vllm = start(VLLM)
    vllm.context, vllm.thinking = context, thinking
    assert separation(ask(judge_on(vllm))) == 0.9


def test_room_that_fitted_a_short_task_is_cut_down_for_a_long_one(start, judge_on):
    vllm = start(VLLM)
    judge = judge_on(vllm)
    ask(judge)
    assert separation(ask(judge, "word " * 3_200)) == 0.9
    vllm.requests.clear()
    with pytest.raises(TooLarge, match="past the context"):
        ask(judge, "word " * 8_000)
    assert len(vllm.requests) <= 4


def test_thinking_that_cannot_fit_the_context_is_refused(start, judge_on):
    vllm = start(VLLM)
    vllm.context = 2_400
    with pytest.raises(TooLarge, match="past the context"):
        ask(judge_on(vllm, attempts=10))


def test_each_retry_gives_anthropic_more_room(start, judge_on):
    anthropic = start(Anthropic)
    anthropic.script = [anthropic.message("", "max_tokens")] * 2
    ask(judge_on(anthropic))
    assert [body["max_tokens"] for body in anthropic.requests[:3]] == [4_096, 6_144, 20_480]


def test_a_provider_that_refuses_both_names_of_the_limit_fails(provider, judge_on):
    provider.intercept = lambda body: openai_error(400, "max_tokens and max_completion_tokens are not supported.")
    with pytest.raises(JudgeFailed, match="refused max_tokens"):
        ask(judge_on(provider))


def test_a_signal_that_was_set_is_never_swapped_for_another(start, judge_on):
    with pytest.raises(JudgeUnavailable, match="gives no token probabilities"):
        ask(judge_on(start(Gemini), signal="logprob"))


def test_openai_itself_gets_max_completion_tokens(provider, open_judges):
    def openai(request):
        assert str(request.url) == "https://api.openai.com/v1/chat/completions"
        response = provider.handle(request.url.path, request.headers, json.loads(request.content))
        return httpx.Response(response.status, json=response.body)

    judges = open_judges({"default": "openai:some-model", "default_api_key": KEY}, httpx.MockTransport(openai))
    ask(judges.for_category("default"))
    assert {"max_completion_tokens", "max_tokens"} & set(provider.requests[0]) == {"max_completion_tokens"}
    assert provider.headers[0]["authorization"] == f"Bearer {KEY}"


def test_ollama_gets_max_tokens(start, judge_on):
    ollama = start(Ollama)
    ask(judge_on(ollama))
    assert {"max_completion_tokens", "max_tokens"} & set(ollama.requests[0]) == {"max_tokens"}


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/"])
def test_anthropic_gets_its_headers_and_schema_however_its_url_ends(start, judge_on, ending):
    anthropic = start(Anthropic)
    ask(judge_on(anthropic, url=anthropic.url.removesuffix("/v1") + ending))
    assert (anthropic.headers[0]["x-api-key"], anthropic.headers[0]["anthropic-version"]) == (KEY, "2023-06-01")
    assert anthropic.requests[0]["output_config"]["format"]["schema"]["required"] == ["A", "B"]


@pytest.mark.parametrize(
    ("parameter", "message"),
    [
        ("temperature", "`temperature` is deprecated for this model."),
        ("output_config", "This model does not support output format."),
        ("temperature", "Invalid request."),
    ],
)
def test_anthropic_is_asked_without_what_its_model_refuses(start, judge_on, parameter, message):
    anthropic = start(Anthropic)
    anthropic.intercept = lambda body: parameter in body and anthropic_error(400, "invalid_request_error", message)
    assert separation(ask(judge_on(anthropic))) == 0.9


@pytest.mark.parametrize(
    ("kind", "response"),
    [
        (OpenAI, openai_error(400, "This model's maximum context length is 8192.", code="context_length_exceeded")),
        (OpenAI, openai_error(400, "request (9000 tokens) exceeds the available context size (512 tokens)")),
        (OpenAI, Response(413, "<html>Too large</html>")),
        (Anthropic, anthropic_error(400, "invalid_request_error", "prompt is too long: 300000 > 200000 maximum")),
    ],
)
def test_text_past_the_context_is_refused_without_a_retry(start, judge_on, waits, kind, response):
    provider = start(kind)
    provider.intercept = lambda body: response
    with pytest.raises(TooLarge, match="past the context"):
        ask(judge_on(provider))
    assert waits == []


def test_a_prompt_that_ollama_cut_without_a_word_is_refused(start, judge_on):
    with pytest.raises(TooLarge, match="read only 4,096 tokens"):
        ask(judge_on(start(Ollama)), "word " * 4_000)


def test_a_whole_prompt_of_a_round_length_is_not_taken_for_a_cut_one(start, judge_on):
    ollama = start(Ollama)
    judge = judge_on(ollama)
    ask(judge, "x")
    verdict = ask(judge, "x" * 4 * (1_024 - ollama.count_prompt(ollama.requests[0])))
    assert (separation(verdict), verdict.judging.calls) == (0.9, 4)
