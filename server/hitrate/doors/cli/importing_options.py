"""The flags that fit a file to the ledger's fields."""

import inspect
from typing import Annotated, Any

import typer

from hitrate.domain.errors import Invalid
from hitrate.doors.cli.options import Command, with_flags
from hitrate.files.columns import read_pairs
from hitrate.files.import_models import DateOrder, FileOptions
from hitrate.files.renaming import read_labels
from hitrate.files.scales import read_scale, read_words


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
    scale: Annotated[
        str | None,
        _flag(
            "--scale",
            "N|log|logit|sum",
            "Scores run from 0 to N, are log-probabilities or logits, or are divided by their sum.",
        ),
    ] = None,
    words: Annotated[
        list[str] | None, _flag("--words", "WORD=SCORE", "The scores that words stand for, such as high=0.9,low=0.3.")
    ] = None,
    labels: Annotated[
        list[str] | None, _flag("--labels", "OLD=NEW", "Respell choices, answers and classes, such as H=home,A=away.")
    ] = None,
    positive: Annotated[
        str | None, _flag("--positive", "CLASS", "confidence is the chance of this class of two, not of the choice.")
    ] = None,
    index_from: Annotated[
        int | None, _flag("--index-from", "0|1", "best is an option's number, counted from this.")
    ] = None,
    as_written: Annotated[
        bool, _flag("--as-written", None, "Take a file whose choices and answers look like a mistake.")
    ] = False,
    dates: Annotated[DateOrder | None, _flag("--dates", None, "The order of day, month and year in 01/02/26.")] = None,
    missing: Annotated[
        list[str] | None, _flag("--missing", "TEXT", "Read this text, such as NA, as an empty cell.")
    ] = None,
    sheet: Annotated[str | None, _flag("--sheet", "NAME", "The sheet of a workbook.")] = None,
    array: Annotated[
        str | None, _flag("--array", "KEY", "The array of rows, in a file that is one JSON object.")
    ] = None,
    encoding: Annotated[str | None, _flag("--encoding", "NAME", "If not Unicode, such as cp1252.")] = None,
    outcomes_only: Annotated[
        bool, _flag("--outcomes-only", None, "Read only the outcomes, for decisions that are stored already.")
    ] = False,
) -> FileOptions:
    values = read_pairs(constants or (), "set")
    if not all(values.values()):
        raise Invalid("--set needs a value after the =. To leave a field out, use --map FIELD=.")
    if percent and scale is not None:
        raise Invalid("Give --percent or --scale, but not both.")
    if index_from not in (None, 0, 1):
        raise Invalid("--index-from takes 0 or 1: the number of the first option.")
    if positive is not None and not positive.strip():
        raise Invalid("--positive takes a class, as the file spells it.")
    blanks = frozenset(text.strip() for text in missing or ())
    places = read_pairs(columns or (), "map")
    return FileOptions(
        columns=places,
        constants=values,
        ref=ref_template,
        percent=percent,
        dates=dates,
        missing=blanks,
        sheet=sheet,
        encoding=encoding,
        outcomes_only=outcomes_only,
        scale=None if scale is None else read_scale(scale),
        words=read_words(words or ()),
        labels=read_labels(labels or ()),
        array=array,
        positive=positive and positive.strip(),
        index_from=index_from,
        as_written=as_written,
    )


def with_file_options(command: Command) -> Command:
    """Give a command the flags for reading a file, and pass them to it as `file_options`."""
    flags = list(inspect.signature(_file_options).parameters.values())
    return with_flags(command, "file_options", flags, _file_options)
