"""OpenAI's chat completions, which llama.cpp, vLLM, Ollama and many others also speak."""

import math
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from hitrate.domain.errors import TooLarge
from hitrate.judges import truncation
from hitrate.judges.chat import LIMIT_NAMES, Ask, BadReply, Completion, ReplyToken
from hitrate.judges.endpoint import Connection, Endpoint, ReplyLimitReached

_TOP_LOGPROBS = 5
_OPTIONAL = ("logprobs", "temperature", "response_format", "max_tokens", "max_completion_tokens")
# The tags and line breaks of an empty thought may be counted as thinking.
_EMPTY_THOUGHT_TOKENS = 8


class _Candidate(BaseModel):
    token: str
    logprob: float | None = None


class _Token(_Candidate):
    top_logprobs: list[_Candidate] | None = None


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class _Part(BaseModel):
    type: str = "text"
    text: str | None = None
    thinking: object = None


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: object = None
    reasoning_content: object = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text or "" for part in self.content if part.type == "text")
        return self.content or ""

    @property
    def has_thought(self) -> bool:
        parts = self.content if isinstance(self.content, list) else []
        in_parts = [part.thinking or part.text for part in parts if part.type in ("thinking", "reasoning")]
        return any(thought and str(thought).strip() for thought in (self.reasoning, self.reasoning_content, *in_parts))


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _OutputDetails(BaseModel):
    reasoning_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    completion_tokens_details: _OutputDetails | None = None


class _Reply(BaseModel):
    model: str | None = None
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class OpenAIModel:
    has_logprobs = True
    least_max_tokens = 1

    def __init__(self, model: str, connection: Connection, extra_body: dict[str, Any]) -> None:
        headers = {"authorization": f"Bearer {connection.key}"} if connection.key else {}
        self._endpoint = Endpoint(connection, "/chat/completions", headers)
        self._judge = connection.judge
        self._model = model
        self._extra_body = extra_body
        self._is_openai = connection.is_vendor
        # OpenAI wants the newer name. Ollama ignores it without a word.
        self._limit_name = "max_completion_tokens" if self._is_openai else "max_tokens"
        self._is_openrouter = f".{urlsplit(connection.url).hostname}".endswith(".openrouter.ai")

    def check(self) -> None:
        self._endpoint.check()

    def complete(self, ask: Ask) -> Completion:
        completion = self._send(ask)
        kept = completion.input_tokens or 0
        if self._is_openai or not truncation.looks_cut(len(ask.system) + len(ask.user), kept):
            return completion
        longer = self._send(replace(ask, user=ask.user + truncation.PADDING, max_tokens=16))
        if longer.input_tokens == kept:
            raise TooLarge(
                f"The task and options are past the context of {self._judge}, whose server read only "
                f"{kept:,} tokens of them. Shorten them, or raise its context "
                "(OLLAMA_CONTEXT_LENGTH in Ollama)."
            )
        return replace(
            completion,
            calls=2,
            input_tokens=kept + (longer.input_tokens or 0),
            output_tokens=(completion.output_tokens or 0) + (longer.output_tokens or 0),
        )

    def close(self) -> None:
        self._endpoint.close()

    def _send(self, ask: Ask) -> Completion:
        body = self._body(ask)
        try:
            return self._read(self._endpoint.post(body, _OPTIONAL), body.get("temperature"))
        except ReplyLimitReached:
            return Completion("", self._model, body.get("temperature"), cut_off=True)

    def _body(self, ask: Ask) -> dict[str, Any]:
        [limit_name] = LIMIT_NAMES - ask.without if self._limit_name in ask.without else [self._limit_name]
        body: dict[str, Any] = {
            "model": self._model,
            "messages": [{"role": "system", "content": ask.system}, {"role": "user", "content": ask.user}],
            limit_name: ask.max_tokens,
            "temperature": ask.temperature,
        }
        if ask.logprobs:
            body |= {"logprobs": True, "top_logprobs": _TOP_LOGPROBS}
        if ask.schema:
            schema = {"name": "answer", "strict": True, "schema": ask.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        body = {name: value for name, value in body.items() if name not in ask.without} | self._extra_body
        if ask.logprobs and self._is_openrouter and isinstance(routing := body.get("provider", {}), dict):
            # OpenRouter otherwise also routes to hosts that ignore logprobs.
            body["provider"] = {"require_parameters": True} | routing
        return body

    def _read(self, payload: object, temperature: float | None) -> Completion:
        try:
            reply = _Reply.model_validate(payload)
        except ValidationError:
            raise BadReply("the reply was not a chat completion") from None
        choice, usage = reply.choices[0], reply.usage or _Usage()
        tokens = (choice.logprobs.content if choice.logprobs else None) or []
        thinking_tokens = (usage.completion_tokens_details or _OutputDetails()).reasoning_tokens or 0
        return Completion(
            text=choice.message.text,
            model=reply.model or self._model,
            temperature=temperature,
            cut_off=choice.finish_reason == "length",
            refused=bool(choice.message.refusal) or choice.finish_reason == "content_filter",
            thought=choice.message.has_thought or thinking_tokens > _EMPTY_THOUGHT_TOKENS,
            tokens=tuple(map(_read_token, tokens)),
            input_tokens=usage.prompt_tokens,
            output_tokens=usage.completion_tokens,
        )


def _read_token(token: _Token) -> ReplyToken:
    top = tuple(map(_weigh, token.top_logprobs or []))
    return ReplyToken(token.token, top, _weigh(token)[1] if top and token.logprob is not None else None)


def _weigh(candidate: _Candidate) -> tuple[str, float]:
    # JSON has no minus infinity, so some servers write null for a token that cannot occur.
    if candidate.logprob is None:
        return candidate.token, 0.0
    if not candidate.logprob < 1e-3:
        raise BadReply("a token's log probability was above 0 or not a number")
    return candidate.token, math.exp(candidate.logprob)
