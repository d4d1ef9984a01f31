"""A report's curves on Matplotlib's axes, and as a file. Matplotlib is imported only to draw."""

import math
import textwrap
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hitrate.domain.errors import Invalid, OptionHint
from hitrate.doors.publishing.curves import RISK_AXES, Chart, Curve, curves_of
from hitrate.doors.publishing.text import one_line
from hitrate.reports.models.calibration import THIN_BELOW, Report

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

# With no date in it, the same report gives the same file.
FIGURE_FORMATS: dict[str, dict[str, None]] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}, ".png": {}}
MOST_CURVES = 60
_MOST_OVERLAID = 4
_PANELS_ACROSS = 4
_COLUMN_INCHES, _PANEL_INCHES, _LINE_INCHES = 3.3, 1.75, 0.13
_NAME_CHARACTERS = 60
# Okabe and Ito's colours, which colour-blind readers can tell apart. The markers serve in black and white.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^Dv"
_AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
_PAPER_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 7,
    # Publishers refuse the Type 3 fonts that are the default.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "hitrate",
}


def require_matplotlib() -> None:
    """Raise `Invalid`, naming the extra, unless Matplotlib is installed."""
    if find_spec("matplotlib") is None:
        raise Invalid(
            "A figure needs Matplotlib. Install hitrate with the figures extra: pip install 'hitrate[figures]'."
        )


def draw_report(report: Report, ax: "Axes", chart: Chart | None = None) -> None:
    """Draw all of a chart's curves on one pair of axes, in the caller's own style."""
    curves = _curves(report, chart)
    if len({curve.axes for curve in curves}) > 1:
        raise Invalid("The tables are on different scales, so they cannot share axes. Report on one scale at a time.")
    _legend(ax, _draw(ax, curves, report.exploratory), curves)
    ax.set(xlabel=curves[0].axes.x, ylabel=curves[0].axes.y)


def write_figure(report: Report, path: Path, chart: Chart | None = None) -> None:
    """Write a chart in the format that the path's ending names, which is one of `FIGURE_FORMATS`."""
    require_matplotlib()
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    curves = _curves(report, chart)
    with rc_context(_PAPER_STYLE):
        figure = Figure((_COLUMN_INCHES, _COLUMN_INCHES), layout="constrained")
        if len(curves) <= _MOST_OVERLAID and len({curve.axes for curve in curves}) == 1:
            draw_report(report, figure.add_subplot(), chart)
        else:
            _draw_panels(figure, curves, report.exploratory)
        figure.savefig(path, dpi=300, metadata=FIGURE_FORMATS[path.suffix.lower()])


def _curves(report: Report, chart: Chart | None) -> list[Curve]:
    curves = curves_of(report.tables, chart)
    if len(curves) > MOST_CURVES:
        too_many = f"The figure would have {len(curves):,} curves, past the limit of {MOST_CURVES}. Split less with "
        raise Invalid(too_many, OptionHint("by"), ", or report on fewer decisions.")
    return curves


def _draw_panels(figure: "Figure", curves: Sequence[Curve], exploratory: bool) -> None:
    down = math.ceil(len(curves) / _PANELS_ACROSS)
    across = math.ceil(len(curves) / down)
    titles = [textwrap.wrap(_name(c), 22) + ([] if c.ece is None else [f"ECE {c.ece:.3f}"]) for c in curves]
    title_lines = sum(max(map(len, titles[start : start + across])) for start in range(0, len(titles), across))
    figure.set_size_inches(across * _PANEL_INCHES, down * (_PANEL_INCHES - 0.1) + title_lines * _LINE_INCHES + 0.2)
    for index, (curve, title) in enumerate(zip(curves, titles, strict=True)):
        ax = figure.add_subplot(down, across, index + 1)
        _draw(ax, [curve], exploratory)
        ax.set_title("\n".join(title), **_AS_TEXT)
        if index + across >= len(curves) or curve.axes != curves[index + across].axes:
            ax.set_xlabel(textwrap.fill(curve.axes.x, 22))
        if index % across == 0:
            ax.set_ylabel(curve.axes.y)
    top = max(ax.get_ylim()[1] for ax in figure.axes)
    for ax in figure.axes:
        ax.set_ylim(0, top)


def _draw(ax: "Axes", curves: Sequence[Curve], exploratory: bool) -> list["Line2D"]:
    """Draw the curves, and return a line that stands for each."""
    if curves[0].axes.diagonal:
        ax.plot([0, 1], [0, 1], color="0.55", linestyle="--", linewidth=0.7, zorder=1)
    if len(curves) == 1:
        _draw_shares(ax, curves[0])
    if exploratory:
        ax.text(0.98, 0.02, "exploratory", transform=ax.transAxes, ha="right", style="italic")
    risk = curves[0].axes == RISK_AXES
    styles = zip(curves, cycle(_COLOURS), cycle(_MARKERS))
    lines = [(_draw_band if risk else _draw_points)(ax, curve, colour, marker) for curve, colour, marker in styles]
    # The wide intervals of the first few decisions would flatten the rest, so they run off the top.
    highest = max(point.high if point.n >= THIN_BELOW else point.y for curve in curves for point in curve.points)
    ax.set(xlim=(0, 1), ylim=(0, min(1, max(0.01, 1.1 * highest)) if risk else 1))
    ax.set_box_aspect(1)
    return lines


def _draw_shares(ax: "Axes", curve: Curve) -> None:
    """Draw each bin's share of the decisions as a pale bar, on the same scale from 0 to 1."""
    total = sum(point.n for point in curve.points)
    for point in curve.points:
        if point.bin:
            lo, hi = point.bin
            ax.bar(lo, point.n / total, hi - lo, align="edge", color="0.88", edgecolor="white", zorder=0)


def _draw_points(ax: "Axes", curve: Curve, colour: str, marker: str) -> "Line2D":
    """Draw each bin with its interval. A thin bin is hollow, and the line passes it by."""
    style: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 3.5, "linewidth": 1.1, "clip_on": False}
    solid = [point for point in curve.points if point.n >= THIN_BELOW]
    thin = [point for point in curve.points if point.n < THIN_BELOW]
    for points, alpha in ((solid, 1), (thin, 0.4)):
        ax.vlines([p.x for p in points], [p.low for p in points], [p.high for p in points], colour, lw=0.7, alpha=alpha)
    if thin:
        ax.plot([p.x for p in thin], [p.y for p in thin], linestyle="", markerfacecolor="white", mew=0.7, **style)
    # The layout would make room for an empty line that is not clipped.
    style["clip_on"] = not solid
    return ax.plot([p.x for p in solid], [p.y for p in solid], **style)[0]


def _draw_band(ax: "Axes", curve: Curve, colour: str, marker: str) -> "Line2D":
    xs, ys, lows, highs, *_ = zip(*curve.points, strict=True)
    ax.fill_between(xs, lows, highs, color=colour, alpha=0.15, linewidth=0)
    every = max(1, len(xs) // 10)
    return ax.plot(xs, ys, color=colour, linewidth=1.1, marker=marker, markersize=3, markevery=every)[0]


def _legend(ax: "Axes", lines: Sequence["Line2D"], curves: Sequence[Curve]) -> None:
    # The names are set afterwards, since Matplotlib leaves out one that begins with an underscore.
    legend = ax.legend(lines, [" "] * len(lines), loc="best", frameon=False)
    for text, curve in zip(legend.get_texts(), curves, strict=True):
        name = _name(curve) + ("" if curve.ece is None else f" (ECE\xa0{curve.ece:.3f})")
        text.set(text=textwrap.fill(name, 40), **_AS_TEXT)


def _name(curve: Curve) -> str:
    name = one_line(curve.name)
    return name if len(name) <= _NAME_CHARACTERS else f"{name[: _NAME_CHARACTERS - 21]}…{name[-20:]}"
