"""The likely date of a proof, and what would automate a bin that will never earn one."""

import math
from datetime import UTC, datetime, timedelta
from statistics import median

import pytest

from tests.support.streams import Stream
from tests.support.traffic import every

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])
DAY = timedelta(days=1)


@pytest.mark.slow
@sqlite_only
@pytest.mark.parametrize(
    ("lag", "rate", "per_day", "sample", "categories"),
    [
        (lambda chance: min(chance.expovariate(1 / 3), 13), 1, 10, 1, 5),
        (lambda _: 2, 0.99, 12, 1, 21),
        (lambda _: 4, 1, 20, 0.5, 5),
    ],
    ids=["spread lags", "some misses", "sampled"],
)
def test_the_likely_date_is_about_when_a_ledger_gives_auto(traffic, clock, lag, rate, per_day, sample, categories):
    def fields(chance):
        return {"category": str(chance.randrange(categories)), "confidence": 0.92}, chance.random() < rate

    traffic.put(sample=sample)
    stream = Stream(traffic, clock, lag, fields)
    for _ in range(9):
        stream.step(per_day * categories, days=1)
    asked_at = clock()
    forecasts = [traffic.bin(category=str(category)).forecast for category in range(categories)]
    likely = median((found.likely_at - asked_at) / DAY if found else math.inf for found in forecasts)
    while traffic.turns().count("auto_earned") <= categories // 2 and clock() < asked_at + 60 * DAY:
        stream.step(per_day * categories, days=1)
    assert likely == pytest.approx((clock() - asked_at) / DAY, abs=3)


def test_a_forecast_gives_its_traffic_and_lag_and_ends_with_the_proof(traffic, clock):
    stream = Stream(traffic, clock, lambda _: 2, lambda _: ({}, True))
    stream.step(10, days=1)
    assert traffic.bin().forecast is None
    for _ in range(4):
        stream.step(10, days=1)
    found = traffic.bin().forecast
    assert (found.decisions_per_day, found.share_owed, found.lag_days) == (10, 1, 2)
    assert (found.likely_at - clock()) / DAY == pytest.approx((118 - 50) / 10 + 2)
    stream.step(100, days=2)
    [series] = traffic.policy().series
    assert (series.bins[9].proven, series.bins[9].forecast, series.alternatives) == (True, None, [])


def test_a_bin_that_will_never_get_there_is_shown_what_would_and_that_comes_true(traffic):
    traffic.put(spot_check=0.1)
    traffic.settle(every(14, 1_400), confidence=0.93)
    traffic.settle(every(4, 600), confidence=0.75)
    [series] = traffic.policy().series
    assert series.bins[9].forecast is None
    assert [
        (row.max_error, row.auto_threshold, row.share_automated, row.error_rate) for row in series.alternatives
    ] == [
        (0.05, 0.85, 0, None),
        (0.1, 0.85, pytest.approx(0.7 * 0.9), pytest.approx(1 / 14)),
        (0.3, 0.7, pytest.approx(0.9), pytest.approx(250 / 2_000)),
    ]
    traffic.put(max_error=0.3, thresholds={"auto": 0.7})
    traffic.settle(every(4, 1_400), confidence=0.75)
    assert [traffic.bin(index).action for index in (7, 9)] == ["auto", "auto"]


@sqlite_only
def test_the_command_prints_the_table_and_the_date(traffic, cli, clock):
    clock.now = datetime.now(UTC) - 4 * DAY
    traffic.settle(every(14, 1_400), category="stuck")
    traffic.settle([True] * 60, category="rising")
    out = cli("policy").out
    assert "What each max_error would automate" in out
    assert "likely proven on" in out
    assert "at 15.0 decisions a day" in out
