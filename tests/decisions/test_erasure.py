import json
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import select

from hitrate.decisions.erase import erase, erase_expired
from hitrate.domain.erasure import ErasureRequest
from hitrate.settings import CategorySettings
from hitrate.store.tables import metadata

SECRET = "Zanzibar"
OPTIONS = [f"Call {SECRET}", f"Write to {SECRET}"]


@pytest.fixture
def settings(settings):
    categories = {"textless": CategorySettings(store_text=False), "brief": CategorySettings(retain_text_days=30)}
    return settings.model_copy(update={"categories": categories})


def stored_text(ledger):
    with ledger.store.reading() as tx:
        return str([tx.execute(select(table)).all() for table in metadata.sorted_tables])


def decide(api, ref, **fields):
    answer = api.decide(f"What about {SECRET}?", OPTIONS, ref=ref, metadata={"user": SECRET, "n": 7}, **fields)
    return answer["job_id"]


@pytest.mark.parametrize(
    "selection", [{"ref": "r"}, {"metadata": {"user": SECRET, "n": 7}}, {"before": "2026-03-01T12:00:01Z"}]
)
def test_erasure_removes_text_everywhere_and_no_figure(api, http, ledger, clock, selection):
    job_id = decide(api, "r")
    first = {"ref": "r", "best": OPTIONS[0], "note": f"{SECRET} said so"}
    api.report_outcome(**first)
    api.report_outcome(ref="r", best=f"Visit {SECRET}", correction=True)
    clock.advance(days=1)
    other = api.decide("Keep me", ref="other", metadata={"n": 7})["job_id"]
    table = api.bin_table()

    assert http.post("/v1/erasures", json=selection).json() == {"erased": 1}
    assert SECRET not in stored_text(ledger)
    if ledger.store.name.startswith("sqlite"):
        path = Path(ledger.store.name.removeprefix("sqlite:///"))
        assert not any(SECRET.encode() in file.read_bytes() for file in path.parent.glob(f"{path.name}*"))
    row = api.get_result(job_id)
    assert [row[name] for name in ("task", "options", "option", "rationale", "metadata")] == [None] * 5
    assert (row["choice"], row["separation"], [entry["result"] for entry in row["history"]]) == (
        "A",
        0.8,
        ["hit", "miss"],
    )
    assert (api.bin_table(), api.get_result(other)["task"]) == (table, "Keep me")
    assert http.post("/v1/erasures", json=selection).json() == {"erased": 0}
    assert decide(api, "r") == job_id
    assert SECRET not in stored_text(ledger)


def test_erasure_reaches_held_outcomes_and_jobs_that_are_running(api, ledger, judge, cli):
    api.report_outcome(ref="held", correct=True, note=SECRET)
    ledger.wait_seconds = 0
    judge.gate.clear()
    job_id = decide(api, "running")
    assert "2 decisions" in cli("erase", "--before", "2100-01-01").out
    ledger.wait_seconds = 45
    judge.gate.set()
    row = api.get_result(job_id, wait_seconds=30)
    assert (row["status"], row["rationale"]) == ("done", None)
    assert SECRET not in stored_text(ledger)


def test_a_category_without_text_answers_in_full_and_never_stores_any(api, ledger, judge):
    seen_while_running = []
    judge.answers(lambda _: seen_while_running.append(stored_text(ledger)))
    answer = api.decide(f"What about {SECRET}?", OPTIONS, ref="r", category="textless", metadata={"user": SECRET})
    assert (answer["option"], answer["rationale"]) == (OPTIONS[0], "Because the script says so.")
    recorded = api.record(options=OPTIONS, probabilities=[0.2, 0.8], category="textless", rationale=SECRET)
    assert recorded["option"] == OPTIONS[1]
    assert api.report_outcome(ref="r", best=OPTIONS[0], note=SECRET)["outcome"] == "hit"
    assert api.record(choice=SECRET, confidence=0.8, category="textless")["choice"] == SECRET
    assert SECRET not in stored_text(ledger) + seen_while_running[0]


def test_text_is_erased_when_its_category_has_kept_it_long_enough(api, ledger, clock):
    old, elsewhere = decide(api, "old", category="brief"), decide(api, "elsewhere")
    clock.advance(days=20)
    young = decide(api, "young", category="brief")
    clock.advance(days=11)
    erase_expired(ledger)
    assert [api.get_result(job_id)["task"] is None for job_id in (old, elsewhere, young)] == [True, False, False]
    api.report_outcome(ref="old", correct=True, note=SECRET)
    erase_expired(ledger)
    assert api.get_result(old)["history"][0]["note"] is None


def test_erasing_refuses_two_values_for_one_key(cli):
    ran = cli("erase", "--metadata", "user=a", "--metadata", "user=b")
    assert (ran.status, ran.out) == (1, "")
    assert "names a key twice" in ran.err


def test_an_erased_decision_takes_no_more_text(api, http, ledger):
    decide(api, "asked")
    api.record(ref="bare", confidence=0.8)
    for selection in ({"metadata": {"user": SECRET}}, {"ref": "bare"}):
        assert http.post("/v1/erasures", json=selection).json() == {"erased": 1}
    assert api.report_outcome(ref="asked", best=f"Visit {SECRET}", note=SECRET)["outcome"] == "miss"
    assert api.report_outcome(ref="bare", correct=True, note=SECRET)["outcome"] == "hit"
    assert SECRET not in stored_text(ledger)


def test_erasure_removes_a_choice_and_a_best_that_are_free_text(api, http, ledger):
    for ref in ("one", "two"):
        api.record(ref=ref, choice=f"Call {SECRET}", confidence=0.8)
        api.report_outcome(ref=ref, best=f"Visit {SECRET}")
    assert http.post("/v1/erasures", json={"category": "default"}).json() == {"erased": 2}
    assert api.report_outcome(ref="one", best=f"call {SECRET}", correction=True)["outcome"] == "hit"
    assert SECRET not in stored_text(ledger)
    with ledger.store.reading() as tx:
        assert len(set(tx.execute(select(metadata.tables["decisions"].c.answer_digests)).scalars())) == 2


@pytest.mark.parametrize("form", [dict, json.dumps])
def test_metadata_objects_match_whatever_the_order_of_their_keys(api, http, monkeypatch, form):
    monkeypatch.setattr("hitrate.decisions.erase._ERASED_AT_ONCE", 1)
    users = [{"org": 1, "id": 8}, {"org": 1, "id": 7}, "{not JSON", {"id": 7, "org": 1}, {"id": 7, "org": True}]
    job_ids = [api.record(task="t", confidence=0.8, metadata={"user": user})["job_id"] for user in users]
    assert http.post("/v1/erasures", json={"metadata": {"user": form({"id": 7, "org": 1})}}).json() == {"erased": 2}
    assert [api.get_result(job_id)["task"] for job_id in job_ids] == ["t", None, "t", None, "t"]


@pytest.mark.parametrize("sent", [18, 18.0, "18"])
def test_a_whole_number_in_metadata_matches_with_or_without_a_point(api, http, sent):
    users = [18, 18.0, 18.5, 180, {"id": 18}, {"id": 18.0}, {"id": 18.5}]
    job_ids = [api.record(task="t", confidence=0.8, metadata={"user": user})["job_id"] for user in users]
    for user in (sent, {"id": float(sent)}):
        assert http.post("/v1/erasures", json={"metadata": {"user": user}}).json() == {"erased": 2}
    assert [api.get_result(job_id)["task"] for job_id in job_ids] == [None, None, "t", "t", None, None, "t"]


def test_erasing_a_category_leaves_held_outcomes_which_have_none(api, http):
    api.report_outcome(ref="r", best="billing")
    assert http.post("/v1/erasures", json={"category": "default"}).json() == {"erased": 0}
    job_id = api.record(ref="r", choice="billing", confidence=0.8, category="routing")["job_id"]
    assert [(entry["best"], entry["result"]) for entry in api.get_result(job_id)["history"]] == [("billing", "hit")]


def test_an_erasure_leaves_the_decisions_of_writes_that_share_its_batch(api, ledger, admin, monkeypatch):
    erased, other = decide(api, "r"), decide(api, "other")
    run = ledger.writer.run
    with monkeypatch.context() as patch:
        patch.setattr(ledger.writer, "run", lambda write: run(replace(write, refs=["other"])))
        erase(ledger, admin, ErasureRequest(ref="r"))
    assert [api.get_result(job_id)["task"] is None for job_id in (erased, other)] == [True, False]


def test_a_failed_decision_that_was_erased_takes_no_text_when_sent_again(api, http, ledger, judge):
    judge.answers(lambda _: 1 / 0)
    job_id = decide(api, "r")
    assert api.get_result(job_id)["status"] == "failed"
    http.post("/v1/erasures", json={"ref": "r"}).raise_for_status()
    decide(api, "r")
    assert SECRET not in stored_text(ledger)
