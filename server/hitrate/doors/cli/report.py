"""`hitrate report`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

import typer

from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import Invalid, UnknownSpec
from hitrate.domain.phrases import counted
from hitrate.domain.rows import Scale
from hitrate.domain.specs import DECILES, Spec, Specs
from hitrate.doors.cli.exporting import restore_file
from hitrate.doors.cli.importing import temporary_ledger
from hitrate.doors.cli.importing_options import with_file_options
from hitrate.doors.cli.importing_output import ImportProgress
from hitrate.doors.cli.options import AsJson, AskedProject, EachFlagOnce, ask, ask_with_place, operator, with_query
from hitrate.doors.cli.output import note, print_json, say
from hitrate.doors.cli.remote import Route
from hitrate.doors.cli.report_answers import needs_ledger, report_on_answers
from hitrate.doors.cli.report_files import ReportFiles, with_report_files
from hitrate.doors.cli.report_output import print_report
from hitrate.files.columns import listed
from hitrate.files.import_models import FileOptions, ImportRules, ImportSummary
from hitrate.files.sources import open_file
from hitrate.reports.calibration import report
from hitrate.reports.models.calibration import Report
from hitrate.reports.specs import list_specs
from hitrate.transfer.import_source import is_restore

app = typer.Typer()
_SCORE_NEEDS_ROWS = "--score needs a FILE of rows. A ledger bins each decision by the score that it was stored with."


@app.command("report", cls=EachFlagOnce)
@with_report_files
@with_file_options
@with_query(BinQuery)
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
    rejected = 0
    if path is None:
        if score is not None:
            raise Invalid(_SCORE_NEEDS_ROWS)
        if file_options != FileOptions():
            raise Invalid("The flags for reading a file need a FILE, as in: hitrate report scores.csv --percent.")
        result, place = ask_with_place(Route("GET", "/v1/report", Report, query), report, project)
        source = f"project {project}" if project else "the ledger"
    else:
        files.check_apart_from(path)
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
    from hitrate.audit.read import read_columns
    from hitrate.audit.report import report_of

    with open_file(path) as file:
        if is_restore(file, options, ImportRules()):
            if score is not None:
                raise Invalid(_SCORE_NEEDS_ROWS)
            return _report_on_export(file, project, query), 0
        spec = DECILES if query.spec == DECILES.name else _declared(query.spec, project)
        if needs_ledger(file, options):
            if score is not None:
                raise Invalid("--score cannot be used with free-text answers or decisions that have no score.")
            return report_on_answers(file, options, query, spec)
        columns = read_columns(file, options, query)
    with closing(ImportProgress()) as progress:
        progress(ImportSummary(dry_run=True), columns.bad_rows)
    if columns.ignored_columns:
        note(f"Ignored columns: {listed(columns.ignored_columns)}.{Invalid(*columns.suggestion)}")
    if columns.unscored:
        note(f"Skipped {counted(columns.unscored, 'row')} whose score is missing.")
    return report_of(columns, spec, score), len(columns.bad_rows)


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
