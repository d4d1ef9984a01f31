"""Stores what a batch changed: the rows, and with them their tallies."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from hitrate.domain.rows import Decision, Details, Entry
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import Cell, Tally, tally_of, total
from hitrate.ledger.batch import Batch
from hitrate.ledger.staged_decision import Case
from hitrate.ledger.withhold_text import withhold_text
from hitrate.store import decisions, jobs, marks, outcomes, tallies
from hitrate.store.bulk import together
from hitrate.store.series import ensure_series
from hitrate.store.specs import read_specs

Route = Callable[[Batch, Sequence[Case], Mapping[str, Spec]], None]
"""Gives each new decision its action. The wiring passes it in, so that the write engine knows nothing of the policy."""


def flush(batch: Batch, slot: int, route: Route) -> None:
    """Number and route the batch's new decisions, and then store every row that changed, with its tallies."""
    tx = batch.tx
    cases = [case for case in batch.cases if case.changed or case.rewritten or not case.row.seq]
    if not cases:
        return
    specs = read_specs(tx, batch.project)
    new = [case for case in cases if not case.row.seq]
    for case, seq in zip(new, decisions.take_seqs(tx, len(new)), strict=True):
        case.row.seq = seq

    decided = [case for case in cases if case.row.series_id is None and case.row.status == "done"]
    if decided:
        series = [case.row.series for case in decided]
        ids = ensure_series(tx, batch.project, set(series))
        for case, one in zip(decided, series, strict=True):
            case.row.series_id = ids[one]
        route(batch, decided, specs)

    blanked = withhold_text(batch, cases)
    with together(tx):
        _store_rows(batch, cases, blanked)
        _store_tallies(batch, slot, cases, specs)


def _store_rows(batch: Batch, cases: Sequence[Case], blanked: Mapping[Case, tuple[Decision, Details | None]]) -> None:
    tx = batch.tx
    rows: dict[Case, Decision] = {}
    details: list[Details] = []
    for case in cases:
        rows[case], kept = blanked.get(case, (case.row, case.details))
        if kept is not None:
            kept.seq = case.row.seq
            details.append(kept)

    rewritten = {case.stored_seq: case for case in cases if case.rewritten and case.stored_seq}
    new_entries = [_with_seq(case, entry) for case in cases for entry in case.new_entries]
    amended = [_with_seq(case, entry) for case in rewritten.values() for entry in case.history[: case.stored_entries]]
    moved = {seq: case.row.seq for seq, case in rewritten.items() if seq != case.row.seq}
    stayed = [case for case in cases if case.stored_seq == case.row.seq]
    decisions.delete_placeholders(tx, moved.keys())
    decisions.delete_details(tx, rewritten.keys())
    outcomes.blank_histories(tx, [seq for seq, case in rewritten.items() if case.stored_entries and case in blanked])
    outcomes.move_histories(tx, moved)

    decisions.insert_decisions(tx, [rows[case] for case in cases if case.stored_seq != case.row.seq])
    decisions.update_decisions(tx, [rows[case] for case in stayed if case.rewritten])
    decisions.update_outcomes(tx, [rows[case] for case in stayed if not case.rewritten])
    decisions.insert_details(tx, details)
    outcomes.amend_entries(tx, amended)
    outcomes.insert_entries(tx, new_entries)
    for case, action in batch.new_actions:
        action.seq = case.row.seq
    outcomes.insert_actions(tx, [action for _, action in batch.new_actions])
    for case, job in batch.new_jobs:
        job.seq = case.row.seq
    jobs.insert_jobs(tx, [job for _, job in batch.new_jobs])


def _with_seq(case: Case, entry: Entry) -> Entry:
    entry.seq = case.row.seq
    return entry


def _store_tallies(batch: Batch, slot: int, cases: Sequence[Case], specs: Mapping[str, Spec]) -> None:
    added: dict[tuple[int, str, int, bool], list[Tally]] = defaultdict(list)
    removed: dict[tuple[int, str, int, bool], list[Tally]] = defaultdict(list)
    for case in cases:
        row = case.row
        if row.series_id is None or row.score is None:
            continue
        tally = tally_of(row)
        for spec in specs.values():
            cell = (row.series_id, spec.name, spec.bin_of(row.score), row.seq <= spec.after_seq)
            added[cell].append(tally)
            if case.counted is not None:
                removed[cell].append(case.counted)
    deltas = {Cell(*cell): total(parts).minus(total(removed[cell])) for cell, parts in added.items()}
    tallies.add_tallies(batch.tx, slot, deltas)
    marks.mark_decisions(batch.tx, [case.row for case in cases], batch.now)
