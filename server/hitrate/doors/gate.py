"""What every HTTP request passes first: the host check, the token, and the limits on its size."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable

from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.domain.errors import HitrateError, Internal, Invalid, Overloaded, TooLarge, Unauthorized
from hitrate.doors.errors import error_response
from hitrate.doors.hosts import check_host_and_origin
from hitrate.ledger.context import Ledger
from hitrate.ledger.tokens import authenticate, remembered_caller

log = logging.getLogger(__name__)

# Everything else is a page, which may be signed in to with a cookie instead, and checks that itself.
_BEARER_ONLY = ("/mcp", "/v1", "/metrics", "/openapi.json")
_FORM_BYTES = limits.MIB
_REQUESTS_AT_ONCE = 2_000
_BYTES_AT_ONCE = 4 * limits.HTTP_REQUEST_BYTES


def is_page(path: str) -> bool:
    return not path.startswith((*_BEARER_ONLY, "/healthz"))


def ledger_of(request: HTTPConnection) -> Ledger:
    ledger: Ledger = request.scope["hitrate.ledger"]
    return ledger


def caller_of(request: HTTPConnection) -> Caller:
    caller: Caller | None = request.scope.get("hitrate.caller")
    if caller is None:
        raise Unauthorized
    return caller


def _refuse_repeats(parameters: QueryParams) -> None:
    """Only the last value would count, and the answer would pass for one about them all."""
    for name, count in Counter(name for name, _ in parameters.multi_items()).items():
        if count > 1:
            raise Invalid(f"{name[: limits.NAME_CHARACTERS]!r} is in the URL {count} times, and takes one value.")


class Gate:
    def __init__(self, app: ASGIApp, ledger: Ledger, error_page: Callable[[Scope, HitrateError], Response]) -> None:
        self._app, self._ledger, self._error_page = app, ledger, error_page
        self._requests = self._bytes = 0
        self._lookups: dict[str, asyncio.Task[Caller]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        scope["hitrate.ledger"] = self._ledger
        path: str = scope["path"]
        limit = limits.HTTP_REQUEST_BYTES if path.startswith("/v1/") else _FORM_BYTES
        limit = limits.MCP_REQUEST_BYTES if path == "/mcp" else limit
        received, answered = 0, False

        async def counted_receive() -> Message:
            nonlocal received
            message = await receive()
            size = len(message.get("body", b""))
            received += size
            self._bytes += size
            self._check_size(received, limit, 0)
            return message

        async def watched_send(message: Message) -> None:
            nonlocal answered
            answered = True
            await send(message)

        self._requests += 1
        try:
            if path != "/healthz":
                await self._admit(scope, limit)
            await self._app(scope, counted_receive, watched_send)
        except ClientDisconnect:
            pass
        except Exception as error:
            if answered:
                raise
            if not isinstance(error, HitrateError):
                log.exception("A request failed")
                error = Internal()
            response = self._error_page(scope, error) if is_page(path) else error_response(error)
            await response(scope, receive, send)
        finally:
            self._requests -= 1
            self._bytes -= received

    async def _admit(self, scope: Scope, limit: int) -> None:
        headers: dict[bytes, bytes] = dict(scope["headers"])
        origin = headers.get(b"origin")
        check_host_and_origin(
            headers.get(b"host", b"").decode("latin-1"),
            None if origin is None else origin.decode("latin-1"),
            self._ledger.settings.allowed_hosts,
        )
        if self._requests > _REQUESTS_AT_ONCE:
            raise Overloaded("The server has as many requests open as it can take.")
        kind, _, secret = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        if kind.lower() == "bearer":
            scope["hitrate.caller"] = await self._identify(secret.strip())
        elif scope["path"].startswith(_BEARER_ONLY):
            raise Unauthorized
        if b"&" in scope["query_string"] and scope["path"].startswith("/v1/"):
            _refuse_repeats(QueryParams(scope["query_string"]))
        declared = int(headers.get(b"content-length", 0))
        self._check_size(declared, limit, declared)

    async def _identify(self, secret: str) -> Caller:
        """Requests share one look at the database. It counts for a latecomer only while it is still believed."""
        if caller := remembered_caller(self._ledger, secret):
            return caller
        if under_way := self._lookups.get(secret):
            await asyncio.shield(under_way)
            return remembered_caller(self._ledger, secret) or await self._look_up(secret)
        lookup = self._lookups[secret] = asyncio.create_task(self._look_up(secret))
        lookup.add_done_callback(lambda _: self._lookups.pop(secret))
        return await asyncio.shield(lookup)

    async def _look_up(self, secret: str) -> Caller:
        return await asyncio.to_thread(authenticate, self._ledger, secret)

    def _check_size(self, size: int, limit: int, to_come: int) -> None:
        if size > limit:
            raise TooLarge(f"The request is past the limit of {limit // limits.MIB} MiB. Send it in parts.")
        if size > limits.MIB and self._bytes + to_come > _BYTES_AT_ONCE:
            raise Overloaded("The server is busy with other large requests.")
