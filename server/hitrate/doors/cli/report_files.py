"""The flags that write a report to files: a page, a figure and a table."""

import inspect
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import Invalid
from hitrate.doors.cli.options import Command, with_flags
from hitrate.doors.cli.output import note
from hitrate.doors.publishing.columns import Rows
from hitrate.doors.publishing.curves import Chart
from hitrate.doors.publishing.figure import FIGURE_FORMATS, require_matplotlib, write_figure
from hitrate.doors.publishing.paths import check_ending, writing
from hitrate.doors.publishing.tables import TABLE_FORMATS, write_table
from hitrate.reports.models.calibration import Report


@dataclass(frozen=True, slots=True)
class ReportFiles:
    html: Path | None
    figure: Path | None
    chart: Chart | None
    table: Path | None
    rows: Rows

    def check_apart_from(self, read: Path) -> None:
        """Raise `Invalid` if writing would overwrite the file that is being read."""
        for flag, path in (("--html", self.html), ("--figure", self.figure), ("--table", self.table)):
            if path and path.exists() and read.exists() and path.samefile(read):
                raise Invalid(f"{flag} names the file that is being read, and would overwrite it. Choose another path.")

    def write(self, report: Report, query: BinQuery, source: str, rejected: int) -> None:
        """Write each file that was asked for. `source` names what was read, and `rejected` counts its bad rows."""
        if self.html:
            # Imported here so that other commands don't load the templates.
            from hitrate.doors.web.standalone import report_page

            with writing(self.html):
                self.html.write_text(report_page(report, query, source, rejected), "utf-8", errors="replace")
            note(f"Wrote {self.html}.")
        if self.table:
            with writing(self.table):
                write_table(report, self.table, self.rows)
            note(f"Wrote {self.table}.")
        if self.figure:
            with writing(self.figure):
                write_figure(report, self.figure, self.chart)
            note(f"Wrote {self.figure}.")


def _flag(text: str, metavar: str | None = None) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Writing files")


def _report_files(
    *,
    html: Annotated[Path | None, _flag("Write one self-contained page with charts.", "PATH")] = None,
    figure: Annotated[Path | None, _flag("Write a figure for a paper: .svg, .pdf or .png.", "PATH")] = None,
    chart: Annotated[Chart | None, _flag("What --figure draws. By default, classes if there are two.")] = None,
    table: Annotated[Path | None, _flag("Write the table: .md, .tex or .csv.", "PATH")] = None,
    rows: Annotated[Rows | None, _flag("What --table has a row for. By default, tables.")] = None,
) -> ReportFiles:
    if chart and not figure:
        raise Invalid("--chart needs --figure, as in: --figure risk.pdf --chart risk.")
    if rows and not table:
        raise Invalid("--rows needs --table, as in: --table bins.csv --rows bins.")
    if figure:
        check_ending(figure, FIGURE_FORMATS)
        require_matplotlib()
    if table:
        check_ending(table, TABLE_FORMATS)
    return ReportFiles(html, figure, chart, table, rows or "tables")


def with_report_files(command: Command) -> Command:
    """Give a command the flags for writing files, and pass them to it as `files`."""
    return with_flags(command, "files", list(inspect.signature(_report_files).parameters.values()), _report_files)
