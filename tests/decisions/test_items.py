"""Several decisions on one item, and the one outcome that grades them."""

import asyncio
import csv

import pytest

from hitrate.decisions.erase import erase
from hitrate.decisions.outcomes import record_outcomes
from hitrate.decisions.read import get_decision, list_held_outcomes
from hitrate.decisions.record import record_decision
from hitrate.domain import limits
from hitrate.domain.answers import Page
from hitrate.domain.erasure import ErasureRequest
from hitrate.domain.errors import Conflict, Invalid, TooLarge
from hitrate.ledger.item_results import single_result
from hitrate.releases.check import check
from hitrate.releases.check_models import CheckQuery
from hitrate.reviews.queue import answer_review, list_queue, undo_review
from hitrate.reviews.queue_models import QueueQuery, ReviewRequest
from tests.support.traffic import Traffic

OPTIONS = ["merge", "hold", "close"]


class Items:
    def __init__(self, ledger, caller):
        self.ledger, self.caller = ledger, caller

    def record(self, judge, choice, **fields):
        fields = {"item": "pr-1", "task": f"{judge} asks", "options": OPTIONS, "confidence": 0.9, **fields}
        return asyncio.run(record_decision(self.ledger, self.caller, {"judge": judge, "choice": choice, **fields}))

    def report(self, **outcome):
        return single_result(asyncio.run(record_outcomes(self.ledger, self.caller, [outcome])))

    def view(self, answer):
        return get_decision(self.ledger, self.caller, answer.job_id)

    def outcomes(self, *answers):
        return [self.view(answer).outcome for answer in answers]


@pytest.fixture
def items(ledger, admin):
    return Items(ledger, admin)


@pytest.mark.parametrize("database", ["sqlite"])
def test_every_door_takes_an_item(door):
    asked = door.decide(item="lead-1")
    recorded = door.record(item="lead-1", options=["drop", "keep"], choice="drop", confidence=0.8, judge="mine")
    assert door.report_outcome(item="lead-1", best="keep")["status"] == "stored"
    assert asked["item"] == "lead-1"
    assert [door.get_result(each["job_id"])["outcome"] for each in (asked, recorded)] == ["hit", "miss"]


@pytest.mark.parametrize("named_by", ["item", "job_id"])
def test_best_and_its_correction_grade_every_decision_whatever_the_order_of_options(items, named_by):
    first, second = items.record("a", "merge"), items.record("b", "hold", options=OPTIONS[::-1])
    third = items.record("c", "close", options=None)
    key = {named_by: getattr(first, named_by)}
    items.report(**key, best="hold")
    assert items.outcomes(first, second, third) == ["miss", "hit", "miss"]
    assert items.report(**key, best="hold").status == "duplicate"
    with pytest.raises(Conflict):
        items.report(job_id=second.job_id, best="close")
    items.report(job_id=second.job_id, best="close", correction=True)
    assert items.outcomes(first, second, third) == ["miss", "miss", "hit"]


def test_correct_grades_only_the_same_choice_and_says_what_it_needs(items):
    made = [items.record("a", "merge"), items.record("b", "merge", options=OPTIONS[::-1]), items.record("c", "hold")]
    with pytest.raises(Invalid, match="Send best, or send correct with the job_id"):
        items.report(item="pr-1", correct=True)
    items.report(job_id=made[0].job_id, correct=True)
    assert items.outcomes(*made) == ["hit", "hit", "pending"]
    assert items.view(made[1]).history[0].shared_from == made[0].job_id


def test_an_outcome_that_means_two_things_changes_nothing(items):
    made = [items.record("a", "merge"), items.record("b", "merge", options=OPTIONS[::-1])]
    with pytest.raises(Invalid, match="different options"):
        items.report(item="pr-1", best="A")
    made.append(items.record("a", "merge", category="other"))
    with pytest.raises(Invalid, match="several categories"):
        items.report(item="pr-1", best="merge")
    assert items.outcomes(*made) == ["pending"] * 3
    items.report(job_id=made[0].job_id, best="merge")
    assert items.outcomes(*made) == ["hit", "hit", "pending"]


def test_an_outcome_is_held_for_an_item_and_makes_its_decisions_historical(items, ledger, admin):
    assert items.report(item="pr-1", best="hold").status == "held"
    assert [(held.ref, held.item) for held in list_held_outcomes(ledger, admin, Page()).held] == [(None, "pr-1")]
    made = [items.record("a", "merge", ref="a-1"), items.record("b", "hold")]
    assert items.outcomes(*made) == ["miss", "hit"]
    assert [items.view(each).source for each in made] == ["historical"] * 2
    assert list_held_outcomes(ledger, admin, Page()).held == []
    assert items.report(item="pr-1", best="hold").status == "duplicate"


def test_a_later_decision_is_graded_though_no_text_is_kept(items, ledger, admin):
    first = items.record("a", "merge")
    items.report(item="pr-1", best="B")
    erase(ledger, admin, ErasureRequest(job_id=first.job_id))
    assert items.outcomes(items.record("b", "hold", options=OPTIONS[1:]), items.record("c", "close")) == ["hit", "miss"]


def test_undoing_a_review_takes_the_outcome_from_the_whole_item(items, ledger, admin):
    made = [items.record("a", "merge"), items.record("b", "hold")]
    answer_review(ledger, admin, ReviewRequest(job_id=made[0].job_id, best="hold"))
    assert items.outcomes(*made) == ["miss", "hit"]
    undo_review(ledger, admin, made[0].job_id)
    assert items.outcomes(*made) == ["pending", "pending"]


def test_the_queue_serves_an_item_once(items, ledger, admin):
    made = [items.record("a", "merge"), items.record("b", "hold"), items.record("a", "hold", item="pr-2")]

    def served(**query):
        return {each.job_id for each in list_queue(ledger, admin, QueueQuery(**query)).items}

    assert served() == {made[0].job_id, made[2].job_id}
    assert served(judge="b") == {made[1].job_id}
    answer_review(ledger, admin, ReviewRequest(job_id=made[0].job_id, best="hold"))
    assert served() == {made[2].job_id}


def test_a_proof_counts_an_item_once_and_no_decision_on_a_graded_one(ledger, admin):
    traffic = Traffic(ledger, admin)
    traffic.settle([True] * 6, item=lambda place: f"i{place % 3}", task=lambda place: f"wording {place}")
    traffic.record(3, item=lambda place: f"i{place}", judge="late")
    counted = {series.judge: series.bins[9].counted for series in traffic.policy().series}
    assert counted == {"v1": 3, "late": 0}


def test_an_item_has_one_draw(ledger, admin):
    traffic = Traffic(ledger, admin)
    traffic.put(sample=0.5)
    owed = [
        [traffic.ask(item=f"i{n}", judge=judge, task=judge, progress=False).owed for n in range(24)] for judge in "ab"
    ]
    assert owed[0] == owed[1]
    assert set(owed[0]) == {True, False}


def test_check_pairs_two_prompts_by_item(items, ledger, admin):
    for number in range(4):
        items.record("old", "merge", item=f"pr-{number}")
        items.record("new", "hold", item=f"pr-{number}")
        items.report(item=f"pr-{number}", best="hold")
    [finding] = check(ledger, admin, CheckQuery(judge="new", against="old")).findings
    assert finding.n == 4


def test_an_item_has_a_limit_and_a_ref_keeps_its_item(items, monkeypatch):
    monkeypatch.setattr(limits, "ITEM_DECISIONS", 1)
    items.record("a", "merge", ref="r")
    with pytest.raises(Conflict):
        items.record("a", "merge", ref="r", item="pr-2")
    with pytest.raises(TooLarge, match="limit of 1 decisions"):
        items.record("b", "merge")


@pytest.mark.parametrize("database", ["sqlite"])
def test_files_take_items_and_the_export_gives_them(http, cli, tmp_path):
    (tmp_path / "made.csv").write_text("item,judge,choice,confidence\n7,a,yes,0.9\n7,b,no,0.8\n")
    assert cli("report", "made.csv").status == 0
    assert cli("import", "made.csv").status == 0
    sent = http.post("/v1/outcomes", content="item,best\n7,no\n", headers={"content-type": "text/csv"})
    assert sent.json()["stored"] == 1
    listed = http.get("/v1/decisions", params={"item": "7"}).json()["decisions"]
    assert {each["judge"]: each["outcome"] for each in listed} == {"a": "miss", "b": "hit"}
    assert cli("export", "--output", "out.csv").status == 0
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as exported:
        assert [row["item"] for row in csv.DictReader(exported)] == ["7", "7"]


def test_best_after_correct_grades_the_other_choices(items):
    made = [items.record("a", "merge"), items.record("b", "hold")]
    items.report(job_id=made[0].job_id, correct=True)
    statuses = [items.report(job_id=made[0].job_id, best="merge").status for _ in range(2)]
    assert (statuses, items.outcomes(*made)) == (["stored", "duplicate"], ["hit", "miss"])


def test_erasing_a_decision_leaves_no_copy_of_its_outcome_on_the_item(items, ledger, admin):
    first, second = items.record("a", "merge"), items.record("b", "hold")
    items.report(job_id=first.job_id, best="a secret answer")
    erase(ledger, admin, ErasureRequest(job_id=first.job_id))
    assert items.outcomes(second) == ["miss"]
    assert "secret" not in items.view(second).model_dump_json()


@pytest.mark.parametrize(("graded", "settled"), [("old", "fail"), ("new", "pass")])
def test_check_does_not_leave_out_the_disagreements_that_correct_cannot_grade(items, ledger, admin, graded, settled):
    right = []
    for number in range(12):
        for judge in ("old", "new"):
            choice = "merge" if judge == graded or number % 2 else "hold"
            made = items.record(judge, choice, item=f"pr-{number}")
            right += [made.job_id] if judge == graded else []
    other = "new" if graded == "old" else "old"

    def after(**outcome):
        asyncio.run(record_outcomes(ledger, admin, [{"job_id": job_id, **outcome} for job_id in right]))
        queries = [{"judge": other, "against": graded, "margin": 0.4}, {"judge": other, "min_hit_rate": 0.55}]
        queries.append({"judge": "new", "against": "old", "margin": 0.1})
        return [check(ledger, admin, CheckQuery(**query, min_outcomes=5)).findings[0] for query in queries]

    findings = after(correct=True)
    assert [each.status for each in findings] == ["insufficient"] * 3
    assert all("Report `best`" in each.text for each in findings)
    findings = after(best="merge")
    assert (findings[2].n, findings[2].status) == (12, settled)


def test_check_compares_two_versions_of_one_judge(items, ledger, admin):
    for version, choice in (("v0", "hold"), ("v1", "merge"), ("v2", "hold")):
        items.record("router", choice, version=version)
    items.report(item="pr-1", best="hold")
    same = {"judge": "router", "against": "router", "version": "v2"}
    [finding] = check(ledger, admin, CheckQuery(**same, against_version="v1")).findings
    assert (finding.n, finding.value) == (1, 1)
    with pytest.raises(Invalid, match="against_version"):
        check(ledger, admin, CheckQuery(**same))


def test_a_correction_with_correct_takes_back_the_answer_that_it_contradicts(items):
    made = [items.record("a", "merge"), items.record("b", "hold"), items.record("c", "close")]
    items.report(item="pr-1", best="hold")
    made += [items.record("d", "hold"), items.record("e", "merge")]
    items.report(job_id=made[0].job_id, correct=False, correction=True, note="Checked again")
    assert items.outcomes(*made[:3]) == ["miss", "hit", "miss"]
    items.report(job_id=made[0].job_id, correct=True, correction=True)
    assert items.outcomes(*made) == ["hit", "pending", "pending", "pending", "hit"]
    assert items.report(item="pr-1", best="hold").status == "duplicate"
    assert items.outcomes(*made) == ["hit", "pending", "pending", "pending", "hit"]
    items.report(item="pr-1", best="merge")
    assert items.outcomes(*made) == ["hit", "miss", "miss", "miss", "hit"]


@pytest.mark.parametrize("made_before", [0, 1])
def test_best_for_an_unknown_ref_and_an_item_grades_both(items, ledger, admin, made_before):
    made = [items.record("a", "merge") for _ in range(made_before)]
    assert items.report(ref="late", item="pr-1", best="hold", note="secret").status == "held"
    assert items.report(ref="late", item="pr-1", best="hold", note="secret").status == "duplicate"
    made += [items.record("b", "hold"), items.record("c", "close")]
    assert items.outcomes(*made) == ["miss"] * made_before + ["hit", "miss"]
    assert not any("secret" in items.view(each).model_dump_json() for each in made)
    assert items.outcomes(items.record("d", "hold", ref="late")) == ["hit"]
    assert list_held_outcomes(ledger, admin, Page()).held == []


def test_correct_for_an_unknown_ref_waits_for_that_decision(items):
    items.report(ref="late", item="pr-1", correct=True)
    other = items.record("a", "merge")
    assert items.outcomes(other) == ["pending"]
    assert items.outcomes(other, items.record("b", "merge", ref="late")) == ["hit", "hit"]


def test_erasing_an_item_reaches_its_decisions_and_the_log_has_no_value(items, http, cli):
    made = [items.record("a", "merge"), items.record("b", "hold"), items.record("a", "hold", item="pr-2")]
    assert http.post("/v1/erasures", json={"item": "pr-1"}).json() == {"erased": 2}
    assert [items.view(each).task for each in made] == [None, None, "a asks"]
    assert cli("erase", "--item", "pr-2").status == 0
    assert items.view(made[2]).task is None
    log = http.get("/v1/audit")
    assert [entry["details"]["filtered_by"] for entry in log.json()["entries"]] == [["item"]] * 2
    assert "pr-" not in log.text
