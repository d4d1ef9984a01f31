"""Gives each request an id, a line in the log and a place in the metrics."""

import logging
import random
import re
import time
from functools import cache

from opentelemetry.trace import get_current_span
from prometheus_client import Counter, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hitrate.doors.logs import request_id

log = logging.getLogger("hitrate.requests")

REQUEST_SECONDS = Histogram(
    "hitrate_request_seconds",
    "Time to answer an HTTP request.",
    ["method", "route", "status"],
    buckets=(0.005, 0.025, 0.1, 0.5, 2.5, 10, 60),
    registry=None,
)
OTLP_RECORDS = Counter(
    "hitrate_otlp_records",
    "Spans and log records received by OTLP: taken, passed_over or rejected.",
    ["kind", "result"],
    registry=None,
)
PROCESS_METRICS = (REQUEST_SECONDS, OTLP_RECORDS)
_METHODS = {"GET", "HEAD", "POST", "PUT", "DELETE"}
_FIT_FOR_A_LOG = re.compile(rb"[\w.:-]{1,100}")
# nginx's status for a client that left before the answer.
_CLIENT_LEFT = 499


@cache
def _timer(method: str, route: str, status: int) -> Histogram:
    return REQUEST_SECONDS.labels(method, route, status)


class Monitoring:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if scope["query_string"]:
            # FastAPI puts the query on its span, and a filter may hold users' text.
            get_current_span().set_attribute("url.query", "REDACTED")
        sent = dict(scope["headers"]).get(b"x-request-id")
        own_id = sent.decode() if sent and _FIT_FOR_A_LOG.fullmatch(sent) else random.randbytes(8).hex()
        started, status = time.perf_counter(), _CLIENT_LEFT

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", own_id.encode())]
            await send(message)

        outer = request_id.set(own_id)
        try:
            await self._app(scope, receive, send_with_id)
        finally:
            _observe(scope, status, time.perf_counter() - started)
            request_id.reset(outer)


def _observe(scope: Scope, status: int, seconds: float) -> None:
    # The route's pattern, never the path: callers must not be able to add labels, or text to the log.
    route = getattr(scope.get("route"), "path", "unrouted")
    method = scope["method"] if scope["method"] in _METHODS else "other"
    _timer(method, route, status).observe(seconds)
    level = logging.DEBUG if route == "/healthz" and status == 200 else logging.INFO
    if log.isEnabledFor(level):
        fields = {"method": method, "route": route, "status": status, "duration_ms": round(seconds * 1000, 1)}
        if caller := scope.get("hitrate.caller"):
            fields |= {"project": caller.project, "token_name": caller.name}
        log.log(level, "request", extra={"fields": fields})
