"""The overview, and alerts."""

from fastapi import APIRouter, Response

from hitrate.alerts.models import AlertId, AlertQuery
from hitrate.alerts.service import dismiss_alert, list_alerts
from hitrate.decisions.search import list_names
from hitrate.domain.fields import Request, parse
from hitrate.doors.web.responses import csv_file, page, see_other
from hitrate.doors.web.visits import Form, Visitor
from hitrate.files.safe_csv import csv_text
from hitrate.reports.models.overview import TABLES_A_PAGE, OverviewQuery, Workload
from hitrate.reports.overview import overview

router = APIRouter()

_OPEN_ALERTS_READ = 100
_COLUMNS = (
    *("category", "judge", "scale", "signal", "n", "hits", "void", "excluded", "historical"),
    *("hit_rate", "ci_low", "ci_high", "mean_confidence", "gap", "ece", "brier"),
    *("version", "unchecked", "sampled"),
)


class Dismissal(Request):
    id: AlertId


@router.get("/")
def show_overview(visit: Visitor) -> Response:
    if (home := visit.sections[0].path) != "/":
        return see_other(home)
    query = visit.query(OverviewQuery)
    found, names = overview(visit.ledger, visit.caller, query), list_names(visit.ledger, visit.caller)
    wanted = AlertQuery(open=True, order="newest", category=query.category, judge=query.judge, limit=_OPEN_ALERTS_READ)
    end = query.page * TABLES_A_PAGE
    return page(
        visit,
        "overview" if names.categories else "empty",
        names=names,
        query=query,
        overview=found,
        shown=found.tables[end - TABLES_A_PAGE : end],
        more=len(found.tables) > end,
        alerts=list_alerts(visit.ledger, visit.caller, wanted) if visit.caller.may("read") else None,
    )


@router.get("/overview.csv")
def download_overview(visit: Visitor) -> Response:
    query = visit.query(OverviewQuery)
    rows = (
        [
            *(getattr(card.table, name) for name in _COLUMNS),
            *(getattr(card, name) for name in Workload.model_fields),
            *(card.table.verdict.kind, query.spec, query.exploratory),
        ]
        for card in overview(visit.ledger, visit.caller, query).tables
    )
    return csv_file("overview", csv_text([*_COLUMNS, *Workload.model_fields, "verdict", "spec", "exploratory"], rows))


@router.get("/alerts")
def show_alerts(visit: Visitor) -> Response:
    query = visit.query(AlertQuery)
    newest_first = query.model_copy(update={"order": "newest"})
    return page(visit, "alerts", query=query, alerts=list_alerts(visit.ledger, visit.caller, newest_first))


@router.post("/alerts")
def dismiss(visit: Visitor, form: Form) -> Response:
    dismiss_alert(visit.ledger, visit.caller, parse(Dismissal, form).id)
    return see_other("/alerts")
