"""Importing a file of decisions and outcomes, in any format that can be read."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from hitrate.domain.access import Caller
from hitrate.files.import_models import FileOptions, ImportRules, ImportSummary
from hitrate.files.sources import open_source
from hitrate.ledger.context import Ledger
from hitrate.transfer.import_file import ImportListener, import_rows

# A chunk is tens of thousands of objects that all die together, and the collector would walk them again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


def import_file(
    ledger: Ledger,
    caller: Caller,
    file: BinaryIO,
    options: FileOptions,
    rules: ImportRules,
    watch: ImportListener,
    scratch: Ledger | None = None,
) -> ImportSummary:
    """Store the file's rows. With `scratch`, they go there instead, and the summary says what would have happened."""
    with open_source(file, options) as source, _few_collections():
        summary = import_rows(ledger, caller, source.rows, watch, rules, as_written=options.as_written, scratch=scratch)
    summary.ignored_columns = list(source.ignored)
    return summary


@contextmanager
def _few_collections() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
