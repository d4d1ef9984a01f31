"""The report on a file of free-text answers, which only a ledger can compare."""

from contextlib import closing
from typing import BinaryIO

from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.domain.bins import BinQuery
from hitrate.domain.phrases import counted
from hitrate.domain.specs import DECILES, Spec, SpecRequest
from hitrate.doors.cli.importing import temporary_ledger
from hitrate.doors.cli.importing_output import ImportProgress
from hitrate.doors.cli.options import operator
from hitrate.doors.cli.output import note
from hitrate.files.cells import SCORE_FIELDS
from hitrate.files.columns import listed
from hitrate.files.import_models import FileOptions, ImportRules
from hitrate.files.sources import open_source
from hitrate.reports.calibration import report
from hitrate.reports.models.calibration import Report
from hitrate.reports.specs import declare_spec
from hitrate.transfer.import_source import import_file


def needs_ledger(file: BinaryIO, options: FileOptions) -> bool:
    """Tell whether any row of the file is a free-text answer, or a decision with no score."""
    with open_source(file, options) as source:
        if source.reader.fields.isdisjoint(("answer", "job_id")):
            return False
        records = (row.record for row in source.read() if row.record)
        return any(one.answer is not None or all(getattr(one, f) is None for f in SCORE_FIELDS) for one in records)


def report_on_answers(file: BinaryIO, options: FileOptions, query: BinQuery, spec: Spec) -> tuple[Report, int]:
    """Import the file into a temporary ledger. Return its report, and how many rows were rejected."""
    caller = operator(DEFAULT_PROJECT, "report")
    with temporary_ledger() as ledger:
        if spec.name != DECILES.name:
            declare_spec(ledger, caller, SpecRequest(name=spec.name, edges=list(spec.edges), closed=spec.closed))
        with closing(ImportProgress()) as progress:
            summary = import_file(ledger, caller, file, options, ImportRules(), progress)
        if summary.ignored_columns:
            note(f"Ignored columns: {listed(summary.ignored_columns)}.")
        if summary.unscored:
            note(f"Skipped {counted(summary.unscored, 'row')} whose score is missing.")
        return report(ledger, caller, query), summary.rejected
