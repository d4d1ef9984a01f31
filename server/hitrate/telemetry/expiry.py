"""Forgetting content whose span never came, as when it failed or was sampled out."""

from datetime import timedelta

from hitrate.ledger.context import Ledger
from hitrate.telemetry.queries.held import delete_old_content

_HELD_FOR = timedelta(hours=1)
_ROWS = 1_000


def expire_held_content(ledger: Ledger) -> None:
    """Delete the tasks and answers that have waited an hour for their spans."""
    before = ledger.clock() - _HELD_FOR
    while ledger.store.write(lambda tx: delete_old_content(tx, before, _ROWS)) == _ROWS:
        pass
