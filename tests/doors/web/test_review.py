import csv

import pytest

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
    page = page.press("Undo").press("Nobody can tell").press("Save", best="archive")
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


@one_database
def test_a_regrade_comes_through_the_queue_and_leaves_the_outcome(ask, dashboard, api):
    job_id = ask("graded", category="leads")
    api.report_outcome(job_id=job_id, best="keep")
    page = dashboard.open("/regrades").press("Draw a sample")
    assert (task(page), "second opinion" in page.text) == ("graded", True)
    page.press("B drop")
    assert dashboard.open("/regrades").terms(".tiles")["Too lenient"] == "1"
    assert dashboard.open(f"/decisions/{job_id}").texts(".titled .badge, .entry .badge") == ["hit", "hit", "miss"]


@one_database
def test_the_download_imports_back(ask, dashboard, api, cli, tmp_path):
    ask("claimed by opening the page", 0.6)
    job_id = ask("=1+1")
    [row] = dashboard.open("/review").download("The first 1,000 as CSV, to fill in and import")
    with (tmp_path / "queue.csv").open("w", newline="") as file:
        csv.writer(file).writerows([row, (row | {"best": "drop"}).values()])
    assert cli("import", "queue.csv").status == 0
    assert api.get_result(job_id)["outcome"] == "miss"
