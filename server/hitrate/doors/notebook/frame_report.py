"""What `hitrate.report` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from hitrate.domain.bins import BinQuery
from hitrate.domain.phrases import counted
from hitrate.doors.notebook.keywords import naming_keywords
from hitrate.doors.publishing.columns import Rows, report_columns
from hitrate.doors.publishing.curves import Chart
from hitrate.doors.publishing.figure import FIGURE_FORMATS, draw_report, require_matplotlib, write_figure
from hitrate.doors.publishing.paths import check_ending, writing
from hitrate.doors.publishing.tables import TABLE_FORMATS, as_latex, as_markdown, write_table
from hitrate.doors.publishing.text import one_line, table_names
from hitrate.doors.web.standalone import report_fragment, report_page
from hitrate.files.import_models import BadRow
from hitrate.reports.models.calibration import Report, ReportTable

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow
    from matplotlib.axes import Axes


@dataclass(frozen=True, slots=True, repr=False)
class FrameReport:
    """A calibration report. Jupyter shows its charts.

    Where a method takes `rows`, there is a row for each of the `tables`, their `bins`, or the bins of their `classes`.
    """

    report: Report
    """All the figures, as `hitrate report --json` gives them."""
    query: BinQuery
    bad_rows: Sequence[BadRow] = ()
    """The rows that `skip_bad_rows` left out."""
    unscored: int = 0
    """How many rows were left out because they have no score."""

    @property
    def tables(self) -> list[ReportTable]:
        return self.report.tables

    @naming_keywords()
    def to_pandas(self, rows: Rows = "tables") -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(report_columns(self.report, rows))

    @naming_keywords()
    def to_polars(self, rows: Rows = "tables") -> "polars.DataFrame":
        import polars

        return polars.DataFrame(report_columns(self.report, rows))

    @naming_keywords()
    def to_arrow(self, rows: Rows = "tables") -> "pyarrow.Table":
        import pyarrow

        return pyarrow.table(report_columns(self.report, rows))

    @naming_keywords()
    def to_markdown(self, rows: Rows = "tables") -> str:
        return as_markdown(self.report, rows)

    @naming_keywords()
    def to_latex(self, rows: Rows = "tables") -> str:
        return as_latex(self.report, rows)

    @naming_keywords()
    def plot(self, ax: "Axes | None" = None, chart: Chart | None = None) -> "Axes":
        """Draw `reliability`, `classes` or `risk` on Matplotlib's axes, or on new ones, and return the axes."""
        require_matplotlib()
        if ax is None:
            from matplotlib import pyplot

            _, ax = pyplot.subplots()
        draw_report(self.report, ax, chart)
        return ax

    @naming_keywords()
    def save(self, path: str | PathLike[str], *, chart: Chart | None = None, rows: Rows = "tables") -> None:
        """Write a figure (.svg, .pdf, .png), the table (.md, .tex, .csv) or a page (.html), by the path's ending."""
        path = Path(path)
        check_ending(path, [*FIGURE_FORMATS, *TABLE_FORMATS, ".html"])
        with writing(path):
            if path.suffix.lower() in FIGURE_FORMATS:
                write_figure(self.report, path, chart)
            elif path.suffix.lower() in TABLE_FORMATS:
                write_table(self.report, path, rows)
            else:
                page = report_page(self.report, self.query, "a data frame", len(self.bad_rows))
                path.write_text(page, "utf-8", errors="replace")

    def __repr__(self) -> str:
        named = zip(table_names(self.tables), self.tables, strict=True)
        verdicts = [one_line(f"{name}: {table.verdict.text} {_warning(table)}").rstrip() for name, table in named]
        return "\n".join([*self._notices(), *(verdicts or ["No decisions."])])

    def _repr_html_(self) -> str:
        return report_fragment(self.report, self._notices())

    def _notices(self) -> list[str]:
        left_out = {"could not be read": len(self.bad_rows), "had no score": self.unscored}
        return [f"The report leaves out {counted(n, 'row')} that {why}." for why, n in left_out.items() if n]


def _warning(table: ReportTable) -> str:
    return (table.multiclass and table.multiclass.warning) or ""
