"""Reading decisions as a reviewer sees them."""

from collections.abc import Sequence

from hitrate.decisions.paging import fill_page, in_chunks
from hitrate.domain.rows import NO_OUTCOME, Decision
from hitrate.reviews.queries.labels import find_references
from hitrate.reviews.queue_models import QueueItem, blind
from hitrate.store.database import Transaction
from hitrate.store.decisions import find_details


def read_items(tx: Transaction, rows: Sequence[Decision]) -> list[QueueItem]:
    """Read as many of `rows` as fit a page."""

    def read(chunk: Sequence[Decision]) -> list[QueueItem]:
        details = find_details(tx, [row.seq for row in chunk])
        references = find_references(tx, [row.seq for row in chunk if row.stance and row.outcome in NO_OUTCOME])
        return [blind(row, details.get(row.seq), references.get(row.seq)) for row in chunk]

    return fill_page(map(read, in_chunks(rows)), _characters)


def _characters(item: QueueItem) -> int:
    texts = (item.task, item.answer, item.reference, *(option.description for option in item.options or ()))
    return sum(len(text) for text in texts if text)
