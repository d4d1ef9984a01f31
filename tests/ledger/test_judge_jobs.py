from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from hitrate.domain.errors import JudgeUnavailable
from tests.support.common import ADMIN_TOKEN, eventually
from tests.support.doors import HttpDoor, Refused, http_client, serving

ASK = {"task": "T", "options": ["a", "b"]}


def test_a_slow_judge_gives_running_and_a_resent_ref_is_judged_once(door, ledger, judge):
    ledger.wait_seconds = 0.05
    judge.gate.clear()
    first = door.decide(ref="r")
    assert (first["status"], first["choice"], first["separation"], first["action"]) == ("running", None, None, "review")
    assert door.decide(ref="r")["job_id"] == first["job_id"]
    with pytest.raises(Refused, match="not_decided"):
        door.report_outcome(ref="r", correct=True)

    ledger.wait_seconds = 45
    judge.gate.set()
    assert door.get_result(first["job_id"], wait_seconds=30)["status"] == "done"
    assert len(judge.questions) == 1


def test_eight_calls_at_once_on_two_replicas_cause_one_judging(api, open_replica, judge):
    judge.gate.clear()
    with serving(open_replica()) as url, http_client(url, ADMIN_TOKEN) as other, ThreadPoolExecutor(8) as pool:
        calls = [pool.submit(door.decide, ref="r") for door in (api, HttpDoor(other)) * 4]
        eventually(lambda: judge.questions)
        judge.gate.set()
        answers = [call.result() for call in calls]
    assert answers[0]["status"] == "done"
    assert answers == answers[:1] * 8
    assert len(judge.questions) == 1


def test_a_job_outlives_its_connection(api, http, judge):
    judge.gate.clear()
    with pytest.raises(httpx.ReadTimeout):
        http.post("/v1/decide", json=ASK, timeout=httpx.Timeout(10, read=0.2))
    judge.gate.set()
    eventually(lambda: api.bin_table()["tables"])
    assert api.table()["pending"] == 1


def test_a_lease_is_kept_while_its_server_lives(api, ledger, open_replica, judge, clock):
    ledger.wait_seconds = 0
    judge.gate.clear()
    job_id = api.decide()["job_id"]
    other = open_replica()
    for _ in range(3):
        clock.advance(seconds=15)
        ledger.jobs.keep_leases()
        other.jobs.keep_leases()
    assert other.jobs.watch("default", job_id) is None
    judge.gate.set()


def test_a_full_queue_refuses_at_once_but_still_answers_a_repeated_ref(open_replica, judge):
    ledger = open_replica(job_queue=2)
    ledger.wait_seconds = 0
    judge.gate.clear()
    with serving(ledger) as url, http_client(url, ADMIN_TOKEN) as http:
        responses = [http.post("/v1/decide", json=ASK | {"ref": ref}) for ref in "aabca"]
        assert [response.status_code for response in responses] == [202, 202, 202, 503, 202]
        assert (responses[3].json()["error"]["code"], responses[3].headers["retry-after"]) == ("overloaded", "10")
        assert len(http.get("/v1/decisions").json()["decisions"]) == 2
        judge.gate.set()
        eventually(lambda: http.post("/v1/decide", json=ASK | {"ref": "c"}).is_success)


def test_a_token_has_one_limit_on_new_decisions_across_replicas(open_replica, clock):
    with (
        serving(open_replica(decide_per_minute=2)) as first_url,
        serving(open_replica(decide_per_minute=2)) as second_url,
        http_client(first_url, ADMIN_TOKEN) as first,
        http_client(second_url, ADMIN_TOKEN) as second,
    ):
        clock.advance(seconds=20)
        calls = [(first, "a"), (second, "b"), (first, "c"), (second, "a")]
        responses = [client.post("/v1/decide", json=ASK | {"ref": ref}) for client, ref in calls]
        assert [response.status_code for response in responses] == [200, 200, 429, 200]
        assert responses[2].headers["retry-after"] == "40"
        clock.advance(seconds=40)
        assert first.post("/v1/decide", json=ASK | {"ref": "c"}).status_code == 200


def test_with_no_judge_decide_says_what_to_do_and_all_else_works(door, http, judge, monkeypatch):
    def unavailable():
        raise JudgeUnavailable("Install the local extra.")

    monkeypatch.setattr(judge, "check", unavailable)
    for ref in (None, "r"):
        with pytest.raises(Refused, match="judge_unavailable: Install the local extra"):
            door.decide(ref=ref)
    assert http.get("/v1/decisions").json()["decisions"] == []
    assert door.record(ref="r", confidence=0.5)["status"] == "done"
