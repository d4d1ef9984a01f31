"""The marks that writes leave for the policy, and which of them could cost a bin its proof."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from hitrate.domain.rows import Decision
from hitrate.domain.spans import Span

SHORTEST_DUE = timedelta(seconds=1)
"""The least that a policy's `outcome_due` can be."""
READ_WITHIN = timedelta(seconds=5)
"""A proof gives no `auto` once something that could count against it has gone unread for this long."""


class Risk(NamedTuple):
    """Unread changes that could count against a series' proofs."""

    score: float
    """The highest score among them. The bins above it are safe."""
    since: datetime
    misses: int


class Mark(NamedTuple):
    """A note, left by a write, that the policy must update a series."""

    id: int
    series_id: int
    span: Span | None
    """The decisions to read again. `None` only has the series looked at."""
    risk: Risk | None


def risk_of(row: Decision, now: datetime) -> Risk | None:
    """Returns the risk in a decision that has just changed, or `None` if it cannot count against a proof."""
    if not row.provable or row.score is None:
        return None
    if row.edited or row.outcome in ("miss", "void"):
        return Risk(score=row.score, since=now, misses=1)
    if row.outcome == "hit":
        return None
    replaces_an_outcome = row.entries > (row.settles_as is not None)
    may_be_overdue = row.owed and row.received_at - row.decided_at >= SHORTEST_DUE
    if replaces_an_outcome or may_be_overdue or row.settles_as in ("miss", "void"):
        return Risk(score=row.score, since=now, misses=0)
    return None


def combined(risks: Iterable[Risk | None]) -> Risk | None:
    """Merges risks into one, with the highest score, the earliest time and all the misses."""
    if not (found := [risk for risk in risks if risk]):
        return None
    scores, times, misses = zip(*found, strict=True)
    return Risk(score=max(scores), since=min(times), misses=sum(misses))
