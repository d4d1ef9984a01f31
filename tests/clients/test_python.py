"""The Python client, sync and async, against a live server."""

import json
import pickle
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from hitrate.domain import limits
from hitrate.domain.errors import JudgeFailed
from hitrate_client import HitrateError, RejectedItems
from hitrate_client.testing import assert_check
from tests.support.common import ADMIN_TOKEN

QUESTION = {"task": "Keep this lead?", "options": ["keep", "drop"]}


def test_every_method_reaches_its_route(client, clock):
    answer = client.decide(**QUESTION)
    job_id = answer["job_id"]
    assert (answer["option"], answer["action"]) == ("keep", "review")
    assert client.report_action(job_id=job_id, taken="approved")["status"] == "stored"
    assert client.report_actions([{"job_id": job_id, "taken": "approved"}])["duplicate"] == 1
    assert client.report_outcome(job_id=job_id, best="keep", occurred_at=clock.now)["outcome"] == "hit"
    assert datetime.fromisoformat(client.get_result(job_id)["history"][0]["occurred_at"]) == clock.now

    assert client.record(confidence=0.7, ref="a/b & c?", category="own", task="Secret")["confidence"] == 0.7
    assert [row["ref"] for row in client.list_decisions(ref="a/b & c?", judge=None)["decisions"]] == ["a/b & c?"]
    assert client.report_outcomes_csv("id,correct\nlater,true\n", map="ref=id")["held"] == 1
    assert client.report_outcomes([{"ref": "never", "void": True}], unmatched="skip")["skipped"] == 1
    assert [entry["ref"] for entry in client.list_held_outcomes()["held"]] == ["later"]

    assert client.bin_table(category="default", since=clock.now)["tables"][0]["hits"] == 1
    assert client.report(since=clock.now + timedelta(seconds=1))["tables"] == []
    assert client.check(min_hit_rate=0.5)["status"] == "insufficient"
    assert client.list_alerts(kind="auto_lost")["alerts"] == []
    assert client.set_policy(max_error=0.1, outcome_due=timedelta(seconds=90))["outcome_due"] == "PT1M30S"
    assert client.get_policy()["max_error"] == 0.1
    assert client.declare_spec(name="halves", edges=[0, 0.5, 1])["closed"] == "left"
    assert {spec["name"] for spec in client.list_specs()["specs"]} == {"deciles", "halves"}
    assert client.erase(category="own")["erased"] == 1


def test_a_reviewer_finds_a_decision_and_another_regrades_it(client, connect, url, new_token):
    job_id = client.decide(**QUESTION)["job_id"]
    assert job_id in json.dumps(client.list_queue())
    client.report_outcome(job_id=job_id, correct=True)
    second = connect(url, new_token("outcomes", name="second"))
    # Sent twice, as a retry would.
    assert [second.regrade(job_id=job_id, correct=False)["result"] for _ in range(2)] == ["miss", "miss"]
    assert client.summarise_regrades()["chosen"] == 1


def test_a_lost_reply_stores_and_judges_once(through, api, judge):
    seen = set()

    def lose_each_first_reply(request, forward):
        response = forward(request)
        if request.content in seen:
            return response
        seen.add(request.content)
        raise httpx.ReadError("The connection dropped.")

    client = through(lose_each_first_reply)
    client.decide(**QUESTION)
    client.record(separation=0.5)
    assert client.record_many({"separation": 0.5} for _ in range(2))["duplicate"] == 2
    assert len(judge.questions) == 1
    assert sum(table["pending"] for table in api.bin_table()["tables"]) == 4


@pytest.mark.parametrize("in_array", [False, True])
def test_a_repeated_correction_counts_and_a_retried_one_does_not(through, client, in_array):
    def report(sender, **fields):
        outcome = {"ref": "a", "correction": True, **fields}
        return sender.report_outcomes([outcome])["results"][0] if in_array else sender.report_outcome(**outcome)

    job_id = client.record(ref="a", confidence=0.9)["job_id"]
    assert [report(client, correct=correct)["outcome"] for correct in (True, False) * 2] == ["hit", "miss"] * 2
    sent = []

    def correct_it_before_the_retry(request, forward):
        sent.append(request.content)
        response = forward(request)
        if len(sent) > 1:
            return response
        report(client, correct=False, id="own")
        raise httpx.ReadError("The connection dropped.")

    assert report(through(correct_it_before_the_retry), correct=True)["status"] == "duplicate"
    assert client.get_result(job_id)["outcome"] == "miss"
    report(client, correct=True)
    assert report(client, correct=False, id="own")["status"] == "duplicate"


def test_an_error_holds_the_refs_that_make_resending_harmless(through, client):
    def lose_every_reply(request, forward):
        forward(request)
        raise httpx.ReadTimeout("No reply.")

    with pytest.raises(HitrateError, match=r"^unreachable") as raised:
        through(lose_every_reply, retries=1).record_many([{"confidence": 0.5}])
    assert client.record_many(raised.value.items)["duplicate"] == 1


def test_a_running_job_is_followed_to_its_end(through, ledger, judge):
    ledger.wait_seconds = 0.02
    judge.gate.clear()
    methods = []

    def let_the_judge_finish_late(request, forward):
        methods.append(request.method)
        if len(methods) == 3:
            judge.gate.set()
        return forward(request)

    client = through(let_the_judge_finish_late)
    assert client.decide(**QUESTION)["status"] == "done"
    assert methods[:3] == ["POST", "GET", "GET"]


def test_waiting_ends_with_the_job_id(url, connect, ledger, judge):
    ledger.wait_seconds = 0.02
    judge.gate.clear()
    client = connect(url, ADMIN_TOKEN, max_wait_seconds=0.05)
    with pytest.raises(HitrateError, match=r"^still_running") as raised:
        client.decide(**QUESTION)
    assert client.get_result(raised.value.job_id)["status"] == "running"
    judge.gate.set()


@pytest.mark.parametrize("while_following", [False, True])
def test_a_failed_judge_raises_and_is_not_paid_twice(through, ledger, judge, while_following):
    judge.answers(JudgeFailed("The model said nothing."))
    if while_following:
        ledger.wait_seconds = 0.02
        judge.gate.clear()

    def open_the_gate_after(request, forward):
        response = forward(request)
        judge.gate.set()
        return response

    client = through(open_the_gate_after)
    with pytest.raises(HitrateError, match=r"^judge_failed") as raised:
        client.decide(**QUESTION)
    assert len(judge.questions) == 1
    judge.answers(None)
    assert client.decide(**raised.value.items[0])["job_id"] == raised.value.job_id


def test_a_batch_is_split_by_count_and_by_bytes(through):
    parts = []

    def watch(request, forward):
        parts.append(len(json.loads(request.content)))
        return forward(request)

    small = [{"confidence": 0.5, "ref": f"s{index}"} for index in range(1_001)]
    large = [{"confidence": 0.5, "ref": f"l{index}", "task": "x" * 600_000} for index in range(2)]
    receipts = through(watch).record_many(small + large)
    assert parts == [1_000, 2, 1]
    assert receipts["stored"] == 1_003
    assert [result["ref"] for result in receipts["results"]] == [item["ref"] for item in small + large]


def test_rejected_items_raise_once_the_rest_are_stored(client, monkeypatch):
    monkeypatch.setattr(limits, "HTTP_REQUEST_BYTES", limits.MIB)
    batch = [{"confidence": 0.5}, {"confidence": 0.5, "task": "x" * 2 * limits.MIB}, {"confidence": float("nan")}]
    with pytest.raises(RejectedItems, match=r"Rejected 2 of 4 items. The first is at index 1") as raised:
        client.record_many([*batch, {"confidence": 0.5}])
    error = pickle.loads(pickle.dumps(raised.value))
    assert {index: problem["code"] for index, problem in error.rejected.items()} == {1: "too_large", 2: "invalid"}
    assert error.receipts["stored"] == 2

    with pytest.raises(RejectedItems, match="correct"):
        client.report_outcomes_csv(b"ref,correct\na,true\nb,perhaps\n")


def test_errors_carry_the_servers_code(client, connect, url, new_token):
    calls = {
        ("invalid", 422): lambda: client.record(confidence=0.5, categroy="misspelt"),
        ("unknown_decision", 404): lambda: client.get_result("no such job?"),
        ("unauthorized", 401): connect(url, "wrong").bin_table,
        ("forbidden", 403): lambda: connect(url, new_token("read")).record(confidence=0.5),
    }
    for expected, call in calls.items():
        with pytest.raises(HitrateError) as raised:
            call()
        assert (raised.value.code, raised.value.status) == expected


def test_a_time_with_no_zone_is_refused_before_anything_is_sent(client):
    outcomes = [{"ref": "a", "correct": True, "occurred_at": datetime.now(UTC)}] * 1_001
    with pytest.raises(ValueError, match="time zone"):
        client.report_outcomes([*outcomes, {**outcomes[0], "occurred_at": datetime.now(UTC).replace(tzinfo=None)}])
    assert client.list_held_outcomes()["held"] == []


def test_assert_check_passes_only_on_evidence(client):
    def settle(category, count, correct):
        stored = client.record_many({"confidence": 0.9, "judge": "own", "category": category} for _ in range(count))
        client.report_outcomes({"job_id": result["job_id"], "correct": correct} for result in stored["results"])

    settle("good", 100, True)
    settle("bad", 100, False)
    settle("new", 3, True)
    assert assert_check(client, category="good", min_hit_rate=0.9)["status"] == "pass"
    with pytest.raises(AssertionError, match=r"check: fail\n  fail \(bad, own\)"):
        assert_check(client, category="bad", min_hit_rate=0.9, allow_insufficient=True)
    with pytest.raises(AssertionError, match="check: insufficient"):
        assert_check(client, category="new", min_hit_rate=0.9)
    assert assert_check(client, category="new", min_hit_rate=0.9, allow_insufficient=True)["status"] == "insufficient"
