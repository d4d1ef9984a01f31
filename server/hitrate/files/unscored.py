"""Reading a labelled file's questions and answers, whether or not it has scores."""

from dataclasses import replace
from typing import BinaryIO

from hitrate.files.cells import SCORE_FIELDS
from hitrate.files.columns import match_columns
from hitrate.files.import_models import FileOptions
from hitrate.files.sources import OpenFile, open_source


def unscored(options: FileOptions) -> FileOptions:
    """Return options that leave the file's scores unread."""
    # The reader keeps a row's task only beside a score, so every row is given one, which nothing reads.
    return replace(
        options,
        constants={**options.constants, "confidence": "1"},
        columns={**options.columns, "separation": "", "probabilities": ""},
        percent=False,
        scale=None,
        positive=None,
        as_written=True,
    )


def needs_ledger(source: OpenFile) -> bool:
    """Tell whether any row is a free-text answer or a decision with no score, on which only a ledger can report."""
    if source.reader.fields.isdisjoint(("answer", "job_id")):
        return False
    records = (row.record for row in source.read() if row.record)
    return any(one.answer is not None or all(getattr(one, f) is None for f in SCORE_FIELDS) for one in records)


def has_scores(file: BinaryIO, options: FileOptions) -> bool:
    if any(options.columns.get(field) or field in options.constants for field in SCORE_FIELDS):
        return True
    with open_source(file, unscored(options)) as source:
        return not match_columns(source.reader.headings, options).keys().isdisjoint(SCORE_FIELDS)
