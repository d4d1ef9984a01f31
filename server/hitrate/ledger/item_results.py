"""Helpers for the writes that take one item or an array, where each item has its own result or error."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, TypeVar

from pydantic import FailFast, TypeAdapter, ValidationError

from hitrate.domain import limits
from hitrate.domain.answers import Receipt, Receipts, problem_of
from hitrate.domain.errors import HitrateError, TooLarge
from hitrate.domain.fields import Model, parse
from hitrate.domain.requests import Keyed
from hitrate.ledger.batch import Batch
from hitrate.ledger.writer import Write

T = TypeVar("T")
Item = TypeVar("Item")
KeyedItem = TypeVar("KeyedItem", bound=Keyed)

_INLINE_ITEMS = 100


async def parse_items(model: type[Model], values: Sequence[object]) -> list[Model | HitrateError]:
    """Validate each value. One that is invalid has its error in its place."""
    if len(values) > limits.ARRAY_ITEMS:
        raise TooLarge(f"{len(values):,} items is past the limit of {limits.ARRAY_ITEMS:,} items an array.")
    if len(values) <= _INLINE_ITEMS:
        return map_items(lambda value: parse(model, value), values)
    return await asyncio.to_thread(_parse_many, model, values)


def _parse_many(model: type[Model], values: Sequence[object]) -> list[Model | HitrateError]:
    try:
        return _list_of(model).validate_python(values)
    except (ValidationError, HitrateError):
        return map_items(lambda value: parse(model, value), values)


@cache
def _list_of(model: type[Model]) -> TypeAdapter[list[Model | HitrateError]]:
    return TypeAdapter(Annotated[list[model], FailFast()])  # type: ignore[valid-type, arg-type]


def map_items(work: Callable[[Item], T], items: Sequence[Item | HitrateError]) -> list[T | HitrateError]:
    """Apply `work` to every item that is not an error already. One that it refuses does not stop the rest."""
    results: list[T | HitrateError] = []
    for item in items:
        try:
            results.append(item if isinstance(item, HitrateError) else work(item))
        except HitrateError as error:
            results.append(error.with_traceback(None))
    return results


def keyed_write(
    project: str, items: Sequence[KeyedItem | HitrateError], apply: Callable[[Batch, KeyedItem], Receipt]
) -> Write[list[Receipt | HitrateError]]:
    """Build the write that calls `apply` on each valid item, with the decisions that the items name locked."""
    good = [item for item in items if isinstance(item, Keyed)]
    return Write(
        project,
        lambda batch: map_items(lambda item: apply(batch, item), items),
        [item.job_id for item in good if item.job_id],
        [item.ref for item in good if item.ref and not item.job_id],
    )


def single_result(results: Sequence[T | HitrateError]) -> T:
    """Return the result of an item that was sent alone, or raise its error."""
    [result] = results
    if isinstance(result, HitrateError):
        raise result
    return result


def summarise(results: Sequence[Receipt | HitrateError]) -> Receipts:
    """Build the reply to an array: a receipt for each item, and counts by status."""
    receipts = [Receipt("rejected", error=problem_of(r)) if isinstance(r, HitrateError) else r for r in results]
    counts: Counter[str] = Counter(receipt.status for receipt in receipts)
    return Receipts.model_construct(None, results=receipts, **counts)
