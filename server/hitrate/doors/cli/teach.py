"""`hitrate judge teach`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress

from hitrate.domain.access import DEFAULT_PROJECT
from hitrate.domain.errors import Invalid
from hitrate.doors.cli.options import AsJson, Project, note_new_project, opened_to_store, operator
from hitrate.doors.cli.output import console, note, print_json, say
from hitrate.files.columns import listed, read_pairs
from hitrate.files.import_models import DateOrder, FileOptions
from hitrate.files.sources import open_file
from hitrate.learning.teach_models import TeachSummary

_TOKEN_NAME = "teach"
_BAD_ROWS_SHOWN = 10


def teach(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, xlsx or JSON Lines; - for standard input.")],
    category: Annotated[str | None, typer.Option(help="For every row. By default the file's, or else default.")] = None,
    columns: Annotated[
        list[str] | None, typer.Option("--map", metavar="FIELD=COLUMN", help="Such as task=text,best=label.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="If not Unicode, such as cp1252.")] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="The order of day, month and year in 01/02/26.")] = None,
    project: Project = DEFAULT_PROJECT,
    as_json: AsJson = False,
) -> None:
    """Teach the learned judge a file's task and best columns. They are never evidence. Exits 1 if a row is rejected."""
    from hitrate.learning.teach import teach_file

    options = FileOptions(
        columns=read_pairs(columns or (), "map"),
        constants={} if category is None else {"category": category},
        sheet=sheet,
        encoding=encoding,
        dates=dates,
    )
    errors = console(stderr=True)
    with (
        open_file(path) as file,
        opened_to_store() as ledger,
        Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar,
    ):
        note_new_project(ledger, project)
        task = bar.add_task("Teaching", total=None)
        summary = teach_file(
            ledger,
            operator(project, _TOKEN_NAME),
            file,
            options,
            lambda so_far: bar.update(task, description=f"Teaching: {so_far.rows:,} rows"),
        )
    if summary.unanswered == summary.rows:
        raise Invalid("No row says what was right. Name that column best, or use --map best=COLUMN.")
    if as_json:
        print_json(summary)
    else:
        _print_summary(summary)
    if summary.other_judge:
        note(f"To use what it learnt in {listed(summary.other_judge)}, serve with HITRATE_JUDGE=learned.")
    if summary.rejected:
        raise typer.Exit(1)


def _print_summary(summary: TeachSummary) -> None:
    for row in summary.bad_rows[:_BAD_ROWS_SHOWN]:
        note(f"Line {row.line}: {row.message}")
    others = {
        "taught already": summary.duplicate,
        "with no answer": summary.unanswered,
        "whose text is not kept": summary.withheld,
        "rejected": summary.rejected,
    }
    where = f" in {listed(summary.categories)}" if summary.categories else ""
    rest = "".join(f" {count:,} {what}." for what, count in others.items() if count)
    say(f"Taught {summary.taught:,} of {summary.rows:,} rows{where}.{rest}")
