"""OTLP over HTTP. Its bodies are OpenTelemetry's own, so the OpenAPI document leaves these routes out."""

import asyncio
from collections.abc import Mapping

from fastapi import APIRouter, Request, Response
from starlette.datastructures import Headers
from starlette.types import Scope

from hitrate.domain.errors import HitrateError, Invalid
from hitrate.doors.api.bodies import check_values
from hitrate.doors.errors import TooSlow, error_headers, status_of
from hitrate.doors.gate import caller_of, ledger_of
from hitrate.doors.monitoring import OTLP_RECORDS
from hitrate.telemetry import conventions, otlp
from hitrate.telemetry.models import Export
from hitrate.telemetry.receive import receive_export

router = APIRouter(prefix="/v1", include_in_schema=False)
_JSON, _PROTOBUF = "application/json", "application/x-protobuf"


def is_export(scope: Scope) -> bool:
    """Tell whether a request is OTLP's. It gets no span, which a Collector would send back here, without end."""
    return str(scope.get("path")).rstrip("/").endswith(("/v1/traces", "/v1/logs"))


def export_refusal(scope: Scope, error: HitrateError) -> Response:
    """Return an error as OTLP's `Status`, under the HTTP status that OTLP gives its kind."""
    # An exporter drops what gets 408, and sends again what gets 503.
    status = 400 if isinstance(error, Invalid) else 503 if isinstance(error, TooSlow) else status_of(error)
    return export_failure(scope, status, error.message, error_headers(error))


def export_failure(scope: Scope, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """Return OTLP's `Status`, in the request's own encoding."""
    as_json = _media_type(scope) != _PROTOBUF
    return Response(otlp.encode_failure(message, as_json=as_json), status, headers, _JSON if as_json else _PROTOBUF)


@router.post("/traces")
async def export_traces(request: Request) -> Response:
    """Store GenAI spans as decisions. Scope: `decide`, and `outcomes` for their evaluations."""
    return await _export(request, "traces")


@router.post("/logs")
async def export_logs(request: Request) -> Response:
    """Store evaluations as grades, and give decisions their content. Scopes: `outcomes` and `decide`."""
    return await _export(request, "logs")


def _media_type(scope: Scope) -> str:
    return Headers(scope=scope).get("content-type", "").partition(";")[0].strip().lower()


async def _export(request: Request, kind: otlp.Kind) -> Response:
    media_type = _media_type(request.scope)
    encoding = request.headers.get("content-encoding", "identity").lower()
    if media_type not in (_JSON, _PROTOBUF) or encoding not in ("identity", "gzip"):
        return export_failure(request.scope, 415, f"Send {_PROTOBUF} or {_JSON}, plain or in gzip.")
    caller, as_json = caller_of(request), media_type == _JSON
    caller.require("decide", "outcomes")
    export = await asyncio.to_thread(_read, kind, await request.body(), encoding == "gzip", as_json)
    result = await receive_export(ledger_of(request), caller, export)
    for name in ("taken", "passed_over", "rejected"):
        OTLP_RECORDS.labels(kind, name).inc(getattr(result, name))
    return Response(otlp.encode_result(kind, result, as_json=as_json), media_type=media_type)


def _read(kind: otlp.Kind, body: bytes, gzipped: bool, as_json: bool) -> Export:
    body = otlp.unpacked(body, gzipped=gzipped)
    if as_json:
        check_values(body)
    message = otlp.decode(kind, body, as_json=as_json)
    return conventions.read_traces(message) if kind == "traces" else conventions.read_logs(message)
