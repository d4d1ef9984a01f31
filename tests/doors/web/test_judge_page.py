"""What a judge's page shows of choices, sampling, answers, graders and forecasts."""

from datetime import timedelta

import pytest

from hitrate.domain.verdict import Judging, SimilarDecision
from hitrate.policy.updater.worker import update_policy_state
from tests.doors.web.test_pages import shown
from tests.support.traffic import every

JUDGE = {"category": "default", "judge": "v1"}


def test_each_choice_shows_whether_its_guard_lets_it_through(traffic, ledger, dashboard, new_visitor, new_token):
    traffic.put(spot_check=0, choices={"hold": {"allow_auto": False}})
    traffic.prove(choice="merge")
    traffic.settle([True] * 3, choice="close")
    traffic.settle([True] * 2, choice="hold")
    update_policy_state(ledger)
    page = dashboard.open("/judge", **JUDGE)
    assert [(row["Choice"], row["Guard"]) for row in page.rows("Choices")] == [
        ("merge", "May get auto"),
        ("close", "Needs a record of its own"),
        ("hold", "Always reviewed"),
    ]
    assert {"choice": "merge", "judge": "v1"}.items() <= page.download("Choices as CSV")[0].items()
    assert "merge" not in new_visitor(new_token("figures")).open("/judge", **JUDGE).text


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_sampled_table_shows_its_weighted_interval_and_what_is_unchecked(traffic, dashboard, http):
    traffic.put(sample=0.5)
    refs = traffic.record(200)
    owed = [one["ref"] for one in http.get("/v1/decisions", params={"owed": True, "limit": 200}).json()["decisions"]]
    traffic.report(owed[5:], correct=True)
    traffic.report(owed[:5], correct=False)
    [table] = http.get("/v1/bins").json()["tables"]
    home = dashboard.open()
    [row] = home.rows("Judges")
    assert row["Outcomes"] == f"{len(owed)} {len(refs) - len(owed)} unchecked"
    assert row["Hit rate"] == "{} {} to {}".format(*(shown(table[name]) for name in ("hit_rate", "ci_low", "ci_high")))
    assert ("sampled" in row["Judge"], home.terms(".tiles")["Pending outcomes"]) == (True, "0")
    assert home.follow("v1").rows("Bins")[9]["Unchecked"] == str(len(refs) - len(owed))


def test_answers_graders_and_classes(traffic, dashboard, http):
    for answer in ("Paris.", "Perhaps it is Lyon, but I am not sure.", "I don't know."):
        traffic.settle([answer == "Paris."], answer=answer, confidence=None)
    page = dashboard.open("/judge", **JUDGE)
    assert [(row["Kind"], row["Answers"]) for row in page.rows("Answers")] == [
        (kind, "1") for kind in ("Direct", "Hedged", "Abstained")
    ]
    assert ("1 abstained" in page.text, "Reliability" in page.text) == (True, False)
    assert len(dashboard.open("/decisions", outcome="abstained").rows("Decisions")) == 1

    refs = traffic.record(4, judge="v2", confidence=None, options=["a", "b", "c"], probabilities=[0.7, 0.2, 0.1])
    traffic.report(refs[:3], best="a")
    traffic.report(refs[3:], best="b")
    http.post("/v1/grades", json=[{"ref": ref, "name": "lint", "value": True} for ref in refs]).raise_for_status()
    page = dashboard.open().follow("v2")
    [table] = http.get("/v1/report", params={"judge": "v2"}).json()["tables"]
    assert page.terms(".classes")["Multiclass Brier score"] == shown(table["multiclass"]["brier"])
    [grader] = page.rows("Graders")
    assert (grader["Grader"], grader["Agreement"][:5], grader["Too lenient"]) == ("lint", "0.750", "100% of misses")


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_bin_on_its_way_shows_the_policys_forecast(traffic, clock, dashboard):
    traffic.settle(every(61, 60), decided_at=lambda place: (clock.now - timedelta(hours=place)).isoformat())
    likely = traffic.bin().forecast.likely_at.date()
    assert f"0.9–1 is likely to be proven on {likely}" in dashboard.open("/judge", **JUDGE).text
    assert dashboard.open("/judge", **JUDGE, version="v9").status == 404


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_decision_links_to_the_similar_ones_that_its_judge_went_by(api, judge, dashboard):
    earlier, verdict_of = api.decide("The earlier one?", ["yes", "no"])["job_id"], judge.judge
    judging = Judging(similar=[SimilarDecision(job_id=earlier, similarity=0.87)])
    judge.judge = lambda *args, **more: verdict_of(*args, **more).model_copy(update={"judging": judging})
    page = dashboard.open(f"/decisions/{api.decide()['job_id']}")
    assert page.follow(earlier).texts(".task") == ["The earlier one?"]
