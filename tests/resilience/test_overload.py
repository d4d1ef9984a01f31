"""Too much at once is refused, with a time to come back, and what was taken is kept."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import httpx
import pytest

from hitrate.domain import limits
from hitrate.domain.errors import DatabaseUnavailable, Overloaded
from hitrate.doors import admission
from hitrate.ledger import writer
from hitrate.ledger.batch import Batch
from hitrate.store import database as store_module
from tests.support.common import ADMIN_TOKEN, eventually
from tests.support.doors import http_client, serving

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


def refusal(response):
    assert int(response.headers["retry-after"]) > 0
    return response.status_code, response.json()["error"]["code"]


@contextmanager
def unfinished_upload(url, declared, sent):
    head = f"POST /v1/outcomes HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {ADMIN_TOKEN}\r\n"
    head += "expect: 100-continue\r\n"
    with socket.create_connection(("127.0.0.1", httpx.URL(url).port)) as connection:
        connection.sendall(f"{head}content-length: {declared}\r\n\r\n".encode())
        admitted = connection.recv(1024).startswith(b"HTTP/1.1 100")
        if admitted:
            connection.sendall(b" " * sent)
        yield admitted


def is_refused(url, declared):
    """Sends no body, which could itself crowd out an upload that the server is still reading."""
    with unfinished_upload(url, declared, 0) as admitted:
        return not admitted


@sqlite_only
def test_a_full_queue_of_writes_refuses_while_the_database_is_still_stuck(ledger, http, monkeypatch):
    monkeypatch.setattr(writer, "_QUEUED_ITEMS", 30)
    stuck, freed = threading.Event(), threading.Event()
    ledger.writer.submit(writer.Write("default", lambda _batch: (stuck.set(), freed.wait(60))))
    assert stuck.wait(30)
    with ThreadPoolExecutor(5) as pool:
        arrays = [[{"ref": f"{n}-{i}", "confidence": 0.5} for i in range(10)] for n in range(5)]
        calls = [pool.submit(http.post, "/v1/decisions", json=array) for array in arrays]
        eventually(lambda: sum(call.done() for call in calls) == 2)
        refused = [refusal(call.result()) for call in calls if call.done()]
        refused.append(refusal(http.get("/healthz")))
        freed.set()
    assert refused == [(503, "overloaded")] * 3
    assert len(http.get("/v1/decisions").json()["decisions"]) == 30


@sqlite_only
def test_the_health_check_fails_while_commits_fail_or_hang(ledger, http, monkeypatch):
    def full_disk(*_):
        raise DatabaseUnavailable("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(writer, "flush", full_disk)
        assert http.post("/v1/decisions", json={"confidence": 0.5}).status_code == 503
        assert refusal(http.get("/healthz")) == (503, "database_unavailable")
    assert http.post("/v1/decisions", json={"confidence": 0.5}).is_success
    assert http.get("/healthz").is_success

    monkeypatch.setattr(writer, "_PATIENCE_SECONDS", 0.1)
    freed = threading.Event()
    ledger.writer.submit(writer.Write("default", lambda _batch: freed.wait(60)))
    eventually(lambda: http.get("/healthz").status_code == 503)
    freed.set()
    eventually(lambda: http.get("/healthz").is_success)


@sqlite_only
def test_too_many_open_requests_are_refused_and_the_health_check_says_so(url, http, monkeypatch):
    monkeypatch.setattr(admission, "_REQUESTS_AT_ONCE", 3)
    monkeypatch.setattr(admission, "_YIELD_SECONDS", 60)
    with ExitStack() as stack:
        for _ in range(3):
            assert stack.enter_context(unfinished_upload(url, 10, 1))
        assert refusal(http.get("/v1/specs")) == (503, "overloaded")
        assert refusal(http.get("/healthz")) == (503, "overloaded")
    eventually(lambda: http.get("/v1/specs").is_success)


@sqlite_only
def test_too_many_large_bodies_are_refused_and_small_ones_are_not(url, http, api, monkeypatch):
    monkeypatch.setattr(admission, "_YIELD_SECONDS", 60)
    large = b"[]" + b" " * 2 * limits.MIB
    with ExitStack() as stack:
        for _ in range(4):
            assert stack.enter_context(unfinished_upload(url, limits.HTTP_REQUEST_BYTES, limits.HTTP_REQUEST_BYTES - 1))
        eventually(lambda: is_refused(url, len(large)))
        assert refusal(http.post("/v1/outcomes", content=large)) == (503, "overloaded")
        api.record(confidence=0.5)
    eventually(lambda: http.post("/v1/outcomes", content=large).is_success)


@sqlite_only
def test_a_token_past_its_rate_and_a_full_queue_of_jobs_are_refused(open_replica, judge):
    question = {"task": "Keep it?", "options": ["keep", "drop"]}
    ledger = open_replica(job_queue=1, decide_per_minute=1)
    ledger.wait_seconds = 0
    judge.gate.clear()
    with serving(ledger) as url, http_client(url, ADMIN_TOKEN) as http:
        assert http.post("/v1/decide", json=question).status_code == 202
        assert refusal(http.post("/v1/decide", json=question)) == (503, "overloaded")
        judge.gate.set()
        eventually(lambda: refusal(http.post("/v1/decide", json=question)) == (429, "rate_limited"))


@sqlite_only
def test_long_reads_cannot_take_the_connections_that_writes_need(ledger, url, new_token, monkeypatch):
    monkeypatch.setattr(store_module, "CONNECTION_WAIT_SECONDS", 0.5)
    with http_client(url, new_token("decide")) as http, ExitStack() as reads:
        with suppress(Overloaded):
            while True:
                reads.enter_context(ledger.store.reading())
        assert http.post("/v1/decisions", json={"confidence": 0.5}).status_code == 200
        assert http.get("/healthz").status_code == 200


@pytest.mark.parametrize("database", ["postgres"])
def test_a_server_that_freezes_in_a_write_loses_its_locks(ledger, api, clock, monkeypatch):
    api.record(ref="r", confidence=0.5)
    with monkeypatch.context() as patch, ExitStack() as frozen:
        patch.setattr(store_module, "_POSTGRES_WRITE", store_module._POSTGRES_WRITE.replace("'30s'", "'2s'"))
        Batch(frozen.enter_context(ledger.store.writing()), "default", clock(), [], ["r"])
        patch.undo()
        assert api.report_outcome(ref="r", correct=True)["status"] == "stored"
        with pytest.raises(DatabaseUnavailable):
            frozen.close()
