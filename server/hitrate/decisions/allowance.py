"""The limit on how often a token may have a judge work for it."""

from datetime import datetime

from hitrate.access.queries.tokens import count_call
from hitrate.domain.access import Caller
from hitrate.domain.errors import RateLimited
from hitrate.ledger.context import Ledger
from hitrate.store.database import Transaction


def charge(ledger: Ledger, tx: Transaction, caller: Caller, now: datetime) -> None:
    """Count a new decision against the token's limit for this minute, and raise if it is past it."""
    minute, second = divmod(int(now.timestamp()), 60)
    allowed = ledger.settings.decide_per_minute
    if count_call(tx, caller.project, caller.name, minute) > allowed:
        raise RateLimited(
            f"This token is past its limit of {allowed} new decisions a minute (HITRATE_DECIDE_PER_MINUTE).",
            60 - second,
        )
