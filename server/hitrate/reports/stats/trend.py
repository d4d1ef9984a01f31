"""Whether a hit rate has risen or fallen."""

from collections.abc import Collection, Sequence

from hitrate.domain.weights import Rate, weighted_rate
from hitrate.reports.models.overview import PeriodCount, Trend


def trend_of(counts: Sequence[PeriodCount]) -> Trend | None:
    """Compare the later periods with the earlier ones. `None` unless two have outcomes."""

    def rate_in(periods: Collection[int]) -> Rate:
        return weighted_rate((count.weight, count.n, count.hits) for count in counts if count.period in periods)

    periods = sorted({count.period for count in counts})
    rates = {period: rate for period in periods if (rate := rate_in([period]).value) is not None}
    if len(rates) < 2:
        return None
    known, half = list(rates), len(rates) // 2
    earlier, later = rate_in(known[:half]), rate_in(known[half:])
    apart = max(earlier.low or 0, later.low or 0) > min(earlier.high or 0, later.high or 0)
    return Trend(hit_rates=rates, change=(later.value or 0) - (earlier.value or 0), clear=apart)
