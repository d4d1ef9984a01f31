"""The official conformance suite, for all that the server offers."""

import json
import re

import pytest
from starlette.requests import Request

from hitrate.doors.app import create_app
from tests.support import doors
from tests.support.common import ADMIN_TOKEN
from tests.support.doors import serving
from tests.support.node import run_in

_BOTH = ["tools-list", "tools-call-simple-text", "tools-call-error", "resources-list", "resources-read-text"]
SCENARIOS = {
    "2025-11-25": [*_BOTH, "dns-rebinding-protection", "server-initialize", "ping"],
    "2026-07-28": [
        *_BOTH,
        "dns-rebinding-protection",
        "server-stateless",
        "server-sse-multiple-streams",
        "http-header-validation",
        "sep-2164-resource-not-found",
        "caching",
    ],
}
# Within those, the checks that need prompts, elicitation, sampling or logging.
NOT_OFFERED = {
    "sep-2549-prompts-list-caching-hints",
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
}
# The suite calls its own sample server's tools and resource by name. get_result fails for want of a job_id.
STAND_INS = {
    b"test_simple_text": b"bin_table",
    b"test_error_handling": b"get_result",
    b"test://static-text": b"hitrate://bins",
}


def renamed(data):
    return re.sub(b"|".join(STAND_INS), lambda name: STAND_INS[name[0]], data)


def behind_proxy(app):
    """Adds the token, which the suite cannot send, and swaps in our names. Replies pass untouched."""

    async def proxy(scope, receive, send):
        if scope["type"] != "http":
            return await app(scope, receive, send)
        body = renamed(await Request(scope, receive).body())
        unread = [{"type": "http.request", "body": body}]
        headers = [(name, renamed(value)) for name, value in scope["headers"] if name != b"content-length"]
        headers.append((b"authorization", f"Bearer {ADMIN_TOKEN}".encode()))

        async def replay():
            return unread.pop() if unread else await receive()

        await app(scope | {"headers": headers}, replay, send)

    return proxy


@pytest.fixture
def proxy_url(ledger, monkeypatch):
    monkeypatch.setattr(doors, "create_app", lambda ledger: behind_proxy(create_app(ledger)))
    with serving(ledger) as url:
        yield f"{url}/mcp"


@pytest.mark.slow
def test_the_server_conforms(tools_folder, proxy_url, protocol, tmp_path):
    # One run takes every scenario, so it exits 1 over the features that we don't have.
    flags = ["--url", proxy_url, "--requirements", protocol, "--output-dir", tmp_path]
    run_in(tools_folder, "node_modules/.bin/conformance", "server", *flags, statuses=(0, 1))
    for scenario in SCENARIOS[protocol]:
        [file] = tmp_path.glob(f"server-{scenario}-2*/checks.json")
        checks = [check for check in json.loads(file.read_bytes()) if check["id"] not in NOT_OFFERED]
        assert [check for check in checks if check["status"] in ("FAILURE", "WARNING")] == []
        assert any(check["status"] == "SUCCESS" for check in checks), scenario
