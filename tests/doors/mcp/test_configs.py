"""`hitrate config`, and the `hitrate stdio` that it starts."""

import json
import os
import re
import signal
import subprocess
import sys
import tomllib

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.support.doors import McpDoor, mcp_door
from tests.support.processes import HITRATE

URL = "http://localhost:8000/mcp"
FROM_ENV = {"Authorization": "Bearer ${env:HITRATE_TOKEN}"}
# By host: the key of its servers, and ours among them.
EXPECTED = {
    "claude-code": (
        "mcpServers",
        {"type": "http", "url": URL, "headers": {"Authorization": "Bearer ${HITRATE_TOKEN}"}},
    ),
    "cursor": ("mcpServers", {"type": "http", "url": URL, "headers": FROM_ENV}),
    "vscode": ("servers", {"type": "http", "url": URL, "headers": FROM_ENV}),
    "cline": ("mcpServers", {"type": "streamableHttp", "url": URL, "headers": FROM_ENV}),
    "codex": ("mcp_servers", {"url": URL, "bearer_token_env_var": "HITRATE_TOKEN"}),
}


@pytest.fixture
def config(cli):
    def config(host, *flags):
        printed = cli("config", host, *flags).out
        return (tomllib.loads if host == "codex" else json.loads)(printed)[EXPECTED[host.removesuffix("-cli")][0]][
            "hitrate"
        ]

    return config


@pytest.mark.parametrize("host", EXPECTED)
def test_a_config_is_in_its_hosts_format_and_holds_no_secret(config, monkeypatch, host):
    monkeypatch.setenv("HITRATE_TOKEN", "secret")
    monkeypatch.setenv("HITRATE_JUDGE_API_KEY", "secret")
    assert config(host) == EXPECTED[host][1]

    local = config(host, "--stdio")
    assert "secret" not in str(local)
    assert list(local["env_vars" if host == "codex" else "env"]) == ["HITRATE_DATABASE_URL", "HITRATE_JUDGE_API_KEY"]


def test_clines_cli_gets_no_reference_that_it_would_not_expand(config, cli):
    local = config("cline-cli", "--stdio")
    assert "${" not in str(local)
    assert (local["timeout"], config("cline", "--stdio")["timeout"]) == (60, 60)
    ran = cli("config", "cline-cli")
    assert (ran.status, ran.out, "--token" in ran.err) == (1, "", True)


def test_a_config_with_a_token_connects(config, url, new_token):
    token = new_token("read")
    for host, key in [("cline", "headers"), ("cline-cli", "headers"), ("codex", "http_headers")]:
        entry = config(host, "--url", f"{url}/mcp/", "--token", token)
        assert (entry["url"], entry[key]) == (f"{url}/mcp", {"Authorization": f"Bearer {token}"})
    with mcp_door(entry["url"].removesuffix("/mcp"), token) as door:
        assert door.bin_table()["tables"] == []


@pytest.mark.parametrize("flags", [("--url", "localhost:8000"), ("--stdio", "--url", URL)])
def test_a_config_that_could_not_work_is_refused(cli, flags):
    ran = cli("config", "cursor", *flags)
    assert (ran.status != 0, ran.out) == (True, "")
    assert "--url" in ran.err


@pytest.mark.parametrize(("mode", "flags"), [("auto", []), ("legacy", ["--scope", "outcomes"])])
def test_the_stdio_config_reaches_the_ledger_that_the_shell_uses(config, api, tmp_path, mode, flags):
    entry = config("claude-code", "--stdio")
    variables = {name: re.sub(r"\$\{(\w+)}", lambda m: os.environ[m[1]], value) for name, value in entry["env"].items()}
    # A host starts the server in the user's project, which may have a module named like one of ours.
    (tmp_path / "mcp.py").write_text("raise SystemExit")
    server = StdioServerParameters(command=entry["command"], args=entry["args"] + flags, env=variables, cwd=tmp_path)

    host = Client(stdio_client(server, errlog=sys.__stderr__), mode=mode)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(host) as client:
        door = McpDoor(portal, client)
        assert ("report_outcome" in {tool.name for tool in door.tools()}) == bool(flags)
        job_id = door.record(confidence=0.8)["job_id"]
    assert api.get_result(job_id)["token_name"] == "stdio"


def test_ctrl_c_stops_stdio_while_its_input_is_open(environment):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*HITRATE, "stdio"], env=os.environ | environment, bufsize=0, **pipes) as process:
        process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert json.loads(process.stdout.readline())["id"] == 1
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT
