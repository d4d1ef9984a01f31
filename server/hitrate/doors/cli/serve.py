"""`hitrate serve`."""

import os
import socket
import tempfile
from typing import Annotated

import typer

from hitrate.access.tokens import create_first_tokens
from hitrate.decisions.text_rules import adopt_text_rules
from hitrate.domain.errors import BadSettings, JudgeUnavailable
from hitrate.doors.cli.options import opened
from hitrate.doors.cli.output import note, say
from hitrate.doors.logs import log_config
from hitrate.settings import METRICS_FOLDER_VARIABLE

app = typer.Typer()

_FIRST_TOKENS = """
This is the first start, so here are three tokens. They are not shown again.

The agent's (decide, read). `hitrate config HOST` prints the same for other MCP hosts:
  claude mcp add --transport http hitrate {url}/mcp --header "Authorization: Bearer {agent}"

The service's (outcomes):
  curl {url}/v1/outcomes -H "authorization: Bearer {service}" --json '{{"ref": "REF", "correct": true}}'

The admin's, which also signs you in at {url}:
  curl {url}/v1/bins -H "authorization: Bearer {admin}"
"""


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="How many processes answer requests.")] = 1,
) -> None:
    """Serve MCP, the HTTP API and the dashboard."""
    import uvicorn

    from hitrate.doors.connections import UVICORN_OPTIONS, raise_file_limit

    raise_file_limit()
    _check_address(host, port)
    url = _url(host, port)
    with opened() as ledger:
        settings = ledger.settings
        adopt_text_rules(ledger.store, settings.categories, may_loosen=True)
        judge = ledger.judges.get(settings.judges.default)
        note(f"Ledger: {ledger.store.name}\nJudge: {judge.name}\nServing: {url} (MCP at /mcp)")
        try:
            judge.check()
        except JudgeUnavailable as error:
            note(f"Everything but `decide` will work. {error}")
        if secrets := create_first_tokens(ledger):
            say(_FIRST_TOKENS.format(url=url, **secrets))
    with tempfile.TemporaryDirectory(prefix="hitrate-metrics-") as folder:
        if workers > 1:
            os.environ[METRICS_FOLDER_VARIABLE] = folder
        uvicorn.run(
            "hitrate.doors.app:served_app",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            log_config=log_config(settings),
            timeout_graceful_shutdown=50,
            **UVICORN_OPTIONS,
        )


def _check_address(host: str, port: int) -> None:
    """Fail before the first tokens are shown, and with a plain message."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise BadSettings(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port.") from error


def _url(host: str, port: int) -> str:
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"
