"""What was done with decisions, against what happened."""

from collections.abc import Iterable
from functools import reduce
from operator import add
from typing import Literal, NamedTuple

from hitrate.domain.fields import Name, Reply
from hitrate.domain.filters import PeriodFilter
from hitrate.policy.models import SeriesName

Advice = Literal["tighten", "watch", "keep", "may_loosen", "too_few"]


class ActionQuery(PeriodFilter):
    version: Name | None = None
    """Only this version."""


class SpotChecks(NamedTuple):
    """The spot checks that were drawn with one chance."""

    chance: float
    settled: int
    wrong: int
    provisional: int = 0


class ActionCounts(NamedTuple):
    applied_right: int = 0
    applied_wrong: int = 0
    rejected_rightly: int = 0
    rejected_wrongly: int = 0
    unsettled: int = 0
    applied_without_auto: int = 0
    auto: int = 0
    auto_settled: int = 0
    escapes: int = 0
    auto_provisional: int = 0
    """Pending, and hits unless something is reported before they settle."""
    unowed: int = 0
    """Of the `auto`, those that owe no outcome. The next two are their part of `auto_settled` and `escapes`."""
    unowed_settled: int = 0
    unowed_escapes: int = 0
    spot_checks: tuple[SpotChecks, ...] = ()

    @classmethod
    def total(cls, counts: Iterable["ActionCounts"]) -> "ActionCounts":
        return cls(*(reduce(add, column) for column in zip(*counts, strict=True)))


class EstimatedEscapes(Reply):
    """How many of the automated decisions were wrong, reported or not, with a 95% interval."""

    value: float
    ci_low: float
    ci_high: float


class Escape(Reply):
    """How often a decision that got `auto` was wrong."""

    automated: int
    n: int
    """Of the automated, those that are a hit or a miss, or were edited."""
    escapes: int
    """Of the n, the misses, and the edited ones that no regrade has called right."""
    sampled: bool = False
    """Whether spot checks stand for automated decisions. The rate is then weighted, and is not escapes / n."""
    spot_checks: int = 0
    """The spot checks that are a hit or a miss, or were edited."""
    spot_checks_wrong: int = 0
    estimated: EstimatedEscapes | None = None
    """Never fewer than `escapes`. `null` while there is nothing to estimate from."""
    rate: float | None
    ci_low: float | None
    ci_high: float | None
    one_in: float | None
    """The ratio is 1 to this. `null` with no escape."""
    advice: Advice
    text: str


class Conduct(Reply):
    """`auto_applied` and `approved` are applied. `rejected` and `edited` are rejected, as the choice did not stand."""

    applied_right: int
    applied_wrong: int
    rejected_rightly: int
    rejected_wrongly: int
    unsettled: int
    """An action was reported, and the outcome is pending or void."""
    applied_without_auto: int
    """Reported as `auto_applied`, though the policy had not said `auto`."""
    escape: Escape


class SeriesConduct(Conduct, SeriesName):
    pass


class ConductReport(Conduct):
    series: list[SeriesConduct]
    """Those that have an action, an `auto` or a spot check."""
