"""Values that are easy to store wrongly: times, text and scores at their limits."""

import json
from contextlib import ExitStack

import pytest

from tests.support.doors import Refused, http_client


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


@pytest.mark.also_on_dashboard
def test_long_text_is_stored_whole_or_refused_with_the_limit(door):
    task = "é" * 450_000
    assert door.get_result(door.decide(task)["job_id"])["task"] == task
    with pytest.raises(Refused, match="limit of 1 MiB"):
        door.decide("x" * 2_000_000)


def test_a_score_out_of_range_is_refused_with_the_range(api):
    for bad in (85, -0.1, float("nan"), float("inf"), "high", "0.5", True, 10**400):
        with pytest.raises(Refused, match="confidence must be a number from 0 to 1"):
            api.record(confidence=bad)
