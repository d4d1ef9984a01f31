"""How a judge has changed: a line small enough for a row, and its learning curve."""

from collections.abc import Sequence

from markupsafe import Markup

from hitrate.doors.web.charts.canvas import FIFTHS, SIZE, Plot, element, marker, svg, thin_class, tip
from hitrate.learning.curve import CurvePoint
from hitrate.reports.models.overview import TREND_PERIODS, Trend

# A narrower range would make noise look like a change.
_LEAST_RANGE = 0.2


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
    series: dict[str, list[tuple[CurvePoint, float | None, int]]] = {
        "is right": [(point, point.hit_rate, point.outcomes) for point in curve],
        "got auto": [(point, point.automated / point.decisions, point.decisions) for point in curve],
    }
    drawn = []
    for index, (name, values) in enumerate(series.items()):
        known = [(point, point.through / total, y, n) for point, y, n in values if y is not None]
        marks = [
            element(
                "g",
                f"chart-bin{thin_class(n)}",
                tip(f"The {point.decisions:,} decisions up to {point.through:,}: {name} {y:.1%}"),
                marker(plot.x(x), plot.y(y), 3.5, historical=False),
            )
            for point, x, y, n in known
        ]
        line = plot.line("chart-line", *((x, y) for _, x, y, _ in known))
        drawn.append(element("g", f"series-{index}", line, *marks))
    return svg(
        "chart-learning",
        *SIZE,
        f"Learning curve: the hit rate and the share that got auto, over {total:,} decisions",
        plot.heading("Share of each run"),
        plot.y_axis(FIFTHS),
        plot.x_axis([(x, f"{round(x * total):,}") for x in (0, 0.5, 1)], "Live decisions so far"),
        *drawn,
    )
