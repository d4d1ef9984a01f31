"""Tables of text, as CSV and xlsx both come to be, and where their headers are."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from hitrate.domain import limits
from hitrate.domain.errors import HitrateError, Invalid
from hitrate.files.columns import count_known
from hitrate.files.import_models import FileOptions, FileRow
from hitrate.files.mapping import RowReader

GridRow = tuple[int, list[str] | HitrateError]
GridRows = Iterator[GridRow]
_HEADER_WITHIN_ROWS = 50


@dataclass(frozen=True)
class Grid:
    rows: Callable[[], GridRows]
    """From the top, each time that it is called, with the line on which each begins."""
    header_line: int
    headings: list[str]
    known: int
    """How many of the headings are fields, or named by the options."""
    ragged: bool = False
    """Whether a row may stop short of the last column."""
    separator: str | None = None
    """Set where the rows are CSV in UTF-8, with no space after a separator."""

    @cached_property
    def width(self) -> int:
        return max(place for place, heading in enumerate(self.headings, 1) if heading.strip())

    def records(self) -> Iterator[dict[str, str]]:
        """Yield each row's cells by heading."""
        rows = fitted_rows(self, (row for row in self.rows() if row[0] > self.header_line))
        return (dict(zip(self.headings, cells, strict=False)) for _, cells, _ in rows if isinstance(cells, list))

    @property
    def fit(self) -> tuple[int, int]:
        if self.known:
            return self.known, 0
        # pandas and R leave the heading of their index blank.
        named = [bool(heading.strip()) for heading in self.headings]
        return 0, sum(named[1:]) + any(named)


def find_header(rows: Callable[[], GridRows], options: FileOptions, *, ragged: bool = False) -> Grid:
    """Return the grid whose header is the row that names the most fields. A title or notes may be above it."""
    candidates = (
        Grid(rows, line, cells, count_known(cells[: limits.FILE_COLUMNS], options), ragged)
        for line, cells in islice(rows(), _HEADER_WITHIN_ROWS)
        if isinstance(cells, list)
    )
    return max(candidates, key=lambda grid: grid.fit, default=Grid(rows, 0, [], 0))


def read_grid(grid: Grid, reader: RowReader) -> Iterator[FileRow]:
    return read_cells(grid, reader, (row for row in grid.rows() if row[0] > grid.header_line))


def read_cells(grid: Grid, reader: RowReader, rows: Iterable[GridRow]) -> Iterator[FileRow]:
    for line, cells, size in fitted_rows(grid, rows):
        yield reader.read(line, cells, size) if isinstance(cells, list) else FileRow(line, error=cells)


def fitted_rows(grid: Grid, rows: Iterable[GridRow]) -> Iterator[tuple[int, list[str] | HitrateError, int]]:
    """Yield the line, cells and size of each row that is not empty. One that does not fit the header is an error."""
    width = grid.width
    for line, cells in rows:
        if not isinstance(cells, list):
            yield line, cells, 0
            continue
        joined = "".join(cells)
        # Files that were joined end to end repeat their header.
        if not joined or joined.isspace() or cells == grid.headings:
            continue
        if len(cells) != width:
            if grid.ragged:
                cells += [""] * (width - len(cells))
            elif len(cells) < width or "".join(cells[len(grid.headings) :]).strip():
                advice = "Quote any value that holds the separator" if len(cells) > width else "It may be cut short"
                yield line, Invalid(f"The header has {width} cells and this row has {len(cells)}. {advice}."), 0
                continue
        yield line, cells, len(joined)


def grid_cells(grid: Grid, reader: RowReader, fields: Sequence[str]) -> Iterator[str]:
    """Yield the unparsed text of some fields from every row."""
    for line, cells in grid.rows() if reader.places.keys() & fields else ():
        if line > grid.header_line and isinstance(cells, list):
            yield from reader.texts(fields, cells + [""] * (grid.width - len(cells)))
