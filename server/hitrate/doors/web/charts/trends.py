"""How a judge has changed: a line small enough for a row, and its learning curve."""

from collections.abc import Sequence

from markupsafe import Markup

from hitrate.domain.intervals import wilson_interval
from hitrate.doors.web.charts.canvas import FIFTHS, SIZE, Plot, element, marker, svg, thin_class, tip
from hitrate.learning.curve import CurvePoint
from hitrate.reports.models.overview import TREND_PERIODS, Trend

# A narrower range would make noise look like a change.
_LEAST_RANGE = 0.2
# With fewer effective outcomes, the interval can span more than half the axis.
_LEAST_FOR_POINT = 10


def trend_line(trend: Trend) -> Markup:
    """Draw the hit rate of each period, on a range of its own."""
    low, high = min(trend.hit_rates.values()), max(trend.hit_rates.values())
    reach, middle = max(high - low, _LEAST_RANGE), (low + high) / 2
    points = [(period / (TREND_PERIODS - 1), 0.5 + (rate - middle) / reach) for period, rate in trend.hit_rates.items()]
    title = f"Hit rate over time: {', '.join(f'{rate:.2f}' for rate in trend.hit_rates.values())}"
    return svg("chart-trend chart-small series-0", 64, 22, title, Plot(2, 2, 60, 18).line("chart-line", *points))


def learning_chart(curve: Sequence[CurvePoint]) -> Markup:
    """Draw the hit rate and the share that got `auto` in each run of decisions."""
    plot, total = Plot(36, 28, 350, 312), curve[-1].through
    rates = [
        (point.through / total, point.hit_rate)
        for point in curve
        if point.hit_rate is not None and point.effective_n >= _LEAST_FOR_POINT
    ]
    shares = [(point.through / total, point.automated / point.decisions) for point in curve]
    hit_marks = [_hit_rate_mark(plot, point, point.through / total) for point in curve]
    auto_marks = [
        _run_mark(point, point.decisions, f"got auto {y:.1%}", marker(plot.x(x), plot.y(y), 3.5, historical=False))
        for point, (x, y) in zip(curve, shares, strict=True)
    ]
    return svg(
        "chart-learning",
        *SIZE,
        f"Learning curve: the hit rate and the share that got auto, over {total:,} decisions",
        plot.heading("Share of each run"),
        plot.y_axis(FIFTHS),
        plot.x_axis([(x, f"{round(x * total):,}") for x in (0, 0.5, 1)], "Live decisions so far"),
        element("g", "series-0", plot.line("chart-line", *rates), *hit_marks),
        element("g", "series-1", plot.line("chart-line", *shares), *auto_marks),
    )


def _hit_rate_mark(plot: Plot, point: CurvePoint, x: float) -> Markup:
    """Draw a run's 95% interval, and its hit rate if enough outcomes stand behind it."""
    rate, n = point.hit_rate, point.effective_n
    low, high = wilson_interval((rate or 0) * n, n)
    if rate is None or low is None or high is None:
        return Markup()
    whisker, interval = plot.line("chart-interval", (x, low), (x, high)), f"{low:.0%} to {high:.0%}"
    if n < _LEAST_FOR_POINT:
        return _run_mark(point, n, f"is right {interval} of the time: too few outcomes to tell", whisker)
    dot = marker(plot.x(x), plot.y(rate), 3.5, historical=False)
    return _run_mark(point, n, f"is right {rate:.1%} ({interval})", whisker, dot)


def _run_mark(point: CurvePoint, n: float, words: str, *shapes: Markup) -> Markup:
    title = tip(f"The {point.decisions:,} decisions up to {point.through:,}: {words}")
    return element("g", f"chart-bin{thin_class(round(n))}", title, *shapes)
