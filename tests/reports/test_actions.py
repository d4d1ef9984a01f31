import pytest

from hitrate.reports.models.actions import ActionCounts
from hitrate.reports.stats.escape_ratio import escape_of
from hitrate.reviews.regrade_models import RegradeRequest
from hitrate.reviews.regrades import regrade


def test_the_four_counts_and_the_escapes(books, ledger, admin, http, cli):
    books.set_policy(pins=[{"lo": 0.9, "action": "auto"}])
    for count, taken, correct in [(4, "approved", True), (3, "auto_applied", False), (2, "rejected", False)]:
        books.act(books.record(count, confidence=0.6, correct=correct), taken)
    books.act(books.record(confidence=0.6, correct=True), "rejected")
    books.act(books.record(confidence=0.6), "approved")
    books.record(6, category="sure", correct=lambda place: place > 0)
    books.record(category="sure")
    edited = books.record(2, category="sure", correct=True)
    books.act(edited, "edited")
    regrade(ledger, admin, RegradeRequest(ref=edited[0], correct=True))

    report = http.get("/v1/actions").json()
    names = ["applied_right", "applied_wrong", "rejected_rightly", "rejected_wrongly", "unsettled"]
    assert [[series[name] for name in names] for series in report["series"]] == [[4, 3, 2, 1, 1], [0, 0, 0, 2, 0]]
    assert report["applied_without_auto"] == 3
    assert [report["escape"][name] for name in ("automated", "n", "escapes", "one_in")] == [9, 8, 2, 4]
    assert "2 of 8 auto decisions escaped wrong: 1:4.0" in cli("actions", "--category", "sure").out
    assert http.get("/v1/actions", params={"judge": "nobody"}).json()["escape"]["rate"] is None


@pytest.mark.parametrize(
    ("escapes", "n", "advice"),
    [
        (0, 0, "too_few"),
        (1, 20, "too_few"),
        (5, 10, "tighten"),
        (11, 300, "tighten"),
        (10, 300, "watch"),
        (6, 300, "keep"),
        (0, 100, "keep"),
        (0, 400, "may_loosen"),
        (10, 2000, "may_loosen"),
    ],
)
def test_the_advice(escapes, n, advice):
    assert escape_of(ActionCounts(auto=n, auto_settled=n, escapes=escapes)).advice == advice


@pytest.mark.parametrize(("escapes", "n", "met"), [(0, 50, False), (6, 300, False), (0, 200, True), (10, 1000, True)])
def test_the_aim_is_said_to_be_met_only_where_the_whole_interval_meets_it(escapes, n, met):
    escape = escape_of(ActionCounts(auto=n, auto_settled=n, escapes=escapes))
    assert (escape.advice, "meets the aim" in escape.text, "too few to show" in escape.text) == ("keep", met, not met)
