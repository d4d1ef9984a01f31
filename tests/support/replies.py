"""Replies to free-text questions as OpenAI and Anthropic send them, and a server on loopback that gives them."""

from itertools import count

from tests.support.providers import Provider, Response

ANSWER = "Refunds take five days."


def chat(number=1, choices=1, logprobs=False):
    tokens = [{"token": "x", "logprob": value, "bytes": None, "top_logprobs": []} for value in (-0.1, -0.3)]
    choice = {
        "finish_reason": "stop",
        "message": {"role": "assistant", "content": ANSWER, "refusal": None},
        "logprobs": {"content": tokens, "refusal": None} if logprobs else None,
    }
    return {
        "id": f"chatcmpl-00000000000{number}",
        "object": "chat.completion",
        "created": 1,
        "model": "some-model-2026",
        "choices": [{"index": index, **choice} for index in range(choices)],
        "usage": {"prompt_tokens": 12, "completion_tokens": 6, "total_tokens": 18},
    }


def response(number=1):
    tokens = [{"token": "x", "logprob": value, "bytes": [], "top_logprobs": []} for value in (-0.1, -0.3)]
    text = {"type": "output_text", "text": ANSWER, "annotations": [], "logprobs": tokens}
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "content": [{"type": "reasoning_text", "text": "Hm."}]}
    return {
        "id": f"resp_00000000000000{number}",
        "object": "response",
        "created_at": 1,
        "model": "some-model-2026",
        "output": [
            thought,
            {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [text]},
        ],
        "usage": {"input_tokens": 12, "output_tokens": 6, "total_tokens": 18},
    }


def message(number=1):
    return {
        "id": f"msg_000000000000000{number}",
        "type": "message",
        "role": "assistant",
        "model": "some-model-2026",
        "content": [{"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": ANSWER}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 2, "cache_read_input_tokens": 10, "output_tokens": 6},
    }


class Writer(Provider):
    """Gives one answer on all three APIs, with a new id each time."""

    def __init__(self):
        super().__init__()
        self._numbers = count(1)

    def handle(self, path, headers, body):
        number = next(self._numbers)
        if path.endswith("/chat/completions"):
            reply = chat(number, body.get("n") or 1, body.get("logprobs"))
        else:
            reply = response(number) if path.endswith("/responses") else message(number)
        return Response(200, reply, {"content-type": "application/json"})
