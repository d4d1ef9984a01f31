"""What the charts share: elements, axes, and the marks for each kind of evidence."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from hitrate.domain.bins import Bin, Table
from hitrate.reports.models.calibration import THIN_BELOW
from hitrate.reports.models.timeline import Period

MOST_OVERLAID = 4
"""charts.css has a colour for this many series."""
SIZE = (400, 380)
FIFTHS = [(i / 5, f"{i / 5:g}") for i in range(6)]
HALVES = [(0.0, "0"), (0.5, ".5"), (1.0, "1")]
Ticks = Sequence[tuple[float, str]]


def element(name: str, classes: str = "", /, *children: str, **attributes: str | float) -> Markup:
    """Write an SVG or HTML element, escaping every attribute, and every child that is not itself an element."""
    values = {"class": classes} if classes else {}
    for key, value in attributes.items():
        values[key.replace("_", "-")] = value if isinstance(value, str) else f"{round(value, 1):g}"
    written = Markup().join(Markup(' {}="{}"').format(key, value) for key, value in values.items())
    return Markup("<{0}{1}>{2}</{0}>").format(name, written, Markup().join(children))


def svg(classes: str, width: int, height: int, title: str, *children: str, role: str = "img") -> Markup:
    box = f"0 0 {width} {height}"
    return element("svg", f"chart {classes}", tip(title), *children, viewBox=box, role=role, aria_label=title)


def tip(text: str) -> Markup:
    return element("title", "", text)


def label(text: str, x: float, y: float, anchor: str = "middle", classes: str = "chart-tick") -> Markup:
    return element("text", classes, text, x=x, y=y, text_anchor=anchor)


def marker(x: float, y: float, radius: float, *, historical: bool) -> Markup:
    """Draw a point: a circle, or a diamond for historical outcomes."""
    if not historical:
        return element("circle", "chart-point", cx=x, cy=y, r=radius)
    reach = radius * 1.3
    corners = [(x, y - reach), (x + reach, y), (x, y + reach), (x - reach, y)]
    return element("polygon", "chart-point", points=_listed(corners))


def _listed(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


@dataclass(frozen=True, slots=True)
class Plot:
    """A rectangle whose x runs from 0 to 1, and whose y runs up from 0 to `y_max`."""

    left: float
    top: float
    width: float
    height: float
    y_max: float = 1

    def x(self, value: float) -> float:
        return self.left + value * self.width

    def y(self, value: float) -> float:
        return self.top + (1 - value / self.y_max) * self.height

    def line(self, classes: str, *points: tuple[float, float], name: str = "polyline") -> Markup:
        return element(name, classes, points=_listed((self.x(x), self.y(y)) for x, y in points))

    def area(self, classes: str, *points: tuple[float, float]) -> Markup:
        return self.line(classes, *points, name="polygon")

    def bar(self, classes: str, lo: float, hi: float, value: float, *children: str) -> Markup:
        # However small a count is beside the largest, it must differ from none.
        height = max(1.5, self.y(0) - self.y(value))
        width = max(0.6, (hi - lo) * self.width - 2)
        x = self.x((lo + hi) / 2) - width / 2
        return element("rect", classes, *children, x=x, y=self.y(0) - height, width=width, height=height, rx=1.5)

    def y_axis(self, ticks: Ticks) -> Markup:
        grid = [self.line("chart-grid" if y else "chart-axis", (0, y), (1, y)) for y, _ in ticks]
        return Markup().join([*grid, *(label(text, self.left - 7, self.y(y) + 3.5, "end") for y, text in ticks)])

    def x_axis(self, ticks: Ticks, name: str = "") -> Markup:
        labels = [label(text, self.x(x), self.y(0) + 15) for x, text in ticks]
        return Markup().join([*labels, name and label(name, self.x(0.5), self.y(0) + 32, classes="chart-name")])

    def heading(self, name: str, notes: str = "") -> Markup:
        y = self.top - 13
        return label(name, 4, y, "start", "chart-name") + (notes and label(notes, self.x(1), y, "end", "chart-note"))

    def empty(self, text: str) -> Markup:
        return label(text, self.x(0.5), self.top + self.height / 2 - 6, classes="chart-empty")


def evidence_notes(tables: Sequence[Table], exploratory: bool) -> list[str]:
    """List the words that a chart's heading adds for exploratory, sampled or historical evidence."""
    historical, n = sum(table.historical for table in tables), sum(table.n for table in tables)
    notes = ["exploratory"] * exploratory + ["sampled"] * any(table.sampled for table in tables)
    return [*notes, "historical" if historical == n else "partly historical"] if historical else notes


def series_classes(index: int, table: Table, exploratory: bool) -> str:
    return f"series-{index % MOST_OVERLAID}" + " exploratory" * exploratory + " historical" * bool(table.historical)


def thin_class(n: int) -> str:
    return " thin" if n < THIN_BELOW else ""


def summary(counted: Bin | Table | Period) -> str:
    """Say in words what was claimed, and how often the judge was right."""
    if counted.hit_rate is None:
        return "has no outcomes yet"
    claim = "" if counted.mean_confidence is None else f"claims {counted.mean_confidence:.2f}, "
    interval = f"{counted.ci_low:.2f} to {counted.ci_high:.2f}"
    return f"{claim}is right {counted.hit_rate:.2f} of the time ({interval}), {counted.hits:,} of {counted.n:,}"


def chart_key(*, historical: bool = False, exploratory: bool = False, scales: Collection[str] = ()) -> Markup:
    """Write an HTML list that explains the marks.

    With `scales`, it has only those of reliability diagrams on those scales.
    """
    whisker = element("line", "chart-interval", x1=12, x2=12, y1=1, y2=17)
    dot, line = marker(12, 9, 4, historical=historical), element("line", "chart-line", x1=0, x2=24, y1=9, y2=9)
    entries = [
        ("", whisker + dot, "Hit rate and its 95% interval"),
        ("thin", whisker + dot, f"Thin: under {THIN_BELOW} outcomes"),
    ]
    if not scales:
        entries.append(("", element("line", "chart-claim", x1=12, x2=12, y1=3, y2=15), "Claimed"))
    elif "separation" in scales:
        entries.append(("", element("line", "chart-claim", x1=4, x2=20, y1=9, y2=9), "Claimed"))
    if not scales or "confidence" in scales:
        entries.append(("", element("line", "chart-ideal", x1=3, x2=21, y1=17, y2=1), "Perfect calibration"))
    if historical:
        entries.append(("historical", dot, "Diamonds: historical (imported or replayed)"))
    if exploratory:
        entries.append(("exploratory", line, "Exploratory: bins cut after the outcomes"))
    items = [
        element("li", "", element("svg", f"series-0 {classes}", mark, viewBox="0 0 24 18", aria_hidden="true"), text)
        for classes, mark, text in entries
    ]
    return element("ul", "chart-key", *items)
