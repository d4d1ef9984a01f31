"""Reading and dismissing alerts."""

from hitrate.alerts.models import Alert, AlertQuery, Alerts
from hitrate.alerts.queries import alerts
from hitrate.domain.access import Caller
from hitrate.domain.errors import NotFound
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current


def list_alerts(ledger: Ledger, caller: Caller, query: AlertQuery) -> Alerts:
    caller.require("read")
    with read_current(ledger, caller.project, "rows") as tx:
        found = alerts.list_alerts(tx, caller.project, query, ledger.clock(), query.limit + 1)
    return Alerts(alerts=found[: query.limit], more=len(found) > query.limit)


def count_alerts(ledger: Ledger, caller: Caller, query: AlertQuery) -> int:
    """Count the alerts that match the query, whatever its limit."""
    caller.require("read")
    with ledger.store.reading() as tx:
        return alerts.count_alerts(tx, caller.project, query, ledger.clock())


def dismiss_alert(ledger: Ledger, caller: Caller, alert_id: int) -> Alert:
    """Close an alert by hand. It stays in the list."""
    caller.require("admin")
    alert = ledger.store.write(lambda tx: alerts.dismiss_alert(tx, caller.project, alert_id, ledger.clock()))
    if alert is None:
        raise NotFound(f"No alert {alert_id} in this project. `hitrate alert list` shows their ids.")
    return alert
