"""Updating in steps must come to what one reading of every row would, whoever takes the steps."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from hitrate.decisions.record import take_record
from hitrate.domain.bins import BinQuery
from hitrate.domain.requests import RecordRequest
from hitrate.ledger.batch import Batch
from hitrate.ledger.flush import flush
from hitrate.policy.queries.series_state import insert_fit, read_fits, read_progress
from hitrate.policy.route import route
from hitrate.policy.state import SeriesPolicyState
from hitrate.policy.updater import proof_sweep, step, worker
from hitrate.policy.updater.worker import update_policy_state
from hitrate.reports.bins import bin_table
from hitrate.store.marks import list_pending_updates
from hitrate.store.tallies import join_writers
from tests.policy.oracle import Expected, Sent, expected_proofs
from tests.support.traffic import TO_PROVE, Traffic

SERIES = 1


@pytest.mark.parametrize(("database", "seed"), [("sqlite", 1), ("postgres", 3)])
def test_any_history_comes_to_the_same_proofs_as_one_reading(traffic, ledger, clock, monkeypatch, seed):
    monkeypatch.setattr(proof_sweep, "CHECKPOINT_ROWS", 7)
    monkeypatch.setattr("hitrate.store.marks._MARK_GAP", 1)
    chance, pending, settled, states = random.Random(seed), [], [], set()
    sent, starts = {}, [0] * 10
    rules = traffic.put(max_error=0.3, outcome_due="2d", min_outcomes=10_000)

    def report(refs, correct, **fields):
        traffic.report(refs, correct=correct, **fields)
        sent.update({ref: sent[ref]._replace(correct=correct) for ref in refs})

    for round_number in range(24):
        # With no time for a step, every sweep is cut short and resumed.
        monkeypatch.setattr(worker, "_STEP_SECONDS", chance.choice([0, 9, 9, 9]))
        new = [Sent(chance.choice([8, 9]), str(chance.randrange(2000)), clock()) for _ in range(chance.randint(15, 30))]
        refs = traffic.record(
            len(new),
            confidence=lambda place, new=new: {8: 0.85, 9: 0.92}[new[place].bin],
            task=lambda place, new=new: new[place].task,
        )
        sent.update(zip(refs, new, strict=True))
        pending += refs
        reported = [ref for ref in pending if chance.random() < 0.9]
        pending = [ref for ref in pending if ref not in reported]
        report(reported, round_number not in (10, 11, 21))
        settled += reported
        match chance.randrange(12):
            case 0 | 1 | 2:
                report(settled[chance.randrange(len(settled) + 1) :][:3], False, correction=True)
            case 3:
                traffic.restart(lo=0.8)
                starts[8] = len(sent)
            case 4:
                rules = traffic.put(max_error=chance.choice([0.25, 0.35]))
            case 5 | 6 | 7:
                clock.advance(days=2)
        states |= {bin_policy.state for bin_policy in traffic.policy().series[0].bins}
        with ledger.store.reading() as tx:
            bins = read_progress(tx, [SERIES])[SERIES].policy_state.bins
            assert list_pending_updates(tx, clock()) == []
        for index, expected in expected_proofs(list(sent.values()), starts, rules, clock()).items():
            bin_state = bins[index]
            proof = bin_state.proof
            stored = Expected(
                proof.hits,
                proof.misses,
                proof.proven,
                bool(proof.alarm),
                bool(proof.waiting_on),
                bin_state.overdue,
                bin_state.repeats,
            )
            assert stored == expected
    assert {"proven", "lost"} <= states


@pytest.mark.parametrize("database", ["sqlite"])
def test_an_outcome_costs_the_same_few_reads_however_long_the_series(traffic, monkeypatch):
    monkeypatch.setattr(proof_sweep, "CHECKPOINT_ROWS", 20)
    traffic.put(min_outcomes=10_000)
    refs = traffic.settle([place % 5 > 0 for place in range(1_000)], confidence=0.85)
    late = traffic.settle([True] * 200 + [None] + [True] * 800)[200]
    update_policy_state(traffic.ledger)
    spans, read = [], proof_sweep.read_proof_rows
    monkeypatch.setattr(proof_sweep, "read_proof_rows", lambda tx, key, span: spans.append(span) or read(tx, key, span))
    traffic.report([late], correct=False)
    traffic.report(refs[:1], correct=True, correction=True)
    assert (traffic.bin(8).misses, traffic.bin(9).proven) == (199, True)
    assert len(spans) <= 10


def test_replicas_take_each_step_once(traffic, open_replica, admin):
    replicas = [open_replica() for _ in range(3)]
    traffic.settle([True] * TO_PROVE)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(update_policy_state, replicas))
    assert [Traffic(replica, admin).ask(progress=False).action for replica in replicas] == ["auto"] * 3
    assert traffic.turns() == ["auto_earned"]
    with traffic.ledger.store.reading() as tx:
        assert [fit.version for fit in read_fits(tx, SERIES)] == [1]


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_step_that_another_process_has_saved_first_is_dropped(traffic, ledger, clock):
    traffic.settle([True] * TO_PROVE)
    stale = step.UpdateStep("default", clock(), 0)
    with ledger.store.reading() as tx:
        stale.compute(tx, [SERIES], float("inf"))
    traffic.settle([False] * 10)
    update_policy_state(ledger)
    assert not ledger.store.write(stale.save)
    assert (traffic.bin().state, traffic.turns()) == ("lost", [])


@pytest.mark.parametrize("database", ["postgres"])
def test_a_row_that_commits_late_is_read_in_its_place(traffic, ledger, admin, clock, monkeypatch):
    monkeypatch.setattr(proof_sweep, "CHECKPOINT_ROWS", 20)
    monkeypatch.setattr("hitrate.store.marks._MARK_GAP", 1)
    traffic.settle([True])
    with ledger.store.writing() as tx:
        slot, batch = join_writers(tx).slot, Batch(tx, "default", clock(), [], ["late"])
        staged, _ = take_record(ledger, batch, admin, RecordRequest(ref="late", judge="v1", confidence=0.95, task="90"))
        flush(batch, slot, route)
        traffic.settle([True] * 100, task=str)
        assert traffic.bin().counted == 101
    assert (traffic.bin().counted + 1, traffic.bin().waiting_on) == (101, staged.row.job_id)
    traffic.report(["late"], correct=False)
    assert (traffic.bin().counted, traffic.bin().misses) == (101, 1)


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_small_change_is_fitted_within_seconds_and_a_large_one_at_once(traffic, clock):
    traffic.settle([True] * 400)
    assert traffic.ask().calibrator_version == 1
    traffic.settle([False])
    assert traffic.ask().calibrator_version == 1
    clock.advance(seconds=3)
    assert traffic.ask().calibrator_version == 2
    traffic.settle([False] * 8)
    assert traffic.ask().calibrator_version == 3


@pytest.mark.parametrize("database", ["sqlite"])
def test_refits_that_can_wait_do_when_there_are_too_many(traffic, clock, monkeypatch):
    monkeypatch.setattr(worker, "_ROWS_FITTED_A_STEP", 1)
    # Each step has a budget of its own, so both series must fit in one however busy the machine is.
    for name, seconds in (("_STEP_SECONDS", 60), ("_PROJECT_SECONDS", 60), ("_PATIENCE_SECONDS", 120)):
        monkeypatch.setattr(worker, name, seconds)

    def versions():
        update_policy_state(traffic.ledger)
        return [traffic.ask(progress=False, judge=judge).calibrator_version for judge in "ab"]

    for expected in ([1, 1], [2, 1], [3, 1]):
        traffic.settle([True] * 100, judge=lambda place: "ab"[place % 2])
        assert versions() == expected
    clock.advance(minutes=1)
    traffic.settle([True], judge="a")
    assert versions() == [4, 2]


@pytest.mark.parametrize("database", ["sqlite"])
def test_old_versions_of_a_calibrator_are_thinned(traffic, ledger):
    traffic.prove()
    fit = traffic.policy().series[0].calibrator
    with ledger.store.writing() as tx:
        for version in range(2, 301):
            insert_fit(tx, SERIES, fit.model_copy(update={"version": version}))
        kept = [old.version for old in read_fits(tx, SERIES)]
    assert (kept[:20], kept[-1]) == (list(range(300, 280, -1)), 1)
    assert len(kept) < 70


@pytest.mark.parametrize("database", ["sqlite"])
def test_on_a_server_the_bin_table_does_not_wait_for_a_long_catch_up(traffic, ledger, admin):
    traffic.settle([True] * TO_PROVE)
    ledger.runs_scheduler = True
    with ledger.policy_lock:
        [table] = bin_table(ledger, admin, BinQuery()).tables
    assert (table.n, table.bins[9].action) == (TO_PROVE, "review")


def test_a_policy_state_is_read_and_written_under_its_stored_names():
    proof = [139, 0, True, 0.0, False, None]
    counts = {"epoch": 1, "after_seq": 0, "after_lapse": False, "proof": proof, "overdue": 0, "repeats": 0}
    bins = [counts | {"heard_at": "2026-01-02T00:00:00Z", "heard_seq": 7}]
    stored = {"basis": "0.05 60.0 deciles", "bins": bins, "announced": [], "fit": None}
    state = SeriesPolicyState.model_validate_json(json.dumps(stored))
    assert (state.rules_key, state.bins[0].last_outcome_seq) == ("0.05 60.0 deciles", 7)
    assert json.loads(state.model_dump_json())["bins"][0]["heard_seq"] == 7
