"""`hitrate export`, and reading its file back for `hitrate import`."""

import os
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, BinaryIO, Literal

import typer

from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.domain.errors import Invalid
from hitrate.doors.cli.importing_output import ImportProgress
from hitrate.doors.cli.options import EachFlagOnce, Project, opened_existing, operator, with_query
from hitrate.doors.cli.output import note, plain
from hitrate.files.archives import Archive
from hitrate.files.export_models import ExportQuery, RestoreSummary
from hitrate.ledger.context import Ledger
from hitrate.transfer.export import export_archive, export_csv, is_empty
from hitrate.transfer.restore import restore_archive

app = typer.Typer()
Format = Annotated[
    Literal["csv", "jsonl"] | None,
    typer.Option("--format", help="csv: a row for each decision (the default). jsonl: the whole project."),
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here. A .jsonl ending sets the format.")
]


@app.command("export", cls=EachFlagOnce)
@with_query(ExportQuery)
def export_command(
    *,
    query: ExportQuery,
    form: Format = None,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format jsonl.")] = False,
    output: Output = None,
    project: Project = DEFAULT_PROJECT,
) -> None:
    """Write the decisions as CSV, or the whole project as JSON Lines that `hitrate import` restores."""
    ending = output.suffix.lower() if output else ""
    if ending == ".xlsx":
        raise Invalid("An export is CSV or JSON Lines. Name the file .csv, which a spreadsheet opens too.")
    whole = form == "jsonl" if form else as_json or ending in (".jsonl", ".ndjson", ".json")
    if whole and query != ExportQuery():
        raise Invalid(
            "JSON Lines holds the whole project. --category, --judge, --version, --since and --until are for CSV."
        )
    caller = operator(project)
    with opened_existing(project) as ledger:
        if is_empty(ledger, caller):
            note(f"The project {project!r} in {ledger.store.name} is empty.")
        pieces = export_archive(ledger, caller) if whole else export_csv(ledger, caller, query)
        with closing(pieces):
            if output is None or str(output) == "-":
                _print(pieces)
            else:
                _save(pieces, output)


def restore_file(ledger: Ledger, project: str | None, file: BinaryIO, *, dry_run: bool = False) -> RestoreSummary:
    """Restore the export of a whole project, under its own name unless `project` gives another."""
    archive = Archive(file)
    caller = operator(archive.manifest.project if project is None else project)
    with closing(ImportProgress(lambda: archive.characters_read / archive.characters)) as progress:
        return restore_archive(ledger, caller, archive, dry_run=dry_run, follow=progress.track)


def _print(pieces: Iterable[bytes]) -> None:
    if sys.stdout.isatty():
        pieces = (plain(piece.decode().replace("\r\n", "\n")).encode() for piece in pieces)
    try:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Invalid(f"Cannot write the export: {error.strerror}.") from error


def _save(pieces: Iterable[bytes], path: Path) -> None:
    """Write the file under a temporary name and then rename it, so that a failure leaves an earlier export whole."""
    try:
        if path.exists() and not path.is_file():
            raise Invalid(f"{path} is not a file. Leave --output off to write to standard output.")
        with TemporaryDirectory(dir=path.resolve().parent, prefix=".hitrate-") as folder:
            part = Path(folder, "export")
            part.touch(mode=0o600)
            with part.open("wb") as file:
                file.writelines(pieces)
                file.flush()
                os.fsync(file.fileno())
            part.replace(path.resolve())
    except OSError as error:
        raise Invalid(f"Cannot write {path}: {error.strerror}.") from error
