import numpy as np
import pytest

from benchmarks.drift import SHIFTS, STEADY, decisions_to_alarm, score_histogram
from hitrate.watchers.stats.drift import Stream, find_gap


@pytest.mark.parametrize("name", STEADY)
def test_steady_traffic_rarely_alarms(name):
    random = np.random.default_rng(1)
    assert sum(decisions_to_alarm(STEADY[name], STEADY[name], random) is not None for _ in range(40)) <= 1


@pytest.mark.parametrize("name", SHIFTS)
def test_a_shift_is_caught(name):
    random = np.random.default_rng(2)
    delays = [decisions_to_alarm(*SHIFTS[name], random) for _ in range(30)]
    assert None not in delays
    assert np.median(delays) <= 1000


def test_a_busy_stream_is_not_tested_by_day_against_night():
    stream, shifts = Stream(seen=10**7), 0
    for hour in range(24 * 14):
        counts = {"chat": 900, "batch": 100} if hour % 24 < 12 else {"chat": 100, "batch": 900}
        look = stream.feed(counts, hour * 3600, ordered=False)
        shifts += bool(look and look.shifted)
    assert (shifts, bool(stream.baseline)) == (0, True)


def test_two_humps_have_a_gap_and_other_shapes_have_none():
    random = np.random.default_rng(3)
    for _ in range(50):
        two = np.concatenate([random.normal(0.6, 0.04, 80), random.normal(0.92, 0.03, 120)])
        assert 0.65 <= find_gap(score_histogram(two)) <= 0.85
        tenths = random.choice([0.5, 0.6, 0.7, 0.8, 0.9, 1], 400, p=[0.15, 0.1, 0.15, 0.25, 0.2, 0.15])
        for scores in (random.random(400), random.beta(8, 2, 400), random.beta(5, 0.3, 400), tenths):
            assert find_gap(score_histogram(scores)) is None


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"confidence": 0.62}, "mean went from about 0.93 to 0.62"),
        ({"options": ["a", "b", "c"]}, "share with 3 options went from 0% to 100%"),
        ({"category": "refunds"}, 'share of "refunds" went from 0% to 100%'),
    ],
)
def test_each_kind_of_shift_raises_one_alert(books, change, words):
    books.record(400)
    assert books.alerts() == []
    books.record(600, **change)
    [alert] = books.alerts()
    assert (alert.kind, words in alert.text) == ("drift", True), alert.text


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_category_that_looks_like_two_is_told_once(books, clock):
    for _ in range(2):
        books.record(600, confidence=lambda place: 0.55 if place % 2 else 0.95)
        [alert] = books.alerts()
        assert "split the category" in alert.text
        clock.advance(days=2)


@pytest.mark.parametrize("database", ["sqlite"])
def test_imports_and_the_distant_past_are_not_drift(books, cli, tmp_path, clock):
    books.record(200)
    books.record(200, confidence=0.5)
    clock.advance(days=8)
    assert books.alerts() == []
    books.record(400, confidence=0.5)
    (tmp_path / "old.csv").write_text("confidence,category,judge\n" + "0.2,default,old\n" * 400)
    assert cli("import", "old.csv").status == 0
    # The command runs on the real clock, by which the earlier decisions are overdue.
    assert [alert for alert in books.alerts() if alert.kind != "outcomes_overdue"] == []
