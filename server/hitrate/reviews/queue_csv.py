"""The review queue as a spreadsheet, which `hitrate import` reads back once `best` or `correct` is filled in."""

from collections.abc import Iterator, Sequence

from hitrate.files.safe_csv import csv_text
from hitrate.reviews.queue_models import QueueItem

_HEADINGS = ("job_id", "ref", "category", "task", "options", "best")
_ANSWER_HEADINGS = ("answer_to_review", "reference_text", "correct")


def queue_csv(items: Sequence[QueueItem]) -> Iterator[str]:
    """Yield the CSV's text. It has the columns for written answers only if some item is one."""
    headings = (*_HEADINGS, *_ANSWER_HEADINGS) if any(item.free_text for item in items) else _HEADINGS
    return csv_text(headings, (_cells(item)[: len(headings)] for item in items))


def _cells(item: QueueItem) -> tuple[str | None, ...]:
    options = "\n".join(option_lines(item))
    return item.job_id, item.ref, item.category, item.task, options, None, item.answer, item.reference, None


def option_lines(item: QueueItem) -> list[str]:
    return [f"{option.id}: {option.description}".removesuffix(": ") for option in item.options or ()]
