"""OTLP over HTTP. Its bodies are OpenTelemetry's own, so the OpenAPI document leaves these routes out."""

import asyncio

from fastapi import APIRouter, Request, Response
from starlette.types import Scope

from hitrate.domain.errors import HitrateError, Invalid
from hitrate.doors.api.bodies import check_values
from hitrate.doors.errors import error_headers, status_of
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


@router.post("/traces")
async def export_traces(request: Request) -> Response:
    """Store GenAI spans as decisions. Scope: `decide`, and `outcomes` for their evaluations."""
    return await _export(request, "traces")


@router.post("/logs")
async def export_logs(request: Request) -> Response:
    """Store evaluations as grades, and give decisions their content. Scopes: `outcomes` and `decide`."""
    return await _export(request, "logs")


async def _export(request: Request, kind: otlp.Kind) -> Response:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    encoding = request.headers.get("content-encoding", "identity").lower()
    as_json = media_type != _PROTOBUF
    reply_type = _JSON if as_json else _PROTOBUF
    if media_type not in (_JSON, _PROTOBUF) or encoding not in ("identity", "gzip"):
        message = f"Send {_PROTOBUF} or {_JSON}, plain or in gzip."
        return Response(otlp.encode_failure(message, as_json=as_json), 415, media_type=reply_type)
    try:
        caller = caller_of(request)
        caller.require("decide", "outcomes")
        export = await asyncio.to_thread(_read, kind, await request.body(), encoding == "gzip", as_json)
        result = await receive_export(ledger_of(request), caller, export)
    except HitrateError as error:
        status = 400 if isinstance(error, Invalid) else status_of(error)
        return Response(otlp.encode_failure(error.message, as_json=as_json), status, error_headers(error), reply_type)
    for name in ("taken", "passed_over", "rejected"):
        OTLP_RECORDS.labels(kind, name).inc(getattr(result, name))
    return Response(otlp.encode_result(kind, result, as_json=as_json), media_type=reply_type)


def _read(kind: otlp.Kind, body: bytes, gzipped: bool, as_json: bool) -> Export:
    body = otlp.unpacked(body, gzipped=gzipped)
    if as_json:
        check_values(body)
    message = otlp.decode(kind, body, as_json=as_json)
    return conventions.read_traces(message) if kind == "traces" else conventions.read_logs(message)
