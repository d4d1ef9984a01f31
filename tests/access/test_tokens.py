import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from hitrate.access.tokens import authenticate, create_first_tokens
from tests.support.common import ADMIN_TOKEN
from tests.support.doors import Refused, http_client, serving

on_sqlite = pytest.mark.parametrize("database", ["sqlite"])


def operations(http):
    paths = http.get("/openapi.json").json()["paths"]
    return [(method, re.sub(r"{\w+}", "x", path)) for path, methods in paths.items() for method in methods]


@on_sqlite
def test_every_route_but_the_health_check_needs_a_token(http, url):
    routes = [*operations(http), ("post", "/mcp"), ("get", "/openapi.json")]
    for headers in ({}, {"authorization": "Bearer wrong"}, {"authorization": f"Basic {ADMIN_TOKEN}"}):
        with httpx.Client(base_url=url, headers=headers) as stranger:
            assert [route for route in routes if stranger.request(*route).status_code != 401] == [("get", "/healthz")]


@on_sqlite
def test_a_token_that_only_decides_can_read_and_change_nothing_else(http, url, new_token):
    with http_client(url, new_token("decide")) as agent:
        reads = [path for method, path in operations(http) if method == "get" and agent.get(path).is_success]
        assert reads == ["/healthz"]
        assert agent.post("/v1/specs", json={"name": "s", "edges": [0, 1]}).status_code == 403
        assert agent.post("/v1/erasures", json={"ref": "r"}).status_code == 403


def test_an_agent_cannot_grade_itself_and_a_service_cannot_decide(open_door, new_token):
    agent, service = open_door(new_token("decide", "read")), open_door(new_token("outcomes", name="service"))
    job_id = agent.decide()["job_id"]
    for attempt in (lambda: agent.report_outcome(job_id=job_id, correct=True), service.decide, service.bin_table):
        with pytest.raises(Refused, match=r"forbidden.*lacks the scope"):
            attempt()
    service.report_outcome(job_id=job_id, correct=True)
    row = agent.get_result(job_id)
    assert (row["token_name"], row["history"][0]["token_name"]) == ("agent", "service")


def test_without_read_a_token_reaches_only_its_own_rows(open_door, new_token):
    mine, theirs = open_door(new_token("decide")), open_door(new_token("decide", name="other"))
    job_id = mine.decide(ref="r")["job_id"]
    assert mine.get_result(job_id)["status"] == "done"
    for attempt in (lambda: theirs.get_result(job_id), lambda: theirs.report_action(ref="r", taken="edited")):
        with pytest.raises(Refused, match="unknown_decision"):
            attempt()


def test_projects_share_nothing(door, open_door, new_token, http):
    staging = open_door(new_token("admin", name="admin", project="staging"))
    http.post("/v1/specs", json={"name": "halves", "edges": [0, 0.5, 1]})
    job_id = door.decide(ref="r")["job_id"]
    assert staging.bin_table()["tables"] == []
    attempts = [
        lambda: staging.get_result(job_id),
        lambda: staging.report_outcome(job_id=job_id, correct=True),
        lambda: staging.bin_table(spec="halves"),
    ]
    for attempt in attempts:
        with pytest.raises(Refused, match="unknown_"):
            attempt()
    assert staging.report_outcome(ref="r", correct=True)["status"] == "held"
    assert http.get("/v1/outcomes/held").json()["held"] == []
    assert staging.decide("Another question", ref="r")["job_id"] != job_id
    assert (door.table()["n"], staging.table()["n"]) == (0, 1)


def test_a_token_is_printed_alone_stored_hashed_and_dead_once_revoked(cli, url, ledger):
    secret = cli("token", "create", "ci", "--scope", "read").out.removesuffix("\n")
    with ledger.store.reading() as tx:
        assert secret not in str(tx.exec_driver_sql("SELECT * FROM tokens").all())
    [listed] = json.loads(cli("token", "list", "--json").out)["tokens"]
    assert (listed["name"], listed["scopes"]) == ("ci", ["read"])
    with http_client(url, secret) as client:
        assert client.get("/v1/bins").status_code == 200
        assert cli("token", "revoke", "ci").status == 0
        assert client.get("/v1/bins").status_code == 401


@pytest.mark.parametrize("database", ["sqlite"])
def test_requests_that_come_together_share_one_look_at_their_token(http, new_token, monkeypatch):
    looks = []

    def slowly(ledger, secret):
        looks.append(secret)
        time.sleep(0.2)
        return authenticate(ledger, secret)

    def status(secret):
        return http.get("/v1/specs", headers={"authorization": f"Bearer {secret}"}).status_code

    monkeypatch.setattr("hitrate.doors.identity.authenticate", slowly)
    monkeypatch.setattr("hitrate.access.tokens._BELIEVED_SECONDS", 60)
    reader = new_token("read")
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(status, [reader, "wrong"] * 4)) == [200, 401] * 4
    assert looks.count(reader) == 1


def test_the_first_tokens_are_made_once(open_replica):
    assert create_first_tokens(open_replica()) == {}
    assert list(create_first_tokens(open_replica(admin_token=None))) == ["agent", "service", "admin"]
    assert create_first_tokens(open_replica(admin_token=None)) == {}


@on_sqlite
def test_host_and_origin_checks_hold_behind_compose_and_a_proxy(open_replica):
    cases = [
        ("localhost:8000", None, 200),
        ("[::1]:8000", None, 200),
        ("app:8000", None, 200),
        ("hitrate.example.com", "https://hitrate.example.com", 200),
        ("app:8000", "https://hitrate.example.com", 200),
        ("localhost:8000", "http://localhost:6274", 200),
        ("rebound.example.net:8000", None, 421),
        ("rebound.example.net:8000", "http://rebound.example.net:8000", 421),
        ("hitrate.example.com.example.net", None, 421),
        ("app:8000", "https://other.example.net", 403),
        ("localhost:8000", "http://localhost.example.net", 403),
        ("localhost:8000", "null", 403),
    ]
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    with serving(open_replica(allowed_hosts=("hitrate.example.com",))) as url, http_client(url, ADMIN_TOKEN) as client:
        for host, origin, status in cases:
            headers = {"host": host, "accept": "application/json"} | ({"origin": origin} if origin else {})
            assert client.get("/v1/bins", headers=headers).status_code == status, (host, origin)
            assert client.post("/mcp", headers=headers, json=listing).status_code == status, (host, origin)
