"""Who owes an outcome, what the guard holds back, and what the alerts and hints say of it."""

import json
import os
import random
from datetime import UTC, datetime

import pytest

from benchmarks.policy import proofs
from hitrate.alerts.models import AlertQuery
from hitrate.alerts.queries.alerts import list_alerts
from hitrate.domain.errors import Invalid
from hitrate.policy.draw import SECRET_SUBJECT
from hitrate.policy.queries.series_state import read_progress, save_progress
from hitrate.policy.state import SeriesPolicyState
from hitrate.policy.stats.open_proof import OpenProofs
from hitrate.settings import load_settings
from hitrate.store.decisions import find_decisions
from hitrate.store.marks import mark_series
from hitrate.store.saved_state import WHOLE_LEDGER, save_state
from hitrate.wiring import open_ledger
from tests.support.traffic import Traffic, every

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def checked(traffic):
    """Traffic under spot checks, whose draws follow from each decision's task."""
    traffic.ledger.store.write(lambda tx: save_state(tx, WHOLE_LEDGER, SECRET_SUBJECT, "seed"))
    traffic.put(spot_check=0.1)
    return traffic


def rows(traffic, refs):
    with traffic.ledger.store.reading() as tx:
        return sorted(find_decisions(tx, "default", "ref", refs), key=lambda row: row.seq)


def open_alerts(traffic):
    with traffic.ledger.store.reading() as tx:
        return [alert.kind for alert in list_alerts(tx, "default", AlertQuery(open=True), traffic.ledger.clock(), 99)]


def test_a_question_gets_one_draw_from_every_replica(traffic, open_replica, admin):
    traffic.put(sample=0.5)
    first, again = (rows(each, each.record(60, task=str)) for each in (traffic, Traffic(open_replica(), admin)))
    assert [row.draw for row in first] == [row.draw for row in again]
    assert {(row.owed, row.draw < 0.5, row.chance) for row in first} == {(True, True, 0.5), (False, False, 0.5)}


@sqlite_only
def test_spot_checks_rise_after_a_miss_and_fall_again(checked):
    checked.prove()
    routed = rows(checked, checked.record(100, task=str))
    assert {(row.action, row.owed, row.spot_check, row.would_auto, row.chance) for row in routed} == {
        ("auto", False, False, True, 0.1),
        ("review", True, True, True, 0.1),
    }
    checked.report([next(row.ref for row in routed if row.owed)], correct=False)
    checked.policy()
    raised = rows(checked, checked.record(60, task=lambda place: f"Next {place}"))
    assert {row.chance for row in raised} == {0.5}
    checked.report([row.ref for row in raised if row.owed], correct=True)
    checked.policy()
    assert rows(checked, checked.record(1))[0].chance == 0.1


@sqlite_only
def test_a_short_record_raises_spot_checks_only_if_it_holds_a_miss(checked):
    checked.settle([True] * 12, choice="flawless")
    checked.settle([False] + [True] * 11, choice="missed once")
    checked.settle([True] * 300, choice="usual")
    checked.policy()
    routed = rows(checked, checked.record(2, choice=("flawless", "missed once").__getitem__))
    assert [(row.would_auto, row.chance) for row in routed] == [(True, 0.1), (True, 0.5)]


@sqlite_only
def test_outcomes_that_nobody_owed_take_auto_away_and_never_earn_it(checked):
    checked.put(sample=0.01)
    checked.settle([True] * 200, task=str, judge="sampled")
    assert checked.bin(judge="sampled").counted < 10
    checked.put(sample=1)
    checked.prove()
    routed = rows(checked, checked.record(12, task=str))
    checked.report([row.ref for row in routed if not row.owed], correct=False)
    assert checked.bin(judge="v1").state == "lost"
    assert "sent unasked" in checked.alerts()[1][1]


@sqlite_only
def test_a_quiet_bin_asks_for_an_outcome_before_it_can_lapse(checked, clock):
    checked.prove()
    clock.advance(days=7)
    assert [row.chance for row in rows(checked, checked.record(2))] == [1, 0.1]


def test_a_proof_reads_the_parts_of_a_bin_at_one_chance():
    chance, proof = random.Random(1), OpenProofs(proofs.BANDS, {})[9]
    for _ in range(20_000):
        # The part that is seldom checked is 20% wrong, and the other never.
        seldom, draw = chance.random() < 0.5, chance.random()
        row = proofs.ROW._replace(chance=0.1 if seldom else 1, draw=draw, owed=not seldom or draw < 0.1)
        proof.take(row, (not seldom or chance.random() < 0.8) if row.owed else None)
    assert (proof.proven, proof.misses / (proof.hits + proof.misses)) == (False, pytest.approx(0.1, abs=0.02))


@sqlite_only
def test_the_upper_half_of_a_top_bin_is_proven_alone(traffic):
    traffic.settle(every(8, 400), confidence=lambda place: 0.91 if place % 2 else 0.97)
    assert (traffic.ask(confidence=0.97).action, traffic.bin().proven) == ("auto", False)
    assert "0.95 to 1 has earned auto" in traffic.alerts()[0][1]


@sqlite_only
def test_a_choice_needs_a_record_of_its_own_unless_most_are_new(traffic):
    traffic.prove(choice="hold")
    traffic.settle([True] * 9, choice="merge")
    assert "only 9 of the 10" in traffic.ask(choice="merge", ref="tenth").why
    traffic.report(["tenth"], correct=True)
    assert "a guard and not a proof" in traffic.ask(choice="merge").why
    assert traffic.ask(choice="close").action == "review"
    traffic.prove(judge="drafts", choice=lambda place: f"Draft {place}")
    assert traffic.ask(judge="drafts", choice="Another").action == "auto"


@sqlite_only
def test_a_choice_that_falls_loses_auto_alone_and_can_earn_it_back(traffic):
    traffic.settle([True] * 600, choice=lambda place: ("hold", "merge")[place % 2])
    traffic.settle(every(2, 200), choice=lambda place: ("hold", "merge")[place % 2])
    assert "for its own misses" in traffic.ask(choice="merge").why
    assert (traffic.ask(choice="hold").action, open_alerts(traffic)) == ("auto", ["auto_lost"])
    traffic.settle([True] * 1_000, choice=lambda place: ("hold", "merge")[place % 2])
    assert (traffic.ask(choice="merge").action, open_alerts(traffic)) == ("auto", [])


@sqlite_only
def test_a_restored_project_repeats_no_alert_and_closes_its_open_ones(traffic, clock, cli, new_database, monkeypatch):
    def both(place):
        return ("hold", "merge")[place % 2]

    # Commands use the real clock.
    clock.now = datetime.now(UTC)
    traffic.settle([True] * 300, choice=both)
    traffic.prove(judge="fallen")
    traffic.settle(every(2, 60), choice=both)
    traffic.settle([False] * 7, judge="fallen")
    traffic.policy()
    before = traffic.alerts()
    assert open_alerts(traffic) == ["auto_lost"] * 2

    cli("export", "-o", "project.jsonl")
    monkeypatch.setenv("HITRATE_DATABASE_URL", new_database("sqlite"))
    monkeypatch.setattr("hitrate.transfer.restore.wait_for_remembered_callers", lambda: None)
    assert cli("import", "project.jsonl").status == 0
    with open_ledger(load_settings(os.environ), clock=clock) as traffic.ledger:
        traffic.policy()
        assert (traffic.alerts(), open_alerts(traffic)) == (before, ["auto_lost"] * 2)
        traffic.settle([True] * 600, choice="merge")
        traffic.settle([True] * 200, judge="fallen")
        traffic.policy()
        assert (traffic.ask(choice="merge").action, open_alerts(traffic)) == ("auto", [])


def test_a_choice_may_be_barred_or_have_its_own_proof(traffic):
    traffic.put(choices={"legal": {"allow_auto": False}, "merge": {"max_error": 0.02}})
    traffic.report(traffic.record(50, choice="legal"), void=True)
    for choice in ("hold", "merge"):
        traffic.prove(choice=choice)
    assert [traffic.ask(choice=choice).action for choice in ("hold", "merge", "legal")] == ["auto", "review", "review"]
    traffic.settle([True] * 300, choice="merge")
    assert "at most 2% on this choice" in traffic.ask(choice="merge").why
    assert traffic.turns() == ["auto_earned"] * 2
    assert not any("merge" in text for _, text in traffic.alerts())


def test_the_state_of_a_thousand_choices_is_small():
    chance, proof = random.Random(1), OpenProofs(proofs.BANDS, {})[9]
    keys = [chance.getrandbits(63) for _ in range(1_000)]
    for _ in range(15_000):
        proof.take(proofs.ROW._replace(choice_key=chance.choice(keys)), chance.random() < 0.98)
    assert (len(proof.records), len(json.dumps(proof.closed())) < 30_000) == (1_000, True)


@sqlite_only
def test_auto_lost_is_closed_when_auto_returns_and_a_pin_to_auto_is_announced(traffic):
    traffic.prove()
    traffic.settle([False] * 7)
    assert (traffic.bin().state, open_alerts(traffic)) == ("lost", ["auto_lost"])
    traffic.settle([True] * 200)
    assert (traffic.bin().action, open_alerts(traffic)) == ("auto", [])
    traffic.put(pins=[{"lo": 0.8, "action": "auto"}])
    traffic.put(coverage=0.8)
    assert open_alerts(traffic) == ["auto_pinned"]


@sqlite_only
def test_a_bin_that_would_not_get_auto_has_no_outcomes_to_go(traffic):
    traffic.settle([False] * 60, confidence=0.25)
    assert (traffic.bin(1).action, traffic.bin(1).outcomes_to_go) == ("refuse", None)


@sqlite_only
def test_a_proof_of_the_first_release_is_worked_out_again(traffic):
    traffic.settle([True] * 150, confidence=0.55)
    traffic.policy()
    old = {"epoch": 1, "after_seq": 0, "proof": [139, 0, True, 0.0, False, None]}
    stored = {"basis": "0.05 1209600.0 deciles", "bins": [old] * 10, "announced": [[0.5, 0.6]]}
    with traffic.ledger.store.writing() as tx:
        progress = read_progress(tx, [1])[1]
        progress.policy_state = SeriesPolicyState.model_validate(stored)
        save_progress(tx, [progress])
        mark_series(tx, [1])
    assert (traffic.bin(5).counted, traffic.turns()) == (150, ["auto_lost"])
    assert "by new rules" in traffic.alerts()[0][1]


@sqlite_only
def test_the_policy_suggests_turning_spot_checks_on_or_off(traffic, clock):
    traffic.prove()
    silent = traffic.record(30)
    assert traffic.policy().series[0].hint is None
    clock.advance(days=14)
    assert "Set spot_check to 0.1" in traffic.policy().series[0].hint
    traffic.report(silent, correct=True)
    traffic.put(spot_check=0.1)
    assert "set spot_check to 0," in traffic.policy().series[0].hint


@sqlite_only
@pytest.mark.parametrize("rule", [{"sample": 0}, {"spot_check": 1}, {"choices": {"a": {"auto": False}}}])
def test_a_rule_that_could_not_work_is_refused(traffic, rule):
    with pytest.raises(Invalid, match=next(iter(rule))):
        traffic.put(**rule)


@sqlite_only
def test_the_command_line_sets_the_rules_for_checks_and_choices(cli):
    out = cli(
        "policy", "set", "--spot-check", 0.2, "--choice", "a=review", "--choice", "b=0.01", "--review-minutes", 3
    ).out
    assert all(part in out for part in ("spot_check 0.2, sample 1", "a=review, b=0.01", "3 minutes"))
