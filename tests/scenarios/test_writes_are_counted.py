"""Decisions and outcomes reach the bin table once, however they are sent."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.common import ADMIN_TOKEN
from tests.support.doors import HttpDoor, http_client, serving


@pytest.fixture
def other_replica(open_replica):
    with serving(open_replica()) as url, http_client(url, ADMIN_TOKEN) as client:
        yield client


def test_an_outcome_is_counted_at_once_on_another_replica(api, other_replica):
    api.report_outcome(job_id=api.record(confidence=0.8)["job_id"], correct=True)
    assert HttpDoor(other_replica).table()["n"] == 1


def test_a_rejected_item_fails_the_request_and_spares_the_others(api, http):
    first, last = (api.record(confidence=0.8)["job_id"] for _ in range(2))
    response = http.post("/v1/outcomes", json=[{"job_id": key, "correct": True} for key in (first, "nope", last)])
    body = response.json()
    assert (response.status_code, body["stored"], body["rejected"]) == (422, 2, 1)
    assert [result["status"] for result in body["results"]] == ["stored", "rejected", "stored"]
    assert body["results"][1]["error"]["code"] == "unknown_decision"
    assert api.table()["n"] == 2


def test_the_same_arrays_from_eight_connections_on_two_replicas_count_once(api, http, other_replica):
    decisions = [{"ref": f"r{i}", "confidence": i / 200, "category": f"c{i % 3}"} for i in range(200)]
    outcomes = [{"ref": f"r{i}", "correct": i % 4 > 0} for i in range(200)]

    def post(number):
        # Outcomes race their decisions, and half of the arrays run backwards.
        route, items = ("decisions", decisions) if number % 2 else ("outcomes", outcomes)
        client = (http, other_replica)[number // 2 % 2]
        return route, client.post(f"/v1/{route}", json=items[:: 1 if number < 4 else -1]).raise_for_status().json()

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(post, range(8)))
    for wanted in ("decisions", "outcomes"):
        assert sum(body["stored"] + body["held"] for route, body in replies if route == wanted) == 200
    table = api.table(by="none")
    assert (table["n"], table["hits"], table["pending"]) == (200, 150, 0)


@pytest.mark.also_on_dashboard
def test_false_and_zero_are_values(door):
    answer = door.record(confidence=0)
    door.report_outcome(job_id=answer["job_id"], correct=False)
    first = door.table()["bins"][0]
    assert (answer["confidence"], first["n"], first["hit_rate"], first["mean_confidence"]) == (0, 1, 0, 0)


def test_extreme_scores_are_counted_alike_from_tallies_and_rows(api):
    for confidence in (5e-324, 1e-200, 1e-10, 0.7999999999999998, 1 - 1e-16, 1):
        for correct in (True, False):
            api.report_outcome(job_id=api.record(confidence=confidence)["job_id"], correct=correct)
    assert api.table() == api.table(since="2000-01-01")
    assert [one["n"] for one in api.table()["bins"]] == [6, 0, 0, 0, 0, 0, 0, 2, 0, 4]
