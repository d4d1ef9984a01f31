"""Proving that a bin errs at most `max_error`, and noticing when it no longer does.

The e-value is an even mixture of likelihood ratios: the mean over q of
(q / max_error)^misses · ((1 − q) / (1 − max_error))^hits, for five error rates q below max_error.
While the true rate is max_error or worse it is a supermartingale, so by Ville's inequality it ever
reaches a threshold T with chance at most 1 / T, however often it is looked at.

Once proven, a CUSUM adds the log-likelihood ratio of three times max_error against max_error,
never falling below 0. An alarm starts the proof again.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from hitrate.policy.state import BinCheckpoint, Proof, ProofRow, Running

ALARM = 7.0
_ODDS_A_BIN = 20
_ALTERNATIVES = (0.8, 0.6, 0.4, 0.2, 0.1)
_FARTHEST = 10**9

Reading = bool | str | Running
"""A hit, a miss, the job id of a decision whose outcome is still to come, or one that has no bin yet."""
BLOCKED = Proof(waiting_on="")
"""Stands for any proof that stopped in an earlier checkpoint, so that later ones need not change as it moves."""


class RowReading(NamedTuple):
    reading: Reading
    outcome_at: datetime | None = None
    """When its outcome came."""
    due_at: datetime | None = None
    """When a pending row becomes a miss."""
    overdue: bool = False


def read_row(row: ProofRow, now: datetime, outcome_due: timedelta) -> RowReading:
    """Says how a row counts in a proof at the time `now`.

    Anything but a clean hit counts against the bin, so that nothing is gained by keeping quiet about a miss.
    """
    outcome, settles_at = row.outcome, row.settles_at
    if row.settles_as is not None and settles_at is not None and settles_at <= now:
        outcome = row.settles_as
    if outcome != "pending":
        outcome_at = max(row.outcome_at, settles_at) if row.outcome_at and settles_at else row.outcome_at
        return RowReading(outcome == "hit" and not row.edited_not_upheld, outcome_at)
    if row.edited_not_upheld:
        return RowReading(False)
    due_at = max(row.made_at + outcome_due, settles_at or row.made_at)
    if settles_at is not None and row.settles_as in ("miss", "void"):
        due_at = settles_at
    return RowReading(False, overdue=True) if due_at <= now else RowReading(row.job_id, due_at=due_at)


class Prover:
    """The sequential test for one `max_error` and one number of bins."""

    def __init__(self, max_error: float, bins: int) -> None:
        self.max_error = max_error
        # Each bin has its share of a 5% chance that any of them is wrongly proven.
        self.threshold = _ODDS_A_BIN * bins
        self._goal = math.log(self.threshold)
        self._steps = [self._log_ratios(max_error * share) for share in _ALTERNATIVES]
        self._on_hit, self._on_miss = self._log_ratios(min(3 * max_error, (1 + max_error) / 2))

    def _log_ratios(self, error: float) -> tuple[float, float]:
        return math.log1p(-error) - math.log1p(-self.max_error), math.log(error / self.max_error)

    def log_e_value(self, hits: float, misses: float) -> float:
        logs = [hits * on_hit + misses * on_miss for on_hit, on_miss in self._steps]
        top = max(logs)
        return top + math.log(sum(math.exp(log - top) for log in logs) / len(logs))

    def proves(self, hits: float, misses: float) -> bool:
        return misses < self.max_error * (hits + misses) and self.log_e_value(hits, misses) >= self._goal

    def progress(self, proof: Proof) -> float:
        """Returns how far the proof has come towards its threshold, from 0 to 1."""
        return min(max(self.log_e_value(proof.hits, proof.misses) / self._goal, 0.0), 1.0)

    def advance(self, proof: Proof, readings: Iterable[Reading]) -> Proof:
        """Returns the proof after more rows of its bin, read in the order in which the server took them."""
        hits, misses, proven, cusum, lost, waiting_on = proof
        if waiting_on is not None:
            return BLOCKED
        for reading in readings:
            if isinstance(reading, Running):
                if not proven:
                    return Proof(hits, misses, False, 0.0, lost, reading.job_id)
            elif proven:
                cusum = max(0.0, cusum + (self._on_miss if reading is False else self._on_hit))
                if cusum >= ALARM:
                    hits, misses, proven, cusum, lost = 0, 0, False, 0.0, True
            elif isinstance(reading, str):
                return Proof(hits, misses, False, 0.0, lost, reading)
            elif reading:
                hits += 1
                proven = self.proves(hits, misses)
                lost = lost and not proven
            else:
                misses += 1
        return Proof(hits, misses, proven, cusum, lost)

    def advance_by_counts(self, proof: Proof, counts: BinCheckpoint) -> Proof | None:
        """Returns what `advance` would give for a checkpoint's rows, or `None` if that depends on their order."""
        if proof.waiting_on is not None:
            return BLOCKED
        if not (counts.hits or counts.misses or counts.pending):
            return proof
        if proof.proven:
            return None if proof.cusum or counts.misses else proof
        if counts.pending or self.proves(proof.hits + counts.hits, proof.misses):
            return None
        return proof._replace(hits=proof.hits + counts.hits, misses=proof.misses + counts.misses)


prover_for = lru_cache(maxsize=256)(Prover)


@lru_cache(maxsize=4096)
def outcomes_to_go(prover: Prover, hits: int, misses: int) -> int | None:
    """Returns how many more outcomes would prove the bin at its error rate so far, or `None` if none would."""
    error = misses / (hits + misses) if misses else 0.0

    def enough(more: int) -> bool:
        return prover.proves(hits + more * (1 - error), misses + more * error)

    return bisect_left(range(_FARTHEST), True, key=enough) if enough(_FARTHEST) else None
