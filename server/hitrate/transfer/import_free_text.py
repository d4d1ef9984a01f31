"""Reading the free-text answers and references of a file's rows, before the rows are written."""

from collections.abc import Sequence
from dataclasses import replace

from hitrate.decisions.compare_answers import assess_records, match_references
from hitrate.domain.access import Caller
from hitrate.domain.errors import HitrateError
from hitrate.domain.free_text import Matches
from hitrate.files.import_models import FileRow
from hitrate.ledger.context import Ledger


def with_answers_read(ledger: Ledger, caller: Caller, rows: Sequence[FileRow]) -> tuple[list[FileRow], Matches]:
    """Return the rows with their answers assessed, and the matches of their references. It blocks."""
    read = list(rows)
    records = {at: row.record for at, row in enumerate(rows) if row.record and row.record.answer is not None}
    assessed = assess_records(ledger, caller, [*records.values()], charged=False) if records else []
    for at, record in zip(records, assessed, strict=True):
        row = rows[at]
        if isinstance(record, HitrateError):
            read[at] = FileRow(row.line, error=record)
        elif row.outcome is not None and row.correct is not None:
            # The row says whether the answer was right, so its reference need not be compared.
            graded = row.outcome.model_copy(update={"best": None, "correct": row.correct})
            read[at] = replace(row, record=record, outcome=graded, correct=None)
        else:
            read[at] = replace(row, record=record)
    outcomes = [row.outcome for row in read if row.outcome and row.outcome.best is not None]
    return read, match_references(ledger, caller, outcomes, records.values()) if outcomes else {}
