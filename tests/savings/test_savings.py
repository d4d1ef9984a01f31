"""What automation saved, through a real ledger."""

import json
import random

import pytest

from hitrate.domain.access import Caller
from hitrate.domain.errors import Forbidden, Invalid
from hitrate.domain.fields import parse
from hitrate.policy.updater.worker import update_policy_state
from hitrate.savings import read
from hitrate.savings.models import SavingsQuery
from tests.support.streams import owed_refs, seed_draws
from tests.support.traffic import TO_PROVE, Traffic, every

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])
PINNED = [{"lo": 0.9, "action": "auto"}]


def savings(traffic, **query):
    return read.read_savings(traffic.ledger, traffic.caller, parse(SavingsQuery, query))


def test_hours_and_money_by_category_and_week_at_each_categorys_prices(traffic, clock):
    traffic.put(pins=PINNED, review_minutes=6)
    traffic.put(category="loans", review_minutes=30, costs={"gain": 2, "loss": 50})
    refs = traffic.settle(every(10, 20), category="loans")
    traffic.act(refs[:2], "approved")
    traffic.act(refs[2:5], "auto_applied")
    clock.advance(days=1)
    traffic.settle([True] * 10, category="loans")
    traffic.record(4, category="loans", confidence=0.5)
    traffic.settle([True] * 5, category="mail")

    result = savings(traffic)
    loans, mail = result.categories
    assert [(str(week.week), week.decisions, week.automated, week.seen_by_people) for week in loans.weeks] == [
        ("2026-02-23", 20, 20, 2),
        ("2026-03-02", 14, 10, 4),
    ]
    assert (loans.saved, loans.hours_saved, loans.hours_spent) == (28, 14, 3)
    assert (loans.known_escapes, loans.escapes.value, loans.escapes.ci_high) == (2, 2, 2)
    assert [week.money.value for week in loans.weeks] == [18 * 2 - 2 * 50, 10 * 2]
    assert (mail.hours_saved, mail.money) == (0.5, None)
    assert (result.hours_saved, result.money.value, result.without_costs) == (14.5, -44, ["mail"])
    assert (result.automated_but_owed, result.complete, [week.decisions for week in result.weeks]) == (
        35,
        True,
        [20, 19],
    )
    assert savings(traffic, category="loans", since=clock.after(hours=-1)).decisions == 14


def test_spot_checks_are_not_saved_and_estimate_the_escapes(traffic):
    seed_draws(traffic.ledger, 1)
    traffic.put(costs={"gain": 1, "loss": 19})
    traffic.prove()
    refs = [f"s{number}" for number in range(2_000)]
    traffic.record(2_000, ref=refs.__getitem__)
    checks = owed_refs(traffic.ledger, refs)
    before = savings(traffic)
    assert (before.spot_checks, before.automated, before.reviews) == (len(checks), 2_000 - len(checks), TO_PROVE)
    assert (before.escapes, before.money, before.hours_saved) == (None, None, None)

    wrong = set(random.Random(1).sample(refs, 60))
    traffic.report([ref for ref in checks if ref in wrong], correct=False)
    traffic.report([ref for ref in checks if ref not in wrong], correct=True)
    after = savings(traffic)
    escaped = len(wrong - set(checks))
    assert (after.known_escapes, after.seen_by_people) == (0, TO_PROVE + len(checks))
    assert 0 < after.escapes.ci_low < escaped < after.escapes.ci_high
    assert after.money.ci_low < after.automated - 20 * escaped < after.money.ci_high


def test_unchecked_reviews_and_refusals_are_not_saved(traffic):
    seed_draws(traffic.ledger, 1)
    traffic.put(sample=0.2, review_minutes=60, pins=[{"lo": 0.1, "action": "refuse"}])
    owed = len(owed_refs(traffic.ledger, traffic.record(100)))
    traffic.record(7, confidence=0.15)
    result = savings(traffic)
    assert (result.reviews, result.unchecked_reviews, result.refused) == (owed, 100 - owed, 7)
    assert (result.saved, result.hours_saved, result.hours_spent) == (0, 0, 107)


def test_a_harder_week_shows_before_its_outcomes(traffic, clock):
    traffic.settle([True] * 100, confidence=0.99)
    traffic.settle(every(2, 100), confidence=0.91)
    traffic.record(10, confidence=0.99)
    clock.advance(days=7)
    traffic.record(10, confidence=0.91)
    update_policy_state(traffic.ledger)
    result = savings(traffic)
    assert [week.expected_hit_rate for week in result.weeks] == pytest.approx([1, 0.5], abs=0.02)
    assert (result.expected_hit_rate, result.expected_n) == (pytest.approx(0.75, abs=0.02), 20)


def test_a_large_ledger_gives_its_latest_decisions_unless_asked_for_more(traffic, clock, monkeypatch):
    monkeypatch.setattr(read, "LATEST_DECISIONS", 20)
    start = clock.after()
    traffic.record(2, category="small")
    for _ in range(3):
        clock.advance(days=7)
        traffic.record(10)
    latest = savings(traffic)
    assert (latest.decisions, latest.complete, latest.since is None) == (20, False, False)
    assert (savings(traffic, since=start).decisions, savings(traffic, category="small").complete) == (32, True)
    assert savings(traffic, until=clock.after()).decisions == 20
    monkeypatch.setattr(read, "MOST_WEEKS", 3)
    with pytest.raises(Invalid, match="later since"):
        savings(traffic, since=start)


@sqlite_only
def test_it_needs_read_or_figures_and_shows_one_project(traffic, http):
    traffic.record(3)
    assert http.get("/v1/savings").json()["decisions"] == 3
    assert http.get("/v1/savings?since=soon").status_code == http.get("/v1/bins?since=soon").status_code >= 400
    assert savings(Traffic(traffic.ledger, Caller("default", "wall", frozenset({"figures"})))).decisions == 3
    assert savings(Traffic(traffic.ledger, Caller("other", "wall", frozenset({"read"})))).decisions == 0
    with pytest.raises(Forbidden):
        savings(Traffic(traffic.ledger, Caller("default", "agent", frozenset({"decide"}))))


@sqlite_only
def test_the_command_says_that_imported_decisions_saved_nothing(traffic, cli, tmp_path):
    (tmp_path / "old.csv").write_text("ref,judge,confidence,correct\n" + "".join(f"{n},v1,0.95,1\n" for n in range(9)))
    assert cli("import", "old.csv").status == 0
    traffic.put(pins=PINNED, review_minutes=30)
    traffic.settle([True] * 4)
    result = json.loads(cli("savings", "--json").out)
    assert (result["decisions"], result["historical"], result["seen_by_people"], result["share_saved"]) == (13, 9, 0, 1)
    out = cli("savings").out
    assert "9 decisions were imported or replayed, and saved nothing." in out
    assert "Hours: 2.0 saved, 0.0 spent." in out
