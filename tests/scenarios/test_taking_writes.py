"""Inputs that have broken similar tools."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.support.common import ADMIN_TOKEN
from tests.support.doors import HttpDoor, Refused, http_client, serving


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


def test_items_sent_singly_and_as_an_array_make_identical_rows(url, new_token):
    decisions = [
        {"ref": "a", "task": "T", "options": ["x", "y"], "probabilities": [0.25, 0.75], "metadata": {"k": [1]}},
        {"ref": "b", "confidence": 0, "choice": "spam", "trace": "t", "step": 0},
    ]
    outcomes = [{"ref": "a", "best": "x"}, {"ref": "b", "correct": False}, {"ref": "b", "correct": False}]
    rows = []
    with ExitStack() as stack:
        for project in ("singly", "together"):
            client = stack.enter_context(http_client(url, new_token("admin", project=project)))
            for route, items in (("decisions", decisions), ("outcomes", outcomes)):
                for body in items if project == "singly" else [items]:
                    client.post(f"/v1/{route}", json=body).raise_for_status()
            rows.append([row | {"job_id": ""} for row in client.get("/v1/decisions").json()["decisions"]])
    assert len(rows[0]) == 2
    assert rows[0] == rows[1]


def test_false_and_zero_are_values(door):
    answer = door.record(confidence=0)
    door.report_outcome(job_id=answer["job_id"], correct=False)
    first = door.table()["bins"][0]
    assert (answer["confidence"], first["n"], first["hit_rate"], first["mean_confidence"]) == (0, 1, 0, 0)


def test_a_time_is_read_back_in_utc(api):
    for sent, read in {
        "2026-03-01T23:30:00-05:00": "2026-03-02T04:30:00Z",
        "2026-03-01": "2026-03-01T00:00:00Z",
        "0001-01-01T00:00:00Z": "0001-01-01T00:00:00Z",
        "9999-12-31T23:59:59.999999Z": "9999-12-31T23:59:59.999999Z",
    }.items():
        assert api.get_result(api.record(confidence=0.5, decided_at=sent)["job_id"])["decided_at"] == read


def test_text_that_cannot_be_stored_is_refused_item_by_item(api, http):
    extras = [
        {"task": "fine 😀"},
        {"task": "a\0b"},
        {"task": "half \ud83d"},
        {"metadata": {"k": ["a\0b"]}},
        {"metadata": {"\ud83d": 1}},
        {"\ud83d": 1},
        {"options": ["x", "a\0b"]},
        {"task": "fine too"},
    ]
    items = [{"ref": f"r{i}", "confidence": 0.5, **extra} for i, extra in enumerate(extras)]
    body = http.post("/v1/decisions", content=json.dumps(items)).json()
    messages = [(result["error"] or {}).get("message") for result in body["results"]]
    assert messages[1].startswith("task holds a NUL")
    assert messages[2].startswith("task holds half of a surrogate pair")
    assert messages[3].startswith("metadata holds a NUL")
    assert (body["stored"], body["rejected"], api.table()["pending"]) == (2, 6, 2)


def test_long_text_is_stored_whole_or_refused_with_the_limit(door):
    task = "é" * 450_000
    assert door.get_result(door.decide(task)["job_id"])["task"] == task
    with pytest.raises(Refused, match="limit of 1 MiB"):
        door.decide("x" * 2_000_000)


def test_a_score_out_of_range_is_refused_with_the_range(api):
    for bad in (85, -0.1, float("nan"), float("inf"), "high", "0.5", True, 10**400):
        with pytest.raises(Refused, match="confidence must be a number from 0 to 1"):
            api.record(confidence=bad)


def test_extreme_scores_are_counted_alike_from_tallies_and_rows(api):
    for confidence in (5e-324, 1e-200, 1e-10, 0.7999999999999998, 1 - 1e-16, 1):
        for correct in (True, False):
            api.report_outcome(job_id=api.record(confidence=confidence)["job_id"], correct=correct)
    assert api.table() == api.table(since="2000-01-01")
    assert [one["n"] for one in api.table()["bins"]] == [6, 0, 0, 0, 0, 0, 0, 2, 0, 4]
