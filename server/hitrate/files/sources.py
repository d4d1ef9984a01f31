"""Opens a file of any format that can be imported, as a stream of rows."""

import hashlib
import io
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO, cast

from hitrate.domain import limits
from hitrate.domain.errors import Invalid
from hitrate.files.delimited import csv_grid
from hitrate.files.encryption import encrypted_copy
from hitrate.files.grids import Grid, grid_cells, read_grid
from hitrate.files.import_models import FileOptions, FileRow
from hitrate.files.json_lines import JsonLines
from hitrate.files.labels import labelled_rows
from hitrate.files.mapping import RowReader
from hitrate.files.scales import check_scale, plain_number
from hitrate.files.text import TextFile
from hitrate.files.times import TIME_FIELDS, order_of
from hitrate.files.workbooks import workbook_grid

_DIGEST_DIGITS = 16
_REMARKS = ("#", "//", "```")
_ZIP = b"PK\x03\x04"


@dataclass(frozen=True, slots=True)
class OpenFile:
    rows: Iterator[FileRow]
    ignored: Collection[str]
    """The columns that hold no field. It is whole once the rows have been read."""


@contextmanager
def open_file(path: Path) -> Iterator[BinaryIO]:
    """Open a path, or standard input for `-`. A pipe is copied, encrypted, since a file is read more than once."""
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
            if not file.seekable():
                file = stack.enter_context(encrypted_copy(file))
        except OSError as error:
            raise Invalid(f"Cannot read {path}: {error.strerror}.") from error
        yield file


@contextmanager
def open_source(file: BinaryIO, options: FileOptions) -> Iterator[OpenFile]:
    """Read a file as rows, telling its format from its content. Unfit columns are refused before the first row."""
    file.seek(0)
    file_digest = cache(partial(_digest, file))
    if file.read(len(_ZIP)) == _ZIP:
        with workbook_grid(file, options) as grid:
            yield _grid_source(grid, options, file_digest)
        return
    with closing(TextFile(file, options.encoding)) as text:
        first = next((line.strip() for line in text.lines() if line.strip() and not line.startswith(_REMARKS)), "")
        if first.startswith(("{", "[{")) or first == "[":
            lines = JsonLines(text, _fitted(options, JsonLines(text, options, file_digest).cells), file_digest)
            yield OpenFile(labelled_rows(lines.rows, lines.fields, options), lines.ignored)
        else:
            yield _grid_source(csv_grid(text, options), options, file_digest)


@contextmanager
def open_csv(file: BinaryIO, options: FileOptions) -> Iterator[OpenFile]:
    with closing(TextFile(file, options.encoding)) as text:
        yield _grid_source(csv_grid(text, options), options, cache(partial(_digest, file)))


def _grid_source(grid: Grid, options: FileOptions, file_digest: Callable[[], str]) -> OpenFile:
    if len(grid.headings) > limits.FILE_COLUMNS:
        raise Invalid(f"The header is past the limit of {limits.FILE_COLUMNS:,} columns.")
    if not any(heading.strip() for heading in grid.headings):
        raise next((cells for _, cells in grid.rows() if isinstance(cells, Invalid)), Invalid("The file is empty."))
    reader = RowReader(grid.headings, options, file_digest)
    reader.check()
    reader = RowReader(grid.headings, _fitted(options, partial(grid_cells, grid, reader)), file_digest)
    return OpenFile(labelled_rows(partial(read_grid, grid, reader), reader.fields, options), reader.ignored)


def _fitted(options: FileOptions, cells_of: Callable[[Sequence[str]], Iterator[str]]) -> FileOptions:
    """Check the scale of the file's scores, and return the options with its date order filled in."""
    numbers = map(plain_number, cells_of(("confidence", "separation")))
    check_scale((number for number in numbers if number is not None), options)
    return replace(options, dates=options.dates or order_of(cells_of(TIME_FIELDS)))


def _digest(file: BinaryIO) -> str:
    place = file.tell()
    file.seek(0)
    digest = hashlib.file_digest(cast(io.BufferedIOBase, file), "sha256")
    file.seek(place)
    return digest.hexdigest()[:_DIGEST_DIGITS]
