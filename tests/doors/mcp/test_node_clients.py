"""The official TypeScript SDK and the Inspector's CLI."""

import json

from tests.support.common import ADMIN_TOKEN
from tests.support.node import run_in


def test_the_typescript_sdk_uses_every_tool(tools_folder, url, api, protocol):
    seen = json.loads(run_in(tools_folder, "node", "drive.js", f"{url}/mcp", ADMIN_TOKEN, protocol))
    results = seen["results"]
    assert seen["protocol"] == protocol
    assert set(results) == set(seen["tools"])
    assert results["get_result"] == api.get_result(results["decide"]["job_id"])
    assert (results["get_result"]["taken"], results["get_result"]["outcome"]) == ("approved", "hit")
    assert results["bin_table"] == json.loads(seen["resource"]) == api.bin_table() | {"left_out": 0, "advice": None}
    assert seen["refusal"]["isError"]
    assert "categroy" in seen["refusal"]["content"][0]["text"]


def test_the_inspector_finds_the_schemas_portable_and_calls_a_tool(tools_folder, url, protocol, tmp_path):
    def inspect(*arguments):
        command = ["node_modules/.bin/mcp-inspector", "--cli", f"{url}/mcp", "--stored-auth-only", *arguments]
        command += ["--protocol-era", "legacy" if protocol == "2025-11-25" else "modern"]
        command += ["--header", f"Authorization: Bearer {ADMIN_TOKEN}"]
        return json.loads(run_in(tools_folder, *command, HOME=str(tmp_path)))

    assert len(inspect("--method", "tools/list", "--strict")["tools"]) == 7
    called = inspect("--method", "tools/call", "--tool-name", "record", "--tool-arg", "confidence=0.9", "ref=T-1")
    assert (called["structuredContent"]["confidence"], called["structuredContent"]["ref"]) == (0.9, "T-1")
