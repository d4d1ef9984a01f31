"""xlsx workbooks, read a row at a time."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, time, timedelta
from functools import partial
from typing import Any, BinaryIO

from hitrate.domain.errors import Invalid
from hitrate.files.cells import as_text
from hitrate.files.columns import listed
from hitrate.files.grids import Grid, GridRows, find_header
from hitrate.files.import_models import FileOptions


@contextmanager
def workbook_grid(file: BinaryIO, options: FileOptions) -> Iterator[Grid]:
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        # It warns of the styles and extensions that it would drop on saving, and nothing is saved.
        warnings.filterwarnings("ignore", module="openpyxl")
        with _damage_named():
            book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            yield _choose_sheet(book.worksheets, options)


def _choose_sheet(sheets: list[Any], options: FileOptions) -> Grid:
    wanted = options.sheet and options.sheet.strip().casefold()
    grids = {
        sheet.title: find_header(partial(_rows, sheet), options, ragged=True)
        for sheet in sheets
        if (sheet.title.strip().casefold() == wanted if wanted else sheet.sheet_state == "visible")
    }
    if not grids:
        raise Invalid(f"Name one of the sheets with --sheet: {listed([sheet.title for sheet in sheets])}.")
    best = max(grids.values(), key=lambda grid: grid.fit)
    rivals = [title for title, grid in grids.items() if grid.known >= max(1, min(2, best.known))]
    if len(rivals) > 1:
        raise Invalid(f"Several sheets could hold the rows: {listed(rivals)}. Name one with --sheet.")
    return best


def _rows(sheet: Any) -> GridRows:
    # The size that a sheet declares is often wrong, and rows beyond it would be dropped.
    sheet.reset_dimensions()
    with _damage_named():
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield line, [_text(value) for value in values]


def _text(value: object) -> str:
    if value is None:
        return ""
    return str(value) if isinstance(value, date | time | timedelta) else as_text(value)


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl has no error of its own: it lets out whatever zip, XML or a lookup raised.
        raise Invalid(f"The file is not a whole xlsx workbook ({error}). Save it again as xlsx or CSV.") from error
