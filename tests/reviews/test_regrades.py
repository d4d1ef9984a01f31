import json
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from hitrate.policy.read import get_policy
from hitrate.policy.rules import PolicyQuery
from hitrate.reviews.queries.regrades import sample_settled
from hitrate.reviews.regrade_models import DrawRequest, RegradeQuery, RegradeRequest
from hitrate.reviews.regrades import draw_regrades, regrade, retract_regrade, summarise_regrades
from hitrate.store.series import list_series
from tests.support.doors import http_client


def test_a_draw_takes_each_settled_decision_once(books, ledger, admin):
    settled = books.record(5, correct=lambda place: place > 1)
    books.record(3)
    books.settle(books.record(), void=True)
    books.record(2, correct=True, category="other")
    draws = [draw_regrades(ledger, admin, DrawRequest(count=3, category="default")).items for _ in range(3)]
    assert [len(items) for items in draws] == [3, 2, 0]
    assert sorted(item.ref for items in draws for item in items) == settled


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_draw_favours_no_decision(books, ledger):
    books.record(30)
    refs = books.record(10, correct=True)
    random = Random(1)
    with ledger.store.reading() as tx:
        series = list_series(tx, "default")
        drawn = Counter(row.ref for _ in range(200) for row in sample_settled(tx, series, None, 3, random))
    assert set(drawn) == set(refs)
    assert all(40 <= count <= 80 for count in drawn.values())


def test_disagreement_shows_over_time_and_only_for_drawn_decisions(books, books_of, ledger, admin, clock):
    books.record(4, correct=True)
    clock.advance(days=31)
    late = books.record(4)
    books_of(replace(admin, name="hasty")).settle(late, correct=True)
    for item in draw_regrades(ledger, admin, DrawRequest()).items:
        regrade(ledger, admin, RegradeRequest(job_id=item.job_id, best="drop" if item.ref in late[1:] else "keep"))
    regrade(ledger, admin, RegradeRequest(ref=books.record(correct=False)[0], correct=True))
    # A correction must not hide that the first reviewer was wrong.
    books.settle(late[1:], correct=False, correction=True)

    summary = summarise_regrades(ledger, admin, RegradeQuery(by="month"))
    assert (summary.n, summary.too_lenient, summary.too_strict, summary.chosen) == (8, 3, 0, 1)
    assert [(str(period.start), period.rate) for period in summary.periods] == [("2026-03-01", 0), ("2026-04-01", 0.75)]
    assert [(grader.first_by, grader.rate) for grader in summary.graders] == [("admin", 0), ("hasty", 0.75)]
    assert len(summary.disagreements) == 4
    weeks = summarise_regrades(ledger, admin, RegradeQuery()).periods
    assert [str(period.start) for period in weeks] == ["2026-02-23", "2026-03-30"]
    assert summarise_regrades(ledger, replace(admin, project="other"), RegradeQuery()).n == 0


def test_the_proof_reads_a_regrade_of_an_edited_decision(books, ledger, admin):
    def misses():
        [series] = get_policy(ledger, admin, PolicyQuery()).series
        return series.bins[-1].misses

    refs = books.record(5, correct=True)
    books.act(refs[:1], "edited")
    assert misses() == 1
    view = regrade(ledger, admin, RegradeRequest(ref=refs[0], correct=True))
    assert misses() == 0
    retract_regrade(ledger, admin, view.job_id)
    assert misses() == 1


def test_regrades_over_http(books, api, http, url, new_token):
    [ref], [pending] = books.record(correct=True), books.record()
    [item] = http.post("/v1/regrades/draw", json={"count": 5}).json()["items"]
    with http_client(url, new_token("decide", "read")) as agent:
        assert agent.post("/v1/regrades", json={"ref": ref, "correct": True}).status_code == 403

    sent = [
        ({"ref": ref, "best": "drop"}, 200),
        ({"job_id": item["job_id"], "correct": False}, 200),
        ({"ref": ref, "correct": True}, 409),
        ({"ref": pending, "correct": True}, 409),
        ({"ref": "nobody", "correct": True}, 404),
        ({"ref": ref}, 422),
        ({"correct": True}, 422),
    ]
    assert [http.post("/v1/regrades", json=body).status_code for body, _ in sent] == [status for _, status in sent]
    assert (http.get("/v1/regrades").json()["too_lenient"], api.table()["hits"]) == (1, 1)
    assert http.delete(f"/v1/regrades/{item['job_id']}").status_code == 204
    assert http.get("/v1/regrades").json()["waiting"] == 1


@pytest.mark.parametrize("database", ["sqlite"])
def test_regrades_on_the_command_line(books, cli):
    books.record(correct=True)
    [item] = json.loads(cli("regrade", "draw", "--json").out)["items"]
    assert "exactly one of" in cli("regrade", "answer", item["job_id"]).err
    assert "Regraded as miss" in cli("regrade", "answer", item["job_id"], "--wrong").out
    assert "1.000" in cli("regrade", "show").out
    assert cli("regrade", "undo", item["job_id"]).status == 0
    assert "1 waiting" in cli("regrade", "show").out


@pytest.mark.parametrize("database", ["sqlite"])
def test_long_texts_shorten_the_reply_to_a_draw_and_not_the_draw(books, ledger, admin, monkeypatch):
    monkeypatch.setattr("hitrate.decisions.paging.PAGE_CHARACTERS", 100)
    books.record(30, correct=True)
    drawn = draw_regrades(ledger, admin, DrawRequest(count=30))
    assert (len(drawn.items), drawn.more) == (25, True)
    assert summarise_regrades(ledger, admin, RegradeQuery()).waiting == 30
