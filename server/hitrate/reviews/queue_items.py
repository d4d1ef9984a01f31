"""Reading decisions as a reviewer sees them."""

from collections.abc import Sequence

from hitrate.decisions.paging import fill_page, in_chunks
from hitrate.domain.rows import Decision
from hitrate.reviews.queue_models import QueueItem, blind
from hitrate.store.database import Transaction
from hitrate.store.decisions import find_details


def read_items(tx: Transaction, rows: Sequence[Decision]) -> list[QueueItem]:
    """Read as many of `rows` as fit a page."""

    def read(chunk: Sequence[Decision]) -> list[QueueItem]:
        details = find_details(tx, [row.seq for row in chunk])
        return [blind(row, details.get(row.seq)) for row in chunk]

    return fill_page(map(read, in_chunks(rows)), _characters)


def _characters(item: QueueItem) -> int:
    return len(item.task or "") + sum(len(option.description) for option in item.options or ())
