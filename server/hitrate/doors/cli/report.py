"""`hitrate report`."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

import typer

from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.domain.bins import BinQuery, splits_with_columns
from hitrate.domain.errors import Invalid, UnknownSpec
from hitrate.domain.fields import parse
from hitrate.domain.phrases import counted
from hitrate.domain.rows import Scale
from hitrate.domain.specs import DECILES, Spec, Specs
from hitrate.doors.cli.exporting import restore_file
from hitrate.doors.cli.importing_options import with_file_options
from hitrate.doors.cli.importing_output import ImportProgress
from hitrate.doors.cli.options import AsJson, AskedProject, EachFlagOnce, ask, ask_with_place, operator, with_query
from hitrate.doors.cli.output import note, print_json, say
from hitrate.doors.cli.remote import Route
from hitrate.doors.cli.report_files import ReportFiles, with_report_files
from hitrate.doors.cli.report_output import print_report
from hitrate.doors.temporary_ledgers import report_through_ledger, temporary_ledger
from hitrate.files.columns import listed
from hitrate.files.import_models import FileOptions, ImportRules, ImportSummary
from hitrate.files.sources import open_file, open_source
from hitrate.files.unscored import needs_ledger
from hitrate.reports.calibration import report
from hitrate.reports.models.calibration import Report
from hitrate.reports.specs import list_specs
from hitrate.transfer.import_source import is_restore

app = typer.Typer()
_SCORE_NEEDS_ROWS = "--score needs a FILE of rows. A ledger bins each decision by the score that it was stored with."


class _AskedQuery(BinQuery):
    by: str = BinQuery().by
    """What gets a table: category, judge, version, choice, week, month, step, metadata.KEY, FILE's columns or none."""


@app.command("report", cls=EachFlagOnce)
@with_report_files
@with_file_options
@with_query(_AskedQuery)
def report_command(
    path: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="Report on this file and store nothing; - for standard input."),
    ] = None,
    *,
    query: BinQuery,
    file_options: FileOptions,
    score: Annotated[
        Literal["confidence", "separation"] | None,
        typer.Option("--score", help="What a FILE is binned by: confidence, unless it has a separation column."),
    ] = None,
    files: ReportFiles,
    full: Annotated[bool, typer.Option("--full", help="Print every table in full, however many there are.")] = False,
    project: AskedProject = None,
    as_json: AsJson = False,
) -> None:
    """Say whether the scores mean anything, in the ledger or in a file. Exits 1 if a row of the file is rejected."""
    rejected, (by, columns) = 0, (query.by, {}) if path is None else splits_with_columns(query.by)
    query = parse(BinQuery, query.model_dump(exclude_none=True) | {"by": by})
    if path is None:
        if score is not None:
            raise Invalid(_SCORE_NEEDS_ROWS)
        if file_options != FileOptions():
            raise Invalid("The flags for reading a file need a FILE, as in: hitrate report scores.csv --percent.")
        result, place = ask_with_place(Route("GET", "/v1/report", Report, query), report, project)
        source = f"project {project}" if project else "the ledger"
    else:
        files.check_apart_from(path)
        file_options = replace(file_options, columns=columns | dict(file_options.columns))
        result, rejected = _report_on_file(path, file_options, project, query, score)
        source = place = "standard input" if str(path) == "-" else path.name

    if as_json:
        print_json(result)
    elif result.tables:
        print_report(result, full=full)
    else:
        say(f"No decisions match in {place}.")
    files.write(result, query, source, rejected)
    if rejected:
        note(f"The report leaves out {counted(rejected, 'rejected row')}.")
        raise typer.Exit(1)


def _report_on_file(
    path: Path, options: FileOptions, project: str | None, query: BinQuery, score: Scale | None
) -> tuple[Report, int]:
    # Imported here so that the ledger's report loads no Polars.
    from hitrate.audit.read import read_source
    from hitrate.audit.report import report_of

    with open_file(path) as file:
        if is_restore(file, options, ImportRules()):
            if score is not None:
                raise Invalid(_SCORE_NEEDS_ROWS)
            return _report_on_export(file, project, query), 0
        spec = DECILES if query.spec == DECILES.name else _declared(query.spec, project)
        with open_source(file, options) as source:
            columns = None if needs_ledger(source) else read_source(source, query)
        if columns is None:
            if score is not None:
                raise Invalid("--score cannot be used with free-text answers or decisions that have no score.")
            with closing(ImportProgress()) as progress:
                result, summary = report_through_ledger(file, options, query, spec, progress)
            _note_what_is_left_out(summary.ignored_columns, summary.unscored)
            return result, summary.rejected
    with closing(ImportProgress()) as progress:
        progress(ImportSummary(dry_run=True), columns.bad_rows)
    _note_what_is_left_out(columns.ignored_columns, columns.unscored, Invalid(*columns.suggestion).message)
    return report_of(columns, spec, score), len(columns.bad_rows)


def _note_what_is_left_out(ignored_columns: Sequence[str], unscored: int, suggestion: str = "") -> None:
    if ignored_columns:
        note(f"Ignored columns: {listed(ignored_columns)}.{suggestion}")
    if unscored:
        note(f"Skipped {counted(unscored, 'row')} whose score is missing.")


def _report_on_export(file: BinaryIO, project: str | None, query: BinQuery) -> Report:
    """Restore a project into a temporary ledger, since its report depends on its specs and policy."""
    caller = operator(DEFAULT_PROJECT if project is None else project)
    with temporary_ledger() as ledger:
        restore_file(ledger, caller.project, file)
        return report(ledger, caller, query)


def _declared(name: str, project: str | None) -> Spec:
    specs = {spec.name: spec for spec in ask(Route("GET", "/v1/specs", Specs), list_specs, project).specs}
    if name not in specs:
        raise UnknownSpec(name, list(specs))
    return Spec(name, tuple(specs[name].edges), specs[name].closed)
