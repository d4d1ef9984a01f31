"""Opens a file of any format that can be imported, or a data frame, as a stream of rows."""

import gzip
import hashlib
import io
import sys
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from hitrate.domain import limits
from hitrate.domain.errors import Invalid, OptionHint
from hitrate.files.delimited import csv_grid
from hitrate.files.encryption import encrypted_copy
from hitrate.files.grids import Grid, grid_cells, read_grid
from hitrate.files.import_models import FileOptions, FileRow
from hitrate.files.inspect_logs import eval_log_samples
from hitrate.files.json_rows import JsonRows, arrays_in, document_objects, holds_columns, json_layout, line_objects
from hitrate.files.labels import ReadRows, Relabel, fit_labels
from hitrate.files.mapping import RowReader
from hitrate.files.samples import Records
from hitrate.files.scales import check_scale, plain_number
from hitrate.files.text import TextFile
from hitrate.files.times import TIME_FIELDS, order_of
from hitrate.files.workbooks import workbook_grid

if TYPE_CHECKING:
    from hitrate.files.frames import Frame

_DIGEST_DIGITS = 16
_ZIP, _PARQUET, _GZIP = b"PK\x03\x04", b"PAR1", b"\x1f\x8b"


@dataclass(frozen=True)
class OpenFile:
    read: ReadRows
    """Gives the rows before `fit_labels` has changed them."""
    reader: RowReader
    ignored: Collection[str]
    """The columns that hold no field. It is whole once the rows have been read."""
    table: "tuple[Grid, BinaryIO] | JsonRows | Frame"
    """What `blocks_of` reads, many rows at a time."""

    @cached_property
    def rows(self) -> Iterator[FileRow]:
        return self.fit_labels()(self.read())

    def cells(self, fields: Sequence[str]) -> Iterator[str]:
        """Yield the unparsed text of some fields from every row."""
        if isinstance(table := self.table, tuple):
            return grid_cells(table[0], self.reader, fields)
        return table.cells(fields) if isinstance(table, JsonRows) else table.cells(self.reader, fields)

    def suggestion(self) -> list[str | OptionHint]:
        """Return a sentence with the flags that the first rows suggest, if any."""
        return self.reader.suggestion((self.table[0] if isinstance(self.table, tuple) else self.table).records)

    def fit_labels(self) -> Relabel:
        return fit_labels(self.read, self.reader.fields, self.reader.options, answers=self.cells(["best"]))


@contextmanager
def open_file(path: Path) -> Iterator[BinaryIO]:
    """Open a path, or standard input for `-`.

    A pipe, or the content of a gzip file, is copied, encrypted, since a file is read more than once.
    """
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
            if not file.seekable():
                file = stack.enter_context(encrypted_copy(file))
            if _begins_with(file, _GZIP):
                file = stack.enter_context(encrypted_copy(cast(BinaryIO, gzip.GzipFile(fileobj=file))))
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise Invalid(f"{path} is not a whole gzip file ({error}).") from error
        except OSError as error:
            raise Invalid(f"Cannot read {path}: {error.strerror}.") from error
        yield file


@contextmanager
def open_source(file: BinaryIO, options: FileOptions) -> Iterator[OpenFile]:
    """Read a file as rows, telling its format from its content. Unfit columns are refused before the first row."""
    file_digest = cache(partial(_digest, file))
    if _begins_with(file, _PARQUET):
        from hitrate.files.frames import parquet_frame

        yield _frame_source(parquet_frame(file), options, file_digest)
    elif _begins_with(file, _ZIP) and (samples := eval_log_samples(file)):
        yield _objects_source(JsonRows(samples, options, file_digest))
    elif _begins_with(file, _ZIP):
        with workbook_grid(file, options) as grid:
            yield _grid_source(grid, file, options, file_digest)
    else:
        with closing(TextFile(file, options.encoding)) as text:
            yield _json_source(text, options, file_digest) or _grid_source(
                csv_grid(text, options), file, options, file_digest
            )


def open_frame(data: object, options: FileOptions) -> OpenFile:
    """Read a pandas, Polars or Arrow table as rows."""
    from hitrate.files.frames import frame_of

    return _frame_source(frame_of(data), options, lambda: "frame")


@contextmanager
def open_csv(file: BinaryIO, options: FileOptions) -> Iterator[OpenFile]:
    with closing(TextFile(file, options.encoding)) as text:
        yield _grid_source(csv_grid(text, options), file, options, cache(partial(_digest, file)))


def _json_source(text: TextFile, options: FileOptions, file_digest: Callable[[], str]) -> OpenFile | None:
    if (layout := json_layout(text)) is None and options.array is None:
        return None
    is_lines = layout == "lines" and options.array is None
    objects = partial(line_objects, text) if is_lines else document_objects(text, options.array)
    first = [value for _, value, _ in islice(objects(), 2)]
    maps_a_path = any("." in column for column in options.columns.values() if column)
    if len(first) == 1 and not maps_a_path and holds_columns(first[0]):
        raise Invalid(
            "The file holds an object for each column, as pandas' to_json() writes by default, and not one for each "
            'row. Save it with to_json(orient="records").'
        )
    try:
        rows = JsonRows(objects, options, file_digest)
    except Invalid as error:
        if len(first) == 1 and (keys := arrays_in(first[0])):
            raise Invalid(*error.args, " If an array holds the rows, add ", OptionHint("array", keys[0]), ".") from None
        raise
    return _objects_source(rows)


def _objects_source(rows: JsonRows) -> OpenFile:
    rows = JsonRows(rows.objects, _fitted(rows.reader, rows.cells, rows.records), rows.reader.file_digest)
    return OpenFile(rows.rows, rows.reader, rows.ignored, rows)


def _frame_source(frame: "Frame", options: FileOptions, file_digest: Callable[[], str]) -> OpenFile:
    reader = RowReader(frame.headings, options, file_digest, typed=True)
    reader.check(frame.records)
    reader = RowReader(
        frame.headings, _fitted(reader, partial(frame.cells, reader), frame.records), file_digest, typed=True
    )
    return OpenFile(partial(frame.rows, reader), reader, reader.ignored, frame)


def _grid_source(grid: Grid, file: BinaryIO, options: FileOptions, file_digest: Callable[[], str]) -> OpenFile:
    if len(grid.headings) > limits.FILE_COLUMNS:
        raise Invalid(f"The header is past the limit of {limits.FILE_COLUMNS:,} columns.")
    if not any(heading.strip() for heading in grid.headings):
        raise next((cells for _, cells in grid.rows() if isinstance(cells, Invalid)), Invalid("The file is empty."))
    reader = RowReader(grid.headings, options, file_digest)
    reader.check(grid.records)
    reader = RowReader(grid.headings, _fitted(reader, partial(grid_cells, grid, reader), grid.records), file_digest)

    return OpenFile(partial(read_grid, grid, reader), reader, reader.ignored, (grid, file))


def _fitted(reader: RowReader, cells_of: Callable[[Sequence[str]], Iterator[str]], records: Records) -> FileOptions:
    """Check the file's paths and the scale of its scores, and return the options with its date order filled in."""
    options = reader.options
    for field, place in reader.places.items():
        if place.path and not any(cells_of([field])):
            raise Invalid(OptionHint("map"), f" names {options.columns[field]!r}, and no row has a value there.")
    numbers = map(plain_number, cells_of(("confidence", "separation")))
    check_scale((number for number in numbers if number is not None), options)
    reader.check_score_is_of_choice(records)
    return replace(options, dates=options.dates or order_of(cells_of(TIME_FIELDS)))


def _begins_with(file: BinaryIO, mark: bytes) -> bool:
    file.seek(0)
    found = file.read(len(mark)) == mark
    file.seek(0)
    return found


def _digest(file: BinaryIO) -> str:
    place = file.tell()
    file.seek(0)
    digest = hashlib.file_digest(cast(io.BufferedIOBase, file), "sha256")
    file.seek(place)
    return digest.hexdigest()[:_DIGEST_DIGITS]
