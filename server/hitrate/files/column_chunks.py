"""A file in chunks whose rows differ in little but their refs, scores and times. Importing this loads Polars."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from heapq import merge
from itertools import islice
from operator import attrgetter

import numpy as np
import polars as pl

from hitrate.domain.bins import METADATA_PREFIX
from hitrate.domain.limits import MIB
from hitrate.domain.requests import OutcomeRequest, RecordRequest
from hitrate.files.alike_cells import first_alike, fit_block_labels
from hitrate.files.block_sources import Blocks, blocks_of
from hitrate.files.blocks import LINE, Block
from hitrate.files.cell_checks import can_check, check_cells
from hitrate.files.import_models import FileRow
from hitrate.files.mapping import RowReader
from hitrate.files.sources import OpenFile

_OWN_FIELDS = ("ref", "confidence", "separation", "decided_at")
# A field belongs here only if what is stored of it depends on no other row, and ledger/copies.py works out the
# parts that depend on the row's own fields.
_SHARED_FIELDS = ("category", "judge", "version", "signal", "choice", "best", "correct", "void", "metadata")
# About a chunk, so that the place in the file shows how far the import has got.
_BLOCK_BYTES = MIB
_NO_TIME = -(2**63)
_NO_ROWS = pl.Schema({LINE: pl.UInt32(), "kind": pl.UInt32(), "ref": pl.String()})


@dataclass(frozen=True, slots=True)
class ColumnChunk:
    """Consecutive rows of a file, of which those that are like another are still columns."""

    rows: list[FileRow]
    """The others, read one by one."""
    alike: pl.DataFrame
    """`LINE`, the row's `kind` as an index of `kinds`, and the own fields that the file has.

    No other row of the chunk has the ref of one of these. A time is null where the row gives none.
    """
    kinds: list[tuple[RecordRequest, OutcomeRequest | None]]
    """The requests of one row of each kind."""
    makes_refs: bool
    """Whether any row has no ref of its own."""
    read: Callable[[pl.Series], Iterator[FileRow]]
    """Reads the alike rows on some lines, one by one."""

    @property
    def is_plain(self) -> bool:
        """Whether no row needs more than its own ref. A late row of JSON may have any keys."""
        records, outcomes = [row.record for row in self.rows], [row.outcome for row in self.rows]
        return not (
            any(row.job_id for row in self.rows)
            or any(record and (record.item or record.answer is not None) for record in records)
            or any(outcome and (outcome.item or outcome.correction) for outcome in outcomes)
        )

    def with_rows(self, lines: pl.Series) -> list[FileRow]:
        """Return `rows` and the alike rows on these lines, in the file's order."""
        return list(merge(self.rows, self.read(lines), key=attrgetter("line")))

    def all_rows(self) -> list[FileRow]:
        return self.with_rows(self.alike[LINE])


def has_columns(reader: RowReader) -> bool:
    """Tell whether a file's fields let `column_chunks` read it."""
    relabelled = reader.options.positive is not None or reader.options.index_from is not None
    others = reader.fields.difference(_OWN_FIELDS, _SHARED_FIELDS)
    return not relabelled and all(name.startswith(METADATA_PREFIX) for name in others) and can_check(reader)


def column_chunks(source: OpenFile, most_rows: int, most_characters: int) -> Iterator[ColumnChunk]:
    """Yield the file's rows in order, in chunks that keep to about these limits."""
    blocks = blocks_of(source, _BLOCK_BYTES)
    # With no flag that relabels, this only refuses a file that needs one.
    fit_block_labels(source, blocks)
    for block in blocks.read():
        fitting = block.cells.height * most_characters // max(1, int(block.cells.estimated_size()))
        for piece in _pieces(block, min(most_rows, fitting or most_rows)):
            yield _chunk(piece, blocks, source.reader)


def _pieces(block: Block, most_rows: int) -> Iterator[Block]:
    """Cut a block into runs of consecutive rows."""
    cells, others = block.cells, iter(block.others)
    waiting: list[FileRow] = []
    while (waiting := [*waiting, *islice(others, most_rows - len(waiting))]) or cells.height:
        lines = np.sort([*(row.line for row in waiting), *cells[LINE][:most_rows].to_list()])
        last = lines[:most_rows][-1]
        count = np.searchsorted(cells[LINE].to_numpy(), last, "right").item()
        yield Block(cells[:count], [row for row in waiting if row.line <= last])
        cells, waiting = cells[count:], [row for row in waiting if row.line > last]


def _chunk(piece: Block, blocks: Blocks, reader: RowReader) -> ColumnChunk:
    cells, rows = piece.cells, list(piece.others)
    alike = _own_columns(cells, reader) if cells.height else pl.DataFrame(schema=_NO_ROWS)

    def read(lines: pl.Series) -> Iterator[FileRow]:
        return blocks.rows_of(cells.filter(pl.col(LINE).is_in(lines.implode()))) if len(lines) else iter(())

    def without(unwanted: pl.Expr) -> pl.DataFrame:
        rows.extend(read(alike.filter(unwanted)[LINE]))
        return alike.filter(~unwanted)

    alike = without(pl.col("kind").is_unique())
    kinds = {row.line: (row.record, row.outcome) for row in read(alike["kind"].unique()) if row.record}
    alike = without(~pl.col("kind").is_in(list(kinds)))
    refs = pl.Series([row.ref for row in rows], dtype=pl.String)
    alike = without(pl.col("ref").is_duplicated() | pl.col("ref").is_in(refs.implode()))
    alike = alike.with_columns(kind=np.searchsorted(list(kinds), alike["kind"].to_numpy()))
    makes_refs = ("ref" not in reader.places and reader.options.ref is None) or any(row.ref_is_made for row in rows)
    return ColumnChunk(sorted(rows, key=attrgetter("line")), alike, [*kinds.values()], makes_refs, read)


def _own_columns(cells: pl.DataFrame, reader: RowReader) -> pl.DataFrame:
    """Return each row's own fields, and as its `kind` the line of the first row that is like it."""
    checked = check_cells(cells, reader, _NO_TIME)
    refs = checked.refs if checked.refs is not None else f"{reader.file_digest()}:" + cells[LINE].cast(pl.String)
    own = pl.DataFrame({LINE: cells[LINE], "ref": refs, **checked.scores})
    if checked.decided_at is not None:
        times = pl.Series(checked.decided_at).replace(_NO_TIME, None).cast(pl.Datetime("us", "UTC"))
        own = own.with_columns(decided_at=times)
        checked.keys.insert_column(0, times.is_null().alias("untimed"))
    return own.with_columns(kind=cells[LINE].gather(first_alike(checked)))
