"""A caller who stalls is cut off and costs others nothing, while a slow one who keeps going gets through."""

import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.client import HTTPResponse

import httpx
import pytest

from hitrate.domain import limits
from hitrate.domain.errors import Unauthorized
from hitrate.doors import admission, connections, identity
from tests.support.common import ADMIN_TOKEN

pytestmark = pytest.mark.parametrize("database", ["sqlite"])
TOKEN = f"authorization: Bearer {ADMIN_TOKEN}\r\n"
JSON = f"{TOKEN}content-type: application/json\r\naccept: application/json, text/event-stream\r\n"
FORM = "content-type: application/x-www-form-urlencoded\r\n"


def head(path, headers="", length=0, method="POST"):
    return f"{method} {path} HTTP/1.1\r\nhost: localhost\r\n{headers}content-length: {length}\r\n\r\n".encode()


def reply(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.read()


def read_until_closed(connection):
    size = 0
    with suppress(ConnectionResetError):
        while piece := connection.recv(limits.MIB):
            size += len(piece)
    return size


@pytest.fixture
def connect(url):
    with ExitStack() as stack:

        def open_one(sent=b""):
            connection = stack.enter_context(socket.socket())
            connection.settimeout(10)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 64 * 1024)
            connection.connect(("127.0.0.1", httpx.URL(url).port))
            connection.sendall(sent)
            return connection

        yield open_one


@pytest.fixture
def stall(connect):
    """A function that starts a body once the server asks for it, and never ends it."""

    def start(path, headers, length):
        connection = connect(head(path, f"{headers}expect: 100-continue\r\n", length))
        assert connection.recv(1024).startswith(b"HTTP/1.1 100")
        connection.sendall(b" " * (length - 1))
        return connection

    return start


@pytest.fixture
def short_deadlines(monkeypatch):
    monkeypatch.setattr(limits, "READ_SECONDS", 0.5)
    monkeypatch.setattr(limits, "REPLY_SECONDS", 0.2)
    monkeypatch.setattr(connections, "_CHECK_SECONDS", 0.05)


def test_a_stalled_body_gets_a_408_at_every_door(short_deadlines, stall, caplog):
    stalled = [stall("/v1/outcomes", JSON, 100_000), stall("/mcp", JSON, 100_000), stall("/sign-in", FORM, 100)]
    for connection in stalled:
        status, body = reply(connection)
        assert (status, b"The body stopped" in body, read_until_closed(connection)) == (408, True, 0)
    assert not caplog.records


def test_a_connection_with_no_whole_request_is_closed(short_deadlines, connect):
    silent, halfway = connect(), connect(b"GET /healthz HTTP/1.1\r\nhost: loc")
    second, refused = connect(head("/healthz", method="GET")), connect(head("/v1/outcomes", length=100))
    assert (reply(second)[0], reply(refused)[0]) == (200, 401)
    second.sendall(b"\r\n")
    refused.sendall(b"[")
    assert [read_until_closed(connection) for connection in (silent, halfway, second, refused)] == [0] * 4


@pytest.mark.parametrize("start", [b"GET /healthz HTTP/1.1\r\nx: ", head("/v1/outcomes", JSON, 1_000)])
def test_a_trickle_does_not_put_off_the_deadline(short_deadlines, connect, start):
    connection = connect(start)

    def trickle():
        for _ in range(200):
            connection.sendall(b"a")
            time.sleep(0.05)

    with pytest.raises(ConnectionError):
        trickle()


def test_a_slow_upload_and_a_slow_answer_outlast_the_deadline(short_deadlines, connect, http, judge):
    def slowly():
        for _ in range(20):
            yield b" " * 1024
            time.sleep(0.05)
        yield b'{"confidence": 0.5}'

    judge.gate.clear()
    question = json.dumps({"task": "Keep it?", "options": ["keep", "drop"]}).encode()
    waiting = connect(head("/v1/decide", JSON, len(question)) + question)
    assert http.post("/v1/decisions", content=slowly()).status_code == 200
    judge.gate.set()
    assert reply(waiting)[0] == 200


def test_a_reply_that_is_never_read_is_dropped(short_deadlines, connect, api, monkeypatch):
    dropped, drop = threading.Event(), connections.Connection._drop
    monkeypatch.setattr(connections.Connection, "_drop", lambda self: (drop(self), dropped.set()))
    job_id = api.record(confidence=0.5, task="a" * 1_000_000)["job_id"]
    connection = connect(head(f"/v1/decisions/{job_id}", TOKEN, method="GET") * 20)
    assert dropped.wait(10)
    assert read_until_closed(connection) < 20_000_000


def test_stalled_sign_ins_keep_nobody_out(stall, api, http, url, monkeypatch):
    monkeypatch.setattr(admission, "_REQUESTS_AT_ONCE", 3)
    monkeypatch.setattr(admission, "_ANONYMOUS_AT_ONCE", 3)
    stalled = [stall("/sign-in", FORM, 100) for _ in range(10)]
    assert api.record(confidence=0.5)["status"] == "done"
    assert http.get("/healthz").status_code == 200
    assert httpx.post(f"{url}/sign-in", data={"token": ADMIN_TOKEN}, verify=False).status_code == 303
    assert reply(stalled[0])[0] == 408


def test_stalled_uploads_give_up_their_memory_and_their_places(stall, http, monkeypatch):
    monkeypatch.setattr(admission, "_BYTES_AT_ONCE", 8 * limits.MIB)
    monkeypatch.setattr(admission, "_YIELD_SECONDS", 0)
    stalled = [stall("/v1/outcomes", JSON, 2 * limits.MIB) for _ in range(4)]
    assert http.post("/v1/outcomes", content=b"[]".ljust(2 * limits.MIB)).status_code == 200
    status, body = reply(stalled[0])
    assert (status, json.loads(body)["error"]["code"]) == (408, "too_slow")

    monkeypatch.setattr(admission, "_REQUESTS_AT_ONCE", 3)
    assert http.get("/v1/specs").status_code == 200
    assert reply(stalled[1])[0] == 408
    stalled[3].sendall(b"[")
    assert reply(stalled[3])[0] == 422


@pytest.mark.parametrize(("limit", "value"), [("_most_connections", lambda: 6), ("_ANONYMOUS_CONNECTIONS", 5)])
def test_connections_with_no_token_are_dropped_first(connect, api, monkeypatch, limit, value):
    monkeypatch.setattr(connections, limit, value)
    request = head("/v1/specs", TOKEN, method="GET")
    known = connect(request)
    assert reply(known)[0] == 200
    silent = [connect() for _ in range(20)]
    assert api.record(confidence=0.5)["status"] == "done"
    assert [read_until_closed(connection) for connection in silent[:15]] == [0] * 15
    known.sendall(request)
    assert reply(known)[0] == 200


def test_an_idle_connection_makes_room_when_all_have_tokens(connect, monkeypatch):
    monkeypatch.setattr(connections, "_most_connections", lambda: 2)
    assert [reply(connect(head("/v1/specs", TOKEN, method="GET")))[0] for _ in range(5)] == [200] * 5


def test_wrong_tokens_do_not_hold_up_a_right_one(api, ledger, connect, monkeypatch):
    freed, authenticate = threading.Event(), identity.authenticate

    def slow_when_wrong(ledger, secret):
        if secret != ADMIN_TOKEN:
            freed.wait(30)
            raise Unauthorized
        return authenticate(ledger, secret)

    api.record(confidence=0.5)
    monkeypatch.setattr(identity, "authenticate", slow_when_wrong)
    monkeypatch.setattr(identity, "remembered_caller", lambda *_: None)
    wrong = [connect(head("/v1/outcomes", f"authorization: Bearer wrong-{n}\r\n")) for n in range(80)]
    with ThreadPoolExecutor(1) as pool:
        try:
            assert pool.submit(api.record, confidence=0.5).result(10)["status"] == "done"
        finally:
            freed.set()
    assert {reply(connection)[0] for connection in wrong} == {401}


def test_endless_headers_and_pipelines_and_large_anonymous_forms_are_refused(connect, url):
    status, body = reply(connect(b"GET /healthz HTTP/1.1\r\nx: ".ljust(limits.HEADER_BYTES + 1, b"a")))
    assert (status, b"64 KiB" in body) == (400, True)
    assert reply(connect(head("/healthz", method="GET") * 100))[0] == 400
    form = {"token": "a" * limits.ANONYMOUS_REQUEST_BYTES}
    assert httpx.post(f"{url}/sign-in", data=form, verify=False).status_code == 413


def test_a_trailing_slash_is_served_and_no_redirect_names_a_scheme(http):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert http.post("/mcp/", json=call, headers={"accept": "application/json"}).json()["result"]["tools"]
    statuses = [http.get(path).status_code for path in ("/v1/specs/", "/sign-in/", "/healthz/", "/static")]
    assert statuses == [200, 200, 200, 404]
    assert http.post("/sign-in/", data={"token": ADMIN_TOKEN}).headers["location"] == "/"
