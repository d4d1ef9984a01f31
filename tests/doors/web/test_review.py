import csv

import pytest

from hitrate.domain.question import lettered
from hitrate.doors.web.review_keys import review_keys
from tests.support.common import ADMIN_TOKEN

one_database = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def ask(api):
    def record(task, confidence=0.7, choice="keep", **fields):
        fields = {"options": ["keep", "drop"], "judge": "v1", **fields}
        return api.record(task=task, choice=choice, confidence=confidence, **fields)["job_id"]

    return record


def task(page):
    return "".join(page.texts(".task"))


@one_database
def test_the_html_is_the_same_whatever_the_judge_said(ask, dashboard):
    pages = []
    for choice, confidence in (("keep", 0.51), ("drop", 0.99)):
        job_id = ask("Keep it?", confidence, choice, rationale=f"I would {choice} it.", metadata={"hint": choice})
        page = dashboard.open("/review")
        assert task(page) == "Keep it?"
        pages.append([one.response.text.replace(job_id, "") for one in (page, page.press("A keep"))])
        dashboard.client.cookies.delete("hitrate_last_review")
    assert pages[0] == pages[1]


def test_answer_undo_skip_and_void(ask, dashboard, api):
    job_ids = [ask(name, score) for name, score in (("sure", 0.9), ("unsure", 0.55), ("middling", 0.7))]

    def outcomes():
        return [api.get_result(job_id)["outcome"] for job_id in job_ids]

    page = dashboard.open("/review").press("B drop")
    assert (task(page), outcomes()) == ("middling", ["pending", "miss", "pending"])
    page = page.press("Undo")
    assert (task(page), outcomes()) == ("unsure", ["pending"] * 3)
    page = page.press("A keep").press("Skip")
    assert task(page) == "sure"
    page = page.press("Undo").press("Nobody can tell").press("Save", best="archive").press("Keep it as typed")
    assert outcomes() == ["miss", "hit", "void"]
    assert "Nothing waits for review" in page.text


@one_database
def test_two_browsers_that_share_a_token_never_have_the_same_decision(ask, dashboard, new_visitor, api):
    first = ask("first", 0.6)
    ask("second", 0.7)
    mine, theirs = dashboard.open("/review"), new_visitor(ADMIN_TOKEN).open("/review")
    assert (task(mine), task(theirs), task(dashboard.open("/review"))) == ("first", "second", "first")
    api.report_outcome(job_id=first, best="keep")
    late = mine.press("B drop")
    assert (late.status, late.texts("[role=alert]")) == (
        409,
        ["Another outcome came for this decision first, and it stands."],
    )
    assert api.get_result(first)["outcome"] == "hit"


def test_the_page_says_what_other_reviewers_have_claimed(ask, dashboard, new_visitor, clock):
    ask("the only one", category="leads")
    assert task(new_visitor(ADMIN_TOKEN).open("/review")) == "the only one"
    page = dashboard.open("/review")
    assert ("Nothing waits" in page.text, "Other reviewers have claimed 1 decision." in page.text) == (False, True)
    for elsewhere in ({"category": "other"}, {"part": "spot_checks"}, {"part": "regrades"}, {"part": "proofs"}):
        assert "Nothing waits for review" in dashboard.open("/review", **elsewhere).text
    clock.advance(minutes=11)
    assert task(dashboard.open("/review")) == "the only one"


@one_database
def test_a_regrade_comes_through_the_queue_and_leaves_the_outcome(ask, dashboard, api, new_visitor, new_token):
    job_id = ask("graded", category="leads")
    api.report_outcome(job_id=job_id, best="keep")
    drawn = dashboard.open("/regrades", category="leads").press("Draw a sample")
    assert "Drew 1 from the category leads and every judge . You asked for 20" in drawn.text
    assert "wait for someone else: 1" in dashboard.open("/review").text
    page = new_visitor(new_token("review")).open("/review")
    assert (task(page), "second opinion" in page.text) == ("graded", True)
    page.press("B drop")
    assert dashboard.open("/regrades").terms(".tiles")["Too lenient"] == "1"
    assert dashboard.open(f"/decisions/{job_id}").texts(".titled .badge, .entry .badge") == ["hit", "hit", "miss"]


@one_database
def test_the_download_imports_back(ask, dashboard, api, cli, tmp_path):
    ask("claimed by opening the page", 0.6)
    job_id = ask("=1+1")
    [row] = dashboard.open("/review").download("The queue as CSV, to fill in and import")
    with (tmp_path / "queue.csv").open("w", newline="") as file:
        csv.writer(file).writerows([row, (row | {"best": "drop"}).values()])
    assert cli("import", "queue.csv").status == 0
    assert api.get_result(job_id)["outcome"] == "miss"


def test_the_download_holds_the_whole_view_and_names_its_filters(traffic, dashboard, http, cli, tmp_path):
    traffic.record(1_030, judge="v1", task="Keep it?", options=["keep", "drop"], choice="A")
    traffic.record(2, judge="v2", choice="keep")
    rows = dashboard.open("/review?judge=v1").download("The queue as CSV, to fill in and import")
    assert len({row["job_id"] for row in rows}) == len(rows) == 1_029
    assert {row["filter_judge"] for row in rows} == {"v1"}
    with (tmp_path / "queue.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], (rows[0] | {"best": "A"}).values()])
    assert cli("import", "queue.csv").status == 0
    assert http.get(f"/v1/decisions/{rows[0]['job_id']}").json()["outcome"] in ("hit", "miss")


@one_database
def test_an_undo_from_an_old_page_takes_nothing_back(ask, dashboard, api):
    job_ids = [ask(name) for name in ("first", "second")]
    old = dashboard.open("/review").press("A keep")
    old.press("A keep")
    assert old.press("Undo").status == 409
    assert [api.get_result(job_id)["outcome"] for job_id in job_ids] == ["hit", "hit"]


@pytest.mark.parametrize("options", [["billing", "shipping"], None])
def test_a_slip_is_not_stored_until_it_is_put_right(ask, dashboard, api, options):
    api.report_outcome(job_id=ask("Which team was it?", choice="billing", options=options), correct=True)
    job_id = ask("Which team?", choice="billing", options=options)
    for typed in ("0", "biling"):
        page = dashboard.open("/review").press("Save", best=typed)
        assert "Not saved yet" in page.text
    assert api.get_result(job_id)["outcome"] == "pending"
    page.press("I meant")
    assert api.get_result(job_id)["outcome"] == "hit"


@pytest.mark.parametrize("second_opinion", [False, True])
def test_a_typed_answer_gets_the_same_reply_whatever_was_chosen(ask, api, http, new_visitor, new_token, second_opinion):
    reviewer, replies = new_visitor(new_token("review")), []
    for judge, chosen in (("v1", "INV-1234"), ("v2", "INV-1284")):
        job_id = ask("Which invoice?", choice=chosen, options=None, judge=judge)
        if second_opinion:
            api.report_outcome(job_id=job_id, best=chosen)
            http.post("/v1/regrades/draw", json={"judge": judge, "count": 1}).raise_for_status()
        page = reviewer.open("/review", judge=judge).press("Save", best="INV-1234")
        replies.append(page.texts(".unknown"))
    assert replies[0] == replies[1] != []
    page.press("Keep it as typed")
    assert api.get_result(job_id)["outcome"] == ("hit" if second_opinion else "miss")


@one_database
def test_someone_who_may_not_review_is_given_no_link_to_the_queue(new_visitor, new_token):
    for scopes, links in ((["read"], 0), (["read", "review"], 2)):
        page = new_visitor(new_token(*scopes)).open("/regrades")
        assert len(page.html.select('main a[href^="/review"]')) == links


def test_signing_out_frees_the_claim_and_keeps_the_skips(ask, dashboard, new_visitor, new_token):
    ask("skipped", 0.6)
    ask("claimed", 0.7)
    for _ in range(2):
        page = dashboard.open("/review")
        page = page.press("Skip") if task(page) == "skipped" else page
        page.press("Sign out")
        dashboard.sign_in(ADMIN_TOKEN)
        page = dashboard.open("/review")
        assert (task(page), page.texts(".left-to-review")) == ("claimed", ["1 left"])
    assert task(new_visitor(new_token("review")).open("/review")) == "skipped"


@pytest.mark.parametrize(
    ("options", "keys", "void"),
    [
        (["keep", "drop"], ["A 1", "B 2"], "0"),
        (["2", "1", "0"], ["2", "1", "0"], "?"),
        (["5 stars", "1 star"], ["A", "B"], "?"),
        (["B", "A"], ["B", "A"], "0"),
        (["other", "A", "B"], ["1", "A", "B"], "0"),
    ],
)
def test_no_key_stands_for_one_option_and_spells_another(options, keys, void):
    found = review_keys(lettered(options))
    assert ([" ".join(own) for own in found.options], found.void[0]) == (keys, void)
