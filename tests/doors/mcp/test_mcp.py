"""What the MCP door shows a host."""

import json
import os
import subprocess

import pytest
from mcp.shared.exceptions import MCPError

from tests.support.common import ADMIN_TOKEN, ROOT, code_blocks
from tests.support.doors import Refused, mcp_door

TOOLS_BY_SCOPE = {
    "decide": {"decide", "answer", "record", "get_result", "report_action"},
    "outcomes": {"report_action", "report_outcome"},
    "read": {"get_result", "bin_table"},
    "admin": {"decide", "answer", "record", "get_result", "report_action", "report_outcome", "bin_table"},
}


def connected(url, token, protocol):
    return mcp_door(url, token, mode="auto" if protocol == "2026-07-28" else "legacy")


def test_the_bare_curl_call_works_with_no_initialize(url, new_token):
    [command] = [block for block in code_blocks("docs/reference/mcp.md", "sh") if block.startswith("curl")]
    command = command.replace("localhost:8000", url.removeprefix("http://"))
    printed = subprocess.check_output(["sh", "-c", command], env=os.environ | {"TOKEN": new_token("decide")})
    answer = json.loads(printed)["result"]["structuredContent"]
    expected = {"status": "done", "choice": "A", "option": "Rotate the logs", "separation": 0.8, "action": "review"}
    assert expected.items() <= answer.items()


def test_a_token_sees_exactly_the_tools_that_it_may_call(url, new_token, protocol):
    for scope, allowed in TOOLS_BY_SCOPE.items():
        with connected(url, new_token(scope, name=scope), protocol) as door:
            assert door.client.protocol_version == protocol
            assert {tool.name for tool in door.tools()} == allowed
            for name in TOOLS_BY_SCOPE["admin"]:
                with pytest.raises(Refused) as refused:
                    door.call(name, {"misspelt": 1})
                assert refused.value.code == ("invalid" if name in allowed else "forbidden")


def test_a_host_is_told_what_to_keep_obey_and_approve(url, protocol):
    with connected(url, ADMIN_TOKEN, protocol) as door:
        instructions, tools = door.client.instructions, door.tools()
    assert "Keep the `job_id`" in instructions
    assert "Obey `action`" in instructions
    hints = {tool.name: tool.annotations for tool in tools}
    assert {name for name, hint in hints.items() if hint.read_only_hint} == {"get_result", "bin_table"}
    assert {name for name, hint in hints.items() if not hint.idempotent_hint} == {"decide", "answer", "record"}
    assert {hint.destructive_hint for hint in hints.values()} == {False}
    assert all(tool.title and tool.description and tool.output_schema for tool in tools)


def test_every_argument_has_one_plain_type_and_is_in_the_docs(url):
    with mcp_door(url, ADMIN_TOKEN) as door:
        tools = door.tools()
        # Models do send null for what they leave out.
        assert door.record(confidence=0.5, ref=None)["status"] == "done"
    page = (ROOT / "docs/reference/mcp.md").read_text(encoding="utf-8")
    for tool in tools:
        for name, schema in tool.input_schema["properties"].items():
            assert isinstance(schema["type"], str)
            assert f"`{name}`" in page


def test_the_resource_is_the_projects_own_bin_table(url, api, new_token, protocol):
    api.report_outcome(job_id=api.decide()["job_id"], correct=True)

    def read(token):
        with connected(url, token, protocol) as door:
            [resource] = door.portal.call(door.client.list_resources).resources
            [content] = door.portal.call(door.client.read_resource, resource.uri).contents
        return json.loads(content.text)

    assert read(new_token("read")) == api.bin_table() | {"left_out": 0, "advice": None}
    assert read(new_token("read", project="other"))["tables"] == []
    with connected(url, new_token("decide", name="blind"), protocol) as door:
        assert door.portal.call(door.client.list_resources).resources == []
        with pytest.raises(MCPError, match="lacks the scope 'read'"):
            door.portal.call(door.client.read_resource, "hitrate://bins")


def test_no_shared_cache_may_keep_what_depends_on_the_token(url):
    with connected(url, ADMIN_TOKEN, "2026-07-28") as door:
        calls = [
            (door.client.list_tools,),
            (door.client.list_resources,),
            (door.client.read_resource, "hitrate://bins"),
        ]
        results = [door.portal.call(*call) for call in calls]
    assert {(result.cache_scope, result.ttl_ms) for result in results} == {("private", 0)}


def test_arrays_and_objects_may_come_as_json_text_and_strings_stay_text(url, http, protocol):
    sent = {"options": ["keep", "drop"], "probabilities": [0.2, 0.8], "metadata": {"user": "[7]"}}
    with connected(url, ADMIN_TOKEN, protocol) as door:
        answer = door.record(task='{"a": [1]}', ref="[1]", **{name: json.dumps(value) for name, value in sent.items()})
        for malformed in ("keep, drop", '{"keep": 1}', "[" * 5_000):
            with pytest.raises(Refused, match="invalid: options"):
                door.call("decide", {"task": "Keep it?", "options": malformed})
    row = http.get(f"/v1/decisions/{answer['job_id']}").json()
    assert (row["task"], row["ref"], row["option"], row["metadata"]) == ('{"a": [1]}', "[1]", "drop", {"user": "[7]"})


def test_every_optional_argument_may_be_null(url, protocol):
    with connected(url, ADMIN_TOKEN, protocol) as door:
        nulls = {tool.name: dict.fromkeys(tool.input_schema["properties"]) for tool in door.tools()}

        def call(tool, **fields):
            return door.call(tool, nulls[tool] | fields)

        job_id = call("decide", task="Keep it?", options=["keep", "drop"])["job_id"]
        call("record", confidence=0.5)
        call("report_action", job_id=job_id, taken="approved")
        call("report_outcome", job_id=job_id, correct=True)
        assert call("get_result", job_id=job_id)["category"] == "default"
        assert sum(table["n"] for table in call("bin_table")["tables"]) == 1
        with pytest.raises(Refused, match="task must be a string"):
            call("decide", options=["keep", "drop"])
        with pytest.raises(Refused, match="catgory is not a known field"):
            call("record", confidence=0.5, catgory=None)
