"""What callers read of the policy."""

from datetime import datetime
from typing import Literal

from hitrate.domain.fields import Reply
from hitrate.domain.rows import Action, Scale
from hitrate.policy.calibrator import Curve, Fit
from hitrate.policy.rules import Rules

BinState = Literal["unproven", "proven", "lost", "lapsed"]
"""`lost` and `lapsed` are unproven too, and say how the last proof ended."""


class SeriesName(Reply):
    category: str
    judge: str | None
    scale: Scale
    signal: str | None
    version: str | None = None


class Forecast(Reply):
    """When a bin is likely to be proven, if its traffic, its lag and its error rate stay as they are."""

    likely_at: datetime
    decisions_per_day: float
    share_owed: float
    lag_days: float
    """The median time from a decision to its outcome."""


class Alternative(Reply):
    """What a `max_error` would automate once its bins were proven, judged by recent outcomes."""

    max_error: float
    auto_threshold: float
    """The `thresholds.auto` that this needs."""
    share_automated: float
    """Of all the series' decisions, after spot checks."""
    error_rate: float | None
    """Over all those that would be automated."""


class BinPolicy(Reply):
    lo: float
    hi: float
    action: Action
    """What a decision with the bin's typical score gets now."""
    why: str
    calibrated: float | None
    """At that score."""
    state: BinState
    proven: bool
    pinned: Action | None
    counted: int
    """Outcomes that the proof has read since it last started. It stops counting once proven."""
    misses: int
    """Of those, the ones that count against it: wrong, void, edited or overdue."""
    pending: int
    """Decisions that the proof reads as misses until their outcomes come. They are not in `counted`."""
    e_value: float
    threshold: float
    """The e-value that proves the bin."""
    progress: float
    """From 0 to 1: the logarithm of the e-value over that of the threshold."""
    outcomes_to_go: int | None
    """About how many more outcomes the proof needs. `null` if it would never finish, or would not bring `auto`."""
    overdue: int
    """Decisions whose outcome is past due. Each counts as a miss until it comes."""
    waiting_on: str | None
    """The job_id of the first decision whose outcome an unproven bin still needs."""
    lapses_at: datetime | None
    """When a proven bin lapses unless another outcome comes."""
    forecast: Forecast | None = None
    """Set for a bin that is on its way, and has live traffic and outcomes."""


class BandPolicy(BinPolicy):
    """An upper part of the top bin, or a band of a choice that has its own `max_error`."""

    choice: str | None
    """The choice's name in the rule `choices`."""
    max_error: float


class SeriesPolicy(SeriesName):
    spec: str
    max_error: float
    outcomes: int
    calibrator: Fit | None
    """`null` below min_outcomes."""
    bins: list[BinPolicy]
    bands: list[BandPolicy]
    """The further proofs, of those that have read a decision. A decision needs only one proof that covers it."""
    guarded: bool
    """False while most of the latest choices were new, so that a choice needs no record of its own."""
    choices_held_back: int
    """How many choices are kept from `auto` by their own misses."""
    hint: str | None = None
    """A suggestion for the rule `spot_check`."""
    alternatives: list[Alternative] = []
    """Where a bin will never earn `auto`: the present `max_error`, and the looser ones that would automate more."""


class RestartView(SeriesName):
    reason: Literal["admin", "lapse"]
    spec: str | None
    bin: int | None
    """The bin's place in that spec, from 0. `null` for every bin."""
    lo: float | None
    """Where only an upper part of that bin lapsed, its lower edge."""
    token_name: str | None
    restarted_at: datetime


class Backtest(Reply):
    decisions: int = 0
    historical: int = 0
    """Of those, the ones that were imported or replayed. They are shuffled and treated as live."""
    excluded: int = 0
    """Of the decisions, those from before the spec was declared, which no proof counts."""
    automated: int = 0
    spot_checks: int = 0
    """Those that would have got `review` in place of `auto`."""
    errors: int = 0
    """Of the automated, those that were wrong or edited."""
    unknown: int = 0
    """Of the automated, those that are pending, unchecked or void."""
    share_automated: float | None = None
    error_rate: float | None = None
    """Of the automated, estimated from the decisions that owed an outcome, each weighted by one over its chance."""
    really_automated: int = 0
    """How many of the decisions did get `auto`."""


class OnceApplied(Reply):
    """How many of the latest decisions would earn `auto` if they came again, before spot checks are drawn."""

    latest: int
    auto_before: int
    """Under the rules in force."""
    auto_after: int | None
    """Under the proposed rules, by the proofs that applying them would give. `null` if there was no time for those."""
    losing_auto: int | None
    """Those that earn it before and not after."""


class SeriesBacktest(Backtest, SeriesName):
    once_applied: OnceApplied


class DryRun(Backtest):
    """The rules run over past decisions, starting with no proofs, with each outcome as late as it really was."""

    complete: bool
    """False if only the latest decisions were used."""
    series: list[SeriesBacktest]
    warnings: list[str] = []
    """What to know before applying the rules, such as that they will take `auto` away."""


class PolicyView(Rules):
    """The rules of `category`, or else of the project, and where every bin stands."""

    version: int
    """0 until the policy is first changed."""
    changed_at: datetime | None
    changed_by: str | None
    category: str | None
    categories: dict[str, Rules]
    """The categories that have rules of their own."""
    series: list[SeriesPolicy]
    restarts: list[RestartView]
    """The latest, newest first."""
    dry_run: DryRun | None = None


class PolicyVersion(Rules):
    version: int
    changed_at: datetime | None
    changed_by: str | None
    categories: dict[str, Rules]


class Quality(Reply):
    """By five-fold cross-validation, so no decision is scored by a curve that saw it."""

    n: int
    ece_before: float | None
    """Of the stated confidence. `null` where decisions have none."""
    ece_after: float
    brier_before: float | None
    brier_after: float


class CalibratorView(SeriesName):
    current: Fit
    points: list[tuple[float, float]]
    """The current curve, as pairs of a score and its chance, for drawing."""
    quality: Quality | None
    earlier: list[Fit]
    """Newest first."""


class Calibrators(Reply):
    calibrators: list[CalibratorView]


def curve_points(curve: Curve) -> list[tuple[float, float]]:
    """Returns pairs of a score and its chance, close enough together to draw the curve."""
    scores = sorted({*(step / 50 for step in range(51)), *curve.scores})
    return [(score, curve.at(score)) for score in scores]
