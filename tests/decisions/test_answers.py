import math

import pytest
from sqlalchemy import text

from tests.support.doors import Refused

TASK = "What is the capital of France?"


def stored(ledger, columns):
    with ledger.store.reading() as tx:
        return tuple(tx.execute(text(f"SELECT {columns}")).one())


def test_an_answer_with_no_score_has_one_bin(api, http, ledger):
    job_id = api.record(task=TASK, answer="Paris", judge="bot", input_tokens=7, latency_ms=30)["job_id"]
    api.report_outcome(job_id=job_id, correct=True)
    view, table = api.get_result(job_id), api.table()
    assert (view["answer"], view["confidence"], view["input_tokens"], view["latency_ms"]) == ("Paris", None, 7, 30)
    assert (table["scale"], [(b["lo"], b["hi"], b["hits"]) for b in table["bins"]]) == ("none", [(0, 1, 1)])
    assert stored(ledger, "lo, hi, hits FROM bin_table") == (0, 1, 1)
    assert stored(ledger, "answer, score FROM joined_decisions") == ("Paris", None)
    [series] = http.get("/v1/policy").json()["series"]
    assert ([one["counted"] for one in series["bins"]], series["bands"]) == ([1], [])


def test_samples_and_logprobs_are_signals_of_their_own(api):
    agreed = api.record(task=TASK, answer="Paris", samples=["It is Paris.", "Lyon"])
    assert (agreed["signal"], agreed["groups"]) == ("agreement", [0, 0, 1])
    assert agreed["confidence"] == pytest.approx(0.5, abs=0.1)
    assert agreed["entropy"] == pytest.approx(math.log(3) - 2 / 3 * math.log(2))
    likely = api.record(task=TASK, answer="Paris", logprobs=[math.log(0.25), 0])
    assert (likely["signal"], likely["confidence"]) == ("sequence", 0.5)


def test_a_retry_is_not_assessed_again_and_another_answer_is_a_conflict(api, monkeypatch):
    first = api.record(ref="r", task=TASK, answer="Paris", samples=["Paris"])
    monkeypatch.delattr("hitrate.meaning.assessment.assess")
    assert api.record(ref="r", task=TASK, answer="Paris", samples=["Paris"]) == first
    with pytest.raises(Refused, match="conflict"):
        api.record(ref="r", task=TASK, answer="Lyon", samples=["Paris"])


@pytest.mark.parametrize("database", ["sqlite"])
def test_bad_answers_are_refused(api):
    for fields, cause in [
        ({"samples": ["a"], "confidence": 0.5}, "needs an answer"),
        ({"answer": "a", "choice": "a"}, "without options"),
        ({"answer": "a", "logprobs": [0.5]}, "0 or less"),
        ({"answer": "a", "signal": "agreement"}, "needs a score"),
        ({"answer": "a" * 600_000, "samples": ["a" * 600_000]}, "MiB"),
    ]:
        with pytest.raises(Refused, match=cause):
            api.record(**fields)


def test_erasure_removes_the_texts_and_a_later_reference_is_never_a_miss(api, http, ledger):
    api.record(ref="r", task=TASK, answer="Paris", samples=["Paris"])
    assert http.post("/v1/erasures", json={"ref": "r"}).json() == {"erased": 1}
    assert stored(ledger, "answer, samples, entropy FROM joined_decisions") == (None, None, 0)
    sent = [api.report_outcome(ref="r", best="It is Paris.") for _ in range(2)]
    assert [(r["status"], r["outcome"]) for r in sent] == [("stored", "pending"), ("duplicate", "pending")]
    assert api.report_outcome(ref="r", best="paris")["outcome"] == "hit"


def test_references_are_matched_by_meaning_whichever_comes_first(api):
    for ref, best, outcome in [("a", "Paris", "hit"), ("b", "Berlin", "miss")]:
        api.record(ref=ref, task=TASK, answer="It is Paris.")
        assert api.report_outcome(ref=ref, best=best)["outcome"] == outcome
        api.report_outcome(ref=f"held {ref}", best=best)
        job_id = api.record(ref=f"held {ref}", task=TASK, answer="It is Paris.")["job_id"]
        assert api.get_result(job_id)["outcome"] == outcome


def test_an_abstention_is_counted_apart_from_misses(api, http):
    for ref, answer, correct in [("a", "I don't know.", False), ("b", "Probably Paris.", True), ("c", "Lyon", False)]:
        api.record(ref=ref, task=TASK, answer=answer)
        api.report_outcome(ref=ref, correct=correct)
    api.record(task=TASK, answer="Ask at the desk.", abstained=True)
    for query in ({}, {"by": "week"}):
        [table] = http.get("/v1/report", params=query).json()["tables"]
        assert (table["n"], table["hits"], table["abstained"], table["sampled"]) == (2, 1, 2, False)
        stances = [(s["stance"], s["share"], s["n"], s["hit_rate"]) for s in table["stances"]]
        assert stances == [("direct", 0.25, 1, 0), ("hedged", 0.25, 1, 1), ("abstained", 0.5, 1, 0)]


@pytest.mark.parametrize("database", ["sqlite"])
def test_answers_with_no_score_earn_auto_but_an_abstention_never_does(api, http):
    refs = [f"r{number}" for number in range(600)]
    http.post("/v1/decisions", json=[{"ref": ref, "answer": "Yes, it is.", "judge": "bot"} for ref in refs])
    http.post("/v1/outcomes", json=[{"ref": ref, "correct": True} for ref in refs])
    http.get("/v1/policy").raise_for_status()
    assert api.table()["bins"][0]["action"] == "auto"
    assert "auto" in {api.record(answer="Yes, it is.", judge="bot")["action"] for _ in range(12)}
    for answer in ("I don't know.", "Das weiß ich leider nicht, fragen Sie bitte jemand anderen."):
        routed = api.record(answer=answer, judge="bot")
        assert (routed["action"], routed["spot_check"]) == ("review", False)


def test_an_unsure_reference_waits_for_a_person_even_if_unchecked_and_raises_no_alert(books, api, http, clock):
    books.set_policy(sample=0.001)
    answers = [api.record(ref=f"r{number}", task=TASK, answer="Es ist die Stadt an der Seine.") for number in range(3)]
    ref = next(answer["ref"] for answer in answers if not answer["owed"])
    assert api.report_outcome(ref=ref, best="Paris")["outcome"] == "unchecked"
    assert [item["ref"] for item in http.get("/v1/queue").json()["items"] if item["reference"]] == [ref]
    clock.advance(hours=2)
    assert books.alerts("outcomes_unmatched") == []
