"""The flags that fit a file to the ledger's fields."""

import functools
import inspect
from typing import Annotated, Any

import typer

from hitrate.domain.errors import Invalid
from hitrate.domain.importing import DateOrder, FileOptions
from hitrate.doors.cli.options import Command
from hitrate.files.columns import read_pairs


def _flag(name: str, metavar: str | None, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Reading the file")


def _file_options(
    *,
    columns: Annotated[
        list[str] | None, _flag("--map", "FIELD=COLUMN", "Where fields are, such as choice=pred,best=gold.")
    ] = None,
    ref_template: Annotated[
        str | None, _flag("--ref", "TEMPLATE", "Make each ref from columns, such as '{model}:{item}'.")
    ] = None,
    constants: Annotated[
        list[str] | None, _flag("--set", "FIELD=VALUE", "One value for every row, such as category=triage.")
    ] = None,
    percent: Annotated[bool, _flag("--percent", None, "The scores run from 0 to 100.")] = False,
    dates: Annotated[DateOrder | None, _flag("--dates", None, "The order of day, month and year in 01/02/26.")] = None,
    missing: Annotated[
        list[str] | None, _flag("--missing", "TEXT", "Read this text, such as NA, as an empty cell.")
    ] = None,
    sheet: Annotated[str | None, _flag("--sheet", "NAME", "The sheet of a workbook.")] = None,
    encoding: Annotated[str | None, _flag("--encoding", "NAME", "If not Unicode, such as cp1252.")] = None,
    outcomes_only: Annotated[
        bool, _flag("--outcomes-only", None, "Read only the outcomes, for decisions that are stored already.")
    ] = False,
) -> FileOptions:
    values = read_pairs(constants or (), "--set")
    if not all(values.values()):
        raise Invalid("--set needs a value after the =. To leave a field out, use --map FIELD=.")
    blanks = frozenset(text.strip() for text in missing or ())
    places = read_pairs(columns or (), "--map")
    return FileOptions(places, values, ref_template, percent, dates, blanks, sheet, encoding, outcomes_only)


def with_file_options(command: Command) -> Command:
    """Give a command the flags for reading a file, and pass them to it as `file_options`."""
    flags = inspect.signature(_file_options).parameters
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "file_options"]
    parameters = [*own, *flags.values()]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        options = _file_options(**{name: values.pop(name) for name in flags})
        command(file_options=options, **values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
