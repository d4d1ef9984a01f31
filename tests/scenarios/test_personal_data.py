from pathlib import Path

import pytest
from sqlalchemy import select

from hitrate.ledger.erasing import erase_expired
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
