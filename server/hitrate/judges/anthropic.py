"""Anthropic's Messages API."""

from typing import Any

from pydantic import BaseModel, ValidationError

from hitrate.judges.chat import Ask, BadReply, Completion
from hitrate.judges.endpoint import Connection, Endpoint

_VERSION = "2023-06-01"
_OPTIONAL = ("temperature", "output_config")


class _Block(BaseModel):
    type: str
    text: str = ""


class _Usage(BaseModel):
    input_tokens: int | None = None
    output_tokens: int | None = None


class _Reply(BaseModel):
    model: str | None = None
    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage | None = None


class AnthropicModel:
    has_logprobs = False
    # Many models think by default, and that counts against max_tokens. Only the tokens used are paid for.
    least_max_tokens = 4_096

    def __init__(self, model: str, connection: Connection, extra_body: dict[str, Any]) -> None:
        headers = {"anthropic-version": _VERSION} | ({"x-api-key": connection.key} if connection.key else {})
        # Anthropic's own clients take a base URL without the version, and OpenAI's with it.
        versioned = connection.url.partition("?")[0].rstrip("/").endswith("/v1")
        self._endpoint = Endpoint(connection, "/messages" if versioned else "/v1/messages", headers)
        self._model = model
        self._extra_body = extra_body

    def check(self) -> None:
        self._endpoint.check()

    def complete(self, ask: Ask) -> Completion:
        body = self._body(ask)
        return self._read(self._endpoint.post(body, _OPTIONAL), body.get("temperature"))

    def close(self) -> None:
        self._endpoint.close()

    def _body(self, ask: Ask) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self._model,
            "system": ask.system,
            "messages": [{"role": "user", "content": ask.user}],
            "max_tokens": ask.max_tokens,
            **({} if "temperature" in ask.without else {"temperature": ask.temperature}),
            **self._extra_body,
        }
        if ask.schema and "output_config" not in ask.without:
            form = {"format": {"type": "json_schema", "schema": ask.schema}}
            body["output_config"] = body.get("output_config", {}) | form
        return body

    def _read(self, payload: object, temperature: float | None) -> Completion:
        try:
            reply = _Reply.model_validate(payload)
        except ValidationError:
            raise BadReply("the reply was not a message") from None
        usage = reply.usage or _Usage()
        whole = reply.stop_reason == "end_turn"
        return Completion(
            text="".join(block.text for block in reply.content if block.type == "text") if whole else "",
            model=reply.model or self._model,
            temperature=temperature,
            cut_off=reply.stop_reason not in ("end_turn", "refusal"),
            refused=reply.stop_reason == "refusal",
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
        )
