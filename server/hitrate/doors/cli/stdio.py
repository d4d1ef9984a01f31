"""`hitrate stdio`."""

import asyncio
import logging.config
import signal
from typing import Annotated

import typer

from hitrate.domain.access import AGENT_SCOPES, DEFAULT_PROJECT, Caller, NewToken
from hitrate.domain.fields import parse
from hitrate.doors.cli.options import Project, note_new_project, opened
from hitrate.doors.cli.output import note
from hitrate.doors.logs import log_config
from hitrate.ledger.context import Ledger
from hitrate.scheduler import run_scheduler

app = typer.Typer()


@app.command()
def stdio(
    scopes: Annotated[list[str] | None, typer.Option("--scope", help="A scope beyond decide and read.")] = None,
    name: Annotated[str, typer.Option(help="The token name that rows are written under.")] = "stdio",
    project: Project = DEFAULT_PROJECT,
) -> None:
    """Serve MCP on stdin and stdout, straight on the database. It needs no server and no token."""
    token = parse(NewToken, {"name": name, "project": project, "scopes": [*AGENT_SCOPES, *(scopes or ())]})
    # The SDK reads stdin on a thread that can't be cancelled, so KeyboardInterrupt would wait for another line.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with opened() as ledger:
        logging.config.dictConfig(log_config(ledger.settings))
        note(f"Ledger: {ledger.store.name}")
        note_new_project(ledger, project)
        with run_scheduler(ledger):
            asyncio.run(_serve_stdio(ledger, Caller(token.project, token.name, frozenset(token.scopes))))


async def _serve_stdio(ledger: Ledger, caller: Caller) -> None:
    from mcp.server.stdio import stdio_server

    from hitrate.doors.mcp.server import build_server

    server = build_server(ledger, caller)
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())
