"""The official TypeScript SDK and the Inspector's CLI."""

import json
from contextlib import closing

import pytest

from hitrate.domain.judge_config import JudgesConfig
from hitrate.judges.registry import Judges
from tests.support.common import ADMIN_TOKEN
from tests.support.node import run_in
from tests.support.providers import KEY, OpenAI


@pytest.fixture
def writer(ledger, judge, monkeypatch):
    """Gives the category `written` a language model, since the scripted judge only chooses."""
    with closing(OpenAI()) as provider:
        provider.think = lambda _body: ("Paris", None)
        table = {"model": "openai:some-model", "url": provider.url, "api_key": KEY, "attempts": 1}
        with closing(Judges(JudgesConfig.model_validate({"default": "it", "named": {"it": table}}))) as judges:
            model = judges.for_category("written")
            monkeypatch.setattr(ledger.judges, "for_category", lambda name: model if name == "written" else judge)
            yield


def test_the_typescript_sdk_uses_every_tool(tools_folder, url, api, protocol, writer):
    seen = json.loads(run_in(tools_folder, "node", "drive.js", f"{url}/mcp", ADMIN_TOKEN, protocol))
    results = seen["results"]
    assert seen["protocol"] == protocol
    assert set(results) == set(seen["tools"])
    assert results["answer"]["answer"] == "Paris"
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
