"""What the policy makes of a score."""

from markupsafe import Markup

from hitrate.domain.bins import Table
from hitrate.doors.web.charts.canvas import FIFTHS, SIZE, Plot, element, label, marker, svg, thin_class, tip
from hitrate.policy.models import SeriesPolicy, curve_points


def fitted_curve(table: Table, policy: SeriesPolicy) -> Markup:
    """Draw the calibrator over the bins' hit rates, with the level that `auto` needs."""
    plot, needed = Plot(36, 28, 350, 312), 1 - policy.max_error
    parts = [plot.heading("Chance of being right"), plot.y_axis(FIFTHS), plot.x_axis(FIFTHS, table.scale.capitalize())]
    if policy.calibrator is None:
        return svg("chart-fitted", *SIZE, "No fitted curve yet", *parts, plot.empty("Too few outcomes to fit"))
    curve = policy.calibrator.curve
    if table.scale == "confidence":
        parts.append(plot.line("chart-ideal", (0, 0), (1, 1)))
    parts.append(plot.line("chart-level", (0, needed), (1, needed)))
    parts.append(label(f"auto needs {needed:.6g}", plot.x(0.01), plot.y(needed) + 14, "start", "chart-level-name"))
    marks = [plot.line("chart-line", *curve_points(curve))]
    for bin in table.bins:
        if bin.hit_rate is not None:
            claim = bin.mean_confidence if table.scale == "confidence" else None
            x = (bin.lo + bin.hi) / 2 if claim is None else claim
            dot = marker(plot.x(x), plot.y(bin.hit_rate), 3, historical=table.historical > 0)
            marks.append(element("g", f"chart-bin{thin_class(bin.n)}", tip(f"{bin.hits:,} of {bin.n:,}"), dot))
    title = f"Fitted curve, {curve.kind}: from {curve.at(0):.2f} at a score of 0 to {curve.at(1):.2f} at 1"
    return svg("chart-fitted", *SIZE, title, *parts, element("g", "series-0", *marks))
