"""How often free-text answers hedge or abstain, and how often each kind is right."""

from hitrate.domain.fields import Reply
from hitrate.domain.rows import Stance


class StanceRates(Reply):
    stance: Stance
    answers: int
    share: float
    """Of the table's free-text answers."""
    n: int
    """Those with an outcome. For abstentions, those that were reported as right or wrong."""
    hits: int
    hit_rate: float | None
    ci_low: float | None
    ci_high: float | None
