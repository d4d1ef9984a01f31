"""A category's promise about users' text: whether it is stored, and for how long."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from hitrate.domain.rows import Decision

EVERY_PROJECT = ""


@dataclass(frozen=True, slots=True)
class TextRule:
    store_text: bool = True
    retain_text_days: float | None = None

    def stricter(self, other: "TextRule") -> "TextRule":
        """Return the rule that keeps both promises."""
        days = [rule.retain_text_days for rule in (self, other) if rule.retain_text_days is not None]
        return TextRule(self.store_text and other.store_text, min(days, default=None))

    def expired_before(self, now: datetime) -> datetime | None:
        """Return the time before which a decision's text has expired, or `None` if it never does."""
        return None if self.retain_text_days is None else now - timedelta(days=self.retain_text_days)

    def allows(self, decided_at: datetime, received_at: datetime, now: datetime) -> bool:
        """Tell whether a decision's text may be written. Age goes by the earlier time, so none can put it off."""
        cutoff = self.expired_before(now)
        return self.store_text and (cutoff is None or min(decided_at, received_at) >= cutoff)

    def __str__(self) -> str:
        days = [] if self.retain_text_days is None else [f"retain_text_days = {self.retain_text_days:g}"]
        return ", ".join([f"store_text = {str(self.store_text).lower()}", *days])


NO_RULE = TextRule()


def may_store_text(rules: Mapping[str, TextRule], row: Decision, now: datetime) -> bool:
    """Tell whether the rules, by category, let a decision's text be written. A placeholder has no category yet."""
    rule = rules.get(row.category)
    return rule is None or row.status == "awaited" or rule.allows(row.decided_at, row.received_at, now)
