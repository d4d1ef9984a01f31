"""Adds to the policy's view when each bin is likely to earn `auto`, or what would bring it."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timedelta

from hitrate.domain.spans import ENDLESS
from hitrate.policy.models import BinPolicy, SeriesPolicy
from hitrate.policy.queries.past_rows import live_rows_up_to
from hitrate.policy.stats.forecast import DAY, Pace, alternatives, forecast, lag_steps
from hitrate.policy.stats.router import Router
from hitrate.policy.updater.refit import read_sample
from hitrate.store.database import Transaction

MOST_SERIES = 20
"""How many series of one reply get an outlook, since each needs rows read. Those with the most outcomes do."""
_LATEST_ROWS = 2_000
_PRESENT = timedelta(days=28)
_LEAST_DECISIONS = 10


def add_outlooks(
    tx: Transaction,
    routers: Mapping[int, Router],
    views: Mapping[int, SeriesPolicy],
    bands: Mapping[int, Mapping[int, BinPolicy]],
    now: datetime,
) -> None:
    """Sets `forecast` and `alternatives`. `bands` has each series' shown bands by their place."""
    possible = [key for key, router in routers.items() if router.judge and router.rules.allow_auto and router.outcomes]
    for key in sorted(possible, key=lambda key: -routers[key].outcomes)[:MOST_SERIES]:
        router = routers[key]
        without_auto = {place: band for place, band in bands[key].items() if band.action != "auto"}
        on_the_way = {place: band for place, band in without_auto.items() if band.outcomes_to_go and band.counted}
        if on_the_way:
            _add_forecasts(tx, key, router, on_the_way, now)
        if _has_stuck_bin(router) and (sample := read_sample(tx, key)):
            views[key].alternatives = alternatives(router, sample)


def _has_stuck_bin(router: Router) -> bool:
    """Whether the highest bin in use, or one above the `auto` threshold, will never earn `auto` at its rate."""
    if (fit := router.fit) is None:
        return False
    used = {place: fit.curve.at(score) for place, score in enumerate(fit.typical_scores) if score is not None}
    return any(
        not router.is_proven(place) and (router.outcomes_to_go(place) is None or not router.could_automate(place))
        for place, chance in used.items()
        if place == max(used) or chance > router.rules.thresholds.auto
    )


def _add_forecasts(
    tx: Transaction, series_id: int, router: Router, bands: Mapping[int, BinPolicy], now: datetime
) -> None:
    latest = live_rows_up_to(tx, series_id, ENDLESS, _LATEST_ROWS)
    # A proof counts a question once.
    present = {digest or row.job_id: row for row, digest in latest if row.made_at > now - _PRESENT}.values()
    if len(present) < _LEAST_DECISIONS or not (days := (now - min(row.made_at for row in present)) / DAY):
        return
    answered_seq = max(router.bin(place).last_outcome_seq for place in bands)
    if answered_seq < latest[len(latest) // 2][0].seq:
        # In heavy traffic the latest decisions are all too young to show the lag.
        latest = live_rows_up_to(tx, series_id, answered_seq, _LATEST_ROWS)
    if not (lags := lag_steps((row for row, _ in latest), now, router.rules.outcome_due)):
        return
    counts = Counter(place for row in present for place in router.bands.holding(row.score, row.choice_key))
    for place, band in bands.items():
        if counts[place] and band.outcomes_to_go:
            to_calibrate = (router.rules.min_outcomes - router.outcomes) * counts[place] // len(present)
            pace = Pace(counts[place] / days, lags)
            band.forecast = forecast(router, place, max(band.outcomes_to_go, to_calibrate), pace, now)
