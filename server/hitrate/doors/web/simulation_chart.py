"""A simulation's learning curve."""

from collections.abc import Sequence

from markupsafe import Markup

from hitrate.doors.web.charts.canvas import FIFTHS, Plot, element, marker, svg, tip
from hitrate.simulation.curve import Stretch


def learning_chart(curve: Sequence[Stretch]) -> Markup:
    """Draw the shares that were right, automated, and wrong among the automated, as series 0, 1 and 2."""
    plot, total = Plot(36, 28, 600, 220), curve[-1].last
    lines = {
        "right": [(part, part.hit_rate) for part in curve],
        "automated": [(part, part.share_automated) for part in curve],
        "wrong among the automated": [(part, part.error) for part in curve if part.error is not None],
    }
    groups = []
    for index, (name, values) in enumerate(lines.items()):
        points = [((part.first + part.last) / 2 / total, value) for part, value in values]
        dots = [
            element(
                "g",
                "chart-bin",
                tip(f"{part.first:,} to {part.last:,}: {y:.1%} {name}"),
                marker(plot.x(x), plot.y(y), 3.5, historical=False),
            )
            for (part, _), (x, y) in zip(values, points, strict=True)
        ]
        groups.append(element("g", f"series-{index}", plot.line("chart-line", *points), *dots))
    return svg(
        "chart-learning",
        660,
        290,
        f"Learning curve: at the end {curve[-1].hit_rate:.1%} right, and {curve[-1].share_automated:.1%} automated",
        plot.heading("Share of the decisions"),
        plot.y_axis(FIFTHS),
        plot.x_axis([(0, "0"), *((part.last / total, f"{part.last:,}") for part in curve)], "Decisions so far"),
        *groups,
    )
