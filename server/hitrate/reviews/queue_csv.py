"""The review queue as a spreadsheet, which `hitrate import` reads back once `best` or `correct` is filled in."""

from collections.abc import Iterable, Iterator, Sequence

from hitrate.files.safe_csv import csv_text
from hitrate.reviews.queue_models import QueueItem

_HEADINGS = ("job_id", "ref", "category", "task", "options", "best")
_ANSWER_HEADINGS = ("answer_to_review", "reference_text", "correct")


def queue_csv(items: Sequence[QueueItem]) -> Iterator[str]:
    return csv_text(*queue_table(any(item.free_text for item in items), items))


def queue_table(free_text: bool, items: Iterable[QueueItem]) -> tuple[Sequence[str], Iterator[Sequence[object]]]:
    """Return the headings and the rows. The columns for written answers are there only with `free_text`."""
    headings = (*_HEADINGS, *_ANSWER_HEADINGS) if free_text else _HEADINGS
    return (headings, (_cells(item)[: len(headings)] for item in items))


def _cells(item: QueueItem) -> tuple[str | None, ...]:
    options = "\n".join(option_lines(item))
    return item.job_id, item.ref, item.category, item.task, options, None, item.answer, item.reference, None


def option_lines(item: QueueItem) -> list[str]:
    return [f"{option.id}: {option.description}".removesuffix(": ") for option in item.options or ()]
