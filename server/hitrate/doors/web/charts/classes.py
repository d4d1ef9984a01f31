"""The probability given to one class against how often it was the answer."""

from markupsafe import Markup

from hitrate.doors.web.charts.canvas import FIFTHS, HALVES, SIZE, Plot, element, marker, svg, thin_class, tip
from hitrate.reports.models.calibration import THIN_BELOW
from hitrate.reports.models.multiclass import ClassCurve


def class_curve(
    curve: ClassCurve, *, historical: bool = False, exploratory: bool = False, small: bool = False
) -> Markup:
    """Draw each bin's frequency with its interval, from 0 to 1, above a strip of counts."""
    most = max(bin.n for bin in curve.bins)
    if small:
        size, plot, strip = (180, 176), Plot(22, 8, 150, 126), Plot(22, 142, 150, 14, most)
        parts = [plot.y_axis(HALVES), strip.x_axis(HALVES)]
    else:
        size, plot, strip = SIZE, Plot(36, 28, 350, 252), Plot(36, 308, 350, 32, most)
        parts = [plot.heading("Observed frequency"), plot.y_axis(FIFTHS), strip.x_axis(FIFTHS, "Predicted probability")]
    parts += [strip.line("chart-axis", (0, 0), (1, 0)), plot.line("chart-ideal", (0, 0), (1, 1))]
    marks = [plot.line("chart-line", *((b.mean_probability, b.frequency) for b in curve.bins if b.n >= THIN_BELOW))]
    for bin in curve.bins:
        x = bin.mean_probability
        text = f"given {x:.2f}, the answer in {bin.frequency:.2f} ({bin.ci_low:.2f} to {bin.ci_high:.2f}) of {bin.n:,}"
        interval = plot.line("chart-interval", (x, bin.ci_low), (x, bin.ci_high))
        dot = marker(plot.x(x), plot.y(bin.frequency), 2.8 if small else 4, historical=historical)
        marks.append(element("g", f"chart-bin{thin_class(bin.n)}", tip(text), interval, dot))
        marks.append(strip.bar(f"chart-bar{thin_class(bin.n)}", bin.lo, bin.hi, bin.n, tip(f"{bin.n:,}")))
    series = element("g", "series-0" + " exploratory" * exploratory, *marks)
    title = f"Calibration of the class {curve.label}: ECE {curve.ece:.3f} over {curve.n:,}"
    return svg("chart-class" + " chart-small" * small, *size, title, *parts, series)
