"""Run the calls of one decision side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 16


def map_concurrently(
    function: Callable[[Item], Result], items: Sequence[Item], *, first_alone: bool = False
) -> list[Result]:
    """Call a function on the items in threads, and keep their order. After a failure, no more calls begin.

    With `first_alone` the rest begin when the first has ended, and so can use what it found out.
    """
    if len(items) == 1:
        return [function(items[0])]
    if first_alone:
        return [function(items[0]), *map_concurrently(function, items[1:])]
    pool = ThreadPoolExecutor(min(len(items), _MOST_THREADS), "hitrate-judge")
    try:
        futures = [pool.submit(function, item) for item in items]
        wait(futures, return_when=FIRST_EXCEPTION)
    finally:
        pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures if not future.cancelled()]
