"""A report as one HTML page that loads nothing and runs nothing."""

import base64
import hashlib
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

from hitrate.domain.bins import BinQuery
from hitrate.doors.web import charts
from hitrate.doors.web.templating import static_text, templates
from hitrate.reports.models.calibration import Report, ReportTable, names_within_category


@dataclass(frozen=True, slots=True)
class Group:
    """The tables of one category, which are shown side by side."""

    name: str
    tables: list[ReportTable]
    names: list[str]

    @property
    def by_judge(self) -> bool:
        return self.names == [table.judge for table in self.tables]

    @property
    def overlaid(self) -> bool:
        return len(self.tables) <= charts.MOST_OVERLAID and len({table.scale for table in self.tables}) == 1


def report_page(report: Report, query: BinQuery, source: str, rejected: int = 0) -> str:
    """Render a report as HTML. `source` names its file or project, and `rejected` counts the file's bad rows."""
    css = "".join(map(static_text, ("charts.css", "base.css", "standalone.css")))
    return (
        templates()
        .get_template("standalone.html")
        .render(
            report=report,
            source=source,
            rejected=rejected,
            filters=query.model_dump(mode="json", include={"category", "judge", "since", "until"}, exclude_none=True),
            groups=[
                _group(category, list(tables)) for category, tables in groupby(report.tables, lambda t: t.category)
            ],
            css=Markup(css),
            css_digest=base64.b64encode(hashlib.sha256(css.encode()).digest()).decode(),
        )
    )


def _group(category: str | None, tables: list[ReportTable]) -> Group:
    return Group(category or "All categories", tables, names_within_category(tables))
