"""The overview, and alerts."""

from fastapi import APIRouter, Response

from hitrate.alerts.models import AlertId, AlertQuery
from hitrate.alerts.service import count_alerts, dismiss_alert, list_alerts
from hitrate.cascades.models import CascadeQuery, CategoryJudges
from hitrate.cascades.read import read_cascades
from hitrate.decisions.search import list_names
from hitrate.domain.errors import Invalid
from hitrate.domain.fields import Request, parse
from hitrate.doors.web.responses import csv_of_view, page, see_other
from hitrate.doors.web.templating import parameters
from hitrate.doors.web.visits import Form, Visit, Visitor
from hitrate.reports.models.overview import TABLES_A_PAGE, OverviewQuery
from hitrate.reports.overview import overview
from hitrate.savings.models import Savings, SavingsQuery
from hitrate.savings.read import read_savings

router = APIRouter()

_ALERTS_SHOWN = 3
_TABLE_COLUMNS = (
    *("category", "judge", "version", "scale", "signal", "n", "hits", "pending", "unchecked", "abstained", "void"),
    *("excluded", "historical", "sampled", "hit_rate", "ci_low", "ci_high", "expected_hit_rate", "mean_confidence"),
    *("gap", "ece", "brier"),
)
_ROW_COLUMNS = ("auroc", "automated", "lost_auto", "overdue")


class Dismissal(Request):
    id: AlertId


@router.get("/")
def show_overview(visit: Visitor) -> Response:
    if (home := visit.sections[0].path) != "/":
        return see_other(home)
    query = visit.query(OverviewQuery)
    found, names = overview(visit.ledger, visit.caller, query), list_names(visit.ledger, visit.caller)
    if not names.categories and not found.unfinished.running + found.unfinished.failed:
        return page(visit, "empty", overview=found)
    wanted = AlertQuery(open=True, order="newest", category=query.category, judge=query.judge, limit=_ALERTS_SHOWN)
    end, reads = query.page * TABLES_A_PAGE, visit.caller.may("read")
    return page(
        visit,
        "overview",
        names=names,
        query=query,
        overview=found,
        savings=_savings(visit),
        cascades=_cascades(visit, query.judge),
        shown=found.tables[end - TABLES_A_PAGE : end],
        more=len(found.tables) > end,
        alerts=list_alerts(visit.ledger, visit.caller, wanted).alerts if reads else [],
        open_alerts=count_alerts(visit.ledger, visit.caller, wanted) if reads else None,
    )


def _cascades(visit: Visit, judge: str | None) -> list[CategoryJudges]:
    """Return the categories that have a cascade or a shadow, or only those in which `judge` is a member or a shadow."""
    found = read_cascades(visit.ledger, visit.caller, visit.query(CascadeQuery)).categories
    return [each for each in found if judge is None or any(judge in use.judges for use in each.uses)]


def _savings(visit: Visit) -> Savings | str:
    """Return the savings, or why they cannot be counted. The rest of the page does not need them."""
    try:
        return read_savings(visit.ledger, visit.caller, visit.query(SavingsQuery))
    except Invalid as error:
        return error.message


@router.get("/overview.csv")
def download_overview(visit: Visitor) -> Response:
    query = visit.query(OverviewQuery)
    rows = (
        [
            *(getattr(row.table, name) for name in _TABLE_COLUMNS),
            *(getattr(row, name) for name in _ROW_COLUMNS),
            *(row.trend and row.trend.change, row.table.verdict.kind, query.spec, query.exploratory),
        ]
        for row in overview(visit.ledger, visit.caller, query.model_copy(update={"every_row": True})).tables
    )
    filters = parameters(query, sort=None, reverse=None, diagrams=None, every_row=None, page=None)
    headings = [*_TABLE_COLUMNS, *_ROW_COLUMNS, "trend", "verdict", "spec", "exploratory"]
    return csv_of_view("overview", filters, headings, rows)


@router.get("/alerts")
def show_alerts(visit: Visitor) -> Response:
    query = visit.query(AlertQuery)
    found = list_alerts(visit.ledger, visit.caller, query.model_copy(update={"order": "newest"}))
    return page(visit, "alerts", query=query, alerts=found, total=count_alerts(visit.ledger, visit.caller, query))


@router.post("/alerts")
def dismiss(visit: Visitor, form: Form) -> Response:
    dismiss_alert(visit.ledger, visit.caller, parse(Dismissal, form).id)
    return see_other("/alerts")
