"""Sending a batch of any size in parts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from hitrate_client._errors import HitrateError, RejectedItems
from hitrate_client._wire import Flow, Patience, Send, call, encode
from hitrate_client.types import Receipt, Receipts

# Well inside the server's limits, and inside the 1 MiB that nginx allows by default.
PART_ITEMS = 1_000
PART_BYTES = 1_000_000

Items = Sequence[Mapping[str, Any]]


@contextmanager
def writing(items: Items) -> Iterator[None]:
    try:
        yield
    except HitrateError as error:
        error.items = items
        raise


def send_batch(patience: Patience, path: str, items: Items, query: Mapping[str, Any] | None = None) -> Flow[Receipts]:
    results: list[Receipt] = []
    with writing(items):
        # All are encoded first, so that an item that cannot be fails the call before anything is stored.
        for part in split([encode(item) for item in items]):
            results += yield from send_part(patience, path, part, query)
        receipts = _summarise(results)
        if receipts["rejected"]:
            raise RejectedItems(receipts)
    return receipts


def send_part(
    patience: Patience, path: str, part: Sequence[bytes], query: Mapping[str, Any] | None = None
) -> Flow[list[Receipt]]:
    """Send encoded items in one request, and return a receipt for each."""
    try:
        reply = yield from call(patience, Send("POST", path, query, b"[" + b",".join(part) + b"]"))
    except HitrateError as error:
        if error.status != 413 or len(part) > 1:
            raise
        return [_too_large(error)]
    results: list[Receipt] = reply["results"]
    return results


def split(items: Sequence[bytes]) -> Iterator[list[bytes]]:
    part: list[bytes] = []
    size = 0
    for item in items:
        if part and (len(part) == PART_ITEMS or size + len(item) > PART_BYTES):
            yield part
            part, size = [], 0
        part.append(item)
        size += len(item) + 1
    if part:
        yield part


def _too_large(error: HitrateError) -> Receipt:
    return Receipt(
        status="rejected",
        job_id=None,
        ref=None,
        outcome=None,
        outside_options=None,
        action=None,
        error={"code": "too_large", "message": error.message},
    )


def _summarise(results: list[Receipt]) -> Receipts:
    counts = Counter(result["status"] for result in results)
    return Receipts(
        stored=counts["stored"],
        duplicate=counts["duplicate"],
        held=counts["held"],
        skipped=counts["skipped"],
        rejected=counts["rejected"],
        results=results,
    )
