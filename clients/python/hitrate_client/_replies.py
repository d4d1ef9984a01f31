"""Reading the replies of the OpenAI and Anthropic SDKs, without importing either."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

_MOST_SAMPLES = 20
# Some local servers number their replies from a small range, so a short id will come again.
_SHORTEST_UNIQUE_ID = 16
# What OpenAI sends for a token that is too unlikely to rank.
_LEAST_LOGPROB = -9999.0
_DECIDED = ("answer", "choice", "options", "probabilities")


def decision_of(reply: object, started: float | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields of the decision that a reply holds. Those that are `given` take their place."""
    seconds = None if started is None else time.monotonic() - started
    if (raw := getattr(reply, "http_response", None)) is not None:
        reply, seconds = raw.json(), raw.elapsed.total_seconds() if seconds is None else seconds
    if _get(reply, "object") != "chat.completion.chunk" and _get(reply, "choices"):
        said, calls = _chat(reply), _chat_calls(reply)
    elif _get(reply, "object") == "response":
        said, calls = _response(reply), _of_type(_get(reply, "output"), "function_call", "custom_tool_call")
    elif _get(reply, "type") == "message" and _get(reply, "model"):
        said, calls = _message(reply), _of_type(_get(reply, "content"), "tool_use")
    else:
        raise TypeError(
            f"A {type(reply).__name__} is not a whole reply of OpenAI's chat or Responses API, or of Anthropic's. "
            "For a stream, pass its final reply."
        )
    reply_id, usage = _get(reply, "id") or "", _get(reply, "usage")
    # Anthropic counts cached tokens apart from the rest.
    inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    fields = {
        "ref": reply_id if len(reply_id) >= _SHORTEST_UNIQUE_ID else None,
        "judge": _get(reply, "model"),
        "input_tokens": _get(usage, "prompt_tokens") or _total(usage, *inputs),
        "output_tokens": _get(usage, "completion_tokens") or _get(usage, "output_tokens"),
        "latency_ms": None if seconds is None else round(seconds * 1000),
        **(said if said["answer"].strip() or said["abstained"] else _called(calls, given)),
    }
    return {name: value for name, value in fields.items() if value is not None} | dict(given)


def _chat(reply: object) -> dict[str, Any]:
    first, *others = _get(reply, "choices")
    texts = [_get(choice, "message", "content") or _get(choice, "message", "refusal") for choice in (first, *others)]
    return {
        "answer": texts[0] or "",
        "samples": [text for text in texts[1:] if text][:_MOST_SAMPLES] or None,
        "logprobs": _logprobs(_get(first, "logprobs", "content") or []),
        "abstained": bool(_get(first, "message", "refusal")) or None,
    }


def _chat_calls(reply: object) -> list[object]:
    calls = _get(_get(reply, "choices")[0], "message", "tool_calls") or ()
    return [_get(call, "function") or _get(call, "custom") for call in calls]


def _response(reply: object) -> dict[str, Any]:
    messages = _of_type(_get(reply, "output"), "message")
    final = [message for message in messages if _get(message, "phase") != "commentary"]
    parts = [part for message in final for part in _get(message, "content")]
    texts, refusals = _of_type(parts, "output_text"), _of_type(parts, "refusal")
    return {
        "answer": "".join([_get(part, "text") for part in texts] + [_get(part, "refusal") for part in refusals]),
        "logprobs": _logprobs([token for part in texts for token in _get(part, "logprobs") or ()]),
        "abstained": bool(refusals) or None,
    }


def _message(reply: object) -> dict[str, Any]:
    return {
        "answer": "".join(_get(block, "text") for block in _of_type(_get(reply, "content"), "text")),
        "abstained": _get(reply, "stop_reason") == "refusal" or None,
    }


def _called(calls: list[object], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return calls to tools as an answer, one a line, unless the caller says what was decided."""
    written = "\n".join(_written_call(call) for call in calls if _get(call, "name"))
    if not written or any(given.get(name) is not None for name in _DECIDED):
        return {}
    # Arguments are data, so their words show no doubt.
    return {"answer": written, "hedged": False, "abstained": False}


def _written_call(call: object) -> str:
    """Write `name(arguments)`, as the server does for a span."""
    arguments = _get(call, "arguments") or _get(call, "input")
    with suppress(ValueError, RecursionError):
        arguments = json.dumps(json.loads(arguments) if isinstance(arguments, str) else arguments, ensure_ascii=False)
    return f"{_get(call, 'name')}({'' if arguments == 'null' else arguments})"


def _logprobs(tokens: list[object]) -> list[float] | None:
    return [max(float(_get(token, "logprob")), _LEAST_LOGPROB) for token in tokens] or None


def _total(usage: object, *names: str) -> int | None:
    counts = [count for name in names if (count := _get(usage, name)) is not None]
    return sum(counts) if counts else None


def _of_type(items: list[object] | None, *kinds: str) -> list[object]:
    return [item for item in items or () if _get(item, "type") in kinds]


def _get(value: object, *path: str) -> Any:
    """Follow a path through an SDK's objects or their JSON, to `None` where it ends early."""
    for name in path:
        value = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
    return value
