"""`hitrate config`, which connects an MCP host."""

import json
import sys
from enum import StrEnum
from typing import Annotated, Any

import typer

from hitrate.domain.errors import Invalid
from hitrate.doors.cli.output import note
from hitrate.settings import ledger_variables, load_settings

app = typer.Typer()


class Host(StrEnum):
    CLAUDE_CODE = "claude-code"
    CURSOR = "cursor"
    VSCODE = "vscode"
    CLINE = "cline"
    CLINE_CLI = "cline-cli"
    CODEX = "codex"


_FILES = {
    Host.CLAUDE_CODE: ".mcp.json in your project",
    Host.CURSOR: ".cursor/mcp.json in your project",
    Host.VSCODE: ".vscode/mcp.json in your project",
    Host.CLINE: "cline_mcp_settings.json of the VS Code extension (for Cline's CLI or SDK, use cline-cli)",
    Host.CLINE_CLI: "cline_mcp_settings.json",
    Host.CODEX: "~/.codex/config.toml",
}
_CLINES = (Host.CLINE, Host.CLINE_CLI)
# A first start on a busy machine can outlast the 10 seconds that Codex allows, and Cline's 3.
_START_SECONDS = 60


@app.command()
def config(
    host: Host,
    url: Annotated[str | None, typer.Option(help="The server. By default HITRATE_URL, or localhost:8000.")] = None,
    token: Annotated[str | None, typer.Option(help="Write this token in, in place of $HITRATE_TOKEN.")] = None,
    over_stdio: Annotated[bool, typer.Option("--stdio", help="Have the host run `hitrate stdio` itself.")] = False,
) -> None:
    """Print the configuration that connects an MCP host to hitrate."""
    if over_stdio:
        if url or token:
            raise Invalid("--stdio opens the database itself, so it takes neither --url nor --token.")
        names = ledger_variables()
        entry = _stdio_entry(host, names)
        advice = f"Start the host with {', '.join(names)} set." if names else "It uses the default ledger and judge."
    else:
        base = (url or load_settings().url or "http://localhost:8000").rstrip("/").removesuffix("/mcp")
        if not base.lower().startswith(("http://", "https://")):
            raise Invalid("--url (or HITRATE_URL) must look like http://localhost:8000.")
        entry = _http_entry(host, f"{base}/mcp", token)
        advice = "It holds a token, so don't commit it." if token else "Set HITRATE_TOKEN to the agent's token."
    note(f"Put this in {_FILES[host]}. {advice}")
    if host is Host.CODEX:
        print("[mcp_servers.hitrate]", *(f"{key} = {_toml(value)}" for key, value in entry.items()), sep="\n")
    else:
        print(json.dumps({"servers" if host is Host.VSCODE else "mcpServers": {"hitrate": entry}}, indent=2))


def _stdio_entry(host: Host, variables: list[str]) -> dict[str, Any]:
    """Build a host's entry for stdio. It lists variables by name, since a value may hold a password or a key."""
    # A host does not start in your shell, so it needs this interpreter's whole path. It does start
    # in your project, whose modules would shadow ours without -P.
    entry: dict[str, Any] = {"command": sys.executable, "args": ["-P", "-m", "hitrate", "stdio"]}
    if host is Host.CODEX:
        return entry | {"env_vars": variables, "startup_timeout_sec": _START_SECONDS}
    if host in _CLINES:
        entry["timeout"] = _START_SECONDS
    if host is Host.CLINE_CLI:
        # It passes on all its variables, and would overwrite each with the unexpanded text of a reference.
        return {"type": "stdio", **entry}
    return {"type": "stdio", **entry, "env": {name: _reference(host, name) for name in variables}}


def _http_entry(host: Host, url: str, token: str | None) -> dict[str, Any]:
    if host is Host.CODEX and token is None:
        return {"url": url, "bearer_token_env_var": "HITRATE_TOKEN"}
    if host is Host.CLINE_CLI and token is None:
        raise Invalid("Cline's CLI and SDK do not expand variables in their settings. Pass the agent's --token.")
    headers = {"Authorization": f"Bearer {token or _reference(host, 'HITRATE_TOKEN')}"}
    if host is Host.CODEX:
        return {"url": url, "http_headers": headers}
    return {"type": "streamableHttp" if host in _CLINES else "http", "url": url, "headers": headers}


def _reference(host: Host, variable: str) -> str:
    return f"${{{variable}}}" if host is Host.CLAUDE_CODE else f"${{env:{variable}}}"


def _toml(value: object) -> str:
    """Write TOML, with JSON's spelling of strings and arrays, which TOML shares."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(inner)}" for key, inner in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
