"""Posts to a provider, and sorts its failures into those that may clear and those that will not.

A provider's error text can quote the key or the prompt. It is searched here, and never passed on.
"""

import re
import threading
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import httpx

from hitrate.domain import limits
from hitrate.domain.errors import JudgeFailed, JudgeUnavailable, TooLarge
from hitrate.domain.retry_after import retry_after_seconds
from hitrate.judges.chat import LIMIT_NAMES, BadReply, ParameterRefused, Transient
from hitrate.judges.deadline_client import DeadlineClient, ReplyTooLarge

_PAST_CONTEXT = re.compile(
    r"context[ _](length|size|window)|(prompt|input) is too long|maximum (model length|number of tokens)"
    r"|string_above_max_length|request too large for"
)
_LIMIT_TOO_HIGH = re.compile(
    r"max_(completion_|new_)?tokens.{0,60}(too large|greater than|less than|at most|exceed|range|<=|> \d)"
)
_QUOTA_SPENT = re.compile(
    r"insufficient_quota|billing_hard_limit|credit balance|enforced_spend_limit_reached"
    r"|reached your (specified )?(workspace )?api usage limits"
)
_WRONG_KEY = re.compile(r"api key (not valid|expired)|pass a valid api key")
_NO_HOST_FOR_PARAMETERS = re.compile(r"no endpoints found that can handle the requested parameters")
_RETRY_DELAY = re.compile(r"(\d{1,9}(?:\.\d+)?)s")
_REPLY_LIMIT_REACHED = re.compile(r"output limit was reached")
_REFUSALS = (400, 403, 422)
_ERROR_CODE = re.compile(r"[a-z]+(_[a-z]+){0,5}")
_SCHEMA_WORDS = r"response_format|output_config|json_schema|output format|structured output"
_SPELLINGS = {"logprobs": r"log[ _]?prob", "response_format": _SCHEMA_WORDS, "output_config": _SCHEMA_WORDS}


class ReplyLimitReached(BadReply):
    """The model spent the whole limit on thinking, and the provider reports that as an error."""


@dataclass(frozen=True, slots=True)
class Connection:
    """How to reach one judge's provider."""

    judge: str
    url: str
    key: str | None = field(repr=False)
    needs_key: bool
    headers: Mapping[str, str] = field(repr=False)
    """From the settings. They replace any of ours with the same name."""
    unset_variables: Sequence[str]
    """The variables that should hold a header, and are empty."""
    is_vendor: bool
    """Whether the URL is the provider's own, which never cuts a prompt."""
    timeout_seconds: float
    slots: threading.Semaphore
    """Shared by every judge on the same host."""
    transport: httpx.AsyncBaseTransport | None = None


class Endpoint:
    def __init__(self, connection: Connection, path: str, headers: dict[str, str]) -> None:
        base = httpx.URL(connection.url)
        self._connection = connection
        self._url = base.copy_with(path=base.path.rstrip("/") + path)
        self._host = base.netloc.decode()
        self._headers = httpx.Headers(headers)
        self._headers.update(connection.headers)
        self._accepted: set[str] = set()
        self._client: DeadlineClient | None = None
        self._lock = threading.Lock()

    def check(self) -> None:
        if unset := self._connection.unset_variables:
            raise JudgeUnavailable(
                f"{self._connection.judge} needs the variable {unset[0]}, which its headers_env names. Set it."
            )
        if self._connection.needs_key and not self._connection.key:
            raise JudgeUnavailable(
                f"{self._connection.judge} needs a key for {self._host}. Set HITRATE_JUDGE_API_KEY if it is "
                "the judge in HITRATE_JUDGE, or else the variable that api_key_env names in its table in "
                "hitrate.toml. For a server of your own, set HITRATE_JUDGE_URL."
            )

    def post(self, body: dict[str, Any], optional: Collection[str]) -> object:
        """Post a body and return the JSON reply.

        Raises `ParameterRefused` if the provider objects to one of `optional`.
        """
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
                return self._open().post(self._url, body)
        except CancelledError:
            raise JudgeFailed(f"{self._connection.judge} was closed before it answered. Send it again.") from None
        except ReplyTooLarge:
            raise JudgeFailed(
                f"{self._connection.judge} got a reply from {self._host} that is past the limit of "
                f"{limits.PROVIDER_REPLY_BYTES // limits.MIB} MiB. Check the judge's URL and its extra_body."
            ) from None
        except (TimeoutError, httpx.TimeoutException):
            raise Transient(f"the request to {self._host} timed out") from None
        except httpx.HTTPError as error:
            raise Transient(f"{self._host} could not be reached ({type(error).__name__})") from None

    def _open(self) -> DeadlineClient:
        # Not in the constructor, since loading certificates would slow every command's start.
        with self._lock:
            if self._client is None:
                connection = self._connection
                self._client = DeadlineClient(self._headers, connection.timeout_seconds, connection.transport)
            return self._client

    def _failure(self, response: httpx.Response, body: dict[str, Any], optional: list[str]) -> Exception:
        judge, status = self._connection.judge, response.status_code
        error = _error_object(response)
        said = str(error.get("message") or response.text).lower()
        codes = [code for code in (error.get("code"), error.get("type")) if isinstance(code, str)]
        clues = " ".join([said, *codes, str(error.get("details", ""))])
        sent = [value for value in (self._connection.key, *self._connection.headers.values()) if value]
        shown = [code for code in codes if _ERROR_CODE.fullmatch(code) and not any(value in code for value in sent)]
        answered = f"{self._host} answered HTTP {status}" + (f" ({shown[0]})" if shown else "")

        if status == 402 or _QUOTA_SPENT.search(clues):
            return JudgeUnavailable(
                f"{judge} has spent its quota: {answered}. Add credit to the account, or raise its spend limit."
            )
        if status in (400, 401, 403) and "anthropic-workspace-id" in said:
            return JudgeUnavailable(
                f"{judge} was denied access: {answered}. Its key needs a valid anthropic-workspace-id. "
                "Set that in the headers of its table in hitrate.toml."
            )
        denied = JudgeUnavailable(f"{judge} was denied access: {answered}. Check its API key.")
        if status == 400 and _WRONG_KEY.search(said):
            return denied
        if status == 413 or _PAST_CONTEXT.search(clues) or (status in _REFUSALS and _LIMIT_TOO_HIGH.search(said)):
            return TooLarge(
                f"The task and options are past the context or size limit of {judge}: {answered}. "
                "Shorten them, or use a judge with a longer context."
            )
        if _REPLY_LIMIT_REACHED.search(said):
            return ReplyLimitReached("the reply was cut off")
        if "logprobs" in optional and _NO_HOST_FOR_PARAMETERS.search(said):
            return ParameterRefused("logprobs")
        if status in _REFUSALS:
            complaint = f"{said} {error.get('param')}"
            named = (name for name in optional if re.search(_SPELLINGS.get(name, name), complaint))
            if refused := next(named, None) or self._find_refused(body, optional):
                return ParameterRefused(refused)
        if status in (408, 409, 425, 429) or (status >= 500 and status != 501):
            return Transient(answered, retry_after_seconds(response.headers) or _retry_delay_seconds(error))
        if status in (401, 403):
            return denied
        if status in (404, 405) or status < 400:
            return JudgeUnavailable(
                f"{judge} was not found: {answered}. Check the model's name, and the URL, which usually ends in /v1."
            )
        return JudgeFailed(f"{judge} refused the request: {answered}. Check the model's name and settings.")

    def _find_refused(self, body: dict[str, Any], optional: list[str]) -> str | None:
        """Find the parameter behind a refusal that names none, by sending the request again without it."""
        suspects = [name for name in optional if name not in self._accepted and name not in LIMIT_NAMES]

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


def _retry_delay_seconds(error: dict[str, Any]) -> float | None:
    """The wait in the `RetryInfo` among the details of Google's errors, which is written like "34s"."""
    details = error.get("details")
    for detail in details if isinstance(details, list) else ():
        if isinstance(detail, dict) and (delay := _RETRY_DELAY.fullmatch(str(detail.get("retryDelay")))):
            return float(delay[1])
    return None
