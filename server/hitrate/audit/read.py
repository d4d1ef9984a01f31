"""From a file or a data frame to validated columns."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from heapq import merge

import polars as pl

from hitrate.audit.alike_rows import gather_block
from hitrate.audit.gathering import Gathered
from hitrate.audit.kinds import Settler
from hitrate.audit.models import DecisionColumns
from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import Spell, as_flag
from hitrate.files.alike_cells import fit_block_labels
from hitrate.files.block_sources import Blocks, kept_blocks
from hitrate.files.blocks import LINE
from hitrate.files.cell_checks import can_check
from hitrate.files.columns import RESULT_FIELDS
from hitrate.files.garbage import few_collections
from hitrate.files.import_models import FileRow
from hitrate.files.labels import Relabel
from hitrate.files.sources import OpenFile


@few_collections()
def read_source(source: OpenFile, query: BinQuery, spell: Spell = as_flag) -> DecisionColumns:
    """Read an open file or data frame, as an import into an empty ledger would.

    Raises `Invalid` for a file that is refused whole. `query` says which values of each row are worth keeping, and
    `spell` words the options that a bad row's message names.
    """
    reader, options = source.reader, source.reader.options
    blocks = kept_blocks(source) if can_check(reader) else None
    relabel = fit_block_labels(source, blocks) if blocks else source.fit_labels()
    gathered = Gathered(Settler(query, options.positive), spell)
    if blocks:
        for block in blocks.read():
            gather_block(gathered, block, blocks, reader, relabel)
    else:
        for row in relabel(source.read()):
            gathered.add_row(row)
    _join_shared_refs(gathered, source, blocks, relabel)
    return DecisionColumns(
        query=query,
        kinds=gathered.kinds,
        arrays=gathered.arrays,
        has_separation="separation" in reader.fields,
        positive=options.positive,
        bad_rows=sorted(gathered.bad_rows, key=lambda bad: bad.line),
        unscored=len(gathered.unscored_lines),
        ignored_columns=list(source.ignored),
        suggestion=source.suggestion() if reader.fields.isdisjoint(RESULT_FIELDS) else [],
    )


def _join_shared_refs(gathered: Gathered, source: OpenFile, blocks: Blocks | None, relabel: Relabel) -> None:
    """Read again the rows that share a ref, such as a decision and its correction, and take them together."""
    hashes = gathered.take_back_shared_refs()
    to_come = Counter(hashes.values())
    waiting: dict[int, dict[str | None, list[FileRow]]] = defaultdict(lambda: defaultdict(list))
    for row in relabel(_rows_at(source, blocks, hashes)) if hashes else ():
        key = hashes[row.line]
        waiting[key][row.ref].append(row)
        to_come[key] -= 1
        if not to_come[key]:
            for rows in waiting.pop(key).values():
                gathered.add_together(rows)


def _rows_at(source: OpenFile, blocks: Blocks | None, lines: Collection[int]) -> Iterator[FileRow]:
    if blocks is None:
        yield from (row for row in source.read() if row.line in lines)
        return
    wanted = pl.Series(list(lines), dtype=pl.UInt32).implode()
    for cells, others in blocks.read():
        rows = blocks.rows_of(cells.filter(pl.col(LINE).is_in(wanted)))
        yield from merge(rows, (row for row in others if row.line in lines), key=lambda row: row.line)
