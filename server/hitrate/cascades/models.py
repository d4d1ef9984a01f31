"""The report on cascades and shadows."""

from hitrate.domain.fields import Reply, Time
from hitrate.domain.filters import CategoryFilter


class CascadeQuery(CategoryFilter):
    since: Time | None = None
    """Only decisions made at or after this time."""
    until: Time | None = None
    """Only decisions made before this time."""


class Usage(Reply):
    calls: int
    """Requests to a model. The learned judge makes none."""
    tokens: int
    """Input and output together, as far as the providers reported them."""


class JudgeUse(Usage):
    reference: str
    """As hitrate.toml refers to it."""
    name: str
    """What its rows are filed under, before the fingerprint."""
    judges: list[str]
    """The full names of those rows, by which its tables and proofs are found."""
    asked: int
    failed: int
    need_best: int
    """Its answers that owe an outcome and have none, since they differ from one that got only `correct`."""


class MemberUse(JudgeUse):
    answered: int
    """The questions on which its answer was the one that the caller got."""


class ShadowUse(JudgeUse):
    agreed: int
    """The questions on which it made the same choice as the answer that the caller got."""
    waiting: int
    """The questions that it has yet to answer, whatever their time."""


class Cascade(Reply):
    decisions: int
    members: list[MemberUse]
    spent: Usage
    """By all the members."""
    last_alone: Usage | None
    """An estimate for the last member if it were asked everything, at its mean. `null` until it has answered."""
    saved: Usage | None
    """`last_alone` less `spent`. It is below 0 while the earlier members cost more than they spare."""


class CategoryJudges(Reply):
    category: str
    cascade: Cascade | None
    shadows: list[ShadowUse]

    @property
    def uses(self) -> list[JudgeUse]:
        """The members in order, and then the shadows."""
        return [*(self.cascade.members if self.cascade else ()), *self.shadows]


class Cascades(Reply):
    categories: list[CategoryJudges]
    """Each that has a cascade or a shadow in hitrate.toml."""
