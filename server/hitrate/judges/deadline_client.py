"""Posts JSON from any thread, with one deadline for the whole exchange and a limit on the reply's size.

httpx's own timeouts are for each read, so a server that sends a byte now and then never meets them.
Only an asynchronous request can be stopped at any point, so the requests run on an event loop of their own.
"""

import asyncio
import threading
from concurrent.futures import CancelledError
from typing import Any

import httpx

from hitrate.domain import limits
from hitrate.judges.chat import BadReply

_CONNECT_SECONDS = 10


class ReplyTooLarge(Exception):
    """A reply is past `limits.PROVIDER_REPLY_BYTES`. The rest of it was not read."""


class DeadlineClient:
    def __init__(self, headers: httpx.Headers, seconds: float, transport: httpx.AsyncBaseTransport | None) -> None:
        self._seconds = seconds
        self._client = httpx.AsyncClient(
            headers=headers,
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None),
            transport=transport,
        )
        self._loop = asyncio.new_event_loop()
        self._closed = False
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._loop.run_forever, name="hitrate-judge-http", daemon=True)
        self._thread.start()

    def post(self, url: httpx.URL, body: dict[str, Any]) -> httpx.Response:
        """Post and read the whole response.

        Raises `TimeoutError` at the deadline, `ReplyTooLarge` at the limit, and `CancelledError` once closed.
        """
        with self._lock:
            if self._closed:
                raise CancelledError
            response = asyncio.run_coroutine_threadsafe(self._post(url, body), self._loop)
        return response.result()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        asyncio.run_coroutine_threadsafe(self._hang_up(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _post(self, url: httpx.URL, body: dict[str, Any]) -> httpx.Response:
        posting = self._client.stream("POST", url, json=body, headers={"accept-encoding": "gzip"})
        async with asyncio.timeout(self._seconds), posting as response:
            # httpx unpacks each piece whole. One gzip grows it a thousand times at most, and other encodings far more.
            if response.headers.get("content-encoding", "").lower() not in ("", "identity", "gzip"):
                raise BadReply("the reply was neither plain nor in gzip")
            content = bytearray()
            async for piece in response.aiter_bytes():
                if len(content) + len(piece) > limits.PROVIDER_REPLY_BYTES:
                    raise ReplyTooLarge
                content += piece
        response.headers.pop("content-encoding", None)
        return httpx.Response(response.status_code, headers=response.headers, content=bytes(content))

    async def _hang_up(self) -> None:
        requests = asyncio.all_tasks() - {asyncio.current_task()}
        for request in requests:
            request.cancel()
        await asyncio.gather(*requests, return_exceptions=True)
        await self._client.aclose()
