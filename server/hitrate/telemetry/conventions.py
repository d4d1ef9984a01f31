"""Reading spans and events by OpenTelemetry's GenAI conventions, both the current ones and those up to 1.36.

Source: https://github.com/open-telemetry/semantic-conventions-genai, docs/gen-ai.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from hitrate.domain import limits
from hitrate.domain.errors import HitrateError, Invalid, TooLarge
from hitrate.telemetry.models import Call, Content, Evaluation, Export, Item, SpanKey
from hitrate.telemetry.otlp import attributes_of, value_of

Attributes = Mapping[str, Any]

_OPERATIONS = ("chat", "text_completion", "generate_content", "invoke_agent")
_EVALUATION = "gen_ai.evaluation.result"
_EVENTS = (_EVALUATION, "gen_ai.client.inference.operation.details", "gen_ai.user.message", "gen_ai.choice")
_METADATA = "hitrate.metadata."
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def read_traces(request: ExportTraceServiceRequest) -> Export:
    """Find the calls in an export of spans, and the evaluations and content in their events."""
    export = Export()
    for group in request.resource_spans:
        resource = attributes_of(group.resource.attributes)
        for scope in group.scope_spans:
            for span in scope.spans:
                _add(export, [*_read_span(span, resource)])
    return export


def read_logs(request: ExportLogsServiceRequest) -> Export:
    """Find the evaluations and the content in an export of log records."""
    export = Export()
    for group in request.resource_logs:
        for scope in group.scope_logs:
            for record in scope.log_records:
                attributes = attributes_of(record.attributes)
                name = record.event_name or attributes.get("event.name")
                at = record.time_unix_nano or record.observed_time_unix_nano
                span = _key(record.trace_id, record.span_id)
                _add(export, [*_read_event(name, attributes, value_of(record.body), span, at)])
    return export


def _add(export: Export, items: list[Item | HitrateError]) -> None:
    if not items:
        export.passed_over += 1
    elif len(export.records) == limits.ARRAY_ITEMS:
        raise TooLarge(f"The export is past the limit of {limits.ARRAY_ITEMS:,} GenAI records. Send smaller batches.")
    else:
        export.records.append(items)


def _key(trace_id: bytes, span_id: bytes) -> SpanKey | None:
    valid = len(trace_id) == 16 and len(span_id) == 8 and any(trace_id) and any(span_id)
    return SpanKey(trace_id.hex(), span_id.hex()) if valid else None


def _read_span(span: Span, resource: Attributes) -> Iterator[Item | HitrateError]:
    attributes, key = attributes_of(span.attributes), None
    # A call that failed gave no answer to grade.
    failed = span.status.code == Status.STATUS_CODE_ERROR or "error.type" in attributes
    if attributes.get("gen_ai.operation.name") in _OPERATIONS and not failed:
        if (key := _key(span.trace_id, span.span_id)) is None:
            yield Invalid("A span needs a trace id of 16 bytes and a span id of 8.")
            return
        yield Call(key, _call_fields(span, key, {**resource, **attributes}))
    for event in span.events:
        if event.name in _EVENTS:
            details = attributes_of(event.attributes)
            yield from _read_event(event.name, details, details, key, event.time_unix_nano)


def _call_fields(span: Span, key: SpanKey, attributes: Attributes) -> dict[str, Any]:
    get = attributes.get
    task, said = _messages(attributes)
    judge, ref = get("gen_ai.response.model") or get("gen_ai.request.model"), get("gen_ai.response.id")
    if get("gen_ai.operation.name") == "invoke_agent":
        # An agent's answer has a record apart from its model's calls, the last of which has the same response id.
        judge, ref = ":".join(str(part) for part in ("agent", get("gen_ai.agent.name"), judge) if part), None
    started, ended = span.start_time_unix_nano, span.end_time_unix_nano
    fields = {
        "ref": ref or key.ref,
        "category": get("hitrate.category") or get("service.name"),
        "version": get("hitrate.version"),
        "judge": judge,
        "task": task,
        **said,
        "confidence": get("hitrate.confidence"),
        "trace": key.trace_id,
        "decided_at": _time(ended),
        "latency_ms": (ended - started) // 1_000_000 if 0 < started <= ended else None,
        "input_tokens": get("gen_ai.usage.input_tokens", get("gen_ai.usage.prompt_tokens")),
        "output_tokens": get("gen_ai.usage.output_tokens", get("gen_ai.usage.completion_tokens")),
        "metadata": {name[len(_METADATA) :]: get(name) for name in attributes if name.startswith(_METADATA)} or None,
    }
    return {name: value for name, value in fields.items() if value is not None}


def _read_event(
    name: object, attributes: Attributes, body: object, span: SpanKey | None, at: int
) -> Iterator[Item | HitrateError]:
    if name not in _EVENTS or "error.type" in attributes:
        return
    if name == _EVALUATION:
        yield from _read_evaluation(attributes, span, at)
        return
    if name == "gen_ai.user.message":
        task, said = _text(_mapping(body).get("content")), {}
    elif name == "gen_ai.choice":
        task, said = None, _choice(_mapping(body))
    else:
        task, said = _messages(attributes)
        said.pop("samples", None)
    if span is not None and (task or said):
        yield Content(span, task, said)


def _read_evaluation(attributes: Attributes, span: SpanKey | None, at: int) -> Iterator[Item | HitrateError]:
    name, response_id = attributes.get("gen_ai.evaluation.name"), _text(attributes.get("gen_ai.response.id"))
    number, label = attributes.get("gen_ai.evaluation.score.value"), attributes.get("gen_ai.evaluation.score.label")
    if span is None and response_id is None:
        yield Invalid("An evaluation needs a GenAI span as its parent, or gen_ai.response.id.")
    elif not name or (number is None and label is None):
        yield Invalid("An evaluation needs gen_ai.evaluation.name, and score.value or score.label.")
    else:
        explanation = _text(attributes.get("gen_ai.evaluation.explanation"))
        comment = explanation and explanation[: limits.NOTE_CHARACTERS]
        fields = {"name": name, "value": label if number is None else number, "occurred_at": _time(at)}
        yield Evaluation(span, response_id, fields | {"comment": comment})
        if number is not None and label is not None:
            yield Evaluation(span, response_id, fields | {"name": f"{name}.label", "value": label})


def _messages(attributes: Attributes) -> tuple[str | None, dict[str, Any]]:
    """Return the last thing that the user said, and the fields that the model's choices fill."""
    inputs = [_mapping(message) for message in _list(attributes.get("gen_ai.input.messages"))]
    asked = (_text(message.get("parts")) for message in reversed(inputs) if message.get("role") == "user")
    outputs = _list(attributes.get("gen_ai.output.messages"))
    first, *others = [_mapping(message).get("parts") for message in outputs[: limits.SAMPLES + 1]] or [None]
    calls = [part for part in map(_mapping, _list(first)) if part.get("type") == "tool_call"]
    return next(filter(None, asked), None), _answer_fields(first, calls, others)


def _choice(choice: Attributes) -> dict[str, Any]:
    """Return the fields that a `gen_ai.choice` event fills, if it is the first choice."""
    message = _mapping(choice.get("message"))
    # Instrumentations put the calls either inside the message or beside it.
    calls = _list(message.get("tool_calls") or choice.get("tool_calls"))
    functions = [_mapping(_mapping(call).get("function")) for call in calls]
    return {} if choice.get("index") else _answer_fields(message.get("content"), functions)


def _answer_fields(content: object, calls: Sequence[Attributes], others: Sequence[object] = ()) -> dict[str, Any]:
    """Return a choice's text with the other choices as samples or, if it has no text, its calls to tools."""
    if answer := _text(content):
        return {"answer": answer, "samples": [*filter(None, map(_text, others))] or None}
    written = "\n".join(filter(None, map(_written_call, calls)))
    # Arguments are data, so their words show no doubt and cannot be compared by meaning.
    return {"answer": written, "hedged": False, "abstained": False} if written else {}


def _written_call(call: Attributes) -> str | None:
    """Write a call as `name(arguments)`, or as its name where the arguments were not captured."""
    name, arguments = _text(call.get("name")), call.get("arguments")
    if name is None or arguments is None:
        return name
    parsed = _parsed(arguments)
    return f"{name}({arguments if parsed is None else json.dumps(parsed, ensure_ascii=False)})"


def _text(content: object) -> str | None:
    """Return a string, or the text parts of a list, without its reasoning, images and calls to tools."""
    if isinstance(content, list):
        parts = [part for part in map(_mapping, content) if part.get("type") == "text"]
        content = "".join(text for part in parts if isinstance(text := part.get("content", part.get("text")), str))
    return content if isinstance(content, str) and content.strip() else None


def _list(value: object) -> list[object]:
    parsed = _parsed(value)
    return parsed if isinstance(parsed, list) else []


def _mapping(value: object) -> Attributes:
    parsed = _parsed(value)
    return parsed if isinstance(parsed, dict) else {}


def _parsed(value: object) -> object:
    """Read a structure that an SDK sent as JSON text. One that its limit on attributes cut short is absent."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None


def _time(nanoseconds: int) -> str | None:
    return (_EPOCH + timedelta(microseconds=nanoseconds // 1000)).isoformat() if nanoseconds else None
