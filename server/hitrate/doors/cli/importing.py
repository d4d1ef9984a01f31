"""`hitrate import`, and the temporary ledger of a dry run."""

import os
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from hitrate.domain.access import DEFAULT_PROJECT, Caller
from hitrate.domain.errors import HitrateError
from hitrate.domain.requests import OutcomeRules
from hitrate.doors.cli.exporting import restore_file
from hitrate.doors.cli.importing_options import with_file_options
from hitrate.doors.cli.importing_output import ImportProgress, describe, describe_restore
from hitrate.doors.cli.options import AsJson, note_new_project, opened_to_store, operator, with_query
from hitrate.doors.cli.output import note, print_json, say
from hitrate.doors.temporary_ledgers import temporary_ledger
from hitrate.files.columns import listed
from hitrate.files.import_models import FileOptions, ImportRules, ImportSummary, Overlap
from hitrate.files.sources import open_file
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import bring_up_to_date
from hitrate.transfer.import_source import import_file, is_restore

app = typer.Typer()
_TOKEN_NAME = "import"


@app.command("import")
@with_file_options
@with_query(OutcomeRules)
def import_command(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, xlsx, Parquet or JSON; - for standard input.")],
    *,
    query: OutcomeRules,
    file_options: FileOptions,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and store nothing.")] = False,
    as_evidence: Annotated[
        bool, typer.Option("--as-evidence", help="Let the rows count toward earning auto, in a random order.")
    ] = False,
    overlap: Annotated[
        Overlap | None,
        typer.Option(
            "--overlap",
            help="Rows with no ref that match a part of an earlier file are the same decisions, or new ones. "
            "none: all rows are new, even if they match the whole of one.",
        ),
    ] = None,
    project: Annotated[
        str | None, typer.Option("--project", help="The project to work in: default, or the one that an export names.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Store a file's decisions and outcomes, or restore an export. Exits 1 if a row is rejected."""
    rules = ImportRules(query, as_evidence, overlap)
    with open_file(path) as file, opened_to_store(dry_run=dry_run) as ledger, ExitStack() as stack:
        if is_restore(file, file_options, rules):
            if project is not None:
                note_new_project(ledger, project)
            restored = restore_file(ledger, project, file, dry_run=dry_run)
            return print_json(restored) if as_json else say(describe_restore(restored))
        scratch = stack.enter_context(temporary_ledger()) if dry_run else None
        caller = operator(DEFAULT_PROJECT if project is None else project, _TOKEN_NAME)
        note_new_project(ledger, caller.project)
        summary = _import_file(ledger, caller, file, file_options, rules, scratch)
        if not dry_run:
            bring_up_to_date(ledger, caller.project)
    if as_json:
        print_json(summary)
    else:
        say(describe(summary))
    if as_evidence and summary.duplicate:
        note("Rows that were there already stay as they were: --as-evidence counts only new decisions.")
    if summary.held and summary.ignored_columns and not summary.decisions:
        note("The rows were read as outcomes alone. If they are decisions, add --map confidence=COLUMN.")
    if summary.rejected:
        raise typer.Exit(1)


def _import_file(
    ledger: Ledger,
    caller: Caller,
    file: BinaryIO,
    options: FileOptions,
    rules: ImportRules,
    scratch: Ledger | None = None,
) -> ImportSummary:
    size = file.seek(0, os.SEEK_END)
    # Rows in a random order are all read before the first is stored.
    with closing(ImportProgress(None if rules.as_evidence else lambda: file.tell() / size)) as progress:
        try:
            summary = import_file(ledger, caller, file, options, rules, progress, scratch)
        except (HitrateError, KeyboardInterrupt):
            progress.stopped()
            raise
    if summary.ignored_columns:
        note(f"Ignored columns: {listed(summary.ignored_columns)}.")
    return summary
