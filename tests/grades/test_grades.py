import itertools
import json

import pytest

from hitrate.decisions.erase import erase_expired
from hitrate.domain.bins import BinQuery
from hitrate.domain.choices import key_of_choice
from hitrate.domain.grades import GradeRule
from hitrate.doors.web.standalone import report_page
from hitrate.reports.models.calibration import Report
from hitrate.reviews.queue import answer_review, claim_review, undo_review
from hitrate.reviews.queue_models import QueueFilter, ReviewRequest
from hitrate.settings import CategorySettings
from hitrate_client import Client
from tests.decisions.test_text_copies import SECRET, places
from tests.support.common import ADMIN_TOKEN
from tests.support.doors import http_client

one_database = pytest.mark.parametrize("database", ["sqlite"])
RULE = [{"name": "expert"}, {"name": "stars", "hit_from": 4}]


def test_the_order_of_arrival_makes_no_difference(books, grade, view):
    books.set_policy(grades=RULE)
    steps = {
        "decision": lambda ref: books.record(ref=ref),
        "stars": lambda ref: grade(ref, "stars", 5),
        "expert": lambda ref: grade(ref, "expert", False),
        "explicit": lambda ref: books.settle([ref], void=True),
    }
    for count, expected in ((2, "hit"), (3, "miss"), (4, "void")):
        for order in itertools.permutations(list(steps)[:count]):
            ref = " ".join(order)
            for name in order:
                steps[name](ref)
            assert (ref, view(ref)["outcome"], len(view(ref)["grades"])) == (ref, expected, min(count - 1, 2))


def test_a_changed_rule_works_outcomes_out_again(books, http, grade, api, monkeypatch):
    monkeypatch.setattr("hitrate.grades.rule_changes._AT_ONCE", 2)
    refs = books.record(5)
    assert [grade(ref, "stars", place + 1) for place, ref in enumerate(refs)] == [("stored", "pending")] * 5
    books.settle(refs[:1], correct=True)
    for rule, expected in (
        (RULE, (5, 3)),
        ([{"name": "stars", "hit_from": 5}], (5, 2)),
        (None, (1, 1)),
        (RULE, (5, 3)),
    ):
        http.put("/v1/policy", json={"grades": rule}).raise_for_status()
        assert (api.table()["n"], api.table()["hits"]) == expected


def test_retries_and_corrections(books, grade, view):
    books.set_policy(grades=RULE)
    [ref] = books.record()
    assert grade(ref, "stars", 5) == ("stored", "hit")
    assert grade(ref, "stars", "5") == ("duplicate", "hit")
    assert grade(ref, "stars", 1) == "conflict"
    assert grade(ref, "stars", 1, correction=True, id="a") == ("stored", "miss")
    assert grade(ref, "stars", 5) == ("duplicate", "miss")
    assert grade(ref, "stars", 4, correction=True, id="b") == ("stored", "hit")
    assert grade(ref, "stars", 1, correction=True, id="a") == ("duplicate", "hit")
    assert grade(ref, "stars", 1, correction=True) == "conflict"
    assert grade(ref, "stars", 2, correction=True, id="a") == "conflict"
    assert grade(ref, "stars", 4, comment="Quick") == ("stored", "hit")
    latest = {"on_conflict": "latest"}
    assert grade(ref, "stars", 2, latest, occurred_at="2001-01-01") == ("skipped", "hit")
    assert grade(ref, "stars", 2, latest, occurred_at="2101-01-01") == ("stored", "miss")
    assert [(one["value"], one["current"]) for one in view(ref)["grades"][-2:]] == [(4, False), (2, True)]
    assert [grade("later", "stars", 3, params) for params in ({"unmatched": "skip"}, None, None)] == [
        (status, None) for status in ("skipped", "held", "duplicate")
    ]


@one_database
def test_an_array_stores_the_good_and_an_agent_cannot_grade(books, http, url, new_token):
    [ref] = books.record()
    values = [True, None, "", [1], 1e300, "x" * 999, "a\0"]
    reply = http.post("/v1/grades", json=[{"ref": ref, "name": "n", "value": value} for value in values]).json()
    assert (reply["stored"], reply["rejected"]) == (1, 6)
    assert reply["results"][1]["error"]["message"].startswith("value must be true or false, a number, or a label")
    with http_client(url, new_token("decide", "read")) as agent:
        assert agent.post("/v1/grades", json={"ref": ref, "name": "n", "value": True}).status_code == 403
    with Client(url, ADMIN_TOKEN) as client:
        assert client.report_grade(ref=ref, name="thumbs", value=False)["status"] == "stored"
        assert client.report_grades([{"ref": "later", "name": "stars", "value": 2}])["held"] == 1


@pytest.mark.parametrize(
    ("rule", "value", "result"),
    [
        ({}, 1.0, None),
        ({}, "PASS", "hit"),
        ({}, "unsure", None),
        ({"hit_to": 0.2}, 0.2, "hit"),
        ({"hit_to": 0.2}, 0.3, "miss"),
        ({"hit_labels": ["Solved"]}, "solved", "hit"),
        ({"hit_labels": ["Solved"]}, "pass", "miss"),
        ({"hit_labels": ["Solved"], "miss_labels": ["open"]}, "n/a", None),
    ],
)
def test_a_rule_reads_only_what_it_is_sure_of(rule, value, result):
    parts = (None, key_of_choice(value)) if isinstance(value, str) else (value, None)
    assert GradeRule(name="n", **rule).read(None, *parts) == result


def test_a_person_reviews_over_a_models_grade_and_undo_goes_back_to_the_grades(books, grade, view, ledger, admin):
    books.set_policy(grades=RULE)
    [ref] = books.record()
    grade(ref, "unlisted", True)
    item = claim_review(ledger, admin, QueueFilter())
    grade(ref, "stars", 1)
    assert answer_review(ledger, admin, ReviewRequest(job_id=item.job_id, option=1)).result == "miss"
    assert grade(ref, "expert", True) == ("stored", "miss")
    undo_review(ledger, admin, item.job_id)
    assert view(ref)["outcome"] == "hit"


def test_erased_labels_and_comments_are_gone_and_still_count(books, grade, view, http):
    [ref] = books.record()
    for one in (ref, "held"):
        grade(one, "expert", "Solved", comment="secret")
        assert http.post("/v1/erasures", json={"ref": one}).json() == {"erased": 1}
    assert grade(ref, "expert", "Solved", comment="secret") == ("duplicate", "pending")
    grade(ref, "later", "Solved", comment="secret")
    books.record(ref="held")
    books.set_policy(grades=[{"name": "expert", "hit_labels": ["solved"]}])
    for one in (ref, "held"):
        assert {(found["value"], found["comment"]) for found in view(one)["grades"]} == {(None, None)}
        assert view(one)["outcome"] == "hit"


def test_a_category_that_stores_no_text_keeps_none_of_a_grade(books, grade, ledger, open_replica):
    open_replica(categories={"medical": CategorySettings(store_text=False)})
    grade("early", "expert", SECRET, comment=SECRET)
    assert places(ledger) != []
    books.record(ref="early", category="medical")
    assert grade("early", "late", SECRET, comment=SECRET) == ("stored", "pending")
    # This task clears SQLite's files of what was written while the grade was held.
    erase_expired(ledger)
    assert places(ledger) == []


def test_an_export_carries_grades(books, grade, cli, http, url, new_token, view):
    books.set_policy(grades=RULE)
    [ref] = books.record()
    grade(ref, "stars", 5, comment="Quick")
    grade("held", "expert", "fail")
    assert cli("export", "-o", "all.jsonl").status == 0
    assert cli("import", "all.jsonl", "--project", "copy").status == 0
    with http_client(url, new_token("admin", project="copy")) as copy:
        assert copy.get("/v1/decisions").json()["decisions"] == [view(ref)]
        job_id = copy.post("/v1/decisions", json={"ref": "held", "confidence": 0.5}).json()["job_id"]
        assert copy.get(f"/v1/decisions/{job_id}").json()["outcome"] == "miss"


def test_the_report_sets_graders_against_outcomes_that_they_did_not_supply(books, http, cli):
    books.set_policy(grades=[*RULE, {"name": "model", "hit_from": 0.5, "earns": False}])
    truth = [True] * 6 + [False] * 4
    scores = [0.9] * 5 + [0.1] + [0.9] * 2 + [0.1] * 2
    refs = books.record(10)
    books.settle(refs[:2], correct=True)
    named = {"expert": truth, "model": scores, "mood": range(10)}
    sent = [{"ref": r, "name": n, "value": v} for n, values in named.items() for r, v in zip(refs, values, strict=True)]
    http.post("/v1/grades", json=sent).raise_for_status()
    expert, model, mood = http.get("/v1/report").json()["graders"]
    assert (expert["supplied"], expert["n"], expert["kappa"], mood["unreadable"], mood["n"]) == (8, 2, None, 10, 0)
    assert (model["n"], model["agreement"], model["too_lenient"], model["too_strict"]) == (10, 0.7, 2, 1)
    # Agreement by chance is 0.7 × 0.6 + 0.3 × 0.4.
    assert model["kappa"] == pytest.approx((0.7 - 0.54) / (1 - 0.54))
    assert json.loads(cli("report", "--json").out)["graders"][1] == model
    [line] = [line for line in cli("report").out.splitlines() if line.split()[:1] == ["model"]]
    assert line.split()[-3:] == ["0.348", "0.500", "0.167"]


def test_held_grades_are_listed_and_raise_an_alert_until_their_decisions_come(books, http, grade, clock):
    for ref, name, value in [("a", "stars", 4), ("a", "expert", "pass"), ("b", "thumb", False)]:
        grade(ref, name, value)
    first = http.get("/v1/grades/held", params={"limit": 2}).json()
    rest = http.get("/v1/grades/held", params={"cursor": first["next_cursor"]}).json()
    listed = [(one["ref"], one["value"]) for one in first["held"] + rest["held"]]
    assert (listed, rest["next_cursor"], books.alerts()) == ([("a", 4), ("a", "pass"), ("b", False)], None, [])
    books.record(ref="b")
    clock.advance(hours=1)
    [alert] = books.alerts("outcomes_unmatched", open=True)
    assert "2 grades " in alert.text
    books.record(ref="a")
    assert (books.alerts("outcomes_unmatched", open=True), http.get("/v1/grades/held").json()["held"]) == ([], [])


@one_database
def test_the_html_report_shows_graders_as_text(books, grade, http):
    [ref] = books.record(correct=False)
    grade(ref, "<b>model", True)
    page = report_page(Report.model_validate(http.get("/v1/report").json()), BinQuery(), "the ledger")
    assert '<th scope="row">&lt;b&gt;model</th><td>1</td><td>0</td><td>0</td><td>1</td><td>0.000</td>' in page
