"""When a simulation's cases come, and which of them are decided together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from hitrate.simulation.models import Cases

PER_DAY = 500
LARGEST_BATCH = 250
_SMALLEST_BATCH = 10
_SHARE_OF_PAST = 0.02
_LONGEST_BATCH = timedelta(days=1)


@dataclass(slots=True)
class SimulatedClock:
    now: datetime

    def __call__(self) -> datetime:
        return self.now


def times_of(found: Cases, per_day: int, end: datetime) -> list[datetime]:
    """Return the rows' own times if they are in that order, or else even ones that finish at `end`."""
    if found.order == "time":
        return [case.decided_at for case in found.cases if case.decided_at is not None]
    return [end - timedelta(days=left / per_day) for left in reversed(range(len(found.cases)))]


def batches_of(times: Sequence[datetime], size: int | None) -> Iterator[slice]:
    """Cut the cases into batches, each of which is decided before any of its answers is revealed.

    Without `size`, a batch is a small share of all before it, so that its answers would have changed little.
    None spans more than a day, so that no proof lapses between two batches that would not between two rows.
    """
    start = 0
    while start < len(times):
        most = size or min(max(_SMALLEST_BATCH, int(start * _SHARE_OF_PAST)), LARGEST_BATCH)
        end = start + sum(time - times[start] <= _LONGEST_BATCH for time in times[start : start + most])
        yield slice(start, end)
        start = end
