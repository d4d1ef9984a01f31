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
    automated: int = 0
    errors: int = 0
    """Of the automated, those that were wrong or edited."""
    unknown: int = 0
    """Of the automated, those that are pending or void."""
    share_automated: float | None = None
    error_rate: float | None = None
    """Over the automated decisions whose outcome is known."""
    really_automated: int = 0
    """How many of the decisions did get `auto`."""


class SeriesBacktest(Backtest, SeriesName):
    pass


class DryRun(Backtest):
    """The rules run over past decisions, starting with no proofs, as if each outcome had come at once."""

    complete: bool
    """False if only the latest decisions were used."""
    series: list[SeriesBacktest]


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
