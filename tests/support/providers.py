"""Mock providers on loopback, written from the providers' API references.

A provider's `mind` decides what the model thinks: it gets the options as shown, and gives a weight for each.
Its `script` holds replies that are sent first, one for each request.
"""

import json
import math
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from string import ascii_uppercase as LETTERS

KEY = "sk-test-0123456789abcdefghij"
RATIONALE = "It is the best because it helps. The strongest concern about this choice is that it is slow."


@dataclass
class Response:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def shown_options(prompt):
    return re.findall(r"^[A-Z]\. (.*)$", prompt, re.MULTILINE)


def prefers(**weights):
    """A mind that gives these probabilities to the options named, and shares out the rest."""

    def mind(options):
        rest = (1 - sum(weights.values())) / max(1, len(options) - len(weights))
        return [weights.get(option, rest) for option in options]

    return mind


def favours_first(options):
    return [0.9] + [0.1 / (len(options) - 1)] * (len(options) - 1)


def openai_error(status, message, *, code=None, param=None, kind="invalid_request_error", headers=None):
    return Response(status, {"error": {"message": message, "type": kind, "param": param, "code": code}}, headers or {})


def anthropic_error(status, kind, message):
    return Response(status, {"type": "error", "error": {"type": kind, "message": message}})


class Provider:
    path = "/v1/chat/completions"

    def __init__(self):
        self.mind = prefers(keep=0.95)
        self.model = "some-model-2026-01-01"
        self.wrap = "{}"
        self.script = []
        self.intercept = lambda body: None
        self.requests, self.headers = [], []
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    @property
    def prompts(self):
        return [body["messages"][-1]["content"] for body in self.requests]

    def handle(self, path, headers, body):
        with self._lock:
            self.requests.append(body)
            self.headers.append(headers)
            scripted = self.script.pop(0) if self.script else None
        if path != self.path:
            return Response(404, "Not Found")
        return scripted or self.intercept(body) or self.refuse(body) or self.answer(body)

    def refuse(self, body):
        return None

    def think(self, body):
        """The reply's text, and the letters' probabilities if the reply is a letter."""
        prompt = body["messages"][-1]["content"]
        request = prompt.rpartition("\n\n")[2]
        if "was chosen" in request:
            return RATIONALE, None
        if "short analysis" in request:
            return f"The first, {shown_options(prompt)[0]}, has merits.", None
        weights = dict(zip(LETTERS, self.mind(shown_options(prompt)), strict=False))
        if "JSON" in request:
            return self.wrap.replace("{}", json.dumps(weights), 1), None
        letter = max(weights, key=weights.get)
        return (f"Answer: {letter}\nConfidence: 90%", None) if "Confidence:" in request else (letter, weights)


class OpenAI(Provider):
    def answer(self, body):
        text, weights = self.think(body)
        if not (weights and body.get("logprobs")):
            return self.completion(text, prompt_tokens=self.count_prompt(body))
        top = sorted(weights.items(), key=lambda entry: -entry[1])[: body["top_logprobs"]]
        return self.completion(text, tokens=[(text, top)], prompt_tokens=self.count_prompt(body))

    def count_prompt(self, body):
        return 100

    def completion(self, text, *, tokens=None, finish="stop", refusal=None, prompt_tokens=100, own=None):
        def entry(token, probability):
            logprob = math.log(probability) if probability else -9999.0
            return {"token": token, "logprob": logprob, "bytes": list(token.encode())}

        content = [
            entry(token, own or dict(top).get(token, 1)) | {"top_logprobs": [entry(*each) for each in top]}
            for token, top in tokens or []
        ]
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": text, "refusal": refusal},
            "logprobs": {"content": content, "refusal": None} if tokens else None,
            "finish_reason": finish,
        }
        usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 5, "total_tokens": prompt_tokens + 5}
        reply = {"id": "chatcmpl-1", "object": "chat.completion", "model": self.model}
        return Response(200, reply | {"choices": [choice], "usage": usage})


class OpenAIReasoning(OpenAI):
    """Refuses three parameters, and spends 1,000 tokens of the limit on thinking."""

    def refuse(self, body):
        if "max_tokens" in body:
            message = (
                "Unsupported parameter: 'max_tokens' is not supported with this model. "
                "Use 'max_completion_tokens' instead."
            )
            return openai_error(400, message, code="unsupported_parameter", param="max_tokens")
        if "temperature" in body:
            message = "Unsupported value: 'temperature' does not support 0 with this model."
            return openai_error(400, message, code="unsupported_value", param="temperature")
        if "logprobs" in body:
            return openai_error(403, "You are not allowed to request logprobs from this model")
        return self.out_of_room() if body["max_completion_tokens"] < 1_000 else None

    def out_of_room(self):
        return self.completion("", finish="length")


class Gemini(OpenAI):
    def refuse(self, body):
        if "logprobs" in body:
            message = 'Invalid JSON payload received. Unknown name "logprobs": Cannot find field.'
            return Response(400, [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}])
        return None


class Ollama(OpenAI):
    """Cuts a prompt to its context without a word."""

    def count_prompt(self, body):
        return min(4_096, sum(len(message["content"]) for message in body["messages"]) // 4)


class LMDeploy(OpenAI):
    """Leaves the token that it sampled out of `top_logprobs`."""

    def answer(self, body):
        response = super().answer(body)
        for token in (response.body["choices"][0]["logprobs"] or {"content": []})["content"]:
            token["top_logprobs"] = [each for each in token["top_logprobs"] if each["token"] != token["token"]]
        return response


class OllamaThinking(Ollama):
    """Gives token probabilities after a thought, which is in a field of its own."""

    def answer(self, body):
        response = super().answer(body)
        response.body["choices"][0]["message"]["reasoning"] = "Let me see."
        return response


class Mistral(OpenAI):
    """Refuses logprobs, and sends its content as parts, with a thought among them."""

    def refuse(self, body):
        return "logprobs" in body and openai_error(422, "logprobs: Extra inputs are not permitted")

    def answer(self, body):
        text = self.think(body)[0]
        thought = {"type": "thinking", "thinking": [{"type": "text", "text": 'Perhaps {"A": 0.5, "B": 0.5}.'}]}
        return self.completion([{"type": "text", "text": text[:3]}, thought, {"type": "text", "text": text[3:]}])


class VLLM(OpenAI):
    """Refuses a limit that does not fit its context. Its model spends `thinking` tokens before it answers."""

    context, thinking = 8_192, 3_000

    def count_prompt(self, body):
        return sum(len(message["content"]) for message in body["messages"]) // 4

    def refuse(self, body):
        limit = body["max_tokens"]
        if limit > self.context:
            message = f"max_tokens={limit} cannot be greater than max_model_len={self.context}."
            return openai_error(400, message, param="max_tokens")
        if limit + self.count_prompt(body) > self.context:
            return openai_error(400, f"This model's maximum context length is {self.context} tokens.")
        return limit < self.thinking and self.completion("<think>Let me", finish="length")


class Anthropic(Provider):
    path = "/v1/messages"

    def refuse(self, body):
        known = {"model", "system", "messages", "max_tokens", "temperature", "output_config"}
        if unknown := set(body) - known:
            return anthropic_error(400, "invalid_request_error", f"{min(unknown)}: Extra inputs are not permitted")
        if "max_tokens" not in body:
            return anthropic_error(400, "invalid_request_error", "max_tokens: Field required")
        return None

    def answer(self, body):
        return self.message(self.think(body)[0])

    def message(self, text, stop_reason="end_turn"):
        thought = {"type": "thinking", "thinking": 'Perhaps {"A": 0.5, "B": 0.5}.', "signature": "x"}
        reply = {"id": "msg_1", "type": "message", "role": "assistant", "model": self.model}
        content = [thought, {"type": "text", "text": text}]
        usage = {"input_tokens": 100, "output_tokens": 5}
        return Response(200, reply | {"content": content, "stop_reason": stop_reason, "usage": usage})


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        """A client that timed out has hung up, which is what its test wanted."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        response = self.server.provider.handle(self.path, dict(self.headers.items()), body)
        payload = response.body
        if not isinstance(payload, bytes):
            payload = (payload if isinstance(payload, str) else json.dumps(payload)).encode()
        self.send_response(response.status)
        for name, value in {"content-length": len(payload), **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *arguments):
        pass
