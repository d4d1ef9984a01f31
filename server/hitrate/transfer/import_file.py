"""Importing the rows of a file, a chunk to a transaction."""

import asyncio
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import cache
from io import BytesIO
from itertools import chain, islice
from operator import itemgetter

from hitrate.domain.access import Caller
from hitrate.domain.answers import Receipt
from hitrate.domain.digests import digest
from hitrate.domain.errors import HitrateError, Invalid, Spell, TooLarge, as_flag
from hitrate.domain.limits import CSV_BODY_ROWS, MIB
from hitrate.files.chunks import chunks_of
from hitrate.files.columns import read_pairs
from hitrate.files.encryption import EncryptedPickler
from hitrate.files.import_models import CsvRules, FileOptions, FileRow, ImportRules, ImportSummary
from hitrate.files.sources import OpenFile, open_csv
from hitrate.ledger.context import Ledger
from hitrate.ledger.lease_lock import lease_lock
from hitrate.store.disk_sort import sorted_on_disk
from hitrate.transfer.import_answers import check_answers
from hitrate.transfer.import_commits import Chunk, ImportListener, commit_chunks
from hitrate.transfer.import_row import Importer
from hitrate.transfer.import_versions import with_stored_refs
from hitrate.transfer.queries.final_corrections import with_final_corrections
from hitrate.transfer.queries.imported_rows import has_rows_without_refs

CHUNK_ROWS = 4_000
COLUMN_CHUNK_ROWS = 12_000
_CHUNK_CHARACTERS = 8 * MIB
_FIRST = -(2**63)
_ROWS_WITHOUT_REFS = digest("import of rows without refs")


def import_rows(
    ledger: Ledger,
    caller: Caller,
    source: OpenFile | Iterable[FileRow],
    watch: ImportListener,
    rules: ImportRules,
    *,
    as_written: bool = False,
    scratch: Ledger | None = None,
    spell: Spell = as_flag,
) -> ImportSummary:
    """Store the rows. With `scratch`, they go there instead, and the summary says what would have happened."""
    caller.require("admin")
    importer = Importer(ledger, caller, rules.outcomes, provable=rules.as_evidence)
    with ExitStack() as stack:

        @cache
        def is_first_file() -> bool:
            # Two versions of a file that came at once would each find the other's rows missing.
            if scratch is None:
                stack.enter_context(lease_lock(ledger, caller.project, _ROWS_WITHOUT_REFS, lambda: None))
            with ledger.store.reading() as tx:
                return not has_rows_without_refs(tx, caller.project)

        def by_row(rows: Iterable[FileRow]) -> Iterator[Chunk]:
            rows = stack.enter_context(closing(with_stored_refs(ledger, caller, rows, rules.overlap, is_first_file)))
            rows = stack.enter_context(closing(with_final_corrections(rows)))
            if rules.as_evidence and scratch is None:
                rows = _shuffled(rows)
            return (Chunk(chunk, importer.write(chunk)) for chunk in chunks_of(rows, CHUNK_ROWS, _CHUNK_CHARACTERS))

        chunks = _chunks(source, importer, by_row, is_first_file) if isinstance(source, OpenFile) else by_row(source)
        first = list(islice(chunks, 1))
        if first and not as_written:
            check_answers(ledger, caller.project, first[0].rows)
        return commit_chunks(ledger, chain(first, chunks), watch, scratch, spell)


def _chunks(
    source: OpenFile,
    importer: Importer,
    by_row: Callable[[Iterable[FileRow]], Iterator[Chunk]],
    is_first_file: Callable[[], bool],
) -> Iterator[Chunk]:
    """Yield the file as columns, until its rows must be shuffled, or seen together with other rows."""
    from hitrate.files.column_chunks import column_chunks, has_columns
    from hitrate.transfer.import_columns import write_columns

    if importer.provable or not has_columns(source.reader):
        yield from by_row(source.rows)
        return
    chunks = column_chunks(source, COLUMN_CHUNK_ROWS, _CHUNK_CHARACTERS)
    for chunk in chunks:
        if not chunk.is_plain or (chunk.makes_refs and not is_first_file()):
            yield from by_row(row for rest in chain([chunk], chunks) for row in rest.all_rows())
            return
        numbered = threading.Event()
        yield Chunk(chunk.rows, write_columns(importer, chunk, numbered.set), numbered)


async def record_csv_outcomes(
    ledger: Ledger, caller: Caller, body: bytes, encoding: str | None, rules: CsvRules
) -> tuple[list[tuple[int, Receipt | HitrateError]], list[str]]:
    """Store the outcomes of a CSV body. Returns each row's line and result, and the columns that were ignored."""
    caller.require("outcomes")
    rows, ignored = await asyncio.to_thread(_read_csv, body, encoding, rules)
    importer = Importer(ledger, caller, rules)
    results: list[Receipt | HitrateError] = []
    for chunk in chunks_of(rows, CHUNK_ROWS, _CHUNK_CHARACTERS):
        write = await asyncio.to_thread(importer.write, chunk)
        results += (await ledger.writer.commit(write)).results
    return [(row.line, result) for row, result in zip(rows, results, strict=True)], ignored


def _read_csv(body: bytes, encoding: str | None, rules: CsvRules) -> tuple[list[FileRow], list[str]]:
    options = FileOptions(
        read_pairs([rules.map] if rules.map else [], "map"),
        dates=rules.dates,
        missing=frozenset([rules.missing] if rules.missing else []),
        encoding=encoding,
        outcomes_only=True,
    )
    with open_csv(BytesIO(body), options) as source:
        rows = list(islice(source.rows, CSV_BODY_ROWS + 1))
    if len(rows) > CSV_BODY_ROWS:
        raise TooLarge(f"The body is past the limit of {CSV_BODY_ROWS:,} rows. Split it, or use `hitrate import`.")
    if source.ignored and b"\n" not in body and b"\r" not in body:
        raise Invalid("The body is one line, so it has no rows. curl -d drops line breaks: use --data-binary.")
    return list(with_final_corrections(rows)), list(source.ignored)


def _shuffled(rows: Iterable[FileRow]) -> Iterator[FileRow]:
    """Yield the rows in a random order, since a proof reads them as stored and a file may have its hits first.

    Rows about one decision share a key, so a correction still follows what it corrects. Those that could
    not be read come first, in the file's order.
    """
    salt, pickler = secrets.token_hex(), EncryptedPickler[FileRow]()
    keyed = (
        (_FIRST if row.error else digest(salt, row.ref or row.job_id or row.line), pickler.dumps(row)) for row in rows
    )
    return (pickler.loads(item) for _, item in sorted_on_disk(keyed, itemgetter(0)))
