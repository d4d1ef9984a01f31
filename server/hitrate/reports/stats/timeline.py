"""Hit rates over time."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from hitrate.domain.weights import weighted_rate
from hitrate.reports.models.timeline import HourCount, Period, Timeline, Unit

# Each unit, the longest span in days that it is used for, and the start of the period that holds an hour.
_UNITS: list[tuple[Unit, float, Callable[[datetime], datetime]]] = [
    ("hour", 2, lambda hour: hour),
    ("day", 35, lambda hour: hour.replace(hour=0)),
    ("week", 280, lambda hour: hour.replace(hour=0) - timedelta(hour.weekday())),
    ("month", 1_500, lambda hour: hour.replace(day=1, hour=0)),
    ("year", float("inf"), lambda hour: hour.replace(month=1, day=1, hour=0)),
]


def timeline_of(hours: Sequence[HourCount]) -> Timeline:
    """Group hourly counts into periods, in the shortest unit that leaves few enough to read."""
    starts = sorted(hour.start for hour in hours)
    days = (starts[-1] - starts[0]) / timedelta(days=1) if starts else 0
    unit, _, start_of = next(candidate for candidate in _UNITS if days < candidate[1])
    periods: dict[datetime, list[HourCount]] = defaultdict(list)
    for hour in hours:
        periods[start_of(hour.start)].append(hour)
    return Timeline(unit=unit, periods=[_period(start, periods[start]) for start in sorted(periods)])


def _period(start: datetime, hours: Sequence[HourCount]) -> Period:
    rate = weighted_rate((hour.weight, hour.n, hour.hits) for hour in hours)
    claimed = sum(hour.weight * hour.claimed for hour in hours)
    return Period(
        start=start,
        n=sum(hour.n for hour in hours),
        hits=sum(hour.hits for hour in hours),
        pending=sum(hour.pending for hour in hours),
        unchecked=sum(hour.unchecked for hour in hours),
        hit_rate=rate.value,
        ci_low=rate.low,
        ci_high=rate.high,
        mean_confidence=sum(hour.weight * hour.confidence for hour in hours) / claimed if claimed else None,
    )
