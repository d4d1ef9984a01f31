"""Taking one row of a file: a decision, an outcome or both, whole or not at all."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace

from hitrate.decisions.outcomes import take_outcome
from hitrate.decisions.record import find_repeat, take_record
from hitrate.domain.access import Caller
from hitrate.domain.answers import Receipt, receipt_for
from hitrate.domain.decisions import options_of, recorded
from hitrate.domain.errors import Conflict, HitrateError, Invalid, OptionHint
from hitrate.domain.free_text import Matches
from hitrate.domain.outcomes import active_entries, admit, current_entry, new_entry, resolve, was_sent
from hitrate.domain.requests import OutcomeRequest, OutcomeRules, RecordRequest
from hitrate.files.import_models import FileRow
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.ledger.writer import Write
from hitrate.transfer.import_answers import with_fitted_best
from hitrate.transfer.import_free_text import with_answers_read

# A spreadsheet saves a number as it shows it, which may be to two decimals.
_ROUNDING = 0.0051


@dataclass(slots=True)
class ChunkResult:
    """What became of a chunk of rows."""

    rows: list[FileRow] = field(default_factory=list)
    """Those that were taken one by one."""
    results: list[Receipt | HitrateError] = field(default_factory=list)
    """One for each of `rows`."""
    copied: int = 0
    """How many more were stored, as copies of some of those."""
    decisions: int = 0
    outcomes: int = 0
    blank: int = 0
    unscored: int = 0
    outside_options: int = 0

    def add(self, row: FileRow, result: Receipt | HitrateError) -> None:
        self.rows.append(row)
        self.results.append(result)

    def count_outcome(self, receipt: Receipt) -> Receipt:
        if receipt.status == "stored":
            self.outcomes += 1
            self.outside_options += bool(receipt.outside_options)
        return receipt


@dataclass(frozen=True, slots=True)
class Importer:
    ledger: Ledger | None
    """`None` where the rows are only reported on, so that no judge's name is reserved."""
    caller: Caller
    rules: OutcomeRules
    provable: bool = False

    def write(self, rows: Sequence[FileRow]) -> Write[ChunkResult]:
        """Build the write that takes the rows. It blocks while their free-text answers are compared."""
        rows, matches = self.read_answers(rows)

        def apply(batch: Batch) -> ChunkResult:
            taken = ChunkResult()
            batch.expect_items(part.item for row in rows for part in (row.record, row.outcome) if part)
            repeated = self._corrections_made_before(batch, rows)
            for row in rows:
                if row.line in repeated:
                    taken.add(row, repeated[row.line])
                else:
                    self.take(batch, row, taken, matches)
            return taken

        job_ids = [row.job_id for row in rows if row.job_id]
        return Write(self.caller.project, apply, job_ids, [row.ref for row in rows if row.ref])

    def read_answers(self, rows: Sequence[FileRow]) -> tuple[Sequence[FileRow], Matches]:
        return (rows, {}) if self.ledger is None else with_answers_read(self.ledger, self.caller, rows)

    def take(self, batch: Batch, row: FileRow, taken: ChunkResult, matches: Matches) -> Receipt | HitrateError:
        """Take one row, and add its result to `taken`."""
        try:
            result = row.error or self._take(batch, row, taken, matches)
        except HitrateError as error:
            result = error.with_traceback(None)
        taken.add(row, result)
        return result

    def _corrections_made_before(self, batch: Batch, rows: Sequence[FileRow]) -> dict[int, Receipt]:
        """Return a duplicate's receipt, by line, for each correction with no id whose file's last one is current.

        Taken again one by one, an early correction could replace the last, which would then be refused as a retry.
        """
        runs: dict[str, list[FileRow]] = {}
        for row in rows:
            staged = batch.by_job_id.get(row.job_id) if row.job_id else batch.by_ref.get(row.ref or "")
            if staged and staged.row.status == "done" and row.outcome and row.outcome.correction:
                runs.setdefault(staged.row.job_id, []).append(row)
        receipts = {}
        for job_id, run in runs.items():
            staged = batch.by_job_id[job_id]
            earlier, final = (
                (run, run[-1].final_correction) if run[-1].final_correction else (run[:-1], run[-1].outcome)
            )
            current = active_entries(staged.history)[-1:]
            if earlier and final and was_sent(new_entry(staged.row, final, "", batch.now), current):
                for row in earlier:
                    if row.outcome and row.outcome.id is None:
                        receipts[row.line] = receipt_for("duplicate", staged.row, outcome=staged.row.outcome)
        return receipts

    def _take(self, batch: Batch, row: FileRow, taken: ChunkResult, matches: Matches) -> Receipt:
        record, outcome, new = row.record, row.outcome, False
        staged = batch.by_job_id.get(row.job_id) if row.job_id else None
        if (
            staged is not None
            and row.ref != staged.row.ref
            and (row.ref or "").strip() == (staged.row.ref or "").strip()
        ):
            # A cell loses its outer spaces, which a ref sent as JSON may have.
            row = replace(row, ref=staged.row.ref)
            outcome = outcome and outcome.model_copy(update={"ref": row.ref})
        if record is not None and staged is not None and staged.row.status != "awaited":
            # The row came from this project's own export, so its decision is here already, whoever wrote it.
            if row.ref not in (staged.row.ref, row.job_id):
                raise Invalid("job_id and ref name different decisions. Keep just one.")
            if record.confidence is not None and abs(record.confidence - (staged.row.confidence or 0)) > _ROUNDING:
                raise Conflict("The decision with this job_id has another confidence, and a decision never changes.")
            if outcome is not None and _repeats_grade(outcome, staged):
                return receipt_for("duplicate", staged.row, outcome=staged.row.outcome)
            record = None
            outcome = outcome and outcome.model_copy(update={"job_id": row.job_id, "ref": None})
        elif record or outcome or row.error_if_new:
            staged = batch.find(None if record else row.job_id, row.ref)

        if row.error_if_new is not None and (staged is None or staged.row.status == "awaited"):
            if row.unscored:
                taken.unscored += 1
                return Receipt("skipped", row.job_id, row.ref)
            raise row.error_if_new
        if record is None and outcome is None:
            if row.recognised:
                return Receipt("duplicate")
            taken.blank += 1
            return Receipt("skipped", row.job_id, row.ref)
        outcome = outcome and with_fitted_best(batch, staged, row, outcome)
        if outcome is not None and (
            outcome.best is not None or (staged is not None and staged.row.status == "awaited")
        ):
            self._rehearse(batch, staged, row, outcome)
        if record is not None:
            staged, new = self._take_record(batch, record)
            if new:
                staged.row.provable = self.provable
                taken.decisions += 1
        if outcome is None:
            return Receipt("stored" if new else "duplicate")
        receipt = taken.count_outcome(take_outcome(batch, self.caller, outcome, self.rules, matches))
        if new:
            receipt.status = "stored"
        return receipt

    def _take_record(self, batch: Batch, record: RecordRequest) -> tuple[StagedDecision, bool]:
        if self.ledger is not None:
            return take_record(self.ledger, batch, self.caller, record, "import")
        row, details = recorded(self.caller, record, batch.now, "import")
        if record.answer is not None or row.scale == "none":
            raise Invalid("Free-text answers and rows with no score need a ledger. Use hitrate report FILE.")
        repeat = find_repeat(batch, row)
        return (batch.add(row, details), True) if repeat is None else (repeat, False)

    def _rehearse(self, batch: Batch, staged: StagedDecision | None, row: FileRow, outcome: OutcomeRequest) -> None:
        """Try the outcome on copies, so that a bad one raises before its decision is added."""
        held = []
        if staged is not None and staged.row.status == "done":
            decision, options = staged.row, batch.options(staged)
        elif row.record is not None:
            decision, details = recorded(self.caller, row.record, batch.now, "import")
            options = options_of(details)
            for waiting in map(copy, staged.history if staged else ()):
                with suppress(Invalid):
                    resolve(waiting, decision, options)
                    held.append(waiting)
        else:
            return
        if decision.stance is not None and outcome.best is not None:
            # A reference is never bad: one that cannot be matched awaits a person.
            return
        entry = new_entry(decision, outcome, self.caller.name, batch.now)
        resolve(entry, decision, options)
        if row.correct is not None and row.correct != (entry.result == "hit"):
            raise Invalid(
                f"correct is {str(row.correct).lower()}, but best makes the choice a {entry.result}. "
                "Mend the row, or leave one column out with ",
                OptionHint("map", "best="),
                " or ",
                OptionHint("map", "correct="),
                ".",
            )
        admit(entry, held, self.rules)


def _repeats_grade(outcome: OutcomeRequest, staged: StagedDecision) -> bool:
    """Tell whether an exported outcome is only what a grade earned. Stored, it would outrank every later grade."""
    current = current_entry(staged.history)
    if current is None or current.grade is None or outcome.note is not None or outcome.correction:
        return False
    return outcome.correct == current.correct
