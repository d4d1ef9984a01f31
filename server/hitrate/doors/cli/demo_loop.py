"""The demo's work: the real server, a real MCP client that asks, and an HTTP client that reports outcomes."""

import asyncio
import json
import math
import socket
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx
import httpx2
import uvicorn
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client
from rich.progress import Progress

from hitrate.access.tokens import create_token
from hitrate.domain import limits
from hitrate.domain.access import AGENT_SCOPES, NewToken
from hitrate.domain.answers import Answer, Problem
from hitrate.domain.bins import BinTable
from hitrate.domain.errors import JudgeFailed
from hitrate.doors.app import create_app
from hitrate.doors.cli.demo_output import show_end, show_first, show_first_auto
from hitrate.doors.cli.demo_tickets import CATEGORY, QUEUES, Ticket
from hitrate.doors.cli.output import console, note
from hitrate.doors.connections import UVICORN_OPTIONS
from hitrate.ledger.context import Ledger
from hitrate.savings.models import Savings
from hitrate.simulation.curve import Result


@asynccontextmanager
async def serving(ledger: Ledger) -> AsyncIterator[str]:
    """Yields the server's URL, on a free port of this machine."""
    server = uvicorn.Server(uvicorn.Config(create_app(ledger), log_config=None, **UVICORN_OPTIONS))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # On a thread of its own, the server leaves Ctrl-C to the demo.
        running = asyncio.create_task(asyncio.to_thread(server.run, [listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await running


async def run_loop(ledger: Ledger, url: str, tickets: list[Ticket], at_once: int, seconds: float) -> None:
    """Route the tickets, `at_once` at a time, until they run out or `seconds` pass, and show what came of it."""
    # As in production, the agent's token cannot grade its own decisions.
    agent = _bearer(create_token(ledger, NewToken(name="agent", scopes=list(AGENT_SCOPES))))
    service = _bearer(create_token(ledger, NewToken(name="helpdesk", scopes=["outcomes"])))
    async with httpx.AsyncClient(base_url=url, headers=service, timeout=90, trust_env=False) as http:
        # The client's task group would wrap an error, so it is raised outside.
        async with (
            httpx2.AsyncClient(headers=agent, timeout=90, trust_env=False) as transport,
            Client(streamable_http_client(f"{url}/mcp", http_client=transport)) as mcp,
        ):
            results = await _route_all(mcp, http, tickets, at_once, seconds)
        if isinstance(results, Problem):
            raise JudgeFailed(results.message)
        if len(results) < len(tickets):
            note(f"Time is up after {len(results)} questions. `--questions {len(tickets)}` asks them all.")
        bins, savings = [
            (await http.get(path, headers=agent)).raise_for_status().json() for path in ("/v1/bins", "/v1/savings")
        ]
    show_end(BinTable.model_validate(bins), Savings.model_validate(savings), results)


async def _route_all(
    mcp: Client, helpdesk: httpx.AsyncClient, tickets: list[Ticket], at_once: int, seconds: float
) -> list[Result] | Problem:
    note("Loading the judge. Its model is downloaded the first time.")
    results: list[Result] = []
    deadline, earned, errors = math.inf, False, console(stderr=True)
    with Progress(console=errors, transient=True, disable=not (errors.is_terminal and sys.stdout.isatty())) as bar:
        routing = bar.add_task("Routing tickets", total=len(tickets))
        while batch := tickets[len(results) : len(results) + (at_once if results else 1)]:
            answers = await asyncio.gather(*(_ask(mcp, ticket, explain=not results) for ticket in batch))
            late = time.monotonic() > deadline
            for ticket, answer in zip(batch, answers, strict=True):
                if answer.error is not None:
                    return answer.error
                results.append(Result(answer.choice == ticket.queue, answer.action == "auto"))
                if len(results) == 1:
                    show_first(ticket, answer)
                    deadline = time.monotonic() + seconds
                if answer.action == "auto" and not earned:
                    show_first_auto(len(results), ticket, answer)
                    earned = True
            if owed := [{"job_id": a.job_id, "best": t.queue} for a, t in zip(answers, batch, strict=True) if a.owed]:
                (await helpdesk.post("/v1/outcomes", json=owed)).raise_for_status()
            bar.advance(routing, len(batch))
            if late:
                break
    return results


async def _ask(mcp: Client, ticket: Ticket, *, explain: bool) -> Answer:
    options = [{"id": queue, "description": description} for queue, description in QUEUES.items()]
    arguments = {"task": ticket.text, "options": options, "category": CATEGORY, "rationale": explain}
    answer = await _call(mcp, "decide", {**arguments, "metadata": {"kind": ticket.kind}})
    while answer.status == "running":
        answer = await _call(mcp, "get_result", {"job_id": answer.job_id, "wait_seconds": limits.WAIT_SECONDS})
    return answer


async def _call(mcp: Client, tool: str, arguments: dict[str, Any]) -> Answer:
    result = await mcp.call_tool(tool, arguments)
    if result.structured_content is None:
        assert isinstance(result.content[0], types.TextContent)
        raise JudgeFailed(json.loads(result.content[0].text)["error"]["message"])
    return Answer.model_validate(result.structured_content)


def _bearer(token: str) -> dict[str, str]:
    return {"authorization": f"Bearer {token}"}
