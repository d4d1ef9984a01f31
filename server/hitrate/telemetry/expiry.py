"""Forgetting content whose span never came, as when it failed or was sampled out."""

from hitrate.ledger.context import Ledger
from hitrate.telemetry.models import CONTENT_WAITS
from hitrate.telemetry.queries.held import delete_old_content

_ROWS = 1_000


def expire_held_content(ledger: Ledger) -> None:
    """Delete the tasks and answers that have waited an hour for their spans."""
    before = ledger.clock() - CONTENT_WAITS
    while ledger.store.write(lambda tx: delete_old_content(tx, before, _ROWS)) == _ROWS:
        pass
