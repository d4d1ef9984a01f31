"""`hitrate report`."""

from pathlib import Path
from typing import Annotated

import typer

from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import Invalid, UnknownSpec
from hitrate.domain.phrases import counted
from hitrate.domain.specs import DECILES, SpecRequest, Specs
from hitrate.doors.cli.importing import scratch_ledger
from hitrate.doors.cli.importing_options import with_file_options
from hitrate.doors.cli.options import AsJson, AskedProject, EachFlagOnce, ask, ask_with_place, operator, with_query
from hitrate.doors.cli.output import note, print_json, say
from hitrate.doors.cli.remote import Route
from hitrate.doors.cli.report_output import print_report
from hitrate.files.import_models import FileOptions
from hitrate.ledger.context import Ledger
from hitrate.reports.calibration import report
from hitrate.reports.models.calibration import Report
from hitrate.reports.specs import declare_spec, list_specs

app = typer.Typer()


@app.command("report", cls=EachFlagOnce)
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
    html: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Write one self-contained page with charts.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Print every table in full, however many there are.")] = False,
    project: AskedProject = None,
    as_json: AsJson = False,
) -> None:
    """Say whether the scores mean anything, in the ledger or in a file. Exits 1 if a row of the file is rejected."""
    rejected = 0
    if path is None:
        if file_options != FileOptions():
            raise Invalid("The flags for reading a file need a FILE, as in: hitrate report scores.csv --percent.")
        result, place = ask_with_place(Route("GET", "/v1/report", Report, query), report, project)
        source = f"project {project}" if project else "the ledger"
    else:
        if html and html.exists() and path.exists() and html.samefile(path):
            raise Invalid("--html names the file that is being read, and would overwrite it. Choose another path.")
        result, rejected = _report_on_file(path, file_options, project, query)
        source = place = "standard input" if str(path) == "-" else path.name

    if as_json:
        print_json(result)
    elif result.tables:
        print_report(result, full=full)
    else:
        say(f"No decisions match in {place}.")
    if html:
        _write_page(html, result, query, source, rejected)
    if rejected:
        note(f"The report leaves out {counted(rejected, 'rejected row')}.")
        raise typer.Exit(1)


def _report_on_file(path: Path, options: FileOptions, project: str | None, query: BinQuery) -> tuple[Report, int]:
    caller = operator(DEFAULT_PROJECT if project is None else project)

    def copy_spec(scratch: Ledger) -> None:
        if query.spec != DECILES.name:
            declare_spec(scratch, caller, _declared(query.spec, project))

    with scratch_ledger(path, options, caller.project, copy_spec) as (ledger, summary):
        return report(ledger, caller, query), summary.rejected


def _declared(name: str, project: str | None) -> SpecRequest:
    specs = {spec.name: spec for spec in ask(Route("GET", "/v1/specs", Specs), list_specs, project).specs}
    if name not in specs:
        raise UnknownSpec(name, list(specs))
    return SpecRequest(name=name, edges=specs[name].edges, closed=specs[name].closed)


def _write_page(path: Path, result: Report, query: BinQuery, source: str, rejected: int) -> None:
    # Imported here so that other commands don't load the templates.
    from hitrate.doors.web.standalone import report_page

    try:
        path.write_text(report_page(result, query, source, rejected), "utf-8", errors="replace")
    except OSError as error:
        raise Invalid(f"Cannot write {path}: {error.strerror}.") from error
    note(f"Wrote {path}.")
