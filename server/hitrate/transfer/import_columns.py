"""Taking a chunk of columns: one row of each kind by the rules for a row, and the rest as copies of it.

Importing this loads Polars.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from hitrate.domain.errors import HitrateError
from hitrate.domain.free_text import Matches
from hitrate.files.blocks import LINE
from hitrate.files.column_chunks import ColumnChunk
from hitrate.ledger.batch import Batch
from hitrate.ledger.copies import Copies, with_own_values
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.ledger.writer import Write
from hitrate.transfer.import_row import ChunkResult, Importer


def write_columns(importer: Importer, chunk: ColumnChunk, on_numbered: Callable[[], object]) -> Write[ChunkResult]:
    """Build the write that takes a plain chunk. It blocks while references are compared with stored answers."""
    if not chunk.alike.height:
        return importer.write(chunk.rows)
    # A row that is like another has a score and no answer, so it has nothing to compare.
    _, matches = importer.read_answers(chunk.rows)
    refs = [*chunk.alike["ref"].to_list(), *(row.ref for row in chunk.rows if row.ref)]
    records = [record for record, _ in chunk.kinds]
    bests = [outcome.best if outcome else None for _, outcome in chunk.kinds]
    chunk = replace(chunk, alike=with_own_values(chunk.alike, records, bests, chunk.alike["kind"]))
    take = partial(_take, importer, chunk, matches, on_numbered)
    return Write(importer.caller.project, take, refs=refs, may_overlap=True)


def _take(
    importer: Importer, chunk: ColumnChunk, matches: Matches, on_numbered: Callable[[], object], batch: Batch
) -> ChunkResult:
    known = pl.Series(list(batch.by_ref), dtype=pl.String)
    new = _split_by_retention(chunk.alike.filter(~pl.col("ref").is_in(known.implode())), batch)
    new = new.with_columns(original=pl.col(LINE).first().over("kind")).drop("kind")
    copies = new.filter(pl.col(LINE) != pl.col("original"))

    taken, wanted = ChunkResult(), set(copies["original"].unique())
    added: dict[int, StagedDecision] = {}
    originals: dict[int, StagedDecision] = {}
    for row in chunk.with_rows(chunk.alike.join(copies, LINE, "anti")[LINE]):
        staged_before = len(batch.staged)
        result = importer.take(batch, row, taken, matches)
        if len(batch.staged) > staged_before:
            added[row.line] = batch.staged[-1]
        if row.line in wanted and not isinstance(result, HitrateError):
            originals[row.line] = added[row.line]

    is_good = pl.col("original").is_in(list(originals))
    # Each row of a kind that was refused needs its own error.
    for row in chunk.read(copies.filter(~is_good)[LINE]):
        importer.take(batch, row, taken, matches)
    if (copies := copies.filter(is_good)).height:
        places = np.searchsorted(list(originals), copies["original"].to_numpy())
        own = copies.drop(LINE).with_columns(original=places)
        batch.copies.append(Copies([*originals.values()], own, _following(added, copies[LINE]), on_numbered))
        taken.copied = copies.height
        taken.decisions += copies.height
        taken.outcomes += np.array([staged.row.entries for staged in originals.values()])[places].sum().item()
    return taken


def _split_by_retention(alike: pl.DataFrame, batch: Batch) -> pl.DataFrame:
    """Part the rows of a kind that are too old to keep their text from those that are not."""
    cutoffs = {rule.expired_before(batch.now) for rule in batch.text_rules.values()} - {None}
    if not cutoffs or "decided_at" not in alike:
        return alike
    passed = pl.sum_horizontal(pl.col("decided_at") < cutoff for cutoff in cutoffs)
    return alike.with_columns(kind=pl.struct("kind", passed))


def _following(added: dict[int, StagedDecision], lines: pl.Series) -> dict[StagedDecision, int]:
    """Count the lines that come just after each of the decisions, which are by line, in the file."""
    counts = np.bincount(np.searchsorted(list(added), lines.to_numpy()) - 1, minlength=len(added))
    return dict(zip(added.values(), counts.tolist(), strict=True))
