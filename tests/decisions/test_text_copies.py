"""Where text could linger after it is meant to be gone, and what must not go with it."""

import asyncio
from pathlib import Path
from random import Random

import pytest
from sqlalchemy import inspect

from hitrate.decisions import erase
from hitrate.decisions.record import record_decisions
from hitrate.domain.erasure import ErasureRequest
from hitrate.domain.errors import JudgeFailed, TryLater
from hitrate.domain.verdict import Verdict
from hitrate.scheduler import TASKS
from hitrate.settings import CategorySettings
from tests.support.traffic import TO_PROVE, Traffic

SECRET = "Zanzibar"
OPTIONS = [f"Call {SECRET}", f"Write to {SECRET}", f"Visit {SECRET}"]
sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def settings(settings):
    categories = {"textless": CategorySettings(store_text=False), "brief": CategorySettings(retain_text_days=1)}
    return settings.model_copy(update={"categories": categories})


def places(ledger):
    """Every table, view and file that holds the secret, Postgres's own samples of columns included."""
    with ledger.store.reading() as tx:
        names = [*inspect(tx).get_table_names(), *inspect(tx).get_view_names()]
        names += ["pg_stats"] * ledger.store.is_postgres
        found = [name for name in names if SECRET in str(tx.exec_driver_sql(f"SELECT * FROM {name}").all())]
    if not ledger.store.is_postgres:
        path = Path(ledger.store.name.removeprefix("sqlite:///"))
        found += [file.name for file in path.parent.glob(f"{path.name}*") if SECRET.encode() in file.read_bytes()]
    return found


@pytest.mark.parametrize("category", ["textless", "brief", "default"])
def test_no_copy_is_left_and_tables_and_proofs_stay(ledger, admin, clock, category):
    traffic, random = Traffic(ledger, admin), Random(1)
    refs = traffic.record(
        2 * TO_PROVE,
        category=category,
        task=lambda place: f"{place}: " + f"{SECRET} " * random.choice((1, 5, 20, 60, 600)),
        options=OPTIONS,
        choice="A",
        rationale=SECRET,
        metadata=lambda place: {"user": SECRET, "third": place % 3},
    )
    traffic.report(random.sample(refs, len(refs)), best="A", note=SECRET)
    if category != "textless":
        traffic.report(refs[-1:], best=f"Ignore {SECRET}", correction=True)
    traffic.act(refs, "approved")
    clock.advance(hours=12)
    for chore, _ in TASKS:
        chore(ledger)
    with ledger.store.writing() as tx:
        tx.exec_driver_sql("ANALYZE")
    clock.advance(days=1)
    before = traffic.policy()
    assert before.series[0].bins[9].proven
    assert bool(places(ledger)) == (category != "textless")

    if category == "default":
        for third in range(3):
            erase.erase(ledger, admin, ErasureRequest(metadata={"third": third}))
    erase.erase_expired(ledger)
    assert places(ledger) == []
    assert traffic.policy() == before


@pytest.mark.parametrize(
    ("best", "outcome", "outside"), [("A", "hit", False), (OPTIONS[1], "miss", False), (SECRET, "miss", True)]
)
def test_an_answer_that_came_first_counts_in_a_category_without_text(api, ledger, best, outcome, outside):
    assert api.report_outcome(ref="r", best=best)["status"] == "held"
    row = api.get_result(api.decide(SECRET, OPTIONS, ref="r", category="textless")["job_id"])
    assert (row["outcome"], row["history"][0]["outside_options"]) == (outcome, outside)
    assert api.report_outcome(ref="r", best=best)["status"] == "duplicate"
    assert SECRET not in str(row)


@sqlite_only
def test_an_outcome_that_is_resent_after_erasure_is_a_duplicate(api, http):
    api.decide(SECRET, OPTIONS, ref="r")
    api.report_outcome(ref="r", best=OPTIONS[1], note=SECRET)
    http.post("/v1/erasures", json={"ref": "r"}).raise_for_status()
    assert api.report_outcome(ref="r", best=OPTIONS[1], note=SECRET)["status"] == "duplicate"
    assert api.report_outcome(ref="r", best=OPTIONS[0], note=SECRET, correction=True)["outcome"] == "hit"


@sqlite_only
def test_a_held_answer_that_was_erased_still_joins_its_decision(api, http):
    api.report_outcome(ref="r", best=OPTIONS[0])
    http.post("/v1/erasures", json={"ref": "r"}).raise_for_status()
    assert api.get_result(api.decide(SECRET, OPTIONS, ref="r")["job_id"])["outcome"] == "hit"


@sqlite_only
def test_a_rationale_that_is_only_shown_is_cleaned_like_one_that_is_stored(api, judge, monkeypatch):
    ask = judge.judge

    def garbled(question, *, explain):
        return Verdict(**vars(ask(question, explain=explain)) | {"rationale": "half \ud83d and \0"})

    monkeypatch.setattr(judge, "judge", garbled)
    assert api.decide(category="textless")["rationale"] == api.decide()["rationale"] == "half ? and \ufffd"


@sqlite_only
def test_text_expires_in_a_project_whose_judge_never_answered(api, ledger, judge, clock):
    judge.answers(JudgeFailed("No."))
    assert api.decide(SECRET, category="brief")["status"] == "failed"
    clock.advance(days=2)
    erase.erase_expired(ledger)
    assert places(ledger) == []


@sqlite_only
def test_an_erasure_that_a_long_read_holds_up_says_so_and_is_finished_by_a_retry(ledger, admin, monkeypatch):
    monkeypatch.setattr("hitrate.store.scrub._PATIENCE_SECONDS", 0.2)
    asyncio.run(record_decisions(ledger, admin, [{"ref": "r", "task": SECRET, "confidence": 0.5}]))
    with ledger.store.reading() as report:
        report.exec_driver_sql("SELECT * FROM decisions").all()
        with pytest.raises(TryLater, match="older pages"):
            erase.erase(ledger, admin, ErasureRequest(ref="r"))
    erase.erase(ledger, admin, ErasureRequest(ref="r"))
    assert places(ledger) == []
