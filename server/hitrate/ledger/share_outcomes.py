"""Giving each decision on an item the outcome that follows from the others', in the transaction that changes any."""

from collections.abc import Sequence

from hitrate.domain.items import Graded, same_choice, shared_entry
from hitrate.domain.outcomes import active_entries, current_entry, show_current
from hitrate.domain.rows import OutcomeRecord
from hitrate.ledger.batch import Batch
from hitrate.ledger.staged_decision import StagedDecision


def share_outcomes(batch: Batch) -> None:
    """Bring up to date every item of which the batch has added or changed a decision."""
    touched = {
        (staged.row.item_key, staged.row.category): None
        for staged in batch.staged
        if staged.row.item_key is not None and (staged.changed or staged.rewritten or not staged.row.seq)
    }
    batch.load_items(key for key, _ in touched)
    for key, category in touched:
        done = [each for each in batch.on_item(key) if each.row.status == "done" and each.row.category == category]
        if len(done) > 1 and any(each.row.entries for each in done):
            _share(batch, done)


def _share(batch: Batch, done: Sequence[StagedDecision]) -> None:
    for staged in done:
        _retract_contradicted(batch, staged, done)
    reported = [(each, entry) for each in done if (entry := current_entry(each.history)) and not entry.shared_from]
    # An explicit outcome comes before a grade's, and then the latest first.
    reported.sort(key=lambda pair: (pair[1].grade is None, pair[1].received_at, _is_new(*pair)), reverse=True)
    for staged in done:
        if staged.row.parent is None:
            _follow(batch, staged, reported)
    for staged in done:
        if staged.row.parent is not None:
            parent = batch.by_job_id[staged.row.parent]
            entry = current_entry(parent.history)
            # The parent comes first, since it has the same options in the same order.
            _follow(batch, staged, [(parent, entry), *reported] if entry else reported)


def _retract_contradicted(batch: Batch, source: StagedDecision, done: Sequence[StagedDecision]) -> None:
    """Where a new `correct` overturns a `best` or a `void`, take that from the decisions which chose differently."""
    given = current_entry(source.history)
    if given is None or given.correct is None or source.row.stance is not None or not _is_new(source, given):
        return
    answers = [old for old in active_entries(source.history) if old.correct is None]
    if not answers or answers[-1].result == given.result:
        return
    for staged in done:
        own = current_entry(staged.history)
        if own is None or own.correct is not None or own.shared_from or staged.row.stance is not None:
            continue
        if not _is_new(staged, own) and _replaces(given, own) and not same_choice(source.row, staged.row):
            batch.rewrite([staged])
            for old in active_entries(staged.history):
                old.retracted_at = batch.now
            show_current(staged.row, staged.history, batch.now)


def _follow(batch: Batch, staged: StagedDecision, sources: Sequence[tuple[StagedDecision, OutcomeRecord]]) -> None:
    """Give the decision the outcome of the first source that says anything of it, or take away a shared one."""
    current = current_entry(staged.history)
    is_own = current is not None and current.shared_from is None
    for source, given in sources:
        if source is staged or given.retracted_at is not None:
            continue
        if current is not None:
            if (current.shared_from, current.shared_position) == (source.row.job_id, given.position):
                return
            if is_own and (_is_new(staged, current) or not (_is_new(source, given) and _replaces(given, current))):
                continue
        graded = Graded(source.row, batch.options(source), given)
        if (entry := shared_entry(graded, staged.row, batch.options(staged), batch.now)) is not None:
            staged.history.append(entry)
            staged.row.entries += 1
            staged.changed = True
            return show_current(staged.row, staged.history, batch.now)
    if current is not None and not is_own:
        batch.rewrite([staged])
        for old in staged.history:
            if old.shared_from is not None and old.retracted_at is None:
                old.retracted_at = batch.now
        show_current(staged.row, staged.history, batch.now)


def _is_new(staged: StagedDecision, entry: OutcomeRecord) -> bool:
    return entry.position > staged.stored_entries


def _replaces(given: OutcomeRecord, own: OutcomeRecord) -> bool:
    """Tell whether a new outcome on an item takes the place of one that was reported for another of its decisions."""
    return given.grade is None and (given.correction or own.settles_at is not None or own.grade is not None)
