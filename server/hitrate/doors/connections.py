"""The limits on a connection, which hold before there is a request for the gate to see and after its reply.

uvicorn times only the pause between requests. It waits for ever for headers of any size, and for a
reply to be read.
"""

import asyncio
import sys
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.server import ServerState

from hitrate.domain import limits

_CHECK_SECONDS = 5.0
_ANONYMOUS_CONNECTIONS = 4_096
_PIPELINED_REQUESTS = 32
_WANTED_FILES = 65_536
# For the database, judges, the webhook and static files.
_SPARE_FILES = 512

# Each server's connections that are not yet known to have shown a token, oldest first.
_anonymous: WeakKeyDictionary[ServerState, dict["Connection", None]] = WeakKeyDictionary()


def raise_file_limit() -> None:
    """Raise the limit on open files, which many systems start at 1,024 or 256, as far as is allowed."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _WANTED_FILES:
            with suppress(ValueError, OSError):
                wanted = _WANTED_FILES if hard == resource.RLIM_INFINITY else min(hard, _WANTED_FILES)
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _most_connections() -> int:
    files = _WANTED_FILES
    if sys.platform != "win32":
        import resource

        if (soft := resource.getrlimit(resource.RLIMIT_NOFILE)[0]) != resource.RLIM_INFINITY:
            files = soft
    return max(files - _SPARE_FILES, files // 2)


class Connection(HttpToolsProtocol):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._anonymous = _anonymous.setdefault(self.server_state, {})
        self._seconds_without_request = self._seconds_unread = 0.0
        self._header_bytes = self._unsent_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(_CHECK_SECONDS, self._check_deadlines)
        if len(self._anonymous) >= _ANONYMOUS_CONNECTIONS or len(self.connections) > _most_connections():
            self._drop_a_connection()
        self._anonymous[self] = None

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        self._anonymous.pop(self, None)
        self._unset_keepalive_if_required()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._header_bytes += len(data)
        super().data_received(data)
        if self._header_bytes > limits.HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The URL and headers are past the limit of {limits.HEADER_BYTES // 1024} KiB.")

    def on_message_begin(self) -> None:
        if self._has_token():
            self._anonymous.pop(self, None)
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        # One read can hold thousands of tiny requests, and uvicorn would queue them all. It answers this with a 400.
        if len(self.pipeline) >= _PIPELINED_REQUESTS:
            raise OverflowError("Too many requests were sent without waiting for a reply.")
        self._header_bytes, self._seconds_without_request = 0, 0.0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def _has_token(self) -> bool:
        return self.scope is not None and "hitrate.caller" in self.scope

    def _is_answering(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    def _check_deadlines(self) -> None:
        """Close the connection if its caller has stalled. The gate times a body, since it can still send an error."""
        if not self._is_answering() and self.timeout_keep_alive_task is None:
            self._seconds_without_request += _CHECK_SECONDS
        unsent = self.transport.get_write_buffer_size()
        self._seconds_unread = self._seconds_unread + _CHECK_SECONDS if 0 < unsent == self._unsent_bytes else 0.0
        self._unsent_bytes = unsent
        self._timer = self.loop.call_later(_CHECK_SECONDS, self._check_deadlines)
        if self._seconds_unread >= limits.REPLY_SECONDS:
            self._drop()
        elif self._seconds_without_request > limits.READ_SECONDS:
            # Unlike dropping it, this lets the last reply finish.
            self.transport.close()

    def _drop_a_connection(self) -> None:
        """Drop the oldest connection with no token, or else an idle one, or else this one."""
        while self._anonymous:
            oldest = next(iter(self._anonymous))
            del self._anonymous[oldest]
            if not oldest._has_token():
                return oldest._drop()
        if len(self.connections) > _most_connections():
            idle = (
                other
                for other in self.connections
                if isinstance(other, Connection)
                and other.timeout_keep_alive_task is not None
                and not other.transport.get_write_buffer_size()
            )
            next(idle, self)._drop()

    def _drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()


UVICORN_OPTIONS: dict[str, Any] = {
    "http": Connection,
    # Its lines hold query strings, which may hold users' text.
    "access_log": False,
    "proxy_headers": False,
    "server_header": False,
    "ws": "none",
    "timeout_keep_alive": 75,
}
