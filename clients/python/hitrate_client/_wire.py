"""One call to the server, with its retries.

Nothing here does I/O. A flow is a generator that yields what it needs next, a `Send` or a pause in
seconds, so that the sync and the async client can run the same one.
"""

import json
import random
import time
from collections.abc import Generator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from email.utils import mktime_tz, parsedate_tz
from typing import Any, TypeAlias, TypeVar

import httpx

from hitrate_client._errors import HitrateError
from hitrate_client._frames import from_array, is_absent
from hitrate_client._tracing import trace_headers

T = TypeVar("T")

_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_BACKOFF_SECONDS = 8
_LONGEST_RETRY_AFTER_SECONDS = 120
PASSING_STATUSES = (408, 429, 502, 503, 504)


@dataclass(frozen=True, slots=True)
class Send:
    method: str
    path: str
    query: Mapping[str, Any] | None = None
    body: bytes | None = None
    content_type: str = "application/json"

    def request(self, http: httpx.Client | httpx.AsyncClient) -> httpx.Request:
        query = {
            name: _plain(value) if isinstance(value, date) or hasattr(value, "dtype") else value
            for name, value in (self.query or {}).items()
            if value is not None
        }
        headers = trace_headers() | ({} if self.body is None else {"content-type": self.content_type})
        return http.build_request(self.method, self.path, params=query, content=self.body, headers=headers)


Reply: TypeAlias = httpx.Response | httpx.RequestError
Flow: TypeAlias = Generator[Send | float, Any, T]


@dataclass(frozen=True, slots=True)
class Patience:
    retries: int
    max_wait_seconds: float


def encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), default=_plain).encode()


def _plain(value: object) -> Any:
    if is_absent(value):
        raise ValueError("NaN, NaT and NA stand for absent only as a field of a decision, an action or an outcome.")
    if (converted := from_array(value)) is not value:
        return _plain(converted) if isinstance(converted, date | timedelta) else converted
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, timedelta):
        return f"{value.total_seconds():f}s"
    if not isinstance(value, date):
        raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
    if isinstance(value, datetime) and value.utcoffset() is None:
        raise ValueError("A datetime with no time zone is ambiguous. Give it one, as in datetime.now(UTC).")
    return value.isoformat()


def call(patience: Patience, send: Send) -> Flow[Any]:
    """The reply's JSON. A batch with rejected items is a reply too."""
    attempt = 0
    while True:
        reply: Reply = yield send
        body = _json_of(reply)
        if isinstance(reply, httpx.Response) and body and (reply.is_success or "results" in body):
            return body
        pause = _pause(reply, attempt, from_hitrate=_problem_of(body) is not None)
        if pause is None or attempt >= patience.retries:
            raise _error_of(reply, body) from (reply if isinstance(reply, Exception) else None)
        yield pause
        attempt += 1


def _json_of(reply: Reply) -> dict[str, Any]:
    try:
        body = reply.json() if isinstance(reply, httpx.Response) else None
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _problem_of(body: dict[str, Any]) -> dict[str, Any] | None:
    problem = body.get("error")
    return problem if isinstance(problem, dict) and {"code", "message"} <= problem.keys() else None


def _pause(reply: Reply, attempt: int, *, from_hitrate: bool) -> float | None:
    """How long to wait before trying again, or `None` if that would not help."""
    backoff = min(_FIRST_PAUSE_SECONDS * 2.0**attempt, _LONGEST_BACKOFF_SECONDS) * random.uniform(0.5, 1)
    if isinstance(reply, httpx.RequestError):
        return backoff
    if reply.status_code not in PASSING_STATUSES:
        return None
    asked = _retry_after(reply.headers.get("retry-after", ""))
    if asked is None:
        # hitrate sends Retry-After whenever waiting helps. A failed judge was retried there already.
        return None if from_hitrate else backoff
    return max(asked, backoff) if asked <= _LONGEST_RETRY_AFTER_SECONDS else None


def _retry_after(header: str) -> float | None:
    if header.isdecimal():
        return float(header)
    moment = parsedate_tz(header)
    return None if moment is None else mktime_tz(moment) - time.time()


def _error_of(reply: Reply, body: dict[str, Any]) -> HitrateError:
    if isinstance(reply, httpx.RequestError):
        host = reply.request.url.netloc.decode()
        return HitrateError("unreachable", f"No answer from {host} ({reply!r}). Is hitrate running at HITRATE_URL?")
    if problem := _problem_of(body):
        return HitrateError(problem["code"], problem["message"], reply.status_code, body.get("job_id"))
    message = f"The reply (HTTP {reply.status_code}) is not hitrate's. Check HITRATE_URL, and any proxy on the way."
    return HitrateError("bad_response", message, reply.status_code)
