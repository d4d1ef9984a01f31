"""Stores what a batch changed: the rows, and with them their tallies."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from hitrate.domain.erasure import blank
from hitrate.domain.rows import Details, Entry
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import Cell, Tally, tally_of, total
from hitrate.domain.text_rules import TextRule, may_store_text
from hitrate.ledger.batch import Batch
from hitrate.ledger.cases import Case
from hitrate.ledger.routing import route
from hitrate.store import decisions, jobs, outcomes, tallies
from hitrate.store.bulk import together
from hitrate.store.series import ensure_series
from hitrate.store.specs import read_specs
from hitrate.store.text_rules import read_text_rules


def flush(batch: Batch, slot: int) -> None:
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

    text_rules = read_text_rules(tx, batch.project)
    with together(tx):
        _store_rows(batch, cases, text_rules)
        _store_tallies(batch, slot, cases, specs)


def _store_rows(batch: Batch, cases: Sequence[Case], text_rules: Mapping[str, TextRule]) -> None:
    tx = batch.tx
    details: list[Details] = []
    entries: list[Entry] = []
    for case in cases:
        row, kept = case.row, case.details
        if not may_store_text(text_rules, row, batch.now):
            # The case keeps its details, since the caller is still owed the option and the rationale.
            known = kept or Details(options=[option.model_dump() for option in batch.options(case)])
            blanked = blank(row, known, case.history, batch.now)
            kept = kept and blanked
        if kept is not None:
            kept.seq = row.seq
            details.append(kept)
        for entry in case.history if case.rewritten else case.history[case.stored_entries :]:
            entry.seq = row.seq
            entries.append(entry)

    rewritten = {case.stored_seq: case for case in cases if case.rewritten and case.stored_seq}
    stayed = [case for case in cases if case.stored_seq == case.row.seq]
    decisions.delete_placeholders(tx, [seq for seq, case in rewritten.items() if seq != case.row.seq])
    decisions.delete_details(tx, rewritten.keys())
    outcomes.delete_histories(tx, [seq for seq, case in rewritten.items() if case.stored_entries])

    decisions.insert_decisions(tx, [case.row for case in cases if case.stored_seq != case.row.seq])
    decisions.update_decisions(tx, [case.row for case in stayed if case.rewritten])
    decisions.update_outcomes(tx, [case.row for case in stayed if not case.rewritten])
    decisions.insert_details(tx, details)
    outcomes.insert_entries(tx, entries)
    for case, action in batch.new_actions:
        action.seq = case.row.seq
    outcomes.insert_actions(tx, [action for _, action in batch.new_actions])
    for case, job in batch.new_jobs:
        job.seq = case.row.seq
    jobs.insert_jobs(tx, [job for _, job in batch.new_jobs])


def _store_tallies(batch: Batch, slot: int, cases: Sequence[Case], specs: Mapping[str, Spec]) -> None:
    added: dict[tuple[int, str, int, bool], list[Tally]] = defaultdict(list)
    removed: dict[tuple[int, str, int, bool], list[Tally]] = defaultdict(list)
    touched: list[tuple[int, int]] = []
    for case in cases:
        row = case.row
        if row.series_id is None or row.score is None:
            continue
        touched.append((row.series_id, row.seq))
        tally = tally_of(row)
        for spec in specs.values():
            cell = (row.series_id, spec.name, spec.bin_of(row.score), row.seq <= spec.after_seq)
            added[cell].append(tally)
            if case.counted is not None:
                removed[cell].append(case.counted)
    deltas = {Cell(*cell): total(parts).minus(total(removed[cell])) for cell, parts in added.items()}
    tallies.add_tallies(batch.tx, slot, deltas)
    tallies.mark_changes(batch.tx, touched)
