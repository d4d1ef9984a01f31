"""Starting the learned judge from labelled history.

A taught example is a row of the ledger with the status `taught`, so erasure, retention and export treat it as any
other. It has no score and no series, so no table or proof reads it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import BinaryIO, Literal

from hitrate.domain.access import Caller
from hitrate.domain.choices import key_of_choice, key_of_option
from hitrate.domain.decisions import as_label, label_of, new_job_id
from hitrate.domain.digests import digest
from hitrate.domain.errors import Conflict, HitrateError, Invalid, OptionHint
from hitrate.domain.examples import Example
from hitrate.domain.question import find_option
from hitrate.domain.requests import RecordRequest
from hitrate.domain.rows import Decision, Details
from hitrate.domain.text_rules import NO_RULE, may_store_text
from hitrate.files.chunks import chunks_of
from hitrate.files.import_models import BadRow, FileOptions, FileRow
from hitrate.files.sources import open_source
from hitrate.files.unscored import unscored
from hitrate.judges.learned_judge import LearnedJudge
from hitrate.judges.plans import LEARNED
from hitrate.learning.category_judge import embed_tasks
from hitrate.learning.stats.vectors import encode
from hitrate.learning.teach_models import TeachSummary
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.item_results import map_items
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.ledger.writer import Write
from hitrate.store.decisions import find_details
from hitrate.store.examples import find_examples
from hitrate.store.text_rules import read_text_rules

_CHUNK_ROWS, _CHUNK_CHARACTERS = 500, 2_000_000
_BAD_ROWS_KEPT = 100
_Result = Literal["taught", "duplicate", "withheld"]


@dataclass(slots=True)
class _Item:
    line: int
    job_id: str | None
    """In an export, the decision that the row came from."""
    ref: str
    task: str
    record: RecordRequest
    label: str | None
    example: Example


def teach_file(
    ledger: Ledger, caller: Caller, file: BinaryIO, options: FileOptions, progress: Callable[[TeachSummary], None]
) -> TeachSummary:
    """Teach each row's `task` and right answer, which is `best`, or else `choice` where `correct` is true."""
    caller.require("admin")
    with open_source(file, unscored(options)) as source:
        return teach_rows(ledger, caller, source.rows, progress)


def teach_rows(
    ledger: Ledger, caller: Caller, rows: Iterable[FileRow], progress: Callable[[TeachSummary], None]
) -> TeachSummary:
    caller.require("admin")
    summary = TeachSummary()
    for chunk in chunks_of(rows, _CHUNK_ROWS, _CHUNK_CHARACTERS):
        summary.rows += len(chunk)
        items = []
        for row in chunk:
            if _was_exported_without_text(row):
                summary.withheld += 1
                continue
            try:
                item = _item_of(row)
            except HitrateError as error:
                _reject(summary, row.line, error)
                continue
            summary.unanswered += item is None
            items += [item] if item else []
        _embed(ledger, caller, items, summary)
        for item, result in zip(items, ledger.writer.run(_write(caller, items)), strict=True):
            if isinstance(result, HitrateError):
                _reject(summary, item.line, result)
            else:
                setattr(summary, result, getattr(summary, result) + 1)
        progress(summary)
    return summary


def _reject(summary: TeachSummary, line: int, error: HitrateError) -> None:
    summary.rejected += 1
    if len(summary.bad_rows) < _BAD_ROWS_KEPT:
        summary.bad_rows.append(BadRow(line, error.code, error.message))


def _was_exported_without_text(row: FileRow) -> bool:
    """Tell whether a row is an export's copy of an erased decision, or of a member's, a shadow's or a replay's."""
    if row.job_id is None or row.record is None or row.record.task or not row.record.offered:
        return False
    return not any(option.description for option in row.record.offered)


def _item_of(row: FileRow) -> _Item | None:
    """Return what a row teaches, still without its vector, or `None` if it does not say what was right."""
    record, outcome = row.record, row.outcome
    if row.error is not None or record is None:
        raise row.error or row.error_if_new or Invalid("The row has no task.")
    if not (record.task or "").strip() or record.task is None:
        raise Invalid("The row has no task. Name its column with ", OptionHint("map", "task=COLUMN"), ".")
    if outcome is None or (answer := record.choice if outcome.correct else outcome.best) is None:
        return None
    index = find_option(record.offered, answer, "best")
    key = key_of_choice(answer) if index is None else key_of_option(record.offered, index)
    label = as_label(answer) if index is None else label_of(record.offered, index)
    # A ref made from the task lets a later file correct it, wherever its line has moved to.
    made = "taught:" + digest(record.category, record.task).to_bytes(8, signed=True).hex()
    ref = made if row.ref_is_made or row.ref is None else row.ref
    return _Item(row.line, row.job_id, ref, record.task, record, label, Example(model="", vector=None, answer_key=key))


def _embed(ledger: Ledger, caller: Caller, items: Sequence[_Item], summary: TeachSummary) -> None:
    with ledger.store.reading() as tx:
        rules = read_text_rules(tx, caller.project)
    for category in dict.fromkeys(item.record.category for item in items):
        if not rules.get(category, NO_RULE).store_text:
            raise Invalid(
                f"The category {category!r} has store_text = false, and a vector gives away much of its text, so "
                "the judge may keep no examples there."
            )
        judge = ledger.judges.learned_in(category)
        if category not in summary.categories:
            summary.categories.append(category)
            summary.other_judge += [] if isinstance(judge, LearnedJudge) else [category]
        judge = judge if isinstance(judge, LearnedJudge) else ledger.judges.get(LEARNED)
        if not isinstance(judge, LearnedJudge):
            raise Invalid(f"The category {category!r} has no learned judge. Set its judge in hitrate.toml.")
        own = [item for item in items if item.record.category == category]
        for item, vector in zip(own, embed_tasks(judge, [item.task for item in own]), strict=True):
            item.example.model, item.example.vector = judge.model, encode(vector)


def _write(caller: Caller, items: Sequence[_Item]) -> Write[list[_Result | HitrateError]]:
    def apply(batch: Batch) -> list[_Result | HitrateError]:
        def find(item: _Item) -> StagedDecision | None:
            return batch.by_job_id.get(item.job_id or "") or batch.by_ref.get(item.ref)

        rules = read_text_rules(batch.tx, caller.project)
        seqs = [staged.row.seq for item in items if (staged := find(item)) and staged.row.seq]
        details, examples = find_details(batch.tx, seqs), find_examples(batch.tx, seqs)

        def take(item: _Item) -> _Result:
            staged = find(item)
            row = _taught_row(batch, caller, item) if staged is None else staged.row
            if not may_store_text(rules, row, batch.now):
                return "withheld"
            if staged is None:
                batch.add(row, Details(task=item.task, metadata=item.record.metadata)).example = item.example
                return "taught"
            stored = staged.details or details.get(row.seq) or Details()
            if stored.erased_at is not None:
                return "withheld"
            if row.status not in ("done", "taught") or (stored.task, row.category) != (item.task, item.record.category):
                raise Conflict(
                    f"The ref {item.ref!r} is taken by a decision with another task or category. Use a new ref, or "
                    "leave the refs out with --map ref=."
                )
            old = staged.example or examples.get(row.seq)
            if old and (old.model, old.answer_key, old.ruled_out) == (
                item.example.model,
                item.example.answer_key,
                False,
            ):
                return "duplicate"
            staged.example, staged.changed = item.example, True
            if row.status == "taught":
                row.best_label = item.label
            return "taught"

        return map_items(take, items)

    job_ids = [item.job_id for item in items if item.job_id]
    return Write(caller.project, apply, job_ids, [item.ref for item in items])


def _taught_row(batch: Batch, caller: Caller, item: _Item) -> Decision:
    return Decision(
        seq=0,
        project=caller.project,
        job_id=new_job_id(),
        ref=item.ref,
        token_name=caller.name,
        status="taught",
        source="import",
        category=item.record.category,
        received_at=batch.now,
        decided_at=item.record.decided_at or batch.now,
        request_digest=digest("taught", item.task, item.record.category),
        question_digest=digest("taught", item.task),
        provable=False,
        owed=False,
        outcome="unchecked",
        best_label=item.label,
    )
