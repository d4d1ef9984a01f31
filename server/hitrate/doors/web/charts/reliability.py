"""What was claimed against what happened."""

from collections.abc import Sequence

from markupsafe import Markup

from hitrate.domain.bins import Table
from hitrate.doors.web.charts.canvas import (
    FIFTHS,
    HALVES,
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

_ROOM_FOR_A_COUNT = 24


def reliability_diagram(
    *tables: Table, names: Sequence[str] = (), links: Sequence[str] = (), exploratory: bool = False, small: bool = False
) -> Markup:
    """Draw each bin's hit rate with its interval, above a strip of counts.

    Tables are overlaid in the colours `series-0` onward, and must share a scale. `names` are for tooltips.
    `links` has an address for each bin of the first table.
    """
    on_confidence = tables[0].scale == "confidence"
    most = max(bin.n for table in tables for bin in table.bins) or 1
    notes = evidence_notes(tables, exploratory)
    if small:
        size, plot, strip = (180, 176), Plot(22, 8, 150, 126), Plot(22, 142, 150, 14, most)
        parts = [plot.y_axis(HALVES), strip.x_axis(HALVES)]
    else:
        size, plot, strip = SIZE, Plot(36, 28, 350, 252), Plot(36, 308, 350, 32, most)
        parts = [
            plot.heading("Hit rate", " · ".join(notes)),
            plot.y_axis(FIFTHS),
            strip.x_axis(FIFTHS, tables[0].scale.capitalize()),
            label("n", strip.left - 7, strip.y(0) - 2, "end"),
        ]
    parts.append(strip.line("chart-axis", (0, 0), (1, 0)))
    if on_confidence:
        parts.append(plot.line("chart-ideal", (0, 0), (1, 1)))
    for index, table in enumerate(tables):
        name = f"{names[index]}: " if index < len(names) else ""
        counts = _counts(strip, table, index, len(tables), labelled=not small and len(tables) == 1)
        rates = _rates(plot, table, name, 2.8 if small else 4, shaded=len(tables) == 1)
        parts.append(element("g", series_classes(index, table, exploratory), *counts, *rates))
    parts += _links(plot, strip, tables[0], links)
    if not any(table.n for table in tables):
        parts.append(plot.empty("No outcomes yet"))
    summaries = [
        f"{name} {summary(table)}".strip() for name, table in zip([*names, *[""] * len(tables)], tables, strict=False)
    ]
    title = f"Reliability diagram{''.join(f', {note}' for note in notes)}: {'; '.join(summaries)}"
    classes = "chart-reliability" + " chart-small" * small + " chart-overlaid" * (len(tables) > 1)
    return svg(classes, *size, title, *parts, role="group" if links else "img")


def claim_bar(table: Table, *, exploratory: bool = False) -> Markup:
    """Draw the hit rate, its interval and the claim on a line from 0 to 1, small enough for a row of a list."""
    plot = Plot(7, 0, 186, 20)
    parts = [plot.line("chart-track", (0, 0.5), (1, 0.5))]
    if table.hit_rate is not None:
        if (claim := table.mean_confidence) is not None:
            parts.append(plot.line("chart-gap-line", (claim, 0.5), (table.hit_rate, 0.5)))
            parts.append(plot.line("chart-claim", (claim, 0.15), (claim, 0.85)))
        parts.append(plot.line("chart-interval", (table.ci_low or 0, 0.5), (table.ci_high or 0, 0.5)))
        parts.append(marker(plot.x(table.hit_rate), plot.y(0.5), 3.5, historical=table.historical > 0))
    return svg(
        f"chart-claim-bar {series_classes(0, table, exploratory)}{thin_class(table.n)}",
        200,
        20,
        summary(table),
        *parts,
    )


def _rates(plot: Plot, table: Table, name: str, radius: float, *, shaded: bool) -> list[Markup]:
    on_confidence = table.scale == "confidence"
    trend: list[tuple[float, float]] = []
    marks = []
    for bin in table.bins:
        if bin.hit_rate is None:
            continue
        claim = bin.mean_confidence
        x = claim if on_confidence and claim is not None else (bin.lo + bin.hi) / 2
        parts = [tip(f"{name}{table.scale} {bin.lo:g}–{bin.hi:g} {summary(bin)}")]
        if not on_confidence and claim is not None:
            # A separation is no probability, so the diagonal would mislead. Each bin shows its own claim.
            reach = (bin.hi - bin.lo) * 0.3
            parts.append(plot.line("chart-claim", (x - reach, claim), (x + reach, claim)))
        parts.append(plot.line("chart-interval", (x, bin.ci_low or 0), (x, bin.ci_high or 0)))
        parts.append(marker(plot.x(x), plot.y(bin.hit_rate), radius, historical=table.historical > 0))
        marks.append(element("g", f"chart-bin{thin_class(bin.n)}", *parts))
        if bin.n >= THIN_BELOW:
            trend.append((x, bin.hit_rate))
    if len(trend) > 1:
        marks.insert(0, plot.line("chart-line", *trend))
        if shaded and on_confidence:
            marks.insert(0, plot.area("chart-band", *trend, *((x, x) for x, _ in (trend[-1], trend[0]))))
    return marks


def _links(plot: Plot, strip: Plot, table: Table, links: Sequence[str]) -> list[Markup]:
    columns = []
    for bin, href in zip(table.bins, links, strict=False):
        if bin.n + bin.pending + bin.unchecked:
            box = {"x": plot.x(bin.lo), "y": plot.top, "width": plot.x(bin.hi) - plot.x(bin.lo)}
            text = f"{table.scale} {bin.lo:g}–{bin.hi:g} {summary(bin)}"
            column = element("rect", "chart-column", tip(text), **box, height=strip.y(0) - plot.top, rx=3)
            columns.append(element("a", "", column, href=href, aria_label=text))
    return columns


def _counts(strip: Plot, table: Table, index: int, table_count: int, *, labelled: bool) -> list[Markup]:
    parts = []
    for bin in table.bins:
        if bin.n:
            width = (bin.hi - bin.lo) / table_count
            lo = bin.lo + index * width
            unchecked = f", {bin.unchecked:,} unchecked" if bin.unchecked else ""
            counted = tip(f"{bin.n:,} with an outcome, {bin.pending:,} pending{unchecked}")
            parts.append(strip.bar(f"chart-bar{thin_class(bin.n)}", lo, lo + width, bin.n, counted))
            if labelled and width * strip.width >= _ROOM_FOR_A_COUNT:
                parts.append(label(_short(bin.n), strip.x(lo + width / 2), strip.y(bin.n) - 5, classes="chart-count"))
    return parts


def _short(count: int) -> str:
    if count >= 999_500:
        return f"{count / 1e6:.3g}M"
    return f"{count / 1e3:.3g}k" if count >= 10_000 else f"{count:,}"
