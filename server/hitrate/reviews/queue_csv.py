"""The review queue as a spreadsheet, which `hitrate import` reads back once `best` is filled in."""

from collections.abc import Iterable, Iterator

from hitrate.files.safe_csv import csv_text
from hitrate.reviews.queue_models import QueueItem

_HEADINGS = ("job_id", "ref", "category", "task", "options", "best")


def queue_csv(items: Iterable[QueueItem]) -> Iterator[str]:
    rows = ((item.job_id, item.ref, item.category, item.task, "\n".join(option_lines(item)), None) for item in items)
    return csv_text(_HEADINGS, rows)


def option_lines(item: QueueItem) -> list[str]:
    return [f"{option.id}: {option.description}".removesuffix(": ") for option in item.options or ()]
