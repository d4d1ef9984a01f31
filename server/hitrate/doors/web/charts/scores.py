"""Where the scores lie, and what a threshold on them would do."""

import math
from collections.abc import Sequence

from markupsafe import Markup

from hitrate.doors.web.charts.canvas import (
    FIFTHS,
    SIZE,
    Plot,
    Ticks,
    element,
    evidence_notes,
    marker,
    series_classes,
    svg,
    thin_class,
    tip,
)
from hitrate.reports.models.calibration import THIN_BELOW, CoveragePoint, ReportTable

_MOST_MARKED = 25


def score_histogram(table: ReportTable, *, exploratory: bool = False) -> Markup:
    """Draw the share of all decisions, pending ones too, in each range of the score."""
    shape = table.shape
    counts = shape.histogram if shape else []
    plot, ticks = _share_plot(max(counts) / sum(counts) if counts else 1)
    bars = []
    for index, count in enumerate(counts):
        lo, hi, share = index / len(counts), (index + 1) / len(counts), count / sum(counts)
        if count:
            counted = tip(f"{table.scale} {lo:g}–{hi:g}: {count:,} ({share:.1%})")
            bars.append(plot.bar(f"chart-bar{thin_class(sum(counts))}", lo, hi, share, counted))
    summary = f"{shape.n:,} from {shape.min:.2f} to {shape.max:.2f}, median {shape.median:.2f}" if shape else "none"
    return svg(
        "chart-histogram",
        *SIZE,
        f"Histogram of scores: {summary}",
        plot.heading("Share of decisions", " · ".join(evidence_notes([table], exploratory))),
        plot.y_axis(ticks),
        plot.x_axis(FIFTHS, table.scale.capitalize()),
        element("g", series_classes(0, table, exploratory), *bars) if bars else plot.empty("No decisions yet"),
    )


def risk_coverage_chart(
    *tables: ReportTable, names: Sequence[str] = (), exploratory: bool = False, tried: CoveragePoint | None = None
) -> Markup:
    """Draw the error among the decisions at or above each threshold, against their share. Tables are overlaid."""
    points = [point for table in tables for point in table.risk_coverage]
    # The wide intervals of the first few decisions would flatten the rest, so they run off the top.
    plot, ticks = _share_plot(max((p.error_ci_high if p.n >= THIN_BELOW else p.error for p in points), default=1))
    curves = [
        element(
            "g",
            series_classes(index, table, exploratory),
            *_curve(plot, table, f"{names[index]}: " if index < len(names) else ""),
        )
        for index, table in enumerate(tables)
    ]
    if tried is not None:
        x, y = tried.coverage, min(tried.error, plot.y_max)
        ring = element("circle", "chart-tried", cx=plot.x(x), cy=plot.y(y), r=6)
        curves += [plot.line("chart-level", (0, y), (x, y), (x, 0)), ring]
    ends = [f"{table.risk_coverage[-1].error:.1%} with all automated" for table in tables if table.risk_coverage]
    return svg(
        "chart-risk" + " chart-overlaid" * (len(tables) > 1),
        *SIZE,
        f"Error against the share automated: {'; '.join(ends) or 'no outcomes yet'}",
        plot.heading("Error among those automated", " · ".join(evidence_notes(tables, exploratory))),
        plot.y_axis(ticks),
        plot.x_axis([(x, f"{x:.0%}") for x, _ in FIFTHS], "Share automated, highest scores first"),
        *(curves if points else [plot.empty("No outcomes yet")]),
    )


def _curve(plot: Plot, table: ReportTable, name: str) -> list[Markup]:
    points = table.risk_coverage
    solid = [point for point in points if point.n >= THIN_BELOW]
    thin = points[: len(points) - len(solid) + 1]
    band = [(p.coverage, p.error_ci_low) for p in solid]
    band += [(p.coverage, min(plot.y_max, p.error_ci_high)) for p in reversed(solid)]
    return [
        plot.area("chart-band", *band),
        plot.line("chart-line thin", *((p.coverage, p.error) for p in thin)),
        plot.line("chart-line", *((p.coverage, p.error) for p in solid)),
        *(_mark(plot, table, point, name) for point in points),
    ]


def _mark(plot: Plot, table: ReportTable, point: CoveragePoint, name: str) -> Markup:
    x, low, high = point.coverage, point.error_ci_low, point.error_ci_high
    error = f"error {point.error:.1%} ({low:.1%} to {high:.1%})"
    text = f"{name}at {point.threshold:.4g} and above, {x:.0%} automated, {error}"
    dot = marker(plot.x(x), plot.y(point.error), 3.5, historical=table.historical > 0)
    if len(table.risk_coverage) > _MOST_MARKED:
        return element("g", f"chart-bin chart-on-hover{thin_class(point.n)}", tip(text), dot)
    interval = plot.line("chart-interval", (x, low), (x, min(plot.y_max, high)))
    return element("g", f"chart-bin{thin_class(point.n)}", tip(text), interval, dot)


def _share_plot(largest: float) -> tuple[Plot, Ticks]:
    step = next((step for step in (0.002, 0.005, 0.01, 0.02, 0.05, 0.1) if largest <= 6 * step), 0.2)
    steps = max(1, math.ceil(round(largest / step, 9)))
    return Plot(42, 28, 340, 312, step * steps), [(i * step, f"{i * step * 100:g}%") for i in range(steps + 1)]
