"""What every HTTP request passes first: the host check, the token, and the limits on its size and time."""

import logging
from collections import Counter
from collections.abc import Callable

from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.domain.errors import HitrateError, Internal, Invalid, TooLarge, Unauthorized
from hitrate.doors.admission import Admission, OpenRequest
from hitrate.doors.host_check import check_host_and_origin
from hitrate.doors.identity import Identifier
from hitrate.ledger.context import Ledger

log = logging.getLogger(__name__)

# Everything else is a page, which may be signed in to with a cookie instead, and checks that itself.
_BEARER_ONLY = ("/mcp", "/v1", "/metrics", "/openapi.json")
_FORM_BYTES = limits.MIB
RESOURCE_METADATA = "/.well-known/oauth-protected-resource"


def is_page(path: str) -> bool:
    return not path.startswith((*_BEARER_ONLY, "/healthz", "/.well-known"))


def ledger_of(request: HTTPConnection) -> Ledger:
    ledger: Ledger = request.scope["hitrate.ledger"]
    return ledger


def caller_of(request: HTTPConnection) -> Caller:
    caller: Caller | None = request.scope.get("hitrate.caller")
    if caller is None:
        raise Unauthorized
    return caller


def _refuse_repeats(parameters: QueryParams) -> None:
    """Refuse a repeated parameter, since only its last value would count."""
    for name, count in Counter(name for name, _ in parameters.multi_items()).items():
        if count > 1:
            raise Invalid(f"{name[: limits.NAME_CHARACTERS]!r} is in the URL {count} times, and takes one value.")


class Gate:
    def __init__(self, app: ASGIApp, ledger: Ledger, refusal: Callable[[Scope, HitrateError], Response]) -> None:
        self._app, self._ledger, self._refusal = app, ledger, refusal
        self._admission, self._identifier = Admission(), Identifier(ledger)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        scope["hitrate.ledger"] = self._ledger
        # A redirect to the path without its slash would have to guess the scheme and host that a proxy was asked for.
        path = scope["path"] = scope["path"].rstrip("/") or "/"
        request, answered = OpenRequest(receive), False

        async def counted_receive() -> Message:
            message = await request.receive()
            self._admission.count(request, len(message.get("body", b"")))
            # A page has checked its cookie by the time that it reads a form.
            limit = _size_limit(path) if "hitrate.caller" in scope else limits.ANONYMOUS_REQUEST_BYTES
            self._check_size(request.received, limit, 0)
            return message

        async def watched_send(message: Message) -> None:
            nonlocal answered
            answered = True
            if "hitrate.caller" not in scope:
                # Sending can wait on a caller who does not read.
                self._admission.release(request)
            await send(message)

        try:
            if path == "/healthz":
                self._admission.free_request_slot()
            else:
                await self._admit(scope, request)
            await self._app(scope, counted_receive, watched_send)
        except ClientDisconnect:
            pass
        except Exception as error:
            if answered:
                raise
            if not isinstance(error, HitrateError):
                log.exception("A request failed")
                error = Internal()
            response = self._refusal(scope, error)
            if path == "/mcp" and isinstance(error, Unauthorized) and (oidc := self._ledger.settings.oidc):
                challenge = f', resource_metadata="{oidc.public_url}{RESOURCE_METADATA}/mcp"'
                refused = ', error="invalid_token"' if b"authorization" in dict(scope["headers"]) else ""
                response.headers["www-authenticate"] += challenge + refused
            await response(scope, receive, watched_send)
        finally:
            self._admission.release(request)

    async def _admit(self, scope: Scope, request: OpenRequest) -> None:
        headers: dict[bytes, bytes] = dict(scope["headers"])
        origin = headers.get(b"origin")
        check_host_and_origin(
            headers.get(b"host", b"").decode("latin-1"),
            None if origin is None else origin.decode("latin-1"),
            self._ledger.settings.allowed_hosts,
        )
        kind, _, secret = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        if kind.lower() == "bearer":
            identify = self._identifier.identify_for_mcp if scope["path"] == "/mcp" else self._identifier.identify
            scope["hitrate.caller"] = await identify(secret.strip())
        elif scope["path"].startswith(_BEARER_ONLY):
            raise Unauthorized
        if b"&" in scope["query_string"] and scope["path"].startswith("/v1/"):
            _refuse_repeats(QueryParams(scope["query_string"]))
        declared = int(headers.get(b"content-length", 0))
        self._check_size(declared, _size_limit(scope["path"]), declared)
        self._admission.admit(request, has_token="hitrate.caller" in scope)

    def _check_size(self, size: int, limit: int, to_come: int) -> None:
        if size > limit:
            shown = f"{limit // limits.MIB} MiB" if limit >= limits.MIB else f"{limit // 1024} KiB"
            raise TooLarge(f"The request is past the limit of {shown}. Send it in parts.")
        if size > limits.MIB:
            self._admission.free_body_memory(to_come)


def _size_limit(path: str) -> int:
    if path == "/mcp":
        return limits.MCP_REQUEST_BYTES
    return limits.HTTP_REQUEST_BYTES if path.startswith("/v1/") else _FORM_BYTES
