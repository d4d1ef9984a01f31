"""The demo's work: the real server, a real MCP client that asks, and an HTTP client that reports outcomes."""

import asyncio
import json
import socket
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any

import httpx
import httpx2
import uvicorn
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client
from rich.progress import track

from hitrate.access.tokens import create_token
from hitrate.domain import limits
from hitrate.domain.access import AGENT_SCOPES, NewToken
from hitrate.domain.answers import Answer
from hitrate.domain.bins import BinTable
from hitrate.domain.errors import JudgeFailed
from hitrate.doors.app import create_app
from hitrate.doors.cli.demo_questions import DemoQuestion
from hitrate.doors.cli.output import console, note, say
from hitrate.doors.connections import UVICORN_OPTIONS
from hitrate.ledger.context import Ledger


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


async def run_loop(ledger: Ledger, url: str, questions: list[DemoQuestion], seconds: float) -> BinTable:
    # As in production, the agent's token cannot grade its own decisions.
    agent = _bearer(create_token(ledger, NewToken(name="agent", scopes=list(AGENT_SCOPES))))
    service = _bearer(create_token(ledger, NewToken(name="service", scopes=["outcomes"])))
    async with (
        httpx2.AsyncClient(headers=agent, timeout=90, trust_env=False) as transport,
        Client(streamable_http_client(f"{url}/mcp", http_client=transport)) as mcp,
    ):
        answers = await _ask_all(mcp, questions, seconds)
    if answers[-1].error is not None:
        raise JudgeFailed(answers[-1].error.message)
    if len(answers) < len(questions):
        note(f"Time is up after {len(answers)} questions. `--questions {len(questions)}` asks them all.")

    outcomes = [{"job_id": a.job_id, "best": q.best} for a, q in zip(answers, questions, strict=False)]
    async with httpx.AsyncClient(base_url=url, timeout=90, trust_env=False) as http:
        receipts = (await http.post("/v1/outcomes", json=outcomes, headers=service)).raise_for_status().json()
        say(f"2. A service posted {receipts['stored']} outcomes to /v1/outcomes.\n\n3. The bin table joins the two:\n")
        return BinTable.model_validate((await http.get("/v1/bins", headers=agent)).raise_for_status().json())


async def _ask_all(mcp: Client, questions: list[DemoQuestion], seconds: float) -> list[Answer]:
    """Ask the questions until `seconds` pass or one fails, which is then the last in the list."""
    note("Loading the judge. A local model is downloaded the first time.")
    answers = [await _ask(mcp, questions[0], explain=True)]
    if answers[0].error is not None:
        return answers
    _show(questions[0], answers[0])
    deadline = time.monotonic() + seconds
    rest: Iterable[DemoQuestion] = track(questions[1:], "Asking, from easy to hard", console=console(stderr=True))
    for question in rest:
        answers.append(await _ask(mcp, question, explain=False))
        if answers[-1].error is not None or time.monotonic() > deadline:
            break
    return answers


async def _ask(mcp: Client, question: DemoQuestion, *, explain: bool) -> Answer:
    arguments = {"task": question.task, "options": question.options, "category": "demo", "rationale": explain}
    answer = await _call(mcp, "decide", {**arguments, "metadata": {"kind": question.kind}})
    while answer.status == "running":
        answer = await _call(mcp, "get_result", {"job_id": answer.job_id, "wait_seconds": limits.WAIT_SECONDS})
    return answer


async def _call(mcp: Client, tool: str, arguments: dict[str, Any]) -> Answer:
    result = await mcp.call_tool(tool, arguments)
    if result.structured_content is None:
        assert isinstance(result.content[0], types.TextContent)
        raise JudgeFailed(json.loads(result.content[0].text)["error"]["message"])
    return Answer.model_validate(result.structured_content)


def _show(question: DemoQuestion, answer: Answer) -> None:
    say("\n1. An agent calls `decide` over MCP, and each call becomes a row. The first:\n")
    lines = {
        "task": f"{question.task} ({' or '.join(question.options)})",
        "choice": f"{answer.choice}: {answer.option}",
        "separation": f"{answer.separation:.3f}",
        "rationale": " ".join((answer.rationale or "none").split()),
        "action": f"{answer.action}. {answer.why}",
        "job_id": answer.job_id,
    }
    say("".join(f"   {name:<11} {text}\n" for name, text in lines.items()))


def _bearer(token: str) -> dict[str, str]:
    return {"authorization": f"Bearer {token}"}
