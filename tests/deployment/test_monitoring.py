import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from hitrate.reports.gauges import MOST_SERIES
from tests.support.common import ADMIN_TOKEN, eventually
from tests.support.doors import http_client, mcp_door

pytestmark = pytest.mark.parametrize("database", ["sqlite"])
TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736"


def samples(http, name, **labels):
    families = list(text_string_to_metric_families(http.get("/metrics").raise_for_status().text))
    assert all(family.name.startswith("hitrate_") for family in families)
    found = [sample for family in families for sample in family.samples if sample.name == name]
    return [sample.value for sample in found if labels.items() <= sample.labels.items()]


def test_metrics_show_the_tokens_own_project_and_keep_names_as_text(http, api, url, new_token):
    category = 'a "b"\\c'
    api.record(ref="r", confidence=0.9, category=category)
    api.report_outcome(ref="r", correct=False)
    api.report_outcome(ref="unknown", correct=True)
    assert samples(http, "hitrate_decisions", category=category, outcome="miss") == [1]
    assert samples(http, "hitrate_hit_rate") == [0]
    assert samples(http, "hitrate_outcomes_held") == [1]
    with http_client(url, new_token("read", project="other")) as other:
        assert samples(other, "hitrate_decisions") == []


def test_callers_cannot_add_labels_without_bound(http):
    many = [{"ref": str(n), "category": str(n), "confidence": 0.9} for n in range(MOST_SERIES + 7)]
    http.post("/v1/decisions", json=many).raise_for_status()
    http.get("/v1/decisions/an-id")
    http.get("/a-path")
    assert len(samples(http, "hitrate_decisions", outcome="pending")) == MOST_SERIES
    assert samples(http, "hitrate_series_unlisted") == [7]
    text = http.get("/metrics").text
    assert "an-id" not in text
    assert "a-path" not in text


def test_requests_are_counted_across_workers(start_server):
    server = start_server("--workers", "2")
    eventually(lambda: server.output().count("Application startup complete") == 2, 90)
    for _ in range(30):
        server.http.get("/v1/specs", headers={"connection": "close"}).raise_for_status()
    eventually(lambda: samples(server.http, "hitrate_request_seconds_count", route="/v1/specs") == [30])


def test_logs_and_traces_identify_a_request_and_hold_none_of_its_text(start_server, provider, collector):
    tracing = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.server_port}",
        "OTEL_BSP_SCHEDULE_DELAY": "50",
    }
    server = start_server(**provider.variables, **tracing)
    server.http.post("/v1/traces", json={}).raise_for_status()
    question = {"task": "private words", "options": ["keep", "private option"], "ref": "private-ref"}
    headers = {"traceparent": f"00-{TRACE_ID}-00f067aa0ba902b7-01", "x-request-id": "request-7"}
    response = server.http.post("/v1/decide", json=question, headers=headers)
    assert response.headers["x-request-id"] == "request-7"
    assert server.http.post("/v1/decide", json={"task": "private words", "private": 1}).status_code == 422
    [row] = server.http.get("/v1/decisions", params={"ref": "private-ref"}).json()["decisions"]
    assert row["trace_id"] == TRACE_ID
    with mcp_door(server.url, ADMIN_TOKEN) as mcp:
        job_id = mcp.record(task="private words", confidence=0.9)["job_id"]
        trace_id = mcp.get_result(job_id)["trace_id"]

    eventually(lambda: all(bytes.fromhex(one) in collector.received for one in (TRACE_ID, trace_id)))
    assert b"/v1/traces" not in collector.received
    lines = [json.loads(line) for line in server.output().splitlines() if line.startswith("{")]
    [line] = [line for line in lines if line.get("request_id") == "request-7"]
    assert (line["route"], line["status"], line["token_name"]) == ("/v1/decide", 200, "admin")
    for secret in ("private", ADMIN_TOKEN):
        assert secret not in server.output()
        assert secret.encode() not in collector.received
