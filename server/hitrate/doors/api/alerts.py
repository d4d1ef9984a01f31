"""Alerts, and what was done against what happened."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from hitrate.alerts import service
from hitrate.alerts.models import Alert, AlertId, AlertQuery, Alerts
from hitrate.doors.api.bodies import check_parameters
from hitrate.doors.gate import caller_of, ledger_of
from hitrate.reports import actions
from hitrate.reports.models.actions import ActionQuery, ConductReport

router = APIRouter(prefix="/v1", tags=["oversight"])


@router.get("/alerts")
def list_alerts(request: Request, query: Annotated[AlertQuery, Query()]) -> Alerts:
    """The project's alerts. Poll with `after` to miss none. Scope: `read`."""
    return service.list_alerts(ledger_of(request), caller_of(request), query)


@router.post("/alerts/{alert_id}/dismiss")
def dismiss_alert(request: Request, alert_id: AlertId) -> Alert:
    """Mark an alert as no longer open. Scope: `admin`."""
    check_parameters(request)
    return service.dismiss_alert(ledger_of(request), caller_of(request), alert_id)


@router.get("/actions")
def count_actions(request: Request, query: Annotated[ActionQuery, Query()]) -> ConductReport:
    """What was done against what happened, and the escape ratio of `auto`. Scope: `read`."""
    return actions.action_report(ledger_of(request), caller_of(request), query)
