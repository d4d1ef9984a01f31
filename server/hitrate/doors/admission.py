"""Which requests a worker takes at once, and how long it waits for their bodies.

Callers with a token and callers without one have separate places, so neither can use up the
other's. When places or memory run out, a request that is stalled in its body gives way.
"""

import asyncio
import time
from dataclasses import dataclass

from starlette.types import Message, Receive

from hitrate.domain import limits
from hitrate.domain.errors import Overloaded
from hitrate.doors.errors import TooSlow

_REQUESTS_AT_ONCE = 2_000
_ANONYMOUS_AT_ONCE = 200
_BYTES_AT_ONCE = 4 * limits.HTTP_REQUEST_BYTES
# An upload that has fallen this many seconds behind this pace gives way to a request that needs its room.
_YIELD_SECONDS, _YIELD_BYTES_A_SECOND = 2, 64 * 1024
_FULL = "The server has as many requests open as it can take."


@dataclass(slots=True)
class _Pace:
    """Measures how far a body has fallen behind a rate. A fast start does not excuse a later stall."""

    bytes_a_second: int
    seconds_behind: float = 0.0

    def add(self, seconds: float, size: int) -> None:
        self.seconds_behind = max(0.0, self.seconds_behind + seconds - size / self.bytes_a_second)


class OpenRequest:
    """One request's body, read under a deadline. Only time spent waiting for the caller counts against it."""

    def __init__(self, receive: Receive) -> None:
        self.received = 0
        self._receive = receive
        self._least_pace, self._yield_pace = _Pace(limits.UPLOAD_BYTES_A_SECOND), _Pace(_YIELD_BYTES_A_SECOND)
        self._waiting: tuple[float, asyncio.Timeout] | None = None
        self._complete = self._evicted = False

    async def receive(self) -> Message:
        if self._complete:
            return await self._receive()
        started = time.monotonic()
        try:
            async with asyncio.timeout(limits.READ_SECONDS - self._least_pace.seconds_behind) as timeout:
                self._waiting = started, timeout
                message = await self._receive()
        except TimeoutError:
            if not self._evicted:
                raise TooSlow from None
        finally:
            self._waiting = None
        if self._evicted:
            raise TooSlow("The body came slowly, and the server needed its room for other requests.")
        self._complete = not message.get("more_body")
        for pace in (self._least_pace, self._yield_pace):
            pace.add(time.monotonic() - started, len(message.get("body", b"")))
        return message

    def seconds_stalled(self) -> float:
        """How far the body is behind the pace that keeps its place, or -1 if the server is not waiting for it."""
        if self._waiting is None:
            return -1
        return self._yield_pace.seconds_behind + time.monotonic() - self._waiting[0]

    def evict(self) -> None:
        self._evicted = True
        if self._waiting and not self._waiting[1].expired():
            self._waiting[1].reschedule(0)


class Admission:
    def __init__(self) -> None:
        self._with_token: set[OpenRequest] = set()
        self._anonymous: set[OpenRequest] = set()
        self._bytes = 0

    def admit(self, request: OpenRequest, *, has_token: bool) -> None:
        if has_token:
            self.free_request_slot()
            self._with_token.add(request)
            return
        # A form follows its headers at once, so these get no grace, which would let them keep others from signing in.
        if len(self._anonymous) >= _ANONYMOUS_AT_ONCE and not self._evict_one(self._anonymous, 0):
            raise Overloaded(_FULL)
        self._anonymous.add(request)

    def free_request_slot(self) -> None:
        """Leave a place free for a caller with a token, or raise `Overloaded`."""
        if len(self._with_token) >= _REQUESTS_AT_ONCE and not self._evict_one(self._with_token, _YIELD_SECONDS):
            raise Overloaded(_FULL)

    def free_body_memory(self, size: int) -> None:
        """Leave memory free for `size` more bytes of a large body, or raise `Overloaded`."""
        while self._bytes + size > _BYTES_AT_ONCE:
            if not self._evict_one({request for request in self._with_token if request.received}, _YIELD_SECONDS):
                raise Overloaded("The server is busy with other large requests.")

    def count(self, request: OpenRequest, size: int) -> None:
        request.received += size
        if request in self._with_token:
            self._bytes += size

    def release(self, request: OpenRequest) -> None:
        self._anonymous.discard(request)
        if request in self._with_token:
            self._with_token.remove(request)
            self._bytes -= request.received

    def _evict_one(self, requests: set[OpenRequest], grace_seconds: float) -> bool:
        slowest = max(requests, key=OpenRequest.seconds_stalled, default=None)
        if slowest is None or slowest.seconds_stalled() < grace_seconds:
            return False
        slowest.evict()
        self.release(slowest)
        return True
