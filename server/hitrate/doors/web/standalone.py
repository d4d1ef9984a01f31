"""A report as HTML that loads nothing and runs nothing."""

import base64
import hashlib
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

from hitrate.domain.bins import BinQuery
from hitrate.doors.web import charts
from hitrate.doors.web.simulation_chart import learning_chart
from hitrate.doors.web.templating import static_text, templates
from hitrate.reports.models.calibration import Report, ReportTable, names_within_category
from hitrate.simulation.models import Simulation
from hitrate.simulation.summary import describe_findings, describe_setting

# A notebook's file keeps every output, and each table adds about 100 kB.
_MOST_IN_A_NOTEBOOK = 24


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
    filters = {"category", "judge", "version", "since", "until"}
    return (
        templates()
        .get_template("standalone.html")
        .render(
            report=report,
            source=source,
            rejected=rejected,
            filters=query.model_dump(mode="json", include=filters, exclude_none=True),
            groups=_groups(report),
            anchor="group",
            **_style(),
        )
    )


def simulation_page(result: Simulation, source: str) -> str:
    """Render a simulation as HTML. `source` names its file."""
    words = {"setting": describe_setting(result), "findings": list(describe_findings(result))}
    template = templates().get_template("simulation.html")
    return template.render(result=result, source=source, chart=learning_chart(result.curve), **words, **_style())


def report_fragment(report: Report, notices: Sequence[str]) -> str:
    """Render a report as one element for a notebook's page, whose own style it leaves alone."""
    shown = report.model_copy(update={"tables": report.tables[:_MOST_IN_A_NOTEBOOK]})
    if len(report.tables) > _MOST_IN_A_NOTEBOOK:
        notices = [
            *notices,
            f"These are {len(shown.tables)} of {len(report.tables):,} tables. to_pandas() has them all.",
        ]
    # The rules are nested in the element's, where & is the element.
    css = re.sub(r"^(:root|body) ", "& ", _css(), flags=re.MULTILINE) + static_text("notebook.css")
    template = templates().get_template("notebook.html")
    anchor = f"hitrate-{secrets.token_hex(4)}"
    return template.render(report=shown, notices=notices, groups=_groups(shown), anchor=anchor, css=Markup(css))


def _style() -> dict[str, str]:
    css = _css()
    return {"css": Markup(css), "css_digest": base64.b64encode(hashlib.sha256(css.encode()).digest()).decode()}


def _css() -> str:
    return "".join(map(static_text, ("charts.css", "base.css", "standalone.css")))


def _groups(report: Report) -> list[Group]:
    return [_group(category, list(tables)) for category, tables in groupby(report.tables, lambda t: t.category)]


def _group(category: str | None, tables: list[ReportTable]) -> Group:
    return Group(category or "All categories", tables, names_within_category(tables))
