"""`hitrate import`, and the temporary ledger in which other commands read a file."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, BinaryIO

import typer
from pydantic import SecretStr

from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.domain.importing import FileOptions, ImportSummary
from hitrate.domain.requests import OutcomeRules
from hitrate.doors.cli.importing_options import with_file_options
from hitrate.doors.cli.importing_output import Progress, describe
from hitrate.doors.cli.options import AsJson, Project, opened, operator, with_query
from hitrate.doors.cli.output import note, print_json, say
from hitrate.files.columns import listed
from hitrate.files.sources import open_file, open_source
from hitrate.ledger.context import Ledger
from hitrate.ledger.importing import import_rows
from hitrate.ledger.importing_trial import NoJudges
from hitrate.ledger.outcomes import DEFAULT_RULES
from hitrate.settings import Settings
from hitrate.wiring import open_ledger

__all__ = ["app", "scratch_ledger", "with_file_options"]

app = typer.Typer()
_TOKEN_NAME = "import"
# A chunk is tens of thousands of objects that all die together, and the collector would walk them again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


@app.command("import")
@with_file_options
@with_query(OutcomeRules)
def import_command(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, xlsx or JSON Lines; - for standard input.")],
    *,
    query: OutcomeRules,
    file_options: FileOptions,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and store nothing.")] = False,
    as_evidence: Annotated[
        bool, typer.Option("--as-evidence", help="Let the rows count toward earning auto, in a random order.")
    ] = False,
    project: Project = DEFAULT_PROJECT,
    as_json: AsJson = False,
) -> None:
    """Store a file's decisions and outcomes, or restore an export. Exits 1 if a row is rejected."""
    with open_file(path) as file, opened() as ledger, ExitStack() as stack:
        scratch = stack.enter_context(_temporary_ledger()) if dry_run else None
        summary = _import_file(ledger, project, file, file_options, query, as_evidence, scratch)
    if as_json:
        print_json(summary)
    else:
        say(describe(summary))
    if as_evidence and summary.duplicate:
        note("Rows that were there already stay as they were: --as-evidence counts only new decisions.")
    if summary.rejected:
        raise typer.Exit(1)


@contextmanager
def scratch_ledger(
    path: Path,
    file_options: FileOptions,
    project: str = DEFAULT_PROJECT,
    prepare: Callable[[Ledger], object] | None = None,
) -> Iterator[tuple[Ledger, ImportSummary]]:
    """A temporary ledger that holds the file, whose bad rows have been printed. `prepare` runs while it is empty."""
    with open_file(Path(path)) as file, _temporary_ledger() as ledger:
        if prepare:
            prepare(ledger)
        yield ledger, _import_file(ledger, project, file, file_options)


@contextmanager
def _temporary_ledger() -> Iterator[Ledger]:
    with TemporaryDirectory(prefix="hitrate-") as folder:
        settings = Settings(database_url=SecretStr(f"sqlite:///{Path(folder, 'scratch.db')}"))
        with open_ledger(settings, judges=NoJudges(settings.judges)) as ledger:
            yield ledger


def _import_file(
    ledger: Ledger,
    project: str,
    file: BinaryIO,
    options: FileOptions,
    rules: OutcomeRules = DEFAULT_RULES,
    as_evidence: bool = False,
    scratch: Ledger | None = None,
) -> ImportSummary:
    caller = operator(project, _TOKEN_NAME)
    size = file.seek(0, os.SEEK_END)
    # Rows in a random order are all read before the first is stored.
    progress = Progress(None if as_evidence else lambda: file.tell() / size)
    with open_source(file, options) as source, closing(progress), _few_collections():
        summary = import_rows(ledger, caller, source.rows, progress, rules, as_evidence=as_evidence, scratch=scratch)
    summary.ignored_columns = list(source.ignored)
    if summary.ignored_columns:
        note(f"Ignored columns: {listed(summary.ignored_columns)}.")
    return summary


@contextmanager
def _few_collections() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
