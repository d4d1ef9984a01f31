import json
import re

import pytest

from tests.support.doors import Refused

pytestmark = pytest.mark.parametrize("database", ["sqlite"])

ASK = {"task": "T", "optionA": "a", "optionB": "b"}
DEEP = {"a": {"b": {"c": {"d": {"e": {"f": {"g": {"h": {"i": 1}}}}}}}}}
REFUSALS = [
    ("decide", ASK | {"categroy": "x"}, "categroy is not a known field"),
    ("decide", {"optionA": "a", "optionB": "b"}, "task is required"),
    ("decide", ASK | {"task": " "}, "task must not be empty"),
    ("decide", ASK | {"task": "a\0"}, "task holds a NUL"),
    ("decide", {"task": "T", "optionA": "a"}, "optionA and optionB must be sent together"),
    ("decide", ASK | {"options": ["a", "b"]}, "not both"),
    ("decide", {"task": "T", "options": ["a"]}, "options needs at least 2"),
    ("decide", {"task": "T", "options": list(map(str, range(1001)))}, "limit of 1,000 options"),
    ("decide", {"task": "T", "options": [{"id": "b", "description": "x"}, "y"]}, "different ids"),
    ("decide", ASK | {"ref": "r" * 201}, "ref is past the limit of 200 characters"),
    ("decide", ASK | {"metadata": {"k": "x" * 16_400}}, "limit of 16 KiB"),
    ("decide", ASK | {"metadata": DEEP}, "limit of 8 levels"),
    ("record", {"ref": "r"}, "Send confidence, separation or probabilities"),
    ("record", {"probabilities": [0.9, 0.9]}, "must sum to 1"),
    ("record", {"probabilities": [0.5, 0.5], "options": ["a", "b", "c"]}, "2 values, but there are 3 options"),
    ("record", {"confidence": 0.5, "options": ["x", "y"], "choice": "z"}, "choice must be the id"),
    ("record", {"confidence": 0.5, "decided_at": "01/02/2026"}, "decided_at must be an ISO 8601 time"),
    ("record", {"confidence": 0.5, "decided_at": "0001-01-01T00:00:00+05:00"}, "decided_at must be"),
    ("report_outcome", {"correct": True}, "Send job_id or ref"),
    ("report_outcome", {"ref": "r"}, "exactly one of"),
    ("report_outcome", {"ref": "r", "correct": True, "best": "A"}, "exactly one of"),
    ("report_outcome", {"ref": "r", "void": False}, "exactly one of"),
    ("report_action", {"ref": "r", "taken": "done"}, "taken must be 'auto_applied'"),
    ("bin_table", {"by": "colour"}, "by must be none, or"),
    ("bin_table", {"categroy": "x"}, "categroy is not a known field"),
    ("bin_table", {"category": "a\0"}, "category holds a NUL"),
]


def test_bad_input_is_refused_with_the_field_or_limit_named(door, http, judge):
    for tool, fields, message in REFUSALS:
        with pytest.raises(Refused, match=message):
            door.call(tool, fields)
    assert judge.questions == []
    assert http.get("/v1/decisions").json()["decisions"] == []


def test_input_at_each_limit_is_taken(api, http):
    api.decide(options=list(map(str, range(26))), ref="r" * 200, metadata=DEEP["a"])
    assert http.post("/v1/specs", json={"name": "fine", "edges": [i / 100 for i in range(101)]}).status_code == 200
    assert (
        http.post("/v1/outcomes", json=[{"ref": str(i), "void": True} for i in range(10_000)]).json()["held"] == 10_000
    )


def test_a_bad_request_gets_the_one_shape_of_error(http):
    def chunks():
        yield from [b" " * 2**20] * 33

    cases = [
        ("POST", "/v1/outcomes", b"{oops", 422, "not JSON"),
        ("POST", "/v1/outcomes", b"\xff\xfe\xff", 422, "not JSON"),
        ("POST", "/v1/outcomes", b"", 422, "not JSON"),
        ("POST", "/v1/outcomes", b"[" * 100_000, 422, "nested too deeply"),
        ("POST", "/v1/outcomes", b"7", 422, "must be a JSON object"),
        ("POST", "/v1/outcomes?unmatchd=skip", b"[]", 422, "unmatchd is not a known field"),
        ("POST", "/v1/outcomes", json.dumps([{}] * 10_001), 413, "limit of 10,000 items"),
        ("POST", "/v1/outcomes", b" " * (32 * 2**20 + 1), 413, "limit of 32 MiB"),
        ("POST", "/v1/outcomes", chunks(), 413, "limit of 32 MiB"),
        ("POST", "/mcp", b" " * (4 * 2**20 + 1), 413, "limit of 4 MiB"),
        ("POST", "/v1/specs", json.dumps({"name": "s", "edges": [0, 0.6, 0.5, 1]}), 422, "must rise from 0 to 1"),
        ("POST", "/v1/specs", json.dumps({"name": "s", "edges": [i / 101 for i in range(102)]}), 422, "100 bins"),
        ("GET", "/v1/decisions?limit=0", None, 422, "limit"),
        ("GET", "/v1/decisions?cursor=x", None, 422, "cursor"),
        ("GET", "/v1/decisions/a%00", None, 422, "job_id holds a NUL"),
        ("GET", "/v1/check?min_hit_rate=0.9&category=a&category=b", None, 422, "'category' is in the URL 2 times"),
        ("GET", "/v1/nothing", None, 404, "Not Found"),
        ("DELETE", "/v1/bins", None, 405, "Not Allowed"),
    ]
    for method, path, body, status, message in cases:
        response = http.request(method, path, content=body)
        assert response.status_code == status, (path, message)
        assert message in response.json()["error"]["message"]


def test_no_route_ignores_a_parameter(http):
    for path, methods in http.get("/openapi.json").json()["paths"].items():
        for method in methods if path.startswith("/v1/") else ():
            response = http.request(method, re.sub(r"\{\w+\}", "1", path), params={"project": "staging"})
            assert (response.status_code, "project" in response.text) == (422, True), (method, path)
