"""Which rows a proof reads. Most of these are ways in which a simpler rule promotes a bad judge."""

import asyncio
import random
import threading
from dataclasses import replace

import pytest

from hitrate.decisions.decide import decide, get_result
from hitrate.decisions.erase import erase
from hitrate.domain.erasure import ErasureRequest
from hitrate.domain.requests import DecideRequest
from hitrate.domain.specs import SpecRequest
from hitrate.reports.specs import declare_spec
from hitrate.reviews.regrade_models import RegradeRequest
from hitrate.reviews.regrades import regrade
from tests.support.common import eventually
from tests.support.traffic import TO_PROVE, TO_PROVE_ANY, Traffic, every

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


def test_auto_is_earned_by_outcomes_and_by_nothing_else(traffic):
    traffic.settle([True] * 12, confidence=1.0)
    traffic.settle([True] * 37)
    early = traffic.ask(confidence=1.0, ref="early")
    assert (early.action, early.calibrated, early.policy_version) == ("review", None, 0)
    assert early.why == "49 of the 50 outcomes needed to calibrate"
    assert (early.evidence.lo, early.evidence.hi, early.evidence.n, early.evidence.hit_rate) == (0.9, 1, 49, 1)

    traffic.report(["early"], correct=True)
    traffic.settle([True] * (TO_PROVE - 51))
    almost = traffic.ask(ref="last")
    assert (almost.action, almost.calibrated > 0.99) == ("review", True)
    bin_policy = traffic.bin()
    assert (bin_policy.state, bin_policy.counted, bin_policy.outcomes_to_go, bin_policy.waiting_on) == (
        "unproven",
        TO_PROVE - 1,
        1,
        almost.job_id,
    )
    assert almost.job_id in bin_policy.why
    assert traffic.turns() == []

    traffic.report(["last"], correct=True)
    answer = traffic.ask()
    assert answer.action == "auto"
    assert "proven that this bin errs at most 5%" in answer.why
    bin_policy = traffic.bin()
    assert (bin_policy.state, bin_policy.outcomes_to_go, bin_policy.progress, bin_policy.waiting_on) == (
        "proven",
        0,
        1,
        None,
    )
    assert bin_policy.e_value >= bin_policy.threshold == pytest.approx(20 / 0.35)
    assert traffic.turns() == ["auto_earned"]


@sqlite_only
@pytest.mark.parametrize(("tenths", "action"), [(9, "review"), (7, "review"), (5, "review_elevated"), (3, "refuse")])
def test_the_action_follows_the_hit_rate_and_not_the_claim(traffic, tenths, action):
    traffic.settle([place % 10 < tenths for place in range(300)], confidence=0.99)
    answer = traffic.ask(confidence=0.99)
    assert (answer.action, answer.calibrated) == (action, pytest.approx(tenths / 10, abs=0.01))


@sqlite_only
def test_a_score_needs_its_own_calibration_even_in_a_proven_bin(traffic):
    traffic.settle([True] * 600, confidence=0.99)
    for _ in range(10):
        traffic.settle(every(10, 10), confidence=0.91)
        traffic.settle([True] * 30, confidence=0.99)
    assert traffic.bin().proven
    assert traffic.ask(confidence=0.99).action == "auto"
    assert "Auto needs 95%" in (low := traffic.ask(confidence=0.91)).why
    assert low.action == "review"


@sqlite_only
def test_evidence_is_kept_apart(traffic, admin):
    traffic.prove()
    assert traffic.ask().action == "auto"
    for other in ({"category": "x"}, {"judge": "v2"}, {"signal": "votes"}, {"separation": 0.95}):
        assert (answer := traffic.ask(**other)).action == "review"
        assert answer.calibrated is None
    staging = Traffic(traffic.ledger, replace(admin, project="staging"))
    assert (staging.ask().calibrated, staging.turns()) == (None, [])
    staging.put(allow_auto=False)
    assert traffic.ask().action == "auto"


@sqlite_only
def test_a_tie_or_a_nameless_judge_never_gets_auto_even_when_pinned(traffic):
    traffic.prove(judge=None)
    traffic.prove(separation=0.05)
    assert traffic.ask(separation=0.05).action == "auto"
    for pins in ([], [{"lo": 0, "action": "auto"}, {"lo": 0.9, "action": "auto"}]):
        traffic.put(pins=pins)
        nameless, tie = traffic.ask(judge=None), traffic.ask(probabilities=[0.5, 0.5])
        assert (nameless.action, tie.action) == ("review", "review")
        assert "names no judge" in nameless.why
        assert "tie" in tie.why
    assert traffic.turns() == ["auto_earned", "auto_pinned", "auto_lost"]
    assert "has auto by an admin's pin, and no longer by its proof" in traffic.alerts()[-1][1]


def test_each_bin_is_proven_on_its_own_rows(traffic):
    traffic.settle([True] * 500)
    traffic.settle([True] * 20, confidence=0.85)
    assert (traffic.bin(9).proven, traffic.bin(8).proven, traffic.bin(8).counted) == (True, False, 20)
    assert traffic.ask(confidence=0.85).action == "review"


def test_hits_that_come_at_once_prove_nothing_while_the_misses_take_five_days(traffic, clock):
    chance, waiting = random.Random(1), []
    for _ in range(8):
        results = [chance.random() < 0.85 or None for _ in range(100)]
        waiting.append([ref for ref, hit in zip(traffic.settle(results), results, strict=True) if not hit])
        assert not traffic.bin().proven
        clock.advance(days=1)
        if len(waiting) > 5:
            traffic.report(waiting[-6], correct=False)
    assert (traffic.ask().action, traffic.turns()) == ("review", [])
    awaited = asyncio.run(get_result(traffic.ledger, traffic.caller, traffic.bin().waiting_on))
    assert awaited.ref == waiting[3][0]


def test_a_spec_declared_on_live_traffic_is_not_proven_by_the_hits_that_were_slow(traffic, admin):
    refs = traffic.record(400)
    traffic.report(refs[9::10], correct=False)
    declare_spec(traffic.ledger, admin, SpecRequest(name="halves", edges=[0, 0.5, 1]))
    traffic.put(spec="halves")
    traffic.report([ref for place, ref in enumerate(refs) if place % 10 != 9], correct=True)
    assert (traffic.bin(1).counted, traffic.bin(1).threshold) == (0, pytest.approx(20 / 0.45))
    traffic.prove()
    assert traffic.bin(1).proven


def test_a_missing_outcome_is_a_miss_from_when_it_is_due_until_it_comes(traffic, clock):
    results = [hit or None for hit in every(10, 400)]
    silent = [ref for ref, hit in zip(traffic.settle(results), results, strict=True) if not hit]
    clock.advance(days=13, hours=23)
    assert (traffic.bin().counted, traffic.bin().pending, traffic.bin().overdue) == (360, 40, 0)

    clock.advance(hours=1)
    bin_policy = traffic.bin()
    assert (
        bin_policy.counted,
        bin_policy.misses,
        bin_policy.overdue,
        bin_policy.waiting_on,
        bin_policy.outcomes_to_go,
    ) == (400, 40, 40, None, None)
    assert "report the 40 missing" in bin_policy.why

    traffic.report(silent, correct=True)
    assert (traffic.bin().proven, traffic.bin().overdue) == (True, 0)


def test_a_later_settles_at_puts_off_the_due_date_and_a_later_decided_at_does_not(traffic, clock):
    traffic.report(traffic.record(TO_PROVE), correct=True, settles_at=clock.after(days=20))
    traffic.record(1, confidence=0.55, decided_at=clock.after(days=100))
    clock.advance(days=19)
    assert (traffic.bin().counted, traffic.bin().overdue, traffic.bin(5).overdue) == (0, 0, 1)
    clock.advance(days=1)
    assert traffic.bin().proven


@pytest.mark.parametrize("hidden_as", ["void", "edited"])
def test_a_miss_cannot_be_hidden_by_voiding_or_mending_it(traffic, hidden_as):
    refs = traffic.record(400)
    hidden = refs[6::7]
    if hidden_as == "void":
        traffic.report(hidden, void=True)
    else:
        traffic.act(hidden, "edited")
        traffic.act(hidden, "approved")
        traffic.report(hidden, correct=True)
    traffic.report(set(refs) - set(hidden), correct=True)
    answer = traffic.ask()
    assert (answer.action, answer.evidence.hit_rate, traffic.bin().misses) == ("review", 1, len(hidden))
    assert "Void and edited ones count as misses" in answer.why


def test_an_edit_is_forgiven_when_a_regrade_says_that_the_original_was_right(traffic, admin):
    refs = traffic.settle([True] * TO_PROVE)
    traffic.act(refs[:1], "edited")
    assert (traffic.bin().proven, traffic.bin().misses) == (False, 1)
    regrade(traffic.ledger, replace(admin, name="second"), RegradeRequest(ref=refs[0], correct=True))
    assert traffic.bin().proven


def test_a_question_counts_once_however_its_options_are_ordered(traffic):
    traffic.settle(
        [True] * 700, task=lambda place: f"Question {place % 35}", options=lambda place: ["a", "b"][:: (-1) ** place]
    )
    bin_policy = traffic.bin()
    assert (bin_policy.proven, bin_policy.counted) == (False, 35)
    assert "leaves out 665 repeated" in bin_policy.why


def test_a_correction_works_the_proof_out_again(traffic):
    refs = traffic.prove()
    traffic.report(refs[:3], correct=False, correction=True)
    assert (traffic.ask().action, traffic.bin().misses) == ("review", 3)
    traffic.report(refs[:3], correct=True, correction=True)
    assert traffic.ask().action == "auto"
    assert traffic.turns() == ["auto_earned", "auto_lost", "auto_earned"]


def test_erasure_leaves_proofs_as_they_were(traffic, admin):
    traffic.settle([True] * 300, task=lambda place: f"Question {place % 100}", options=["a", "b"])
    traffic.prove(confidence=0.85, task=lambda place: f"Other {place}", options=["a", "b"])
    before = traffic.policy()
    assert erase(traffic.ledger, admin, ErasureRequest(category="default")).erased == 300 + TO_PROVE_ANY
    assert traffic.policy() == before
    assert (traffic.bin(9).counted, traffic.bin(8).proven) == (100, True)


def test_a_decision_that_the_judge_is_still_making_is_a_miss_for_now(traffic, ledger, admin, judge):
    release = threading.Event()
    judge.answers(lambda question: [0.98, 0.02] if question.task != "Slow" or release.wait(30) else None)

    def request(task):
        return decide(ledger, admin, DecideRequest(task=task, options=["a", "b"], ref=task))

    async def ask_all():
        ledger.wait_seconds = 0
        slow = await request("Slow")
        ledger.wait_seconds = 30
        for start in range(0, 20, 10):
            await asyncio.gather(*(request(f"q{number}") for number in range(start, start + 10)))
        return slow

    traffic.put(max_error=0.3, min_outcomes=20)
    try:
        slow = asyncio.run(ask_all())
        traffic.report([f"q{number}" for number in range(20)], correct=True)
        assert (traffic.bin().proven, traffic.bin().waiting_on) == (False, slow.job_id)
    finally:
        release.set()
    eventually(lambda: asyncio.run(get_result(ledger, admin, slow.job_id)).status == "done")
    assert (traffic.bin().counted, traffic.bin().waiting_on) == (20, slow.job_id)
    traffic.report(["Slow"], correct=True)
    assert traffic.bin().proven
    assert traffic.turns() == ["auto_earned"]


@sqlite_only
def test_why_claims_no_record_for_scores_that_have_none(traffic):
    traffic.prove()
    assert traffic.ask().why.startswith("Scores like this are right about 99.2% of the time.")
    assert traffic.ask(confidence=0.05).why.startswith("This bin has no recent outcome, and the other bins suggest")


@sqlite_only
def test_a_pending_outcome_is_a_miss_for_now_and_does_not_hold_up_the_rest(traffic):
    traffic.settle([None] + [True] * TO_PROVE)
    assert f"it has 1, and the first is that of {traffic.bin().waiting_on}" in traffic.bin().why
    traffic.settle([True] * 50)
    assert traffic.ask().action == "auto"


@sqlite_only
@pytest.mark.parametrize(
    "rule",
    [
        {"min_outcomes": 500},
        {"allow_auto": False},
        {"thresholds": {"auto": 0.9999}},
        {"pins": [{"lo": 0.9, "action": "review"}]},
    ],
)
def test_auto_earned_is_raised_only_when_decisions_get_auto(traffic, rule):
    traffic.put(**rule)
    traffic.prove()
    assert (traffic.bin().proven, traffic.bin().action, traffic.turns()) == (True, "review", [])
    traffic.put(**dict.fromkeys(rule))
    assert (traffic.bin().action, traffic.turns()) == ("auto", ["auto_earned"])


@pytest.mark.parametrize(
    ("scores", "automated"),
    [
        ({"confidence": 0.5, "options": ["a", "b"], "choice": "a"}, 0),
        ({"confidence": 0.5, "separation": 0}, 0),
        ({"confidence": 0.5, "separation": 0.55, "probabilities": [0.4, 0.4, 0.2]}, 0),
        ({"confidence": 0.5, "options": ["a", "b", "c"], "choice": "a"}, 10),
        ({"confidence": 0.55, "options": ["a", "b"], "choice": "a"}, 10),
        ({"confidence": 0.5, "probabilities": [0.6, 0.2, 0.2]}, 10),
    ],
)
@sqlite_only
def test_live_routing_and_the_dry_run_agree_on_what_is_a_tie(traffic, scores, automated):
    traffic.put(pins=[{"lo": lo, "action": "auto"} for lo in (0, 0.4, 0.5)])
    traffic.record(10, **scores)
    dry_run = traffic.put(dry_run=True).dry_run
    assert (dry_run.decisions, dry_run.really_automated, dry_run.automated) == (10, automated, automated)


@sqlite_only
def test_a_series_with_no_judge_counts_its_overdue_outcomes_and_proves_nothing(traffic, clock):
    traffic.settle([True] * TO_PROVE + [None] * 3, judge=None)
    assert traffic.bin().overdue == 0
    clock.advance(days=14)
    assert (traffic.bin().overdue, traffic.bin().counted, traffic.bin().proven) == (3, 0, False)
