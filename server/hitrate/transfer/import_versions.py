"""Finding which rows of a file with no refs were imported before, from it or from an earlier version of it."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain

from hitrate.domain.access import Caller
from hitrate.domain.decisions import options_of, recorded
from hitrate.domain.errors import Conflict, Invalid
from hitrate.domain.outcomes import new_entry, resolve
from hitrate.domain.phrases import counted
from hitrate.domain.requests import RecordRequest
from hitrate.files.import_models import FileRow, Overlap
from hitrate.ledger.context import Ledger
from hitrate.store.disk_sort import open_spool
from hitrate.transfer.queries.imported_rows import list_rows_without_refs
from hitrate.transfer.queries.row_pairing import RowPairing
from hitrate.transfer.row_traits import (
    MadeRef,
    identity_of,
    key_of,
    make_ref,
    read_made_ref,
    traits_of,
    with_line_ending,
)

_AMBIGUOUS = (
    "The file has no refs, and {rows} in it could be from a file that was imported before. But that file had other "
    "rows or outcomes too, or another order, so this one has not simply grown. No row without a ref was stored. "
    "Add --overlap same if they are the same decisions, or --overlap new if they only look alike."
)


def with_stored_refs(
    ledger: Ledger, caller: Caller, rows: Iterable[FileRow], overlap: Overlap | None, is_first_file: Callable[[], bool]
) -> Generator[FileRow]:
    """Yield the rows, giving each that has no ref and is stored already the ref that it was stored with.

    Rows that look alike are not enough to go by: taking another file's misses as already there would hide them, and
    taking an edited file's hits as new would count them twice. Where the file cannot tell which, `overlap` must.
    `is_first_file` is called at the first row with no ref.
    """
    rows = iter(rows)
    for row in rows:
        if made_ref := _made_ref(row):
            break
        yield row
    else:
        return
    rows = chain([row], rows)
    yield from rows if is_first_file() else _paired(ledger, caller, rows, made_ref.file, overlap)


def _paired(
    ledger: Ledger, caller: Caller, rows: Iterator[FileRow], file_digest: str, overlap: Overlap | None
) -> Iterator[FileRow]:
    now = ledger.clock()
    with open_spool() as spool:
        pairing = RowPairing(spool)
        for row in rows:
            # A row that is refused here is refused again, with its line, when it is taken.
            with suppress(Invalid):
                _add(pairing, caller, row, now)
        with ledger.store.reading() as tx:
            pairing.add_stored(list_rows_without_refs(tx, caller.project))
        pairing.pair_same_file()
        origin = None
        if overlap != "none":
            pairing.pair_versions(file_digest)
            if overlap != "new" and (alike := pairing.pair_alike()) and overlap is None:
                raise Conflict(_AMBIGUOUS.format(rows=counted(alike, "row")))
            origin = pairing.main_origin()
        for row, stored_ref in pairing.rows():
            if made_ref := _made_ref(row):
                _rename(row, stored_ref or make_ref(origin, made_ref))
                if stored_ref and not stored_ref.endswith(made_ref.place):
                    row.record, row.recognised = None, True
            yield row


def _made_ref(row: FileRow) -> MadeRef | None:
    return read_made_ref(row.ref) if row.ref_is_made and row.ref else None


def _add(pairing: RowPairing, caller: Caller, row: FileRow, now: datetime) -> None:
    kept, made_ref, record = pairing.keep(row), _made_ref(row), row.record
    if made_ref is None or record is None:
        return
    # A task's digest was stored with whatever line endings its file had then.
    record, *respelt = _spellings(record)
    decision, details = recorded(caller, record, now, "import")
    result = text_digest = None
    if row.outcome is not None:
        entry = new_entry(decision, row.outcome, caller.name, now)
        with suppress(Invalid):
            resolve(entry, decision, options_of(details))
        result, text_digest = entry.result, entry.text_digest
    options, metadata = (details.options, details.metadata) if details else (None, None)
    traits = traits_of(decision, options, metadata, result, text_digest, erased=False)
    spellings = {key_of(recorded(caller, other, now, "import")[0]) for other in respelt}
    pairing.offer(kept, made_ref, identity_of(decision), traits, spellings)


def _spellings(record: RecordRequest) -> list[RecordRequest]:
    """Return the record with each kind of line ending in its question, line feeds first."""
    texts = [record.task or "", *(option.description for option in record.offered)]
    if not any("\n" in text or "\r" in text for text in texts):
        return [record]
    return [*(_with_ending(record, ending) for ending in ("\n", "\r\n", "\r")), record]


def _with_ending(record: RecordRequest, ending: str) -> RecordRequest:
    options = [
        option.model_copy(update={"description": with_line_ending(option.description, ending)})
        for option in record.offered
    ]
    task, choice = (text and with_line_ending(text, ending) for text in (record.task, record.choice))
    changes = {"task": task, "choice": choice, "options": options or None, "optionA": None, "optionB": None}
    return record.model_copy(update=changes)


def _rename(row: FileRow, ref: str) -> None:
    if ref != row.ref:
        row.ref = ref
        row.record = row.record and row.record.model_copy(update={"ref": ref})
        row.outcome = row.outcome and row.outcome.model_copy(update={"ref": ref})
