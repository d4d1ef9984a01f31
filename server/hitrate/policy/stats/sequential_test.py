"""Proving that a band errs at most `max_error`, and noticing when it no longer does.

From one starting row, the e-value is an even mixture of likelihood ratios: the mean over q of
(q / max_error)^misses · ((1 − q) / (1 − max_error))^hits, for five error rates q below max_error.
The whole is a weighted sum of those from rows 0, 100, 200, 400 and so on. While the true rate is max_error or worse
it is at most a supermartingale that starts at 1, so by Ville's inequality it ever reaches a threshold T with chance
at most 1 / T, however often it is looked at.

Once proven, a CUSUM adds the log-likelihood ratio of three times max_error against max_error,
never falling below 0. An alarm starts the proof again.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from hitrate.policy.state import ProofRow

ALARM = 7.0
SECOND_START = 100
_FIRST_WEIGHT = 0.7
_ALTERNATIVES = (0.8, 0.6, 0.4, 0.2, 0.1)
_FARTHEST = 10**9


class RowReading(NamedTuple):
    hit: bool | None
    """`None` while there is no outcome and none is overdue."""
    outcome_at: datetime | None = None
    """When its outcome came."""
    due_at: datetime | None = None
    """When time alone will make it a miss."""
    overdue: bool = False


def read_row(row: ProofRow, now: datetime, outcome_due: timedelta) -> RowReading:
    """Says how a row counts in a proof at the time `now`.

    Anything but a clean hit counts against the bin, so that nothing is gained by keeping quiet about a miss.
    """
    outcome, settles_at = row.outcome, row.settles_at
    if row.settles_as is not None and settles_at is not None and settles_at <= now:
        outcome = row.settles_as
    if outcome not in ("pending", "unchecked"):
        outcome_at = max(row.outcome_at, settles_at) if row.outcome_at and settles_at else row.outcome_at
        return RowReading(outcome == "hit" and not row.edited_not_upheld, outcome_at)
    if row.edited_not_upheld:
        return RowReading(False)
    if settles_at is not None and row.settles_as in ("miss", "void"):
        return RowReading(None, due_at=settles_at)
    if not row.owed:
        return RowReading(None)
    due_at = max(row.made_at + outcome_due, settles_at or row.made_at)
    return RowReading(False, overdue=True) if due_at <= now else RowReading(None, due_at=due_at)


class Prover:
    """The sequential test for one `max_error`."""

    def __init__(self, max_error: float) -> None:
        self.max_error = max_error
        self._steps = [self._log_ratios(max_error * share) for share in _ALTERNATIVES]
        self._on_hit, self._on_miss = self._log_ratios(min(3 * max_error, (1 + max_error) / 2))

    def _log_ratios(self, error: float) -> tuple[float, float]:
        return math.log1p(-error) - math.log1p(-self.max_error), math.log(error / self.max_error)

    def log_e_value(self, hits: float, misses: float, starts: Sequence[int] = ()) -> float:
        """Returns the logarithm of the e-value. `starts` has the misses before each later starting row."""
        logs = [
            math.log(weight / len(self._steps)) + hits_since * on_hit + misses_since * on_miss
            for weight, hits_since, misses_since in _since_each_start(hits, misses, starts)
            for on_hit, on_miss in self._steps
        ]
        top = max(logs)
        return top + math.log(sum(math.exp(log - top) for log in logs))

    def hits_short(self, hits: int, misses: int, starts: Sequence[int], threshold: float) -> int:
        """Returns 0 if the counts reach the threshold, or else a number of further hits of which fewer cannot."""
        log_e_value = self.log_e_value(hits, misses, starts)
        if log_e_value >= math.log(threshold):
            return 0
        # The starts still to come weigh less than 1 together.
        return max(1, int(math.log(threshold / (math.exp(log_e_value) + 1)) / self._steps[-1][0]))

    def detect(self, level: float, miss: bool) -> float:
        """Returns a change detector's level after one more row."""
        return max(0.0, level + (self._on_miss if miss else self._on_hit))


prover_for = lru_cache(maxsize=256)(Prover)


def _since_each_start(hits: float, misses: float, starts: Sequence[int]) -> Iterator[tuple[float, float, float]]:
    """Yields each start's weight, and the hits and misses since it."""
    yield _FIRST_WEIGHT, hits, misses
    for place, before in enumerate(starts):
        yield (1 - _FIRST_WEIGHT) / (2 << place), hits - (SECOND_START << place) + before, misses - before


@lru_cache(maxsize=4096)
def outcomes_to_go(
    prover: Prover, threshold: float, hits: int, misses: int, pending: int = 0, starts: tuple[int, ...] = ()
) -> int | None:
    """Returns how many more outcomes would prove a band at its error rate so far, or `None` if none would.

    A later start counts once it has 100 rows, since a few lucky ones say nothing of the rate.
    """
    first, *later = _since_each_start(hits, misses + pending, starts)
    runs = [(first[0], hits, misses), *(run for run in later if run[1] + run[2] >= SECOND_START)]

    def enough(more: int) -> bool:
        for weight, run_hits, run_misses in runs:
            error = run_misses / (run_hits + run_misses) if run_misses else 0.0
            log_e_value = prover.log_e_value(run_hits + more * (1 - error), run_misses + more * error)
            if log_e_value >= math.log(threshold * _FIRST_WEIGHT / weight):
                return True
        return False

    return max(1, bisect_left(range(_FARTHEST), True, key=enough)) if enough(_FARTHEST) else None
