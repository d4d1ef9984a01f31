"""What a figure shows, apart from how it is drawn."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from hitrate.domain.errors import Invalid, OptionHint
from hitrate.doors.publishing.text import table_names
from hitrate.reports.models.calibration import ReportTable
from hitrate.reports.models.multiclass import ClassCurve

Chart = Literal["reliability", "classes", "risk"]


class Point(NamedTuple):
    x: float
    y: float
    low: float
    high: float
    n: int
    bin: tuple[float, float] | None = None
    """The range of x that the point counts, if it counts one."""


class AxisNames(NamedTuple):
    x: str
    y: str
    diagonal: bool
    """Whether x is a probability of y, so that perfect calibration is the diagonal."""


class Curve(NamedTuple):
    name: str
    axes: AxisNames
    points: list[Point]
    ece: float | None = None


RISK_AXES = AxisNames("Coverage", "Error among those covered", False)
_CLASS_AXES = AxisNames("Predicted probability", "Observed frequency", True)


def curves_of(tables: Sequence[ReportTable], chart: Chart | None) -> list[Curve]:
    """Return a chart's curves. The default is the positive class's where there are two labels, else `reliability`."""
    if chart is not None and chart not in get_args(Chart):
        raise Invalid(OptionHint("chart"), f" takes one of {', '.join(get_args(Chart))}.")
    named = [
        (table, name) for table, name in zip(tables, table_names(tables), strict=True) if table.hit_rate is not None
    ]
    if not named:
        raise Invalid("There is nothing to draw, since no decision has an outcome.")
    if chart == "risk":
        return [_risk(table, name) for table, name in named]
    if chart == "reliability" or (chart is None and not all(_has_two_labels(table) for table, _ in named)):
        return [_reliability(table, name) for table, name in named]
    drawn = []
    for table, name in named:
        if table.multiclass is None:
            raise Invalid(
                OptionHint("chart", "classes"), f" needs a probability for each class, and {name!r} has none."
            )
        if table.multiclass.unknown:
            raise Invalid(table.multiclass.unknown_notice())
        if not table.multiclass.classes:
            raise Invalid(
                "The tables have too many classes between them for curves. Split less with ", OptionHint("by"), "."
            )
        drawn += [(name, curve) for curve in table.multiclass.drawn_classes()]
    if len(named) == 1:
        return [_of_class(curve, f"Class {curve.label}") for _, curve in drawn]
    one_class = len({curve.label for _, curve in drawn}) == 1
    return [_of_class(curve, name if one_class else f"{name}, class {curve.label}") for name, curve in drawn]


def _has_two_labels(table: ReportTable) -> bool:
    classes = table.multiclass
    return (
        classes is not None
        and classes.positive is not None
        and classes.classes_by == "label"
        and (classes.n == table.n or table.sampled)
    )


def _reliability(table: ReportTable, name: str) -> Curve:
    bins = [bin for bin in table.bins if bin.hit_rate is not None]
    claimed = all(bin.mean_confidence is not None for bin in bins)
    on_score = table.scale == "confidence" or not claimed
    points = []
    for bin in bins:
        x = (bin.mean_confidence or 0) if claimed else (bin.lo + bin.hi) / 2
        counted = (bin.lo, bin.hi) if on_score else None
        points.append(Point(x, bin.hit_rate or 0, bin.ci_low or 0, bin.ci_high or 0, bin.n, counted))
    x_name = table.scale.capitalize() if on_score else "Confidence, binned by separation"
    return Curve(name, AxisNames(x_name, "Hit rate", claimed), sorted(points, key=lambda point: point.x), table.ece)


def _of_class(curve: ClassCurve, name: str) -> Curve:
    points = [Point(b.mean_probability, b.frequency, b.ci_low, b.ci_high, b.n, (b.lo, b.hi)) for b in curve.bins]
    return Curve(name, _CLASS_AXES, points, curve.ece)


def _risk(table: ReportTable, name: str) -> Curve:
    points = [Point(p.coverage, p.error, p.error_ci_low, p.error_ci_high, p.n) for p in table.risk_coverage]
    return Curve(name, RISK_AXES, points)
