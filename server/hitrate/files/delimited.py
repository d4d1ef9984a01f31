"""CSV, with any of the usual separators."""

import csv
from dataclasses import replace
from functools import partial

from hitrate.domain.errors import Invalid
from hitrate.files.grids import Grid, GridRows, find_header
from hitrate.files.import_models import FileOptions
from hitrate.files.text import LINE_CHARACTERS, TextFile

_SEPARATORS = ",;\t|"


def csv_grid(text: TextFile, options: FileOptions) -> Grid:
    """Read CSV as a grid, with the separator that gives the most recognisable header."""
    csv.field_size_limit(LINE_CHARACTERS)
    grids = {separator: find_header(partial(_rows, text, separator, False), options) for separator in _SEPARATORS}
    separator, grid = max(grids.items(), key=lambda pair: pair[1].fit)
    # Elsewhere, a space at the start of a cell is part of its text.
    if any(heading.startswith(" ") for heading in grid.headings):
        return find_header(partial(_rows, text, separator, True), options)
    return replace(grid, separator=separator) if text.is_utf8 else grid


def _rows(text: TextFile, separator: str, spaced: bool) -> GridRows:
    # Without `strict`, a quote that never closes would swallow the rest of the file unseen.
    reader = csv.reader(text.lines(), delimiter=separator, skipinitialspace=spaced, strict=True)
    line = 1
    while True:
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            lost = f"Lines {line} to {reader.line_num} are" if reader.line_num > line else "The line is"
            yield (
                line,
                Invalid(f'{lost} not valid CSV ({error}). Close each quote, and write one inside a value as "".'),
            )
            line = reader.line_num + 1
        else:
            return
