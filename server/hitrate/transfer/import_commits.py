"""Committing a file's chunks in order, and counting what became of their rows."""

import threading
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, wait
from operator import attrgetter
from typing import NamedTuple, Protocol

from hitrate.domain.answers import Receipt
from hitrate.domain.errors import HitrateError, Spell
from hitrate.files.import_models import BadRow, FileRow, ImportSummary
from hitrate.ledger.context import Ledger
from hitrate.ledger.writer import Write
from hitrate.transfer.import_dry_run import on_scratch
from hitrate.transfer.import_row import ChunkResult

_BAD_ROWS_KEPT = 100


class Chunk(NamedTuple):
    rows: Sequence[FileRow]
    """Those of its rows that have been read one by one."""
    write: Write[ChunkResult]
    numbered: threading.Event | None = None
    """Where the chunk is columns: set once its rows have their seqs, so that the next may begin beside it."""


class ImportListener(Protocol):
    def __call__(self, summary: ImportSummary, bad_rows: Sequence[BadRow], /) -> None:
        """Receive the summary so far after each commit, and that commit's rejected rows."""


def commit_chunks(
    ledger: Ledger, chunks: Iterable[Chunk], watch: ImportListener, scratch: Ledger | None, spell: Spell
) -> ImportSummary:
    """Commit the chunks on the writer's threads while this one reads on."""
    summary = ImportSummary(dry_run=scratch is not None)
    writing: deque[tuple[Chunk, Future[ChunkResult]]] = deque()

    def finish(left: int) -> None:
        while len(writing) > left:
            # It stays in line while this waits, so that it is still counted after Ctrl-C.
            wait([writing[0][1]])
            watch(summary, _count(summary, writing.popleft()[1].result(), spell))

    try:
        for chunk in chunks:
            finish(1)
            if writing and not _may_begin(chunk, *writing[0]):
                finish(0)
            write = chunk.write if scratch is None else on_scratch(ledger, chunk.write)
            writing.append((chunk, (scratch or ledger).writer.submit(write)))
    finally:
        finish(0)
    return summary


def _may_begin(chunk: Chunk, before: Chunk, writing: Future[ChunkResult]) -> bool:
    """Wait for as long as it takes to tell whether a chunk may begin while the one before it is being written."""
    numbered = before.numbered
    if not numbered or not chunk.numbered or not set(chunk.write.refs).isdisjoint(before.write.refs):
        return False
    writing.add_done_callback(lambda _: numbered.set())
    numbered.wait()
    return not writing.done()


def _count(summary: ImportSummary, taken: ChunkResult, spell: Spell) -> list[BadRow]:
    bad_rows = [
        BadRow(row.line, result.code, result.worded(spell))
        for row, result in zip(taken.rows, taken.results, strict=True)
        if isinstance(result, HitrateError)
    ]
    bad_rows.sort(key=attrgetter("line"))
    statuses = Counter(result.status for result in taken.results if isinstance(result, Receipt))
    for status, count in statuses.items():
        setattr(summary, status, getattr(summary, status) + count)
    summary.blank += taken.blank
    summary.unscored += taken.unscored
    summary.outside_options += taken.outside_options
    summary.recognised += sum(row.recognised for row in taken.rows)
    summary.rows += len(taken.rows) + taken.copied
    summary.stored += taken.copied
    summary.rejected += len(bad_rows)
    summary.decisions += taken.decisions
    summary.outcomes += taken.outcomes
    summary.bad_rows += bad_rows[: _BAD_ROWS_KEPT - len(summary.bad_rows)]
    return bad_rows
