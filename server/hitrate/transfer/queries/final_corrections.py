"""Finds the last correction that a file makes to each decision, in a temporary SQLite file."""

from collections.abc import Generator, Iterable
from itertools import chain

from hitrate.domain.digests import digest
from hitrate.files.encryption import EncryptedPickler
from hitrate.files.import_models import FileRow
from hitrate.store.disk_sort import open_spool

_WITH_FINAL = """
SELECT item, (SELECT item FROM rows AS later WHERE key = rows.key AND id > rows.id ORDER BY id DESC LIMIT 1)
FROM rows ORDER BY id
"""


def with_final_corrections(rows: Iterable[FileRow]) -> Generator[FileRow]:
    """Yield the rows in order, with `final_correction` set on each correction that a later row replaces.

    Rows go to disk only from the first correction that has no id, so most files pass straight through.
    """
    rows = iter(rows)
    for first in rows:
        if first.outcome and first.outcome.correction and first.outcome.id is None:
            break
        yield first
    else:
        return
    pickler = EncryptedPickler[FileRow]()
    with open_spool() as spool:
        spool.execute("CREATE TABLE rows (id INTEGER PRIMARY KEY, key INT, item BLOB)")
        spool.execute("CREATE INDEX rows_by_key ON rows (key) WHERE key IS NOT NULL")
        spooled = ((_corrected_key(row), pickler.dumps(row)) for row in chain([first], rows))
        spool.executemany("INSERT INTO rows (key, item) VALUES (?, ?)", spooled)
        for item, final_item in spool.execute(_WITH_FINAL):
            row = pickler.loads(item)
            if final_item is not None:
                final = pickler.loads(final_item)
                row.final_correction = final.outcome
                row.size += final.size
            yield row


def _corrected_key(row: FileRow) -> int | None:
    if row.outcome is None or not row.outcome.correction:
        return None
    return digest(row.outcome.job_id, row.outcome.ref)
