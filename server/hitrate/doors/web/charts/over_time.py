"""The claim and the hit rate, period by period."""

from itertools import pairwise

from markupsafe import Markup

from hitrate.domain.bins import Table
from hitrate.doors.web.charts.canvas import (
    FIFTHS,
    SIZE,
    Plot,
    element,
    evidence_notes,
    label,
    marker,
    series_classes,
    summary,
    svg,
    thin_class,
    tip,
)
from hitrate.reports.models.calibration import THIN_BELOW
from hitrate.reports.models.timeline import Timeline

_FORMATS = {"hour": "%d %b %H:00", "day": "%d %b", "week": "%d %b", "month": "%b %Y", "year": "%Y"}


def timeline_chart(timeline: Timeline, table: Table, *, exploratory: bool = False) -> Markup:
    """Draw each period's hit rate and claim, above a strip of counts."""
    periods, written = timeline.periods, _FORMATS[timeline.unit]
    plot = Plot(36, 28, 350, 252)
    strip = Plot(36, 308, 350, 32, max((period.n for period in periods), default=0) or 1)
    span = (periods[-1].start - periods[0].start) if len(periods) > 1 else None
    xs = [0.06 + 0.88 * ((period.start - periods[0].start) / span) if span else 0.5 for period in periods]
    reach = min([0.04, *((right - left) / 2 for left, right in pairwise(xs))])
    placed = list(zip(xs, periods, strict=True))
    trend = [(x, period.hit_rate) for x, period in placed if period.hit_rate is not None and period.n >= THIN_BELOW]
    marks = [plot.line("chart-line", *trend)]
    for x, period in placed:
        if period.hit_rate is None:
            continue
        parts = [tip(f"{period.start:{written}}: {summary(period)}, {period.pending:,} pending")]
        if (claim := period.mean_confidence) is not None:
            parts.append(plot.line("chart-claim", (x - reach * 0.6, claim), (x + reach * 0.6, claim)))
        parts.append(plot.line("chart-interval", (x, period.ci_low or 0), (x, period.ci_high or 0)))
        parts.append(marker(plot.x(x), plot.y(period.hit_rate), 3.5, historical=table.historical > 0))
        marks.append(element("g", f"chart-bin{thin_class(period.n)}", *parts))
        marks.append(
            strip.bar(f"chart-bar{thin_class(period.n)}", x - reach, x + reach, period.n, tip(f"{period.n:,}"))
        )
    middle = [pair for pair in placed if 0.35 < pair[0] < 0.65]
    named = [*placed[:1], *middle[len(middle) // 2 :][:1], *placed[-1:]]
    known = [period for period in periods if period.hit_rate is not None]
    return svg(
        "chart-timeline",
        *SIZE,
        f"Hit rate by {timeline.unit}: " + (f"the latest {summary(known[-1])}" if known else "no outcomes yet"),
        plot.heading("Hit rate and claim", " · ".join(evidence_notes([table], exploratory))),
        plot.y_axis(FIFTHS),
        strip.x_axis(
            list({x: f"{period.start:{written}}" for x, period in named}.items()), f"Decided, by {timeline.unit} (UTC)"
        ),
        strip.line("chart-axis", (0, 0), (1, 0)),
        label("n", strip.left - 7, strip.y(0) - 2, "end"),
        element("g", series_classes(0, table, exploratory), *marks) if known else plot.empty("No outcomes yet"),
    )
