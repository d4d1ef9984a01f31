"""OTLP's two encodings over HTTP: https://opentelemetry.io/docs/specs/otlp/."""

import base64
import gzip
import io
import json
import zlib
from collections.abc import Iterable
from typing import Any, Literal

from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as logs
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as traces
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue

from hitrate.domain import limits
from hitrate.domain.errors import Invalid, TooLarge
from hitrate.telemetry.models import ExportResult

Kind = Literal["traces", "logs"]
# Parsed, an empty span takes some 70 times the room of its protobuf.
EXPORT_BYTES = 16 * limits.MIB
_IDS = ("traceId", "spanId", "parentSpanId")


def unpacked(body: bytes, *, gzipped: bool) -> bytes:
    """Return a request's body without its compression, or raise `TooLarge` before it fills the memory."""
    if gzipped:
        try:
            with gzip.GzipFile(fileobj=io.BytesIO(body)) as file:
                body = file.read(EXPORT_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise Invalid("The body is not whole gzip, though Content-Encoding says so.") from None
    if len(body) > EXPORT_BYTES:
        raise TooLarge(f"The export is past the limit of {EXPORT_BYTES // limits.MIB} MiB. Send smaller batches.")
    return body


def decode(kind: Kind, body: bytes, *, as_json: bool) -> Any:
    """Parse an export request. The parsers' own messages are left out, since they quote the body."""
    message = traces.ExportTraceServiceRequest() if kind == "traces" else logs.ExportLogsServiceRequest()
    try:
        if not as_json:
            message.ParseFromString(body)
        elif isinstance(document := json.loads(body, object_hook=_with_base64_ids), dict):
            json_format.ParseDict(document, message, ignore_unknown_fields=True)
        else:
            raise Invalid("The body must be a JSON object.")
    except (DecodeError, json_format.ParseError, ValueError, TypeError, RecursionError):
        encoding = "JSON, with ids in hex" if as_json else "protobuf"
        raise Invalid(f"The body is not an {message.DESCRIPTOR.name} in {encoding}.") from None
    return message


def _with_base64_ids(fields: dict[str, Any]) -> dict[str, Any]:
    """OTLP writes ids in hex, where protobuf's JSON has base64."""
    return fields | {name: base64.b64encode(bytes.fromhex(fields[name])).decode() for name in _IDS if fields.get(name)}


def encode_result(kind: Kind, result: ExportResult, *, as_json: bool) -> bytes:
    """Build the reply to an export, which has `partial_success` only if something was rejected."""
    reply: Any = traces.ExportTraceServiceResponse() if kind == "traces" else logs.ExportLogsServiceResponse()
    if result.rejected:
        count = "rejected_spans" if kind == "traces" else "rejected_log_records"
        setattr(reply.partial_success, count, result.rejected)
        reply.partial_success.error_message = f"The first: {result.first_error}"
    return _encode(reply, as_json)


def encode_failure(message: str, *, as_json: bool) -> bytes:
    return _encode(Status(message=message), as_json)


def _encode(message: Message, as_json: bool) -> bytes:
    body: bytes = json_format.MessageToJson(message, indent=None).encode() if as_json else message.SerializeToString()
    return body


def attributes_of(pairs: Iterable[KeyValue]) -> dict[str, Any]:
    return {pair.key: value_of(pair.value) for pair in pairs}


def value_of(value: AnyValue) -> Any:
    """Return an attribute or a body as Python's own types."""
    match value.WhichOneof("value"):
        case "array_value":
            return [value_of(item) for item in value.array_value.values]
        case "kvlist_value":
            return attributes_of(value.kvlist_value.values)
        case "string_value" | "bool_value" | "int_value" | "double_value" as name:
            return getattr(value, name)
    return None
