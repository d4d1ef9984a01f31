"""A dry run's promises, against what a real ledger does."""

import pytest

from hitrate.domain.specs import SpecRequest
from hitrate.policy import dry_run
from hitrate.reports.specs import declare_spec
from tests.support.streams import Stream, owed_refs, seed_draws
from tests.support.traffic import TO_PROVE, every

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


def holds_and_merges(chance):
    choice = "merge" if chance.random() < 0.1 else "hold"
    return {"choice": choice}, chance.random() < (0.8 if choice == "merge" else 1)


def nearly_right(chance):
    return {}, chance.random() < 0.995


@sqlite_only
@pytest.mark.parametrize(
    ("lag", "fields", "rules"),
    [
        (lambda _: 0, nearly_right, {}),
        (lambda _: 5, nearly_right, {}),
        (lambda chance: chance.expovariate(1 / 2), nearly_right, {}),
        (lambda chance: 1_000 if chance.random() < 0.15 else 1, nearly_right, {}),
        (lambda _: 1, holds_and_merges, {}),
        (lambda _: 1, nearly_right, {"sample": 0.5}),
    ],
    ids=["at once", "five days", "spread", "some never", "a bad choice", "sampled"],
)
def test_it_promises_what_a_ledger_does_under_the_same_rules(traffic, clock, lag, fields, rules):
    traffic.put(spot_check=0.1, **rules)
    stream = Stream(traffic, clock, lag, fields)
    for _ in range(40):
        stream.step(25, days=0.5)
    result = traffic.put(dry_run=True).dry_run
    assert result.automated == pytest.approx(result.really_automated, abs=50)
    assert bool(result.spot_checks) == bool(result.really_automated)


@sqlite_only
def test_late_outcomes_prove_nothing_that_the_ledger_would_not(traffic, clock):
    stream = Stream(traffic, clock, lambda chance: 3 if chance.random() < 0.03 else 0, lambda _: ({}, True))
    for _ in range(18):
        stream.step(50, days=0.5)
    assert traffic.put(dry_run=True, max_error=0.005).dry_run.automated == 0
    assert traffic.put(max_error=0.005).series[0].bins[9].action == "review"


@sqlite_only
def test_complaints_do_not_set_the_error_rate(traffic):
    seed_draws(traffic.ledger, 1)
    traffic.put(spot_check=0.1)
    traffic.prove()
    refs = [f"s{number}" for number in range(1_000)]
    traffic.record(1_000, ref=refs.__getitem__)
    wrong = refs[::50]
    traffic.report([ref for ref in owed_refs(traffic.ledger, refs) if ref not in wrong], correct=True)
    traffic.report(wrong, correct=False)
    result = traffic.put(dry_run=True).dry_run
    assert result.errors == result.automated - result.unknown > 10
    assert result.error_rate == pytest.approx(0.02, abs=0.03)


def test_a_new_spec_is_promised_nothing_and_is_warned_to_take_auto_away(traffic, admin):
    traffic.settle([True] * 300)
    declare_spec(traffic.ledger, admin, SpecRequest(name="new", edges=[0, 0.9, 1]))
    before = traffic.policy()
    result = traffic.put(dry_run=True, spec="new").dry_run
    assert (result.automated, result.excluded) == (0, 300)
    assert dict(result.series[0].once_applied) == {
        "latest": 300,
        "auto_before": 300,
        "auto_after": 0,
        "losing_auto": 300,
    }
    assert "will take auto away in default · v1" in result.warnings[0]
    assert traffic.policy() == before
    traffic.put(spec="new")
    assert traffic.ask().action == "review"


@sqlite_only
@pytest.mark.parametrize(
    ("rules", "keeps"),
    [
        ({"max_error": 0.01}, False),
        ({"max_error": 0.1}, True),
        ({"allow_auto": False}, False),
        ({"calibrator": "platt"}, True),
        ({"choices": {"merge": {"allow_auto": False}}}, False),
        ({"min_outcomes": 1_000}, False),
    ],
)
def test_it_warns_exactly_when_applying_takes_auto_away(traffic, rules, keeps):
    traffic.settle([True] * 200 + every(100, 100), choice="merge")
    result = traffic.put(dry_run=True, **rules).dry_run
    assert any("take auto away" in warning for warning in result.warnings) != keeps
    assert result.series[0].once_applied.auto_after == 300 * keeps
    traffic.put(**rules)
    assert (traffic.ask(choice="merge").action == "auto") == keeps


@sqlite_only
def test_it_says_so_if_there_was_no_time_to_work_the_proofs_out(traffic, monkeypatch):
    monkeypatch.setattr(dry_run, "_REWORK_SECONDS", 0)
    traffic.prove()
    assert "may take auto away" in traffic.put(dry_run=True, max_error=0.04).dry_run.warnings[0]


@sqlite_only
def test_the_command_warns_that_imported_decisions_earn_nothing(cli, tmp_path):
    (tmp_path / "old.csv").write_text("ref,judge,confidence,correct\n" + "".join(f"{n},v,0.95,1\n" for n in range(300)))
    assert cli("import", "old.csv").status == 0
    out = cli("policy", "set", "--dry-run").out
    assert "Once applied, 0 of the latest 300 would earn auto" in out
    assert "only with --as-evidence" in out


def test_the_latest_decisions_are_those_that_were_made_last(traffic, clock, monkeypatch):
    monkeypatch.setattr(dry_run, "DRY_RUN_DECISIONS", TO_PROVE + 10)
    traffic.settle([True] * (TO_PROVE + 10))
    traffic.settle([False] * 50, confidence=0.3, decided_at=clock.after(days=-100))
    result = traffic.put(dry_run=True).dry_run
    assert (result.complete, result.automated) == (False, 10)
