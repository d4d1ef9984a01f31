import asyncio
import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import permutations

import pytest
from google.protobuf.json_format import Parse
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from sqlalchemy import select

from hitrate.domain import limits
from hitrate.doors.admission import OpenRequest
from hitrate.doors.errors import TooSlow
from hitrate.settings import CategorySettings
from hitrate.store.tables.decisions import decisions, details
from hitrate.telemetry import conventions, otlp
from hitrate.telemetry.expiry import expire_held_content
from hitrate.telemetry.joining import Joining
from hitrate.telemetry.receive import receive_export
from tests.support.common import ADMIN_TOKEN
from tests.support.replies import ANSWER, Writer

on_sqlite = pytest.mark.parametrize("database", ["sqlite"])
TASK = "How long do refunds take?"


def value(plain):
    if isinstance(plain, dict):
        return {"kvlistValue": {"values": pairs(plain)}}
    if isinstance(plain, list):
        return {"arrayValue": {"values": [*map(value, plain)]}}
    return {{str: "stringValue", int: "intValue", float: "doubleValue"}[type(plain)]: plain}


def pairs(attributes):
    return [{"key": key, "value": value(plain)} for key, plain in attributes.items()]


def ids(number):
    return {"traceId": f"{number:032X}", "spanId": f"{number:016x}"}


def span(number, attributes=(), **fields):
    call = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m", "gen_ai.response.id": f"r{number}"}
    return {**ids(number), "attributes": pairs(call | dict(attributes)), **fields}


def traces(*spans):
    resource = {"attributes": pairs({"service.name": "bot"})}
    return "/v1/traces", {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}


def logs(*records):
    return "/v1/logs", {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}


def content(number, answer=ANSWER):
    return logs(
        {**ids(number), "eventName": "gen_ai.user.message", "body": value({"content": TASK})},
        {**ids(number), "eventName": "gen_ai.choice", "body": value({"index": 0, "message": {"content": answer}})},
    )


def evaluation(stars, attributes=(), **fields):
    said = {"gen_ai.evaluation.name": "stars", "gen_ai.evaluation.score.value": stars, **dict(attributes)}
    name = "gen_ai.evaluation.result"
    return {"eventName": name, "name": name, "attributes": pairs(said), **fields}


@pytest.fixture
def send(http):
    http.put("/v1/policy", json={"grades": [{"name": "stars", "hit_from": 4}]}).raise_for_status()

    def send(export, token=ADMIN_TOKEN):
        reply = http.post(export[0], json=export[1], headers={"authorization": f"Bearer {token}"})
        return reply.raise_for_status().json()

    return send


def stored(http):
    listed = http.get("/v1/decisions").json()["decisions"]
    return [http.get(f"/v1/decisions/{row['job_id']}").json() for row in listed]


def test_a_span_and_its_events_join_in_any_order_and_when_sent_twice(send, http):
    for number, order in enumerate(permutations(range(3)), 1):
        exports = [traces(span(number)), content(number), logs(evaluation(5.0, **ids(number)))]
        assert [send(exports[index]) for index in order * 2] == [{}] * 6
    rows = [(row["ref"], row["task"], row["answer"], row["outcome"], len(row["grades"])) for row in stored(http)]
    assert sorted(rows) == [(f"r{number}", TASK, ANSWER, "hit", 1) for number in range(1, 7)]


def test_an_abstention_counts_apart_whenever_its_text_comes(send, http):
    for export in (traces(span(1)), content(1, "I don't know."), content(2, "I don't know."), traces(span(2))):
        send(export)
    assert [row["outcome"] for row in stored(http)] == ["abstained"] * 2


@pytest.mark.parametrize("answer", ["I don't know.", "Das weiß ich leider nicht, tut mir leid."])
def test_late_text_leaves_a_stored_miss_in_the_hit_rate_and_the_proof(answer, send, http, api, ledger, clock):
    send(traces(span(1, events=[evaluation(1.0)]), span(2), span(3)))
    api.report_outcome(ref="r2", correct=False)
    api.report_outcome(ref="r3", correct=False, settles_at=clock.after(minutes=5))

    def as_proofs_read_them():
        with ledger.store.reading() as tx:
            return tx.execute(select(*decisions.c["provable", "owed", "question_digest"]).order_by("seq")).all()

    before = as_proofs_read_them()
    assert [send(content(number, answer)) for number in (1, 2, 3)] == [{}] * 3
    clock.advance(minutes=6)
    assert [api.table(category="bot")[name] for name in ("n", "hits", "abstained")] == [3, 0, 0]
    assert [(row["outcome"], row["task"], row["answer"]) for row in stored(http)] == [("miss", TASK, answer)] * 3
    assert as_proofs_read_them() == before


@on_sqlite
def test_an_abstention_outranks_a_hit_and_a_miss_that_comes_with_it(send, http):
    send(traces(span(1, events=[evaluation(5.0)]), span(2)))
    send(content(1, "I don't know."))
    said = {"eventName": "gen_ai.choice", "body": value({"message": {"content": "I don't know."}})}
    send(logs(evaluation(1.0, **ids(2)), said | ids(2)))
    assert [row["outcome"] for row in stored(http)] == ["abstained"] * 2


@on_sqlite
def test_a_reply_that_only_calls_tools_can_be_reviewed(send, http):
    arguments = {"query": "I don't know, perhaps Zürich"}
    parts = [{"type": "tool_call", "name": "search", "arguments": arguments}, {"type": "tool_call", "name": "wait"}]
    current = {"gen_ai.output.messages": json.dumps([{"parts": parts}] * 2)}
    spoken = {"gen_ai.output.messages": json.dumps([{"parts": [*parts, {"type": "text", "content": ANSWER}]}])}
    calls = [{"function": {"name": "search", "arguments": json.dumps(arguments)}}, {"function": {"name": "wait"}}]
    details = {"eventName": "gen_ai.client.inference.operation.details", "attributes": pairs(current)}
    send(logs(ids(2) | details))
    send(traces(span(1, current), span(2), span(3), span(4), span(5, spoken)))
    for number, body in ((3, {"message": {"tool_calls": calls}}), (4, {"tool_calls": calls})):
        send(logs({**ids(number), "eventName": "gen_ai.choice", "body": value(body)}))

    written = 'search({"query": "I don\'t know, perhaps Zürich"})\nwait'
    waiting = {item["ref"]: item["answer"] for item in http.get("/v1/queue").json()["items"]}
    assert waiting == {"r1": written, "r2": written, "r3": written, "r4": written, "r5": ANSWER}
    assert {(row["stance"], row["samples"]) for row in stored(http)} == {("direct", None)}


@on_sqlite
def test_an_evaluation_may_be_on_the_span_or_name_the_response(send, http):
    send(logs(evaluation(1.0, {"gen_ai.response.id": "r1"})))
    send(traces(span(1), span(2, events=[evaluation(5.0, {"gen_ai.evaluation.score.label": "good"})])))
    rows = {row["ref"]: (row["outcome"], [grade["name"] for grade in row["grades"]]) for row in stored(http)}
    assert rows == {"r1": ("miss", ["stars"]), "r2": ("hit", ["stars", "stars.label"])}


@on_sqlite
def test_a_response_id_that_is_used_again_loses_no_call(send, http):
    said = {"gen_ai.output.messages": json.dumps([{"parts": [{"type": "text", "content": ANSWER}]}])}
    for number in (1, 2, 2):
        assert send(traces(span(number, {"gen_ai.response.id": "same", **said}))) == {}
    assert [row["answer"] for row in stored(http)] == [ANSWER] * 2


@on_sqlite
def test_each_part_needs_its_scope(send, http, new_token):
    graded = traces(span(1, events=[evaluation(5.0)]))
    partial = send(graded, new_token("decide"))["partialSuccess"]
    assert (partial["rejectedSpans"], "'outcomes'" in partial["errorMessage"]) == ("1", True)
    assert "'decide'" in send(traces(span(2)), new_token("outcomes", name="grader"))["partialSuccess"]["errorMessage"]
    assert [(row["ref"], row["grades"]) for row in stored(http)] == [("r1", [])]
    reader = {"authorization": f"Bearer {new_token('read', name='reader')}"}
    assert http.post(graded[0], json=graded[1], headers=reader).status_code == 403


@on_sqlite
def test_other_spans_are_counted_and_a_bad_one_spares_the_rest(send, http):
    def passed_over():
        name = 'hitrate_otlp_records_total{kind="traces",result="passed_over"}'
        return sum(float(line.split()[1]) for line in http.get("/metrics").text.splitlines() if line.startswith(name))

    before = passed_over()
    others = [ids(1), span(2, {"gen_ai.operation.name": "embeddings"}), span(3, status={"code": 2})]
    reply = send(traces(*others, span(4, {"hitrate.confidence": 7.0}), span(5, newField=1)))
    assert reply["partialSuccess"]["rejectedSpans"] == "1"
    assert [(row["ref"], row["category"]) for row in stored(http)] == [("r5", "bot")]
    assert passed_over() - before == 3


def test_content_is_forgotten_if_its_span_never_comes_and_erased_text_stays_erased(send, http, ledger, clock):
    send(content(1))
    clock.advance(hours=2)
    expire_held_content(ledger)
    send(traces(span(1), span(2)))
    http.post("/v1/erasures", json={"ref": "r2"}).raise_for_status()
    send(content(2))
    assert [(row["task"], row["answer"]) for row in stored(http)] == [(None, None)] * 2


@on_sqlite
def test_a_bad_body_is_refused_in_its_own_encoding(http, monkeypatch):
    def post(body, kind="x-protobuf", encoding="identity"):
        headers = {"content-type": f"application/{kind}", "content-encoding": encoding}
        return http.post("/v1/traces", content=body, headers=headers)

    monkeypatch.setattr(otlp, "EXPORT_BYTES", 1000)
    broken = post(b"\xff")
    assert (broken.status_code, "protobuf" in Status.FromString(broken.content).message) == (400, True)
    assert post(gzip.compress(b" " * 1001), encoding="gzip").status_code == 413
    assert post(gzip.compress(b"{}")[:-9], "json", "gzip").status_code == 400
    assert "hex" in post(json.dumps(traces({"traceId": "not hex"})[1]), "json").json()["message"]
    assert [post(b"[]", "json").status_code, post(b"", "xml").status_code, post(b"").status_code] == [400, 415, 200]


@on_sqlite
@pytest.mark.parametrize("media_type", ["application/x-protobuf", "application/json"])
def test_a_refusal_before_the_route_is_a_status_too(media_type, http, monkeypatch):
    def refused(path="/v1/traces", method="POST", **headers):
        reply = http.request(method, path, content=b"{}", headers={"content-type": media_type, **headers})
        assert reply.headers["content-type"] == media_type
        status = Parse(reply.text, Status()) if "json" in media_type else Status.FromString(reply.content)
        assert status.message
        return reply

    async def stall(_request):
        raise TooSlow

    unknown = refused("/v1/logs/", authorization="Bearer unknown")
    assert (unknown.status_code, unknown.headers["www-authenticate"]) == (401, 'Bearer realm="hitrate"')
    assert [refused(host="elsewhere.example").status_code, refused("/v1/logs?a=1&a=2").status_code] == [421, 400]
    assert refused(method="PUT").headers["allow"] == "POST"
    monkeypatch.setattr(OpenRequest, "receive", stall)
    slow = refused()
    assert (slow.status_code, "retry-after" in slow.headers) == (503, True)
    monkeypatch.setattr(limits, "HTTP_REQUEST_BYTES", 1)
    assert refused().status_code == 413


@on_sqlite
@pytest.mark.filterwarnings("ignore::DeprecationWarning:opentelemetry")
@pytest.mark.parametrize("capture", ["span_only", "event_only"])
def test_the_official_exporters_carry_an_instrumented_call(capture, url, http, monkeypatch):
    import openai
    from opentelemetry.instrumentation.genai.openai import OpenAIInstrumentor

    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", capture)
    options = {"headers": {"authorization": f"Bearer {ADMIN_TOKEN}"}, "compression": Compression.Gzip}
    tracing, logging, instrumentor = TracerProvider(), LoggerProvider(), OpenAIInstrumentor()
    tracing.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{url}/v1/traces", **options)))
    logging.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter(f"{url}/v1/logs", **options)))
    instrumentor.instrument(tracer_provider=tracing, logger_provider=logging)
    try:
        with closing(Writer()) as provider, openai.OpenAI(base_url=provider.url, api_key="unused") as client:
            reply = client.chat.completions.create(model="m", messages=[{"role": "user", "content": TASK}])
        said = {"gen_ai.evaluation.name": "judge", "gen_ai.evaluation.score.label": "pass"}
        attributes = said | {"gen_ai.response.id": reply.id}
        logging.get_logger("evaluator").emit(event_name="gen_ai.evaluation.result", attributes=attributes)
    finally:
        instrumentor.uninstrument()
        logging.shutdown()
        tracing.shutdown()
    [row] = stored(http)
    assert (row["ref"], row["judge"], row["task"], row["answer"]) == (reply.id, "some-model-2026", TASK, ANSWER)
    assert (row["input_tokens"], row["output_tokens"], row["grades"][0]["value"]) == (12, 6, "pass")


@on_sqlite
def test_early_text_is_not_held_where_a_category_stores_none(open_replica, admin):
    ledger = open_replica(categories={"bot": CategorySettings(store_text=False)})
    export = conventions.read_logs(otlp.decode("logs", json.dumps(content(1)[1]).encode(), as_json=True))
    assert asyncio.run(receive_export(ledger, admin, export)).taken == 2
    with ledger.store.reading() as tx:
        assert tx.execute(select(details.c.task, details.c.answer)).all() == [(None, None)]


@on_sqlite
def test_erasure_by_time_reaches_text_that_waits_for_its_span(send, http):
    send(content(1))
    assert http.post("/v1/erasures", json={"since": "2000-01-01T00:00:00Z"}).json() == {"erased": 1}
    send(traces(span(1)))
    assert [(row["task"], row["answer"]) for row in stored(http)] == [(None, None)]


@on_sqlite
def test_text_that_comes_over_an_hour_after_its_span_is_rejected(send, http, clock):
    send(traces(span(1, events=[evaluation(1.0)])))
    clock.advance(hours=2)
    assert "within an hour" in send(content(1, "I don't know."))["partialSuccess"]["errorMessage"]
    assert [row["outcome"] for row in stored(http)] == ["miss"]


@pytest.mark.parametrize("database", ["postgres"])
@pytest.mark.parametrize("event", [content(1), logs(evaluation(5.0, **ids(1)))], ids=["content", "evaluation"])
def test_a_span_and_its_event_join_when_two_servers_write_them_at_once(event, open_replica, admin, http, monkeypatch):
    both_have_read, waited, finish = threading.Barrier(2, timeout=20), set(), Joining.finish

    def finish_together(joining):
        if threading.get_ident() not in waited:
            waited.add(threading.get_ident())
            both_have_read.wait()
        finish(joining)

    def receive(ledger, kind, read, body):
        export = read(otlp.decode(kind, json.dumps(body).encode(), as_json=True))
        return asyncio.run(receive_export(ledger, admin, export)).rejected

    monkeypatch.setattr(Joining, "finish", finish_together)
    with ThreadPoolExecutor() as pool:
        of_span = pool.submit(receive, open_replica(), "traces", conventions.read_traces, traces(span(1))[1])
        of_event = pool.submit(receive, open_replica(), "logs", conventions.read_logs, event[1])
    assert (of_span.result(), of_event.result()) == (0, 0)
    assert [row["answer"] == ANSWER or len(row["grades"]) == 1 for row in stored(http)] == [True]
