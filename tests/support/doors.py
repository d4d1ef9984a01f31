"""Drivers that let one scenario go through each door. Each returns plain JSON or raises `Refused`."""

import asyncio
import json
import socket
import threading
from contextlib import asynccontextmanager, contextmanager

import httpx
import httpx2
import uvicorn
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

import hitrate_client
from hitrate.doors.app import create_app
from hitrate.doors.connections import UVICORN_OPTIONS


class Refused(Exception):
    def __init__(self, error):
        super().__init__(f"{error['code']}: {error['message']}")
        self.code = error["code"]


class _QuickServer(uvicorn.Server):
    """Stops as soon as it is idle. Uvicorn's own pauses of 0.1 s would be most of a test's time."""

    def __init__(self, config):
        super().__init__(config)
        self.ready, self.stopping = threading.Event(), asyncio.Event()

    def stop(self):
        self.loop.call_soon_threadsafe(self.stopping.set)

    async def main_loop(self):
        self.loop = asyncio.get_running_loop()
        ticking = asyncio.create_task(super().main_loop())
        self.ready.set()
        await self.stopping.wait()
        ticking.cancel()

    async def shutdown(self, sockets=None):
        for server in self.servers:
            server.close()
        while self.server_state.connections or self.server_state.tasks:
            for connection in list(self.server_state.connections):
                connection.shutdown()
            await asyncio.sleep(0.002)
        await self.lifespan.shutdown()


@contextmanager
def serving(ledger):
    """The real application under uvicorn, on a thread. Yields its URL."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = _QuickServer(uvicorn.Config(create_app(ledger), log_config=None, **UVICORN_OPTIONS))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        while not server.ready.wait(0.1):
            assert thread.is_alive()
        try:
            yield url
        finally:
            server.stop()
            thread.join()


def http_client(url, token):
    # Loading certificates would cost more than most tests, and these URLs are plain HTTP.
    return httpx.Client(base_url=url, headers={"authorization": f"Bearer {token}"}, timeout=60, verify=False)


class Door:
    def decide(self, task="Keep this lead?", options=("keep", "drop"), **fields):
        return self.call("decide", {"task": task, "options": list(options), **fields})

    def record(self, **fields):
        return self.call("record", fields)

    def get_result(self, job_id, **fields):
        return self.call("get_result", {"job_id": job_id, **fields})

    def report_action(self, **fields):
        return self.call("report_action", fields)

    def report_outcome(self, **fields):
        return self.call("report_outcome", fields)

    def bin_table(self, **query):
        return self.call("bin_table", query)

    def table(self, **query):
        [table] = self.bin_table(**query)["tables"]
        return table


class HttpDoor(Door):
    def __init__(self, client):
        self.client = client

    def call(self, tool, fields):
        if tool == "get_result":
            response = self.client.get(f"/v1/decisions/{fields.pop('job_id')}", params=fields)
        elif tool == "bin_table":
            response = self.client.get("/v1/bins", params=fields)
        else:
            route = {"decide": "decide", "record": "decisions", "report_action": "actions"}.get(tool, "outcomes")
            response = self.client.post(f"/v1/{route}", content=json.dumps(fields))
        body = response.json()
        if response.is_error and "job_id" not in body:
            raise Refused(body["error"])
        return body


class PythonDoor(Door):
    """The Python client, whose methods have the tools' names."""

    def __init__(self, client):
        self.client = client

    def call(self, tool, fields):
        try:
            return getattr(self.client, tool)(**fields)
        except hitrate_client.HitrateError as error:
            raise Refused({"code": error.code, "message": error.message}) from error


@contextmanager
def python_door(url, token):
    with hitrate_client.Client(url, token, retries=0, verify=False) as client:
        yield PythonDoor(client)


class McpDoor(Door):
    """The SDK's own client, which also checks each result against the tool's output schema."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def call(self, tool, fields):
        result = self.portal.call(self.client.call_tool, tool, fields)
        if result.structured_content is None:
            assert result.is_error
            raise Refused(json.loads(result.content[0].text)["error"])
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content


@contextmanager
def mcp_door(url, token, **options):
    @asynccontextmanager
    async def connected():
        async with (
            httpx2.AsyncClient(headers={"authorization": f"Bearer {token}"}, timeout=60, verify=False) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http), **options) as client,
        ):
            yield client

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connected()) as client:
        yield McpDoor(portal, client)
