"""How auto is lost: an alarm, a lapse, a restart, or an admin's word."""

import pytest

from hitrate.domain.errors import Invalid, NotFound
from hitrate.domain.specs import SpecRequest
from hitrate.policy.updater.worker import update_policy_state
from hitrate.reports.specs import declare_spec
from tests.support.traffic import TO_PROVE, every

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


def test_a_run_of_misses_loses_auto_and_the_proof_starts_again(traffic):
    traffic.prove()
    traffic.settle([False] * 6)
    assert traffic.bin().state == "proven"
    traffic.settle([False])
    assert (traffic.bin().state, traffic.bin().counted) == ("lost", 0)
    traffic.settle([True] * (TO_PROVE - 1))
    assert "lost auto" in traffic.bin().why
    traffic.settle([True])
    assert traffic.ask().action == "auto"
    assert traffic.turns() == ["auto_earned", "auto_lost", "auto_earned"]
    assert (
        "default / v1, confidence 0.9 to 1 has lost auto, though its proof stands. Lately 6 of 6"
        in traffic.alerts()[1][1]
    )


@sqlite_only
def test_misses_that_come_in_one_weekly_batch_raise_no_alarm(traffic, clock):
    traffic.prove()
    results = [hit or None for hit in every(100, 1_200)]
    refs = traffic.settle(results)
    update_policy_state(traffic.ledger)
    clock.advance(days=7)
    traffic.report(refs[99::100], correct=False)
    assert (traffic.ask().action, traffic.turns()) == ("auto", ["auto_earned"])


def test_pending_rows_count_as_hits_until_they_are_due_with_no_traffic_needed(traffic, clock):
    traffic.prove()
    silent = traffic.record(10)
    clock.advance(days=13)
    assert traffic.bin().proven
    clock.advance(days=2)
    unlearnt = traffic.ask(progress=False)
    assert (unlearnt.action, "yet to read" in unlearnt.why) == ("review", True)
    update_policy_state(traffic.ledger)
    assert traffic.turns() == ["auto_earned", "auto_lost"]
    assert "it has 10" in traffic.alerts()[1][1]
    traffic.report(silent, correct=True)
    assert traffic.bin().proven


def test_a_proof_lapses_after_thirty_days_with_no_outcome(traffic, clock):
    traffic.prove()
    clock.advance(days=29)
    traffic.settle([True])
    update_policy_state(traffic.ledger)
    clock.advance(days=29)
    assert traffic.bin().lapses_at.isoformat() == clock.after(days=1)
    clock.advance(days=1)
    assert traffic.ask(progress=False).action == "review"
    update_policy_state(traffic.ledger)
    assert "lapsed after 30 days" in traffic.alerts()[1][1]
    assert (traffic.bin().state, traffic.bin().counted) == ("lapsed", 0)
    assert [(restart.reason, restart.bin) for restart in traffic.policy().restarts] == [("lapse", 9)]

    traffic.put(max_error=0.1)
    assert traffic.bin().state == "lapsed"


@sqlite_only
def test_an_outcome_after_the_gap_does_not_revive_a_proof_that_nobody_saw_lapse(traffic, clock):
    traffic.prove()
    clock.advance(days=45)
    traffic.settle([True] * 3)
    assert (traffic.bin().state, traffic.bin().counted) == ("lapsed", 3)


def test_a_restart_forgets_the_trial_calls_and_is_recorded(traffic):
    traffic.record(5, task=str)
    traffic.prove(confidence=0.85)
    [restart] = traffic.restart(lo=0.9).restarts
    assert (restart.reason, restart.token_name, restart.spec, restart.bin) == ("admin", "admin", "deciles", 9)
    assert (traffic.bin().waiting_on, traffic.bin(8).proven) == (None, True)
    traffic.prove(task=str)
    assert traffic.ask().action == "auto"

    traffic.restart()
    assert traffic.ask(progress=False).action == "review"
    assert traffic.turns() == ["auto_earned"] * 2 + ["auto_lost"] * 2
    with pytest.raises(NotFound, match="no decisions"):
        traffic.restart(category="other")
    with pytest.raises(Invalid, match="lower edge"):
        traffic.restart(lo=0.95)


@sqlite_only
def test_a_pin_fixes_the_action_and_a_pinned_auto_shows_as_unproven(traffic):
    view = traffic.put(pins=[{"lo": 0.9, "action": "auto"}, {"lo": 0.9, "action": "refuse", "judge": "v2"}])
    assert [pin.hi for pin in view.pins] == [1, 1]
    answer = traffic.ask(ref="first")
    assert (answer.action, answer.calibrated, "unproven" in answer.why) == ("auto", None, True)
    assert traffic.ask(judge="v2").action == "refuse"
    bin_policy = traffic.bin(judge="v1")
    assert (bin_policy.action, bin_policy.pinned, bin_policy.state) == ("auto", "auto", "unproven")

    traffic.report(["first"], correct=True)
    traffic.prove()
    assert "also proven" in traffic.ask().why
    traffic.put(allow_auto=False)
    assert traffic.ask().action == "review"


@sqlite_only
def test_a_stricter_max_error_takes_auto_away_at_once_and_a_harmless_change_does_not(traffic):
    traffic.prove()
    traffic.put(outcome_due="7d")
    assert (traffic.ask(ref="a").action, traffic.turns()) == ("auto", ["auto_earned"])
    traffic.put(max_error=0.01)
    answer = traffic.ask(progress=False)
    assert (answer.action, answer.policy_version) == ("review", 2)
    assert traffic.turns() == ["auto_earned", "auto_lost"]


@sqlite_only
@pytest.mark.parametrize("ended_by", ["restart", "lapse"])
def test_another_spec_does_not_bring_back_the_rows_of_an_ended_proof(traffic, admin, clock, ended_by):
    declare_spec(traffic.ledger, admin, SpecRequest(name="thirds", edges=[0, 0.5, 0.9, 1]))
    traffic.prove()
    if ended_by == "restart":
        traffic.restart(lo=0.9)
    else:
        clock.advance(days=31)
    traffic.prove(confidence=0.85)
    traffic.settle([True])
    traffic.put(spec="thirds")
    assert (traffic.bin(2).proven, traffic.bin(2).counted, traffic.bin(1).proven) == (False, 1, True)
