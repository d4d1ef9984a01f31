"""The two clients. They differ only in how they run a flow."""

import asyncio
import functools
import os
import re
import time
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

import httpx

from hitrate_client import _calls
from hitrate_client._wire import Flow, Patience, Reply, Send

P = ParamSpec("P")
T = TypeVar("T")
Http = TypeVar("Http")


class _Configured(Generic[Http]):
    _http_class: Callable[..., Http]

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        retries: int = 5,
        timeout_seconds: float = 60,
        max_wait_seconds: float = 600,
        **httpx_options: Any,
    ) -> None:
        """`url` and `token` default to HITRATE_URL and HITRATE_TOKEN. Other options, such as `verify`, are httpx's.

        `timeout_seconds` is for one request, and must outlast the 45 for which the server holds a
        running decision. `max_wait_seconds` is how long `decide` follows one.
        """
        url = (os.environ.get("HITRATE_URL", "") if url is None else url).strip() or "http://localhost:8000"
        if not re.match(r"https?://[^@/]+(/|$)", url, re.IGNORECASE):
            raise ValueError("The url (HITRATE_URL) must look like http://localhost:8000.")
        token = (os.environ.get("HITRATE_TOKEN", "") if token is None else token).strip()
        if not re.fullmatch("[ -~]+", token):
            raise ValueError("Pass token or set HITRATE_TOKEN, in printable ASCII. `hitrate token create` makes one.")
        self._patience = Patience(retries, max_wait_seconds)
        headers = httpx.Headers(httpx_options.pop("headers", None))
        headers["authorization"] = f"Bearer {token}"
        self._http = self._http_class(base_url=url, headers=headers, timeout=timeout_seconds, **httpx_options)


def blocking(start: Callable[Concatenate[Patience, P], Flow[T]]) -> Callable[Concatenate["Client", P], T]:
    @functools.wraps(start)
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        flow, reply = start(self._patience, *args, **kwargs), None
        try:
            while True:
                reply = self._perform(flow.send(reply))
        except StopIteration as end:
            result: T = end.value
            return result

    return method


def _awaitable(
    start: Callable[Concatenate[Patience, P], Flow[T]],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    @functools.wraps(start)
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        flow, reply = start(self._patience, *args, **kwargs), None
        try:
            while True:
                reply = await self._perform(flow.send(reply))
        except StopIteration as end:
            result: T = end.value
            return result

    return method


class Client(_Configured[httpx.Client]):
    """A client of one hitrate server. Threads may share it."""

    decide = blocking(_calls.decide)
    answer = blocking(_calls.answer)
    record = blocking(_calls.record)
    record_reply = blocking(_calls.record_reply)
    record_many = blocking(_calls.record_many)
    get_result = blocking(_calls.get_result)
    list_decisions = blocking(_calls.list_decisions)
    report_action = blocking(_calls.report_action)
    report_actions = blocking(_calls.report_actions)
    report_outcome = blocking(_calls.report_outcome)
    report_outcomes = blocking(_calls.report_outcomes)
    report_outcomes_csv = blocking(_calls.report_outcomes_csv)
    list_held_outcomes = blocking(_calls.list_held_outcomes)
    report_grade = blocking(_calls.report_grade)
    report_grades = blocking(_calls.report_grades)
    list_queue = blocking(_calls.list_queue)
    regrade = blocking(_calls.regrade)
    summarise_regrades = blocking(_calls.summarise_regrades)
    bin_table = blocking(_calls.bin_table)
    report = blocking(_calls.report)
    check = blocking(_calls.check)
    list_alerts = blocking(_calls.list_alerts)
    get_policy = blocking(_calls.get_policy)
    set_policy = blocking(_calls.set_policy)
    list_specs = blocking(_calls.list_specs)
    declare_spec = blocking(_calls.declare_spec)
    erase = blocking(_calls.erase)

    _http_class = httpx.Client

    def _perform(self, step: Send | float) -> Reply | None:
        if not isinstance(step, Send):
            time.sleep(step)
            return None
        try:
            return self._http.send(step.request(self._http))
        except httpx.RequestError as error:
            return error

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Configured[httpx.AsyncClient]):
    """`Client` for asyncio."""

    decide = _awaitable(_calls.decide)
    answer = _awaitable(_calls.answer)
    record = _awaitable(_calls.record)
    record_reply = _awaitable(_calls.record_reply)
    record_many = _awaitable(_calls.record_many)
    get_result = _awaitable(_calls.get_result)
    list_decisions = _awaitable(_calls.list_decisions)
    report_action = _awaitable(_calls.report_action)
    report_actions = _awaitable(_calls.report_actions)
    report_outcome = _awaitable(_calls.report_outcome)
    report_outcomes = _awaitable(_calls.report_outcomes)
    report_outcomes_csv = _awaitable(_calls.report_outcomes_csv)
    list_held_outcomes = _awaitable(_calls.list_held_outcomes)
    report_grade = _awaitable(_calls.report_grade)
    report_grades = _awaitable(_calls.report_grades)
    list_queue = _awaitable(_calls.list_queue)
    regrade = _awaitable(_calls.regrade)
    summarise_regrades = _awaitable(_calls.summarise_regrades)
    bin_table = _awaitable(_calls.bin_table)
    report = _awaitable(_calls.report)
    check = _awaitable(_calls.check)
    list_alerts = _awaitable(_calls.list_alerts)
    get_policy = _awaitable(_calls.get_policy)
    set_policy = _awaitable(_calls.set_policy)
    list_specs = _awaitable(_calls.list_specs)
    declare_spec = _awaitable(_calls.declare_spec)
    erase = _awaitable(_calls.erase)

    _http_class = httpx.AsyncClient

    async def _perform(self, step: Send | float) -> Reply | None:
        if not isinstance(step, Send):
            await asyncio.sleep(step)
            return None
        try:
            return await self._http.send(step.request(self._http))
        except httpx.RequestError as error:
            return error

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
