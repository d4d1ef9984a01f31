"""Waiting out a database that is down or overloaded, for a write whose content has been paid for."""

from collections.abc import Callable
from typing import TypeVar

from tenacity import Retrying, retry_if_exception_type, wait_fixed

from hitrate.domain.errors import TryLater

T = TypeVar("T")

_PAUSE_SECONDS = 1


def retry_during_outage(work: Callable[[], T], give_up: Callable[[float], bool]) -> T:
    """Call `work` until it stops raising `TryLater`, and return its result.

    After each failure, `give_up` is given the seconds since the first call. If it returns true, the error is raised.
    """
    retrying = Retrying(
        retry=retry_if_exception_type(TryLater),
        stop=lambda state: give_up(state.seconds_since_start or 0),
        wait=wait_fixed(_PAUSE_SECONDS),
        reraise=True,
    )
    return retrying(work)
