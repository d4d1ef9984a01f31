"""Stores what a batch changed: the rows, and with them their tallies."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from operator import attrgetter
from typing import Any

from hitrate.domain.free_text import withhold_auto
from hitrate.domain.items import follow_parent
from hitrate.domain.outcomes import show_owed
from hitrate.domain.rows import Decision, Details, OutcomeRecord, Series
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import Cell, Tally, tally_of, total
from hitrate.domain.weights import weight_of
from hitrate.ledger.batch import Batch
from hitrate.ledger.keep_examples import keep_examples
from hitrate.ledger.keep_grades import keep_grades
from hitrate.ledger.share_outcomes import share_outcomes
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.ledger.withhold_text import withhold_text
from hitrate.store import decisions, jobs, marks, option_lists, outcomes, tallies
from hitrate.store.bulk import one_round_trip
from hitrate.store.series import ensure_series
from hitrate.store.specs import read_specs

Route = Callable[[Batch, Sequence[StagedDecision], Mapping[str, Spec]], None]
"""Gives each new decision its action. The wiring passes it in, so that the write engine knows nothing of the policy."""


# It gives plain tuples, which equal their `Series` and take a third of the time to make.
_series_of: Callable[[Decision], Any] = attrgetter(*Series._fields)


def flush(batch: Batch, slot: int, route: Route) -> None:
    """Number and route the batch's new decisions, and then store every row that changed, with its tallies."""
    tx = batch.tx
    share_outcomes(batch)
    staged_decisions = [staged for staged in batch.staged if staged.changed or staged.rewritten or not staged.row.seq]
    if not staged_decisions:
        return
    specs = read_specs(tx, batch.project)
    _number(batch, [staged for staged in staged_decisions if not staged.row.seq])

    decided = [staged for staged in staged_decisions if staged.row.series_id is None and staged.row.status == "done"]
    if decided:
        series = [_series_of(staged.row) for staged in decided]
        ids = ensure_series(tx, batch.project, set(map(Series._make, set(series))))
        for staged, key in zip(decided, series, strict=True):
            staged.row.series_id = ids[key]
        route(batch, decided, specs)
        for staged in decided:
            if staged.row.parent is not None:
                follow_parent(staged.row, staged.details, batch.by_job_id[staged.row.parent].row)
            withhold_auto(staged.row, staged.details)
            show_owed(staged.row)

    blanked = withhold_text(batch, staged_decisions)
    rewritten = [staged.row for staged in staged_decisions if staged.rewritten]
    lists_before = set(option_lists.find_list_keys(tx, rewritten).values())
    with one_round_trip(tx):
        lists_after = _store_rows(batch, staged_decisions, blanked)
        _store_tallies(batch, slot, staged_decisions, specs)
    for copies in batch.copies:
        copies.store(tx, slot, specs, blanked)
    option_lists.delete_unused_lists(tx, lists_before - lists_after)
    keep_examples(batch, staged_decisions, blanked)
    keep_grades(batch, staged_decisions, blanked)


def _number(batch: Batch, new: Sequence[StagedDecision]) -> None:
    seqs = iter(decisions.take_seqs(batch.tx, len(new) + sum(copies.own.height for copies in batch.copies)))
    for staged in new:
        staged.row.seq = next(seqs)
        for copies in batch.copies:
            copies.seqs += islice(seqs, copies.following.get(staged, 0))


def _store_rows(
    batch: Batch,
    staged_decisions: Sequence[StagedDecision],
    blanked: Mapping[StagedDecision, tuple[Decision, Details | None]],
) -> set[str]:
    """Store the rows, and return the keys of the shared option lists that their details use."""
    tx = batch.tx
    rows: dict[StagedDecision, Decision] = {}
    details: list[Details] = []
    for staged in staged_decisions:
        rows[staged], kept = blanked.get(staged, (staged.row, staged.details))
        if kept is not None:
            kept.seq = staged.row.seq
            details.append(kept)

    rewritten = {staged.stored_seq: staged for staged in staged_decisions if staged.rewritten and staged.stored_seq}
    new_entries = [_with_seq(staged, entry) for staged in staged_decisions for entry in staged.new_entries]
    amended = [
        _with_seq(staged, entry) for staged in rewritten.values() for entry in staged.history[: staged.stored_entries]
    ]
    moved = {seq: staged.row.seq for seq, staged in rewritten.items() if seq != staged.row.seq}
    stayed = [staged for staged in staged_decisions if staged.stored_seq == staged.row.seq]
    decisions.delete_placeholders(tx, moved.keys())
    decisions.delete_details(tx, rewritten.keys())
    outcomes.blank_histories(
        tx, [seq for seq, staged in rewritten.items() if staged.stored_entries and staged in blanked]
    )
    outcomes.move_histories(tx, moved)

    decisions.insert_decisions(tx, [rows[staged] for staged in staged_decisions if staged.stored_seq != staged.row.seq])
    decisions.update_decisions(tx, [rows[staged] for staged in stayed if staged.rewritten])
    decisions.update_outcomes(tx, [rows[staged] for staged in stayed if not staged.rewritten])
    lists = decisions.insert_details(tx, batch.project, details)
    outcomes.amend_entries(tx, amended)
    outcomes.insert_entries(tx, new_entries)
    for staged, action in batch.new_actions:
        action.seq = staged.row.seq
    outcomes.insert_actions(tx, [action for _, action in batch.new_actions])
    for staged, job in batch.new_jobs:
        job.seq = staged.row.seq
    jobs.insert_jobs(tx, [job for _, job in batch.new_jobs])
    return lists


def _with_seq(staged: StagedDecision, entry: OutcomeRecord) -> OutcomeRecord:
    entry.seq = staged.row.seq
    return entry


def _store_tallies(
    batch: Batch, slot: int, staged_decisions: Sequence[StagedDecision], specs: Mapping[str, Spec]
) -> None:
    added: dict[tuple[int, str, int, bool, float], list[Tally]] = defaultdict(list)
    removed: dict[tuple[int, str, int, bool, float], list[Tally]] = defaultdict(list)
    for staged in staged_decisions:
        row = staged.row
        if row.series_id is None or row.score is None:
            continue
        tally, weight = tally_of(row), weight_of(row)
        for spec in specs.values():
            cell = (row.series_id, spec.name, spec.bin_of(row.score), row.seq <= spec.after_seq, weight)
            added[cell].append(tally)
            if staged.counted is not None:
                removed[cell].append(staged.counted)
    deltas = {Cell(*cell): total(parts).minus(total(removed[cell])) for cell, parts in added.items()}
    tallies.add_tallies(batch.tx, slot, deltas)
    marks.mark_decisions(batch.tx, [staged.row for staged in staged_decisions], batch.now)
