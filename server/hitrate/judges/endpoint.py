"""Posts to a provider, and sorts its failures into those that may clear and those that will not.

A provider's error text can quote the key or the prompt. It is searched here, and never passed on.
"""

import math
import re
import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from hitrate.domain.errors import JudgeFailed, JudgeUnavailable, TooLarge
from hitrate.judges.chat import BadReply, Transient

_PAST_CONTEXT = re.compile(
    r"context[ _](length|size|window)|(prompt|input) is too long|maximum (model length|number of tokens)"
    r"|string_above_max_length|request too large for"
)
_QUOTA_SPENT = re.compile(r"insufficient_quota|billing_hard_limit|credit balance")
_OUT_OF_ROOM = re.compile(r"output limit was reached")
_REFUSALS = (400, 403, 422)
_ERROR_CODE = re.compile(r"[a-z]+(_[a-z]+){0,5}")
_SCHEMA_WORDS = r"response_format|output_config|json_schema|output format|structured output"
_SPELLINGS = {"logprobs": r"log[ _]?prob", "response_format": _SCHEMA_WORDS, "output_config": _SCHEMA_WORDS}
_CONNECT_SECONDS = 10


class ParameterRefused(Exception):
    def __init__(self, parameter: str) -> None:
        self.parameter = parameter


class OutOfRoom(BadReply):
    """The model spent the whole limit on thinking, and the provider reports that as an error."""


@dataclass(frozen=True, slots=True)
class Connection:
    """How to reach one judge's provider."""

    judge: str
    url: str
    key: str | None = field(repr=False)
    needs_key: bool
    is_vendor: bool
    """Whether the URL is the provider's own, which never cuts a prompt."""
    timeout_seconds: float
    slots: threading.Semaphore
    """Shared by every judge on the same host."""
    transport: httpx.BaseTransport | None = None


class Endpoint:
    def __init__(self, connection: Connection, path: str, headers: dict[str, str]) -> None:
        base = httpx.URL(connection.url)
        self._connection = connection
        self._url = base.copy_with(path=base.path.rstrip("/") + path)
        self._host = base.netloc.decode()
        self._headers = headers
        self._accepted: set[str] = set()
        self._client: httpx.Client | None = None
        self._lock = threading.Lock()

    def check(self) -> None:
        if self._connection.needs_key and not self._connection.key:
            raise JudgeUnavailable(
                f"{self._connection.judge} needs a key for {self._host}. Set HITRATE_JUDGE_API_KEY if it is "
                "the judge in HITRATE_JUDGE, or else the variable that api_key_env names in its table in "
                "hitrate.toml. For a server of your own, set HITRATE_JUDGE_URL."
            )

    def post(self, body: dict[str, Any], optional: Collection[str]) -> object:
        """The JSON reply. Raises `ParameterRefused` if the provider objects to one of `optional`."""
        response = self._send(body)
        if not response.is_success:
            raise self._failure(response, body, [name for name in optional if name in body])
        self._accepted.update(body)
        try:
            return response.json()
        except (ValueError, RecursionError):
            raise BadReply(f"{self._host} did not answer in JSON. Check the judge's URL") from None

    def close(self) -> None:
        with self._lock:
            if self._client:
                self._client.close()
            self._client = None

    def _send(self, body: dict[str, Any]) -> httpx.Response:
        try:
            with self._connection.slots:
                return self._open().post(self._url, json=body)
        except httpx.TimeoutException:
            raise Transient(f"the request to {self._host} timed out") from None
        except httpx.HTTPError as error:
            raise Transient(f"{self._host} could not be reached ({type(error).__name__})") from None

    def _open(self) -> httpx.Client:
        # Not in the constructor, since loading certificates would slow every command's start.
        with self._lock:
            if self._client is None:
                seconds = self._connection.timeout_seconds
                self._client = httpx.Client(
                    headers=self._headers,
                    timeout=httpx.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
                    limits=httpx.Limits(max_connections=None),
                    transport=self._connection.transport,
                )
            return self._client

    def _failure(self, response: httpx.Response, body: dict[str, Any], optional: list[str]) -> Exception:
        judge, status = self._connection.judge, response.status_code
        error = _error_object(response)
        said = str(error.get("message") or response.text).lower()
        codes = [code for code in (error.get("code"), error.get("type")) if isinstance(code, str)]
        clues = " ".join([said, *codes])
        key = self._connection.key
        shown = [code for code in codes if _ERROR_CODE.fullmatch(code) and not (key and key in code)]
        answered = f"{self._host} answered HTTP {status}" + (f" ({shown[0]})" if shown else "")

        if status == 402 or _QUOTA_SPENT.search(clues):
            return JudgeUnavailable(f"{judge} has spent its quota: {answered}. Add credit to the account.")
        if status == 413 or _PAST_CONTEXT.search(clues):
            return TooLarge(
                f"The task and options are past the context or size limit of {judge}: {answered}. "
                "Shorten them, or use a judge with a longer context."
            )
        if _OUT_OF_ROOM.search(said):
            return OutOfRoom("the reply was cut off")
        if status in _REFUSALS:
            complaint = f"{said} {error.get('param')}"
            named = (name for name in optional if re.search(_SPELLINGS.get(name, name), complaint))
            if refused := next(named, None) or self._find_refused(body, optional):
                return ParameterRefused(refused)
        if status in (408, 409, 425, 429) or (status >= 500 and status != 501):
            return Transient(answered, _retry_after_seconds(response.headers))
        if status in (401, 403):
            return JudgeUnavailable(f"{judge} was denied access: {answered}. Check its API key.")
        if status in (404, 405) or status < 400:
            return JudgeUnavailable(
                f"{judge} was not found: {answered}. Check the model's name, and the URL, which usually ends in /v1."
            )
        return JudgeFailed(f"{judge} refused the request: {answered}. Check the model's name and settings.")

    def _find_refused(self, body: dict[str, Any], optional: list[str]) -> str | None:
        """For a refusal that names nothing: a parameter that fails where the same request without it succeeds."""
        suspects = [name for name in optional if name not in self._accepted and not name.startswith("max_")]

        def send_without(names: Collection[str]) -> httpx.Response:
            # top_logprobs goes with logprobs.
            return self._send({name: value for name, value in body.items() if name.removeprefix("top_") not in names})

        if not suspects or not send_without(suspects).is_success:
            return None
        return next((name for name in suspects if send_without(set(suspects) - {name}).status_code in _REFUSALS), None)


def _error_object(response: httpx.Response) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        match response.json():
            case {"error": dict(error)} | [{"error": dict(error)}] | dict(error):
                return error
    return {}


def _retry_after_seconds(headers: httpx.Headers) -> float | None:
    """`Retry-After` is a number of seconds or a date."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value)) if math.isfinite(float(value)) else None
    with suppress(ValueError, TypeError, OverflowError):
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    return None
