"""Losing auto comes before all other work, and a proof that is late in reading bad news gives none."""

from dataclasses import replace

import pytest

from hitrate.domain.bins import BinQuery
from hitrate.policy.updater import proof_sweep, worker
from hitrate.policy.updater.step import UpdateStep
from hitrate.policy.updater.worker import update_policy_state
from hitrate.reports.bins import bin_table
from hitrate.store.marks import list_pending_updates
from tests.support.traffic import TO_PROVE, Traffic

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def updated(monkeypatch):
    """The project and category of each series that is updated, in order, with one to a step."""
    order, run = [], proof_sweep.Sweep.run

    def noting(sweep, *arguments):
        order.append((sweep.project, sweep.series.category))
        run(sweep, *arguments)

    monkeypatch.setattr(proof_sweep.Sweep, "run", noting)
    monkeypatch.setattr(worker, "_STEP_SECONDS", 0)
    monkeypatch.setattr(worker, "_PROJECT_SECONDS", 600)
    monkeypatch.setattr(worker, "_AT_RISK_SECONDS", 600)
    return order


def take_one_step(ledger):
    """A step that is out of time from the start, and so reads one checkpoint."""
    update = UpdateStep("default", ledger.clock(), 0)
    with ledger.store.reading() as tx:
        update.compute(tx, [pending.series_id for pending in list_pending_updates(tx, ledger.clock())], 0)
    assert ledger.store.write(update.save)


def test_the_series_with_most_unread_misses_in_a_proven_bin_is_updated_first(traffic, admin, updated):
    other = Traffic(traffic.ledger, replace(admin, project="a"))
    for category in ("healthy", "one miss", "low misses", "failing"):
        traffic.prove(category=category)
    other.settle([False] * 40)
    traffic.settle([False] * 40, category="unproven")
    traffic.settle([True] * 40, category="healthy")
    traffic.settle([False] * 40, category="low misses", confidence=0.55)
    traffic.settle([False], category="one miss")
    traffic.settle([False] * 30, category="failing")
    updated.clear()
    update_policy_state(traffic.ledger)
    assert updated[:2] == [("default", "failing"), ("default", "one miss")]
    assert len(updated) == 6
    assert traffic.turns()[4:] == ["auto_lost"]


@sqlite_only
def test_while_the_scheduler_rests_after_an_update_it_still_takes_auto_away(traffic, updated, monkeypatch):
    monkeypatch.setattr(worker, "_REST_FOR_A_SECOND", 10**9)
    monkeypatch.setattr(worker, "_LONGEST_REST_SECONDS", 600)
    traffic.prove(category="failing")
    worker.keep_policy_current(traffic.ledger)
    traffic.settle([True] * 40, category="unproven")
    traffic.settle([False] * 30, category="failing")
    updated.clear()
    worker.keep_policy_current(traffic.ledger)
    assert (updated, traffic.turns()[-1]) == ([("default", "failing")], "auto_lost")
    traffic.ledger.policy_rests_until = 0
    worker.keep_policy_current(traffic.ledger)
    assert updated[-1] == ("default", "unproven")


def test_misses_that_come_during_another_projects_update_are_read_at_the_next_step(
    traffic, admin, updated, monkeypatch
):
    traffic.prove()
    Traffic(traffic.ledger, replace(admin, project="a")).settle([True] * 5, category=str)
    step = worker._step

    def step_then_miss(*arguments):
        taken = step(*arguments)
        if len(updated) == 1:
            traffic.settle([False] * 30)
        return taken

    monkeypatch.setattr(worker, "_step", step_then_miss)
    updated.clear()
    update_policy_state(traffic.ledger)
    assert updated[:3] == [("a", "0"), ("default", "default"), ("a", "1")]
    assert traffic.turns() == ["auto_earned", "auto_lost"]


BAD_NEWS = {
    "miss": lambda traffic, refs, clock: traffic.settle([False] * 30),
    "void": lambda traffic, refs, clock: traffic.report(traffic.record(30), void=True),
    "correction": lambda traffic, refs, clock: traffic.report(refs[:30], correct=False, correction=True),
    "edit": lambda traffic, refs, clock: traffic.act(refs[:30], "edited"),
    "provisional again": lambda traffic, refs, clock: traffic.report(
        refs[:30], correct=False, correction=True, settles_at=clock.after(days=1)
    ),
    "overdue on arrival": lambda traffic, refs, clock: traffic.record(30, decided_at=clock.after(days=-20)),
    "restart": lambda traffic, refs, clock: traffic.restart(),
}


@pytest.mark.parametrize(("database", "news"), [("postgres", "miss"), *(("sqlite", news) for news in BAD_NEWS)])
def test_bad_news_that_nothing_has_read_stops_auto_at_five_seconds(traffic, clock, monkeypatch, news):
    monkeypatch.setattr(traffic.ledger, "update_policy", lambda *_: None)
    refs = traffic.prove()
    BAD_NEWS[news](traffic, refs, clock)
    clock.advance(seconds=4)
    assert traffic.ask(progress=False).action == "auto"
    clock.advance(seconds=1)
    stale = traffic.ask(progress=False)
    assert (stale.action, "yet to read" in stale.why) == ("review", True)
    update_policy_state(traffic.ledger)
    assert traffic.turns() == ["auto_earned", "auto_lost"]


@sqlite_only
def test_the_bin_table_shows_no_auto_that_routing_would_withhold(traffic, admin, clock, monkeypatch):
    def shown():
        return bin_table(traffic.ledger, admin, BinQuery()).tables[0].bins[9].action

    monkeypatch.setattr(traffic.ledger, "update_policy", lambda *_: None)
    traffic.prove()
    traffic.settle([False] * 30)
    clock.advance(seconds=4)
    assert shown() == "auto"
    clock.advance(seconds=1)
    assert shown() == traffic.bin().action == traffic.ask(progress=False).action == "review"


@sqlite_only
def test_a_provisional_miss_that_settles_unread_stops_auto(traffic, clock):
    traffic.prove()
    traffic.report(traffic.record(30), correct=False, settles_at=clock.after(hours=1))
    assert traffic.ask().action == "auto"
    clock.advance(hours=1, seconds=5)
    assert traffic.ask(progress=False).action == "review"


def test_a_healthy_series_keeps_auto_however_long_the_rest_goes_unread(traffic, clock):
    traffic.settle([True] * 1_000)
    update_policy_state(traffic.ledger)
    traffic.settle([True, None] * 20)
    traffic.report(traffic.record(5), correct=True, settles_at=clock.after(days=1))
    traffic.settle([False] * 20, confidence=0.55)
    traffic.settle([False] * 20, category="other")
    clock.advance(hours=1)
    assert traffic.ask(progress=False).action == "auto"
    for _ in range(3):
        traffic.settle([True] * 99 + [False])
        clock.advance(seconds=4)
        assert traffic.ask(progress=False).action == "auto"
        update_policy_state(traffic.ledger)


@sqlite_only
@pytest.mark.parametrize("where", ["ahead of the sweep", "behind the sweep"])
def test_misses_stop_auto_while_a_long_sweep_of_their_own_series_has_not_reached_them(
    traffic, ledger, clock, monkeypatch, where
):
    monkeypatch.setattr(proof_sweep, "CHECKPOINT_ROWS", 50)
    traffic.settle([True] * 300)
    early = traffic.record(30)
    update_policy_state(ledger)
    traffic.record(250)
    for _ in range(2):
        take_one_step(ledger)
    traffic.report(early if where == "behind the sweep" else traffic.record(30), correct=False)
    clock.advance(seconds=5)
    actions = []
    while "auto_lost" not in traffic.turns() and len(actions) < 30:
        take_one_step(ledger)
        actions.append(traffic.ask(progress=False).action)
    assert (3 < len(actions) < 30, set(actions)) == (True, {"review"})


@sqlite_only
def test_a_miss_stops_auto_only_until_the_sweep_that_reads_it_ends(traffic, ledger, clock, monkeypatch):
    monkeypatch.setattr(proof_sweep, "CHECKPOINT_ROWS", 50)
    traffic.settle([True] * 3 * TO_PROVE)
    update_policy_state(ledger)
    traffic.settle([False] + [True] * 150)
    clock.advance(seconds=5)
    take_one_step(ledger)
    assert traffic.ask(progress=False).action == "review"
    assert traffic.ask().action == "auto"


def test_short_series_are_read_together_and_come_to_the_same_proofs_as_alone(traffic, monkeypatch):
    def send(category):
        refs = traffic.settle([True] * 20 + [False, None, True], category=category, task=lambda place: str(place or 1))
        traffic.settle([True] * 200, category=category, confidence=0.85)
        return refs

    def proofs(category):
        return [
            (bin_policy.state, bin_policy.counted, bin_policy.misses)
            for bin_policy in traffic.policy(category=category).series[0].bins[8:]
        ]

    send("alone")
    assert proofs("alone") == [("proven", 147, 0), ("unproven", 21, 1)]
    for name in ("checkpoints_from", "read_proof_rows"):
        monkeypatch.delattr(f"hitrate.policy.updater.proof_sweep.{name}")
    monkeypatch.setattr(worker, "_STEP_SECONDS", 60)
    waiting = [send(category)[21] for category in "ab"]
    assert proofs("a") == proofs("b") == proofs("alone")
    traffic.report(waiting, correct=False)
    assert proofs("a") == proofs("b") == [("proven", 147, 0), ("unproven", 22, 2)]
