"""Suggestions for the rule `spot_check`, from how a series' latest outcomes have come."""

from collections.abc import Sequence
from datetime import datetime

from hitrate.policy.queries.proof_rows import Reported
from hitrate.policy.rules import Rules

HINT_ROWS = 2_000
_LEAST_ROWS = 20
_NEARLY_ALL = 0.9


def spot_check_hint(latest: Sequence[Reported], rules: Rules, now: datetime) -> str | None:
    """Returns a suggestion, if one fits. `latest` is newest first."""
    # A decision that is newer than the last one answered, and not yet due, may simply be waiting its turn.
    newest = next(
        (at for at, row in enumerate(latest) if row.answered or row.made_at + rules.outcome_due <= now), len(latest)
    )
    automated = [row.answered for row in latest[newest:] if row.automated]
    others = [row.answered for row in latest[newest:] if row.owed and not row.automated]
    if len(automated) < _LEAST_ROWS:
        return None
    counts = f"{sum(automated):,} of the latest {len(automated):,} automated decisions have an outcome"
    if rules.spot_check and sum(automated) >= _NEARLY_ALL * len(automated):
        return f"{counts}, unasked. If that will go on, set spot_check to 0, and nobody need check them."
    if not rules.spot_check and 2 * sum(automated) < len(automated) and sum(others) >= _NEARLY_ALL * len(others):
        return (
            f"Only {counts}, and the rest will count as misses. Set spot_check to 0.1, so that only a sample owes one."
        )
    return None
