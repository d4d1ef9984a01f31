# Generated from the server's OpenAPI schema by `python -m clients.generate`. Do not edit.
# ruff: noqa
# fmt: off

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any, Literal, NotRequired, TypedDict


class ActionRequest(TypedDict):
    """What was done with a decision."""

    job_id: NotRequired[str | None]
    """The id that decide or record returned. Send this or ref."""
    ref: NotRequired[str | None]
    """Your own id for the decision, if you gave it one."""
    taken: Literal["auto_applied", "approved", "edited", "rejected"]


class ActionsQuery(TypedDict):
    category: NotRequired[str | None]
    """Only this category."""
    judge: NotRequired[str | None]
    """Only this judge."""
    since: NotRequired[str | datetime | None]
    """Only decisions made at or after this time."""
    until: NotRequired[str | datetime | None]
    """Only decisions made before this time."""
    version: NotRequired[str | None]
    """Only this version."""


class Alert(TypedDict):
    id: int
    """Rises within the project, and no lower id appears later."""
    kind: str
    category: str | None
    judge: str | None
    text: str
    """Plain text, which holds names that users chose."""
    project: str
    raised_at: str
    open: bool
    """True for a week, unless the cause ends or an admin dismisses it first."""
    delivered_at: str | None
    """When the webhook took it."""


class Alerts(TypedDict):
    alerts: list[Alert]
    more: bool
    """Whether the limit left some out."""


class AlertsQuery(TypedDict):
    category: NotRequired[str | None]
    """Only this category."""
    judge: NotRequired[str | None]
    """Only this judge."""
    after: NotRequired[int | None]
    """Only alerts with a greater id. Send the last id that you have seen."""
    kind: NotRequired[
        Literal[
            "auto_earned",
            "auto_lost",
            "auto_pinned",
            "new_judge",
            "outcomes_overdue",
            "outcomes_unmatched",
            "escape_ratio",
            "drift",
        ]
        | None
    ]
    """Only alerts of this kind."""
    open: NotRequired[bool]
    """Only alerts that still need attention."""
    order: NotRequired[Literal["oldest", "newest"]]
    """Which come first: oldest or newest."""
    limit: NotRequired[int]
    """How many to list at most."""


class Alternative(TypedDict):
    """What a `max_error` would automate once its bins were proven, judged by recent outcomes."""

    max_error: float
    auto_threshold: float
    """The `thresholds.auto` that this needs."""
    share_automated: float
    """Of all the series' decisions, after spot checks."""
    error_rate: float | None
    """Over all those that would be automated."""


class AnswerRequest(TypedDict):
    """A task for the language model to answer in its own words."""

    category: NotRequired[str]
    """The kind of decision, such as `ticket-routing`. Each has its own record, so reuse the same name."""
    ref: NotRequired[str | None]
    """Your own unique id for this decision. It makes a retry safe, and an outcome can name it."""
    item: NotRequired[str | None]
    """Your own key for the question, the same for every judge that answers it. One outcome grades them all."""
    version: NotRequired[str | None]
    """Your own name for your prompt or release. Change it when they change: each has its own record."""
    metadata: NotRequired[dict[str, Any] | None]
    """Any JSON object. Hit rates can be split by its keys."""
    task: str
    """The question, with all the context needed to answer it. The model sees only this."""
    samples: NotRequired[int]
    """How many other answers to draw. Each is one more call to the model."""


class AuditEntry(TypedDict):
    id: int
    at: str
    actor: str
    """A token's name, `oidc:` and a person's, or `cli` for a command that opened the database."""
    action: str
    details: dict[str, Any]
    """What was changed. It holds no secret and no value from an erasure's filter."""


class AuditLog(TypedDict):
    entries: list[AuditEntry]
    """The newest first."""
    more: bool
    """Whether the limit left some out."""


class AuditQuery(TypedDict):
    action: NotRequired[
        Literal[
            "policy_changed",
            "proof_restarted",
            "spec_declared",
            "text_erased",
            "token_created",
            "token_revoked",
            "webhook_set",
            "webhook_removed",
        ]
        | None
    ]
    """Only entries of this kind."""
    actor: NotRequired[str | None]
    """Only what this token or person did."""
    before: NotRequired[int | None]
    """Only entries with a lower id. Send the last id of the page before."""
    limit: NotRequired[int]
    """How many to list at most."""


class Bin(TypedDict):
    n: int
    """Decisions with an outcome."""
    hits: int
    pending: int
    unchecked: int
    abstained: int
    hit_rate: float | None
    ci_low: float | None
    """With ci_high, the 95% Wilson interval of the hit rate."""
    ci_high: float | None
    mean_confidence: float | None
    lo: float
    hi: float
    action: Literal["auto", "review", "review_elevated", "refuse"]
    expected_hit_rate: float | None
    """What the calibrator expects of the bin's pending and unchecked decisions."""


class BinsQuery(TypedDict):
    category: NotRequired[str | None]
    """Only this category."""
    judge: NotRequired[str | None]
    """Only this judge."""
    since: NotRequired[str | datetime | None]
    """Only decisions made at or after this time."""
    until: NotRequired[str | datetime | None]
    """Only decisions made before this time."""
    version: NotRequired[str | None]
    """Only this version."""
    spec: NotRequired[str]
    """The name of a declared bin spec."""
    by: NotRequired[str]
    """What gets its own table: any of category, judge, version, choice, week, month, step and metadata.KEY, or none."""
    exploratory: NotRequired[bool]
    """Also count the decisions that the spec excludes because it was declared after their outcomes."""


class BrierParts(TypedDict):
    """brier = reliability − resolution + uncertainty + within_bins, over the spec's bins."""

    reliability: float
    resolution: float
    uncertainty: float
    within_bins: float


class CascadesQuery(TypedDict):
    category: NotRequired[str | None]
    """Only this category."""
    since: NotRequired[str | datetime | None]
    """Only decisions made at or after this time."""
    until: NotRequired[str | datetime | None]
    """Only decisions made before this time."""


class CheckQuery(TypedDict):
    category: NotRequired[str | None]
    """Only this category."""
    judge: NotRequired[str | None]
    """Check only this judge. Its fingerprint may be left out if it has only one."""
    since: NotRequired[str | datetime | None]
    """Only decisions made at or after this time."""
    until: NotRequired[str | datetime | None]
    """Only decisions made before this time."""
    version: NotRequired[str | None]
    """Check only this version. With against, it chooses among the new judge's decisions."""
    min_hit_rate: NotRequired[float | None]
    """The hit rate must be shown to be at least this."""
    max_ece: NotRequired[float | None]
    """The expected calibration error must be at most this."""
    require_auto: NotRequired[bool]
    """At least one bin must be proven and get auto."""
    min_auto_share: NotRequired[float | None]
    """At least this share of the decisions must lie in bins that are proven and get auto."""
    against: NotRequired[str | None]
    """The judge must be shown to be no worse than this one, on the questions that both answered."""
    against_version: NotRequired[str | None]
    """With against: compare with only this version of it. The two judges may then be the same."""
    margin: NotRequired[float]
    """With against: how far below the old hit rate still counts as no worse."""
    min_outcomes: NotRequired[int]
    """With fewer outcomes or pairs than this, nothing passes."""
    spec: NotRequired[str]
    """The bin spec for the hit rate and the ECE."""


class ChoiceRules(TypedDict):
    """The rules of one choice."""

    allow_auto: NotRequired[bool]
    """False withholds `auto` from the choice, and leaves its decisions out of every proof."""
    max_error: NotRequired[float | None]
    """Gives the choice a proof of its own, at this error rate."""


class ClassBin(TypedDict):
    """The decisions whose probability for one class lies in one bin."""

    lo: float
    hi: float
    n: int
    mean_probability: float
    frequency: float
    """The share of them in which the class was the right answer."""
    ci_low: float
    """With ci_high, the 95% Wilson interval of the frequency."""
    ci_high: float


class ClassCurve(TypedDict):
    """One class against the rest, over the decisions that offered it."""

    label: str
    n: int
    answers: int
    """Of the n, those whose right answer was this class."""
    ece: float
    bins: list[ClassBin]
    """Only those that hold a decision."""


class CommonScore(TypedDict):
    score: float
    share: float


class ConformalSet(TypedDict):
    coverage: float
    """Over many decisions, at least this share of the sets hold the right option."""
    options: list[str]
    """Their ids, likeliest first."""


class Confusion(TypedDict):
    """Choices against right answers, for the decisions with an outcome whose choice is a label."""

    n: int
    labels: list[str]
    """The commonest labels, in alphabetical order."""
    other_labels: int
    """How many rarer labels share one further row and column, after those of `labels`."""
    counts: list[list[int]]
    """A row for each choice, and a column for each right answer."""
    unknown: list[int]
    """For each row, the misses whose right answer was not reported."""
    kappa: float | None
    """Cohen's, over all labels. `null` if any answer is unknown, or there is only one label."""


class Costs(TypedDict):
    """In any one unit. Acting alone breaks even at an error rate of gain / (gain + loss)."""

    gain: float
    """What a right decision gains."""
    loss: float
    """What a wrong one loses."""


class CoveragePoint(TypedDict):
    """What acting on every score at or above `threshold` would have done."""

    threshold: float
    n: int
    coverage: float
    """The share automated, of the decisions with an outcome."""
    hit_rate: float
    error: float
    error_ci_low: float
    error_ci_high: float


class Curve(TypedDict):
    """
    From a score to the chance of being right.

    Isotonic: straight lines between the points (`scores`, `chances`), and level beyond them.
    The others: sigmoid(`slope` · logit(claim) + `intercept`), where the claim is the confidence, or
    (1 + separation) / 2. A temperature is 1 / `slope`.
    """

    kind: Literal["isotonic", "platt", "temperature", "prior"]
    scale: Literal["separation", "confidence", "none"]
    scores: list[float]
    chances: list[float]
    slope: float
    intercept: float


class DecisionsJobIdQuery(TypedDict):
    wait_seconds: NotRequired[float]
    """How long to wait if it is still running."""


class DecisionsQuery(TypedDict):
    limit: NotRequired[int]
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""
    category: NotRequired[str | None]
    """Only this category."""
    judge: NotRequired[str | None]
    """Only this judge."""
    since: NotRequired[str | datetime | None]
    """Only decisions made at or after this time."""
    until: NotRequired[str | datetime | None]
    """Only decisions made before this time."""
    action: NotRequired[Literal["auto", "review", "review_elevated", "refuse"] | None]
    trace: NotRequired[str | None]
    ref: NotRequired[str | None]
    item: NotRequired[str | None]
    """Only the decisions on this item."""
    status: NotRequired[Literal["running", "done", "failed", "taught"] | None]
    outcome: NotRequired[Literal["pending", "unchecked", "hit", "miss", "void", "abstained"] | None]
    version: NotRequired[str | None]
    """Only this version of the caller's prompt or release."""
    owed: NotRequired[bool | None]
    """Only decisions that owe an outcome, or only those that do not."""
    spot_check: NotRequired[bool | None]
    """Only spot checks, or only the rest."""
    order: NotRequired[Literal["newest", "oldest", "highest_score", "lowest_score"]]
    """Age goes by decided_at."""


class DrawRequest(TypedDict):
    """A random sample of the hits and misses that have not been drawn or regraded."""

    category: NotRequired[str | None]
    """Only this category."""
    judge: NotRequired[str | None]
    """Only this judge."""
    count: NotRequired[int]
    """How many decisions to draw."""
    since: NotRequired[str | datetime | None]
    """Only decisions whose outcome came at or after this time."""


class Erasure(TypedDict):
    erased: int
    """How many decisions had text removed."""


class ErasureRequest(TypedDict):
    """Which decisions to erase the text of. A decision must match every field that is sent."""

    ref: NotRequired[str | None]
    job_id: NotRequired[str | None]
    item: NotRequired[str | None]
    category: NotRequired[str | None]
    metadata: NotRequired[dict[str, Any] | None]
    """Keys and the values that they must have, such as {"user": "u-17"}."""
    since: NotRequired[str | datetime | None]
    """Only decisions made at or after this time."""
    before: NotRequired[str | datetime | None]
    """Only decisions made before this time."""


class EstimatedEscapes(TypedDict):
    """How many of the automated decisions were wrong, reported or not, with a 95% interval."""

    value: float
    ci_low: float
    ci_high: float


class Evidence(TypedDict):
    """The record of the bin that the decision fell in, when it was made."""

    spec: str
    lo: float
    hi: float
    n: int
    sampled: bool
    """Whether only some of the bin's decisions owed an outcome, so that the rate is weighted."""
    hit_rate: float | None
    ci_low: float | None
    ci_high: float | None


class Finding(TypedDict):
    check: Literal["hit_rate", "ece", "auto", "no_worse", "decisions"]
    status: Literal["pass", "fail", "insufficient"]
    category: str | None
    judge: str | None
    version: str | None
    n: int
    """The outcomes or pairs behind it."""
    value: float | None
    """The hit rate, the ECE, the share in proven bins, or the new judge's hit rate minus the old one's."""
    ci_low: float | None
    ci_high: float | None
    threshold: float | None
    text: str


class Fit(TypedDict):
    """One version of a series' calibrator."""

    version: int
    fitted_at: str
    hits: int
    misses: int
    """With `hits`, the series' outcomes at the time."""
    sample: int
    """How many of them it was fitted to."""
    curve: Curve
    typical_scores: list[float | None]
    """The sample's median score in each bin of the policy's spec."""
    conformal_floor: float | None
    """The least probability that puts an option in the conformal set. `null` where no set can be given."""
    basis: str
    """The rules that it was fitted under."""
    cleared_curve: Curve | None
    """Where some choices are held back from `auto` or have rules of their own, the curve of the others."""
    choice_curves: dict[str, Curve]
    """The curves of the choices that have a `max_error` of their own and `min_outcomes` outcomes."""
    typical_upper_scores: list[tuple[float, float]]
    """The lower edge of each upper part of the top bin, with the sample's median score there."""
    upper_shares: list[tuple[float, float]]
    """The lower edge of each upper part, with its estimated share of the top bin's decisions."""


class Forecast(TypedDict):
    """When a bin is likely to be proven, if its traffic, its lag and its error rate stay as they are."""

    likely_at: str
    decisions_per_day: float
    share_owed: float
    lag_days: float
    """The median time from a decision to its outcome."""


class GradeEntry(TypedDict):
    name: str
    value: bool | float | str | None
    """`null` for a label that is erased."""
    comment: str | None
    current: bool
    """False once a later grade of this name has replaced it."""
    occurred_at: str | None
    correction: bool
    id: str | None
    token_name: str
    received_at: str


class GradeRequest(TypedDict):
    """One grader's view of a decision. It becomes the outcome only if the rule `grades` lists its name."""

    job_id: NotRequired[str | None]
    """The id that decide or record returned. Send this or ref."""
    ref: NotRequired[str | None]
    """Your own id for the decision, if you gave it one."""
    name: str
    """The grader, such as `thumbs`, `stars` or `expert`. A decision has one current grade for each name."""
    value: bool | float | str
    """A truth value, a number or a label."""
    comment: NotRequired[str | None]
    occurred_at: NotRequired[str | datetime | None]
    correction: NotRequired[bool]
    """True to replace an earlier grade of this name that differs. The earlier one stays in the history."""
    id: NotRequired[str | None]
    """Your own id for this report, new for each and the same in a retry. A retry then never undoes a later report."""


class GradeRule(TypedDict):
    """How to read one grader. A truth value needs only the name."""

    name: str
    hit_from: NotRequired[float | None]
    """A number is a hit from this up."""
    hit_to: NotRequired[float | None]
    """A number is a hit up to this, for a grader whose low numbers are good."""
    hit_labels: NotRequired[list[str] | None]
    """The labels that are hits. Without it, plain words such as `pass` and `fail` are understood."""
    miss_labels: NotRequired[list[str] | None]
    """The labels that are misses. Without it, every label that is not among hit_labels."""
    earns: NotRequired[bool]
    """False reads the grader for the report alone, so that it never becomes the outcome."""


class GraderDisagreement(TypedDict):
    n: int
    """Drawn decisions that both reviewers called a hit or a miss."""
    too_lenient: int
    """A hit at first, and a miss on the second look."""
    too_strict: int
    """A miss at first, and a hit on the second look."""
    rate: float | None
    ci_low: float | None
    ci_high: float | None
    first_by: str
    """The name of the token that gave the first outcomes."""


class GraderRecord(TypedDict):
    """One grader of a category, against the outcomes that it did not supply. Rates are weighted by sampling."""

    category: str
    name: str
    earns: bool
    """Whether the rule `grades` lets it become the outcome."""
    graded: int
    """Decisions that have a grade of this name."""
    supplied: int
    """Those whose outcome is this grade. They are not compared."""
    unreadable: int
    """Those whose number or label the rule does not say how to read. They earn nothing, and are not compared."""
    n: int
    """Those that were compared: they owed an outcome, and have a hit or a miss from elsewhere."""
    agreement: float | None
    ci_low: float | None
    ci_high: float | None
    kappa: float | None
    """Cohen's kappa. `null` where the grader and the outcomes all say one thing."""
    too_lenient: int
    """Misses that it called hits."""
    too_lenient_rate: float | None
    """Their share of the misses."""
    too_strict: int
    """Hits that it called misses."""
    too_strict_rate: float | None
    """Their share of the hits."""


class GradesHeldQuery(TypedDict):
    limit: NotRequired[int]
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class Health(TypedDict):
    status: Literal["ok"]


class HeldGrade(TypedDict):
    """A grade whose ref has no decision yet."""

    ref: str
    name: str
    value: bool | float | str | None
    """`null` for a label that is erased."""
    comment: str | None
    token_name: str
    received_at: str


class HeldGrades(TypedDict):
    held: list[HeldGrade]
    next_cursor: str | None


class HeldOutcome(TypedDict):
    id: str | None
    """The sender's own id for the report."""
    result: Literal["hit", "miss", "void"] | None
    """`null` while the entry is held."""
    correct: bool | None
    best: str | None
    void: bool
    outside_options: bool
    occurred_at: str | None
    settles_at: str | None
    note: str | None
    correction: bool
    token_name: str
    received_at: str
    retracted_at: str | None
    problem: str | None
    """Why a held entry could not join its decision, or why a person must compare `best` with the answer."""
    grade: str | None
    """The name of the grade that it was worked out from. `null` for an explicit outcome."""
    shared_from: str | None
    """The job id of the decision on the same item whose outcome it was worked out from."""
    ref: str | None
    item: str | None
    """Set where the outcome named an item in place of a ref."""


class HeldPage(TypedDict):
    held: list[HeldOutcome]
    next_cursor: str | None


class IssuedToken(TypedDict):
    id: int
    project: str
    name: str
    scopes: list[Literal["decide", "outcomes", "review", "figures", "read", "admin"]]
    created_at: str
    expires_at: str | None
    revoked_at: str | None
    secret: str
    """What to send as the bearer token. It is given this once."""


class LabelScore(TypedDict):
    """A class and its probability."""

    label: str
    score: float


class MemberUse(TypedDict):
    calls: int
    """Requests to a model. The learned judge makes none."""
    tokens: int
    """Input and output together, as far as the providers reported them."""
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
    answered: int
    """The questions on which its answer was the one that the caller got."""


class Money(TypedDict):
    """The gain of the right automated decisions, less the loss of the wrong ones, in the unit of `costs`."""

    value: float
    ci_low: float
    """With ci_high, what the ends of the interval of the escapes give."""
    ci_high: float


class Multiclass(TypedDict):
    n: int
    """Decisions with an outcome and a probability for each option. Of a sample, only those that were drawn."""
    unknown: int
    """Of the n, the misses whose right answer was not reported. With any, there are no figures and no curves."""
    brier: float | None
    """The squared error summed over the classes, and halved where every decision has two, as in scikit-learn."""
    log_loss: float | None
    classwise_ece: float | None
    """The mean of the classes' ECEs, each weighed by the decisions that offered it."""
    classes_by: Literal["label", "position"]
    """`position` where the options are not one small set of labels, so that A, B and so on are the classes."""
    positive: str | None
    """Of two classes, the one whose curve is drawn."""
    auroc: float | None
    """Of two classes, how well the positive one's probability ranks its cases first, as in scikit-learn."""
    warning: str | None
    """Of two classes, a sentence where the positive one's probability is surely off, which a verdict may not show."""
    classes: list[ClassCurve]
    """Empty, and with no classwise_ece, where the report's tables would have too many curves between them."""


class OnceApplied(TypedDict):
    """How many of the latest decisions would earn `auto` if they came again, before spot checks are drawn."""

    latest: int
    auto_before: int
    """Under the rules in force."""
    auto_after: int | None
    """Under the proposed rules, by the proofs that applying them would give. `null` if there was no time for those."""
    losing_auto: int | None
    """Those that earn it before and not after."""


class Option(TypedDict):
    """One thing that may be chosen. An option sent as a plain string has its letter as its id."""

    id: str
    description: str


class OutcomeEntry(TypedDict):
    id: str | None
    """The sender's own id for the report."""
    result: Literal["hit", "miss", "void"] | None
    """`null` while the entry is held."""
    correct: bool | None
    best: str | None
    void: bool
    outside_options: bool
    occurred_at: str | None
    settles_at: str | None
    note: str | None
    correction: bool
    token_name: str
    received_at: str
    retracted_at: str | None
    problem: str | None
    """Why a held entry could not join its decision, or why a person must compare `best` with the answer."""
    grade: str | None
    """The name of the grade that it was worked out from. `null` for an explicit outcome."""
    shared_from: str | None
    """The job id of the decision on the same item whose outcome it was worked out from."""


class OutcomeRequest(TypedDict):
    """What happened, as one of correct, best and void."""

    job_id: NotRequired[str | None]
    """The id that decide or record returned. Send this or ref."""
    ref: NotRequired[str | None]
    """Your own id for the decision, if you gave it one."""
    item: NotRequired[str | None]
    """Your own key for the question, in place of job_id and ref. The outcome grades every decision on it."""
    correct: NotRequired[bool | None]
    """Whether the choice was right as proposed, before anyone mended it."""
    best: NotRequired[str | None]
    """The right answer: an option's id, text or letter."""
    void: NotRequired[bool | None]
    """True when nobody will ever know."""
    occurred_at: NotRequired[str | datetime | None]
    settles_at: NotRequired[str | datetime | None]
    """The outcome stays pending until this time, and a later outcome replaces it."""
    note: NotRequired[str | None]
    correction: NotRequired[bool]
    """True to replace an earlier outcome that differs. The earlier one stays in the history."""
    id: NotRequired[str | None]
    """Your own id for this report, new for each and the same in a retry. A retry then never undoes a later report."""


class OutcomesHeldQuery(TypedDict):
    limit: NotRequired[int]
    cursor: NotRequired[str | None]
    """The `next_cursor` of the page before."""


class PeriodDisagreement(TypedDict):
    n: int
    """Drawn decisions that both reviewers called a hit or a miss."""
    too_lenient: int
    """A hit at first, and a miss on the second look."""
    too_strict: int
    """A miss at first, and a hit on the second look."""
    rate: float | None
    ci_low: float | None
    ci_high: float | None
    start: str
    """The first day of the week or month in which the first outcomes were given."""


class Pin(TypedDict):
    """A bin's action, fixed by hand."""

    lo: float
    """The bin's lower edge."""
    hi: NotRequired[float | None]
    """Its upper edge, which is filled in if left out."""
    action: Literal["auto", "review", "review_elevated", "refuse"]
    judge: NotRequired[str | None]
    """Pin it for this judge alone. Without it the pin holds for every judge, future ones too."""


class PolicyCalibratorsQuery(TypedDict):
    category: NotRequired[str | None]
    """Only this category."""
    judge: NotRequired[str | None]
    """Only this judge."""


class PolicyQuery(TypedDict):
    category: NotRequired[str | None]
    """Only this category."""
    judge: NotRequired[str | None]
    """Only this judge."""


class PostGradesQuery(TypedDict):
    unmatched: NotRequired[Literal["hold", "skip"]]
    """What to do with an outcome for an unknown decision."""
    on_conflict: NotRequired[Literal["reject", "latest"]]
    """`latest` lets the outcome with the later occurred_at stand."""


class PostOutcomesQuery(TypedDict):
    unmatched: NotRequired[Literal["hold", "skip"]]
    """What to do with an outcome for an unknown decision."""
    on_conflict: NotRequired[Literal["reject", "latest"]]
    """`latest` lets the outcome with the later occurred_at stand."""
    map: NotRequired[str | None]
    """For CSV: where fields are, such as ref=id,best=gold."""
    dates: NotRequired[Literal["dmy", "mdy", "ymd"] | None]
    """For CSV: the order of day, month and year in 01/02/26."""
    missing: NotRequired[str | None]
    """For CSV: text, such as NA, to read as an empty cell."""


class Problem(TypedDict):
    code: str
    message: str


class PutPolicyQuery(TypedDict):
    dry_run: NotRequired[bool]


class Quality(TypedDict):
    """By five-fold cross-validation, so no decision is scored by a curve that saw it."""

    n: int
    ece_before: float | None
    """Of the stated confidence. `null` where decisions have none."""
    ece_after: float
    brier_before: float | None
    brier_after: float


class QueueItem(TypedDict):
    """A decision's question. Its choice, score, action, rationale, metadata and any outcome are left out."""

    job_id: str
    ref: str | None
    kind: Literal["outcome", "regrade"]
    """What the answer will be stored as."""
    category: str
    decided_at: str
    task: str | None
    """`null` where the text was never sent or is erased. The ref then says where to look."""
    options: list[Option] | None
    """`null` where the answer is a free label. An erased option has only its id."""
    free_text: bool
    """Whether the decision is a written answer, which is reviewed as right or wrong."""
    answer: str | None
    reference: str | None
    """A `best` that was reported for the answer, and that only a person can compare with it."""


class QueueQuery(TypedDict):
    category: NotRequired[str | None]
    """Only this category."""
    judge: NotRequired[str | None]
    """Only this judge."""
    version: NotRequired[str | None]
    """Only this version of the caller's prompt or release."""
    part: NotRequired[Literal["spot_checks", "elevated", "proofs", "regrades", "rest"] | None]
    """Only one part of the queue: spot_checks, elevated, proofs, regrades or rest."""
    limit: NotRequired[int]
    """How many to list at most."""


class Receipt(TypedDict):
    """What became of one item of a write."""

    status: Literal["stored", "duplicate", "held", "skipped", "rejected"]
    job_id: NotRequired[str | None]
    ref: NotRequired[str | None]
    outcome: NotRequired[Literal["pending", "unchecked", "hit", "miss", "void", "abstained"] | None]
    outside_options: NotRequired[bool | None]
    action: NotRequired[Literal["auto", "review", "review_elevated", "refuse"] | None]
    error: NotRequired[Problem | None]
    owed: NotRequired[bool | None]
    spot_check: NotRequired[bool | None]


class Receipts(TypedDict):
    """The answer to an array: counts by status, and one result for each item, in order."""

    stored: int
    duplicate: int
    held: int
    skipped: int
    rejected: int
    results: list[Receipt]


class RecordRequest(TypedDict):
    """A decision made elsewhere: a choice or a free-text answer, with or without a score."""

    category: NotRequired[str]
    """The kind of decision, such as `ticket-routing`. Each has its own record, so reuse the same name."""
    ref: NotRequired[str | None]
    """Your own unique id for this decision. It makes a retry safe, and an outcome can name it."""
    item: NotRequired[str | None]
    """Your own key for the question, the same for every judge that answers it. One outcome grades them all."""
    version: NotRequired[str | None]
    """Your own name for your prompt or release. Change it when they change: each has its own record."""
    metadata: NotRequired[dict[str, Any] | None]
    """Any JSON object. Hit rates can be split by its keys."""
    optionA: NotRequired[str | None]
    """The first of two options. Send it with optionB, or send `options` instead."""
    optionB: NotRequired[str | None]
    """The second of two options."""
    options: NotRequired[list[str | Option] | None]
    """2 to 1,000 options, each a string or {id, description}. A language model judge takes up to 26."""
    confidence: NotRequired[float | None]
    """The probability claimed for the choice, from 0 to 1."""
    separation: NotRequired[float | None]
    """How far the choice stands ahead of the runner-up, from 0 to 1."""
    probabilities: NotRequired[list[float | LabelScore] | dict[str, float] | None]
    """One for each option, in order, summing to 1. Or by name, {"joy": 0.7, "fear": 0.3}, or as {label, score}."""
    judge: NotRequired[str | None]
    """The model and prompt version that chose. Without it the decision can never earn `auto`."""
    signal: NotRequired[Literal["logprob", "verbalized", "votes", "similarity", "agreement", "sequence"] | None]
    """Where the score came from."""
    task: NotRequired[str | None]
    """The question that was answered."""
    choice: NotRequired[str | None]
    """What was chosen: an option's id, text or letter, or any label when there are no options."""
    rationale: NotRequired[str | None]
    decided_at: NotRequired[str | datetime | None]
    """When it was decided, if not now."""
    trace: NotRequired[str | None]
    """An id shared by the steps of one run of an agent."""
    step: NotRequired[int | None]
    """This decision's place in its trace."""
    answer: NotRequired[str | None]
    """A free-text answer, in place of options and a choice."""
    samples: NotRequired[list[str] | None]
    """Other answers to the same task. How far they agree with the answer is its score, unless you send one."""
    logprobs: NotRequired[list[float] | None]
    """The natural logarithm of the probability of each token of the answer. They give a score, and are not stored."""
    hedged: NotRequired[bool | None]
    """Whether the answer voices doubt. By default its words decide."""
    abstained: NotRequired[bool | None]
    """Whether the answer declines the task. By default its words decide."""
    input_tokens: NotRequired[int | None]
    output_tokens: NotRequired[int | None]
    latency_ms: NotRequired[int | None]


class RegradeRequest(TypedDict):
    """A second opinion, as one of correct, best and void. It never changes the outcome."""

    job_id: NotRequired[str | None]
    """The id that decide or record returned. Send this or ref."""
    ref: NotRequired[str | None]
    """Your own id for the decision, if you gave it one."""
    correct: NotRequired[bool | None]
    """Whether the choice was right as proposed, before anyone mended it."""
    best: NotRequired[str | None]
    """The right answer: an option's id, text or letter."""
    void: NotRequired[bool | None]
    """True when the second reviewer cannot tell."""


class RegradeView(TypedDict):
    job_id: str
    ref: str | None
    category: str
    judge: str | None
    drawn: bool
    """False where someone chose the decision."""
    first_result: Literal["hit", "miss", "void"]
    """The outcome as it stood when it was drawn or regraded."""
    first_by: str
    result: Literal["hit", "miss", "void"]
    token_name: str
    received_at: str


class Regrades(TypedDict):
    """Only drawn decisions count, since chosen ones are no sample."""

    n: int
    """Drawn decisions that both reviewers called a hit or a miss."""
    too_lenient: int
    """A hit at first, and a miss on the second look."""
    too_strict: int
    """A miss at first, and a hit on the second look."""
    rate: float | None
    ci_low: float | None
    ci_high: float | None
    waiting: int
    """Drawn, and not yet regraded."""
    void: int
    chosen: int
    periods: list[PeriodDisagreement]
    graders: list[GraderDisagreement]
    disagreements: list[RegradeView]
    """The latest, drawn or chosen, newest first."""


class RegradesQuery(TypedDict):
    category: NotRequired[str | None]
    """Only this category."""
    judge: NotRequired[str | None]
    """Only this judge."""
    by: NotRequired[Literal["week", "month"]]
    """The length of a period: week or month."""


class ReportQuery(TypedDict):
    category: NotRequired[str | None]
    """Only this category."""
    judge: NotRequired[str | None]
    """Only this judge."""
    since: NotRequired[str | datetime | None]
    """Only decisions made at or after this time."""
    until: NotRequired[str | datetime | None]
    """Only decisions made before this time."""
    version: NotRequired[str | None]
    """Only this version."""
    spec: NotRequired[str]
    """The name of a declared bin spec."""
    by: NotRequired[str]
    """What gets its own table: any of category, judge, version, choice, week, month, step and metadata.KEY, or none."""
    exploratory: NotRequired[bool]
    """Also count the decisions that the spec excludes because it was declared after their outcomes."""


class RestartRequest(TypedDict):
    """Which proofs to start again. They will read only the decisions that come after."""

    category: str
    judge: NotRequired[str | None]
    """Without it, every judge of the category."""
    lo: NotRequired[float | None]
    """The lower edge of one bin. Without it, every bin."""


class RestartView(TypedDict):
    category: str
    judge: str | None
    scale: Literal["separation", "confidence", "none"]
    signal: str | None
    version: str | None
    reason: Literal["admin", "lapse"]
    spec: str | None
    bin: int | None
    """The bin's place in that spec, from 0. `null` for every bin."""
    lo: float | None
    """Where only an upper part of that bin lapsed, its lower edge."""
    token_name: str | None
    restarted_at: str


class Rotation(TypedDict):
    """One pass of a judge over the options in one order."""

    order: list[int]
    """The options' indexes in the order shown."""
    probabilities: list[float]
    """In the caller's order of options."""


class SavingsQuery(TypedDict):
    category: NotRequired[str | None]
    """Only this category."""
    judge: NotRequired[str | None]
    """Only this judge."""
    since: NotRequired[str | datetime | None]
    """Only decisions made at or after this time."""
    until: NotRequired[str | datetime | None]
    """Only decisions made before this time."""


class SeriesBacktest(TypedDict):
    category: str
    judge: str | None
    scale: Literal["separation", "confidence", "none"]
    signal: str | None
    version: str | None
    decisions: int
    historical: int
    """Of those, the ones that were imported or replayed. They are shuffled and treated as live."""
    excluded: int
    """Of the decisions, those from before the spec was declared, which no proof counts."""
    automated: int
    spot_checks: int
    """Those that would have got `review` in place of `auto`."""
    errors: int
    """Of the automated, those that were wrong or edited."""
    unknown: int
    """Of the automated, those that are pending, unchecked or void."""
    share_automated: float | None
    error_rate: float | None
    """Of the automated, estimated from the decisions that owed an outcome, each weighted by one over its chance."""
    really_automated: int
    """How many of the decisions did get `auto`."""
    once_applied: OnceApplied


class ShadowUse(TypedDict):
    calls: int
    """Requests to a model. The learned judge makes none."""
    tokens: int
    """Input and output together, as far as the providers reported them."""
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
    agreed: int
    """The questions on which it made the same choice as the answer that the caller got."""
    waiting: int
    """The questions that it has yet to answer, whatever their time."""


class ShapeWarning(TypedDict):
    kind: Literal["high", "narrow", "collapsed"]
    text: str


class SimilarDecision(TypedDict):
    """An earlier decision that the learned judge found to be like this one."""

    job_id: str
    similarity: float
    """The cosine of the two tasks' vectors, which is 1 for the same text."""


class SpecRequest(TypedDict):
    """A bin spec to declare. It can never be changed."""

    name: str
    edges: list[float]
    """Rising from 0 to 1."""
    closed: NotRequired[Literal["left", "right"]]
    """Which end of a bin belongs to it. The outer bins always include 0 and 1."""


class SpecView(TypedDict):
    name: str
    edges: list[float]
    closed: Literal["left", "right"]
    declared_at: str | None
    """`null` for deciles, which every project starts with."""


class Specs(TypedDict):
    specs: list[SpecView]


class StanceRates(TypedDict):
    stance: Literal["direct", "hedged", "abstained", "unknown"]
    answers: int
    share: float
    """Of the table's free-text answers."""
    n: int
    """Those with an outcome. For abstentions, those that were reported as right or wrong."""
    hits: int
    hit_rate: float | None
    ci_low: float | None
    ci_high: float | None


class Table(TypedDict):
    category: str | None
    """`null` where categories are pooled."""
    judge: str | None
    """`null` where judges are pooled, or none was named."""
    scale: Literal["separation", "confidence", "none"]
    signal: str | None
    version: str | None
    """`null` where versions are pooled, or none was named."""
    split: dict[str, str | None]
    """The value of each further split, such as {"metadata.team": "web"}."""
    n: int
    """Decisions with an outcome."""
    hits: int
    pending: int
    unchecked: int
    """Decisions that owe no outcome and have none."""
    abstained: int
    """Answers that abstain, which are neither hits nor misses."""
    void: int
    excluded: int
    """Decisions left out because the spec was declared after their time."""
    historical: int
    """Of the n, those that were imported or replayed."""
    outside_options: int
    """Of the misses, those whose right answer was never offered."""
    sampled: bool
    """Whether only a random part of the decisions owed an outcome. Rates are then weighted, and are not hits / n."""
    effective_n: float | None
    """Where `sampled`: how many unweighted outcomes would make the hit rate as sure as it is."""
    hit_rate: float | None
    ci_low: float | None
    ci_high: float | None
    mean_confidence: float | None
    ece: float | None
    brier: float | None
    expected_hit_rate: float | None
    """What the calibrator expects of the pending and unchecked decisions, from their scores alone."""
    expected_n: int
    """How many decisions that covers, which leaves out any series with no calibrator yet."""
    bins: list[Bin]


class TableVerdict(TypedDict):
    kind: Literal["calibrated", "overconfident", "underconfident", "uneven", "too_few", "no_claim"]
    """`uneven`: the bins err in ways that the average hides. `no_claim`: there is no confidence to check."""
    text: str
    outcomes_needed: int | None
    """For `too_few`: about how many more outcomes it would take to say, if the rates so far hold."""


class ThresholdChanges(TypedDict):
    """Cuts to set. One that is left out stays as it is, and `null` goes back to the inherited value."""

    auto: NotRequired[float | None]
    """Above this, a decision is a candidate for `auto`."""
    review: NotRequired[float | None]
    """From this up, `review`."""
    review_elevated: NotRequired[float | None]
    """From this up, `review_elevated`."""


class Thresholds(TypedDict):
    """Cuts in `calibrated`. Below the lowest, the action is `refuse`."""

    auto: NotRequired[float]
    """Above this, a decision is a candidate for `auto`."""
    review: NotRequired[float]
    """From this up, `review`."""
    review_elevated: NotRequired[float]
    """From this up, `review_elevated`."""


class Token(TypedDict):
    """A token without its secret, which is never stored."""

    id: int
    project: str
    name: str
    scopes: list[Literal["decide", "outcomes", "review", "figures", "read", "admin"]]
    created_at: str
    expires_at: str | None
    revoked_at: str | None


class TokenRequest(TypedDict):
    name: str
    """Rows and the audit log keep it. It may be reused, to rotate a token."""
    scopes: list[Literal["decide", "outcomes", "review", "figures", "read", "admin"]]
    expires_at: NotRequired[str | datetime | None]
    """From this time the token is refused. Without it, the token lasts until it is revoked."""


class Tokens(TypedDict):
    tokens: list[Token]


class Usage(TypedDict):
    calls: int
    """Requests to a model. The learned judge makes none."""
    tokens: int
    """Input and output together, as far as the providers reported them."""


class Webhook(TypedDict):
    """Where a project's alerts are posted, without the URL."""

    project: str
    source: Literal["project", "server", "none"]
    """`server` is HITRATE_ALERT_URL, which the default project uses until it has a webhook of its own."""
    set_by: str | None
    set_at: str | None


class WebhookRequest(TypedDict):
    url: str
    """An https:// URL on a public address. It is a secret, and is never given back."""


class WeekSavings(TypedDict):
    decisions: int
    historical: int
    """Imported or replayed. The policy did not route them, so they saved nothing."""
    automated: int
    """Those that really got `auto`, by a proof or a pin."""
    automated_but_seen: int
    """Of the automated, those that a person approved, rejected or edited all the same."""
    automated_but_owed: int
    """Of the automated, those that owe an outcome. If a person has to supply it, that work was not saved."""
    saved: int
    """`automated` less `automated_but_seen`."""
    share_saved: float | None
    """Of the decisions that are not historical."""
    seen_by_people: int
    """Those left to people: the next four, and `automated_but_seen`."""
    spot_checks: int
    reviews: int
    """The others that got `review` or `review_elevated`, and owe an outcome."""
    unchecked_reviews: int
    """Those that got one of the two and owe no outcome, under `sample`. They still needed a person."""
    refused: int
    known_escapes: int
    """The automated decisions that are known to be wrong."""
    escapes: EstimatedEscapes | None
    """`null` while there is nothing to estimate from."""
    expected_hit_rate: float | None
    """What the calibrators expect of the decisions that have no outcome."""
    expected_n: int
    """How many decisions that covers."""
    hours_saved: float | None
    """`saved` times `review_minutes`. `null` without that rule."""
    hours_spent: float | None
    """`seen_by_people` times `review_minutes`."""
    money: Money | None
    """`null` without the rule `costs`, or without `escapes`."""
    week: str
    """Its Monday, in UTC."""


class BandPolicy(TypedDict):
    """An upper part of the top bin, or a band of a choice that has its own `max_error`."""

    lo: float
    hi: float
    action: Literal["auto", "review", "review_elevated", "refuse"]
    """What a decision with the bin's typical score gets now."""
    why: str
    calibrated: float | None
    """At that score."""
    state: Literal["unproven", "proven", "lost", "lapsed"]
    proven: bool
    pinned: Literal["auto", "review", "review_elevated", "refuse"] | None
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
    lapses_at: str | None
    """When a proven bin lapses unless another outcome comes."""
    forecast: Forecast | None
    """Set for a bin that is on its way, and has live traffic and outcomes."""
    choice: str | None
    """The choice's name in the rule `choices`."""
    max_error: float


class BinPolicy(TypedDict):
    lo: float
    hi: float
    action: Literal["auto", "review", "review_elevated", "refuse"]
    """What a decision with the bin's typical score gets now."""
    why: str
    calibrated: float | None
    """At that score."""
    state: Literal["unproven", "proven", "lost", "lapsed"]
    proven: bool
    pinned: Literal["auto", "review", "review_elevated", "refuse"] | None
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
    lapses_at: str | None
    """When a proven bin lapses unless another outcome comes."""
    forecast: Forecast | None
    """Set for a bin that is on its way, and has live traffic and outcomes."""


class BinTable(TypedDict):
    spec: str
    exploratory: bool
    tables: list[Table]


class CalibratorView(TypedDict):
    category: str
    judge: str | None
    scale: Literal["separation", "confidence", "none"]
    signal: str | None
    version: str | None
    current: Fit
    points: list[tuple[float, float]]
    """The current curve, as pairs of a score and its chance, for drawing."""
    quality: Quality | None
    earlier: list[Fit]
    """Newest first."""


class Calibrators(TypedDict):
    calibrators: list[CalibratorView]


class Cascade(TypedDict):
    decisions: int
    members: list[MemberUse]
    spent: Usage
    """By all the members."""
    last_alone: Usage | None
    """An estimate for the last member if it were asked everything, at its mean. `null` until it has answered."""
    saved: Usage | None
    """`last_alone` less `spent`. It is below 0 while the earlier members cost more than they spare."""


class CategoryJudges(TypedDict):
    category: str
    cascade: Cascade | None
    shadows: list[ShadowUse]


class CategorySavings(TypedDict):
    decisions: int
    historical: int
    """Imported or replayed. The policy did not route them, so they saved nothing."""
    automated: int
    """Those that really got `auto`, by a proof or a pin."""
    automated_but_seen: int
    """Of the automated, those that a person approved, rejected or edited all the same."""
    automated_but_owed: int
    """Of the automated, those that owe an outcome. If a person has to supply it, that work was not saved."""
    saved: int
    """`automated` less `automated_but_seen`."""
    share_saved: float | None
    """Of the decisions that are not historical."""
    seen_by_people: int
    """Those left to people: the next four, and `automated_but_seen`."""
    spot_checks: int
    reviews: int
    """The others that got `review` or `review_elevated`, and owe an outcome."""
    unchecked_reviews: int
    """Those that got one of the two and owe no outcome, under `sample`. They still needed a person."""
    refused: int
    known_escapes: int
    """The automated decisions that are known to be wrong."""
    escapes: EstimatedEscapes | None
    """`null` while there is nothing to estimate from."""
    expected_hit_rate: float | None
    """What the calibrators expect of the decisions that have no outcome."""
    expected_n: int
    """How many decisions that covers."""
    hours_saved: float | None
    """`saved` times `review_minutes`. `null` without that rule."""
    hours_spent: float | None
    """`seen_by_people` times `review_minutes`."""
    money: Money | None
    """`null` without the rule `costs`, or without `escapes`."""
    category: str
    weeks: list[WeekSavings]


class Check(TypedDict):
    status: Literal["pass", "fail", "insufficient"]
    """`fail` if any finding fails, else `insufficient` if any is, else `pass`."""
    findings: list[Finding]


class CsvReceipts(TypedDict):
    """The answer to a CSV body, with one result for each row that is not empty."""

    stored: int
    duplicate: int
    held: int
    skipped: int
    rejected: int
    results: list[Receipt]
    ignored_columns: list[str]


class DecideRequest(TypedDict):
    """A question for the judge."""

    category: NotRequired[str]
    """The kind of decision, such as `ticket-routing`. Each has its own record, so reuse the same name."""
    ref: NotRequired[str | None]
    """Your own unique id for this decision. It makes a retry safe, and an outcome can name it."""
    item: NotRequired[str | None]
    """Your own key for the question, the same for every judge that answers it. One outcome grades them all."""
    version: NotRequired[str | None]
    """Your own name for your prompt or release. Change it when they change: each has its own record."""
    metadata: NotRequired[dict[str, Any] | None]
    """Any JSON object. Hit rates can be split by its keys."""
    optionA: NotRequired[str | None]
    """The first of two options. Send it with optionB, or send `options` instead."""
    optionB: NotRequired[str | None]
    """The second of two options."""
    options: NotRequired[list[str | Option] | None]
    """2 to 1,000 options, each a string or {id, description}. A language model judge takes up to 26."""
    task: str
    """The question, with all the context needed to answer it. The judge sees only this and the options."""
    rationale: NotRequired[bool]
    """Set to false to skip the explanation, which is faster and cheaper."""


class Drawn(TypedDict):
    items: list[QueueItem]
    more: bool
    """Whether others wait behind these."""
    drawn: int
    """How many were put into the queue."""


class DryRun(TypedDict):
    """The rules run over past decisions, starting with no proofs, with each outcome as late as it really was."""

    decisions: int
    historical: int
    """Of those, the ones that were imported or replayed. They are shuffled and treated as live."""
    excluded: int
    """Of the decisions, those from before the spec was declared, which no proof counts."""
    automated: int
    spot_checks: int
    """Those that would have got `review` in place of `auto`."""
    errors: int
    """Of the automated, those that were wrong or edited."""
    unknown: int
    """Of the automated, those that are pending, unchecked or void."""
    share_automated: float | None
    error_rate: float | None
    """Of the automated, estimated from the decisions that owed an outcome, each weighted by one over its chance."""
    really_automated: int
    """How many of the decisions did get `auto`."""
    complete: bool
    """False if only the latest decisions were used."""
    series: list[SeriesBacktest]
    warnings: list[str]
    """What to know before applying the rules, such as that they will take `auto` away."""


class ErrorBody(TypedDict):
    error: Problem


class Escape(TypedDict):
    """How often a decision that got `auto` was wrong."""

    automated: int
    n: int
    """Of the automated, those that are a hit or a miss, or were edited."""
    escapes: int
    """Of the n, the misses, and the edited ones that no regrade has called right."""
    sampled: bool
    """Whether spot checks stand for automated decisions. The rate is then weighted, and is not escapes / n."""
    spot_checks: int
    """The spot checks that are a hit or a miss, or were edited."""
    spot_checks_wrong: int
    estimated: EstimatedEscapes | None
    """Never fewer than `escapes`. `null` while there is nothing to estimate from."""
    rate: float | None
    ci_low: float | None
    ci_high: float | None
    one_in: float | None
    """The ratio is 1 to this. `null` with no escape."""
    advice: Literal["tighten", "watch", "keep", "may_loosen", "too_few"]
    text: str


class Member(TypedDict):
    """The answer of one judge on a panel."""

    judge: str
    probabilities: list[float]
    rotations: list[Rotation]


class PolicyRequest(TypedDict):
    """A change to the policy. A rule that is left out stays as it is, and `null` goes back to the inherited value."""

    spec: NotRequired[str | None]
    """The bin spec whose bins are proven."""
    max_error: NotRequired[float | None]
    """The error rate that a bin must be proven to stay within."""
    costs: NotRequired[Costs | None]
    """Derives max_error. Send one or the other."""
    thresholds: NotRequired[ThresholdChanges | None]
    min_outcomes: NotRequired[int | None]
    """Outcomes needed before scores are calibrated."""
    outcome_due: NotRequired[timedelta | None]
    """How long a proof waits for an outcome before it counts a miss: `14d`, `6h`, `90s` or `PT30M`."""
    calibrator: NotRequired[Literal["isotonic", "platt", "temperature", "prior"] | None]
    base_rate: NotRequired[float | None]
    """For the `prior` calibrator: the true share of hits. The observed share is used without it."""
    training_rate: NotRequired[float | None]
    """For the `prior` calibrator: the share of hits in the judge's rebalanced training data."""
    coverage: NotRequired[float | None]
    """The chance that a conformal set holds the right option."""
    allow_auto: NotRequired[bool | None]
    """False withholds `auto`, pinned or proven."""
    pins: NotRequired[list[Pin] | None]
    """Replaces the whole list."""
    spot_check: NotRequired[float | None]
    """The share of would-be `auto` decisions that get `review` instead. With 0, they owe outcomes like the rest."""
    sample: NotRequired[float | None]
    """The share of the decisions that would not get `auto` that owe an outcome."""
    choices: NotRequired[dict[str, ChoiceRules] | None]
    """Rules for single choices, by the option's id or else its text. Replaces them all."""
    review_minutes: NotRequired[float | None]
    """How long a person takes to review one decision."""
    grades: NotRequired[list[GradeRule] | None]
    """The graders whose grades become the outcome, the first present winning. Replaces the whole list."""
    category: NotRequired[str | None]
    """Change this category's rules. Without it, the project's rules, which categories inherit."""
    dry_run: NotRequired[bool]
    """Store nothing, and show what these rules would have automated."""
    expected_version: NotRequired[int | None]
    """The `version` that you read. If the policy is at another, the change is refused as a `conflict`."""


class Queue(TypedDict):
    items: list[QueueItem]
    more: bool
    """Whether others wait behind these."""


class Rules(TypedDict):
    """The rules in force for a category."""

    spec: str
    max_error: float
    costs: Costs | None
    """What max_error was derived from, if it was."""
    thresholds: Thresholds
    min_outcomes: int
    outcome_due: timedelta
    calibrator: Literal["isotonic", "platt", "temperature", "prior"]
    base_rate: float | None
    training_rate: float
    coverage: float
    allow_auto: bool
    pins: list[Pin]
    spot_check: float
    sample: float
    choices: dict[str, ChoiceRules]
    review_minutes: float | None
    grades: list[GradeRule]


class Savings(TypedDict):
    """The figures of all the categories together. Hours and money cover the categories that have the rules."""

    decisions: int
    historical: int
    """Imported or replayed. The policy did not route them, so they saved nothing."""
    automated: int
    """Those that really got `auto`, by a proof or a pin."""
    automated_but_seen: int
    """Of the automated, those that a person approved, rejected or edited all the same."""
    automated_but_owed: int
    """Of the automated, those that owe an outcome. If a person has to supply it, that work was not saved."""
    saved: int
    """`automated` less `automated_but_seen`."""
    share_saved: float | None
    """Of the decisions that are not historical."""
    seen_by_people: int
    """Those left to people: the next four, and `automated_but_seen`."""
    spot_checks: int
    reviews: int
    """The others that got `review` or `review_elevated`, and owe an outcome."""
    unchecked_reviews: int
    """Those that got one of the two and owe no outcome, under `sample`. They still needed a person."""
    refused: int
    known_escapes: int
    """The automated decisions that are known to be wrong."""
    escapes: EstimatedEscapes | None
    """`null` while there is nothing to estimate from."""
    expected_hit_rate: float | None
    """What the calibrators expect of the decisions that have no outcome."""
    expected_n: int
    """How many decisions that covers."""
    hours_saved: float | None
    """`saved` times `review_minutes`. `null` without that rule."""
    hours_spent: float | None
    """`seen_by_people` times `review_minutes`."""
    money: Money | None
    """`null` without the rule `costs`, or without `escapes`."""
    since: str | None
    """When the figures begin. `null` if they begin with the first decision."""
    complete: bool
    """False if no `since` was asked for and the ledger is large, so that only the latest decisions were counted."""
    weeks: list[WeekSavings]
    categories: list[CategorySavings]
    without_review_minutes: list[str]
    """The categories that the hours leave out."""
    without_costs: list[str]
    """The categories that the money leaves out."""


class SeriesConduct(TypedDict):
    category: str
    judge: str | None
    scale: Literal["separation", "confidence", "none"]
    signal: str | None
    version: str | None
    applied_right: int
    applied_wrong: int
    rejected_rightly: int
    rejected_wrongly: int
    unsettled: int
    """An action was reported, and the outcome is pending or void."""
    applied_without_auto: int
    """Reported as `auto_applied`, though the policy had not said `auto`."""
    escape: Escape


class SeriesPolicy(TypedDict):
    category: str
    judge: str | None
    scale: Literal["separation", "confidence", "none"]
    signal: str | None
    version: str | None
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
    hint: str | None
    """A suggestion for the rule `spot_check`."""
    alternatives: list[Alternative]
    """Where a bin will never earn `auto`: the present `max_error`, and the looser ones that would automate more."""


class Shape(TypedDict):
    """The scores of all the table's decisions, with an outcome or not."""

    n: int
    min: float
    p05: float
    median: float
    p95: float
    max: float
    distinct: int
    commonest: list[CommonScore]
    commonest_share: float
    """The share of scores on the three commonest values."""
    histogram: list[int]
    """Counts in equal ranges from 0 to 1, closed on the left."""
    warnings: list[ShapeWarning]


class Cascades(TypedDict):
    categories: list[CategoryJudges]
    """Each that has a cascade or a shadow in hitrate.toml."""


class ConductReport(TypedDict):
    applied_right: int
    applied_wrong: int
    rejected_rightly: int
    rejected_wrongly: int
    unsettled: int
    """An action was reported, and the outcome is pending or void."""
    applied_without_auto: int
    """Reported as `auto_applied`, though the policy had not said `auto`."""
    escape: Escape
    series: list[SeriesConduct]
    """Those that have an action, an `auto` or a spot check."""


class Judging(TypedDict):
    """How a verdict came about. It holds no user's text, so erasure leaves it."""

    rotations: list[Rotation]
    members: list[Member]
    disagreement: float | None
    """For a panel, from 0 to 1: how far its members differ. High calls for more information."""
    doubt: float | None
    """For a panel, from 0 to 1: the doubt that its members share. High calls for a person."""
    similar: list[SimilarDecision]
    """For the learned judge: the most similar earlier decisions whose answers were known."""
    calls: int
    input_tokens: int | None
    output_tokens: int | None


class PolicyVersion(TypedDict):
    spec: str
    max_error: float
    costs: Costs | None
    """What max_error was derived from, if it was."""
    thresholds: Thresholds
    min_outcomes: int
    outcome_due: timedelta
    calibrator: Literal["isotonic", "platt", "temperature", "prior"]
    base_rate: float | None
    training_rate: float
    coverage: float
    allow_auto: bool
    pins: list[Pin]
    spot_check: float
    sample: float
    choices: dict[str, ChoiceRules]
    review_minutes: float | None
    grades: list[GradeRule]
    version: int
    changed_at: str | None
    changed_by: str | None
    categories: dict[str, Rules]


class PolicyView(TypedDict):
    """The rules of `category`, or else of the project, and where every bin stands."""

    spec: str
    max_error: float
    costs: Costs | None
    """What max_error was derived from, if it was."""
    thresholds: Thresholds
    min_outcomes: int
    outcome_due: timedelta
    calibrator: Literal["isotonic", "platt", "temperature", "prior"]
    base_rate: float | None
    training_rate: float
    coverage: float
    allow_auto: bool
    pins: list[Pin]
    spot_check: float
    sample: float
    choices: dict[str, ChoiceRules]
    review_minutes: float | None
    grades: list[GradeRule]
    version: int
    """0 until the policy is first changed."""
    changed_at: str | None
    changed_by: str | None
    category: str | None
    categories: dict[str, Rules]
    """The categories that have rules of their own."""
    series: list[SeriesPolicy]
    restarts: list[RestartView]
    """The latest, newest first."""
    dry_run: DryRun | None


class ReportTable(TypedDict):
    category: str | None
    """`null` where categories are pooled."""
    judge: str | None
    """`null` where judges are pooled, or none was named."""
    scale: Literal["separation", "confidence", "none"]
    signal: str | None
    version: str | None
    """`null` where versions are pooled, or none was named."""
    split: dict[str, str | None]
    """The value of each further split, such as {"metadata.team": "web"}."""
    n: int
    """Decisions with an outcome."""
    hits: int
    pending: int
    unchecked: int
    """Decisions that owe no outcome and have none."""
    abstained: int
    """Answers that abstain, which are neither hits nor misses."""
    void: int
    excluded: int
    """Decisions left out because the spec was declared after their time."""
    historical: int
    """Of the n, those that were imported or replayed."""
    outside_options: int
    """Of the misses, those whose right answer was never offered."""
    sampled: bool
    """Whether only a random part of the decisions owed an outcome. Rates are then weighted, and are not hits / n."""
    effective_n: float | None
    """Where `sampled`: how many unweighted outcomes would make the hit rate as sure as it is."""
    hit_rate: float | None
    ci_low: float | None
    ci_high: float | None
    mean_confidence: float | None
    ece: float | None
    brier: float | None
    expected_hit_rate: float | None
    """What the calibrator expects of the pending and unchecked decisions, from their scores alone."""
    expected_n: int
    """How many decisions that covers, which leaves out any series with no calibrator yet."""
    bins: list[Bin]
    verdict: TableVerdict
    gap: float | None
    """Mean confidence minus hit rate. Above 0 is overconfident."""
    gap_ci_low: float | None
    gap_ci_high: float | None
    ece_ci_low: float | None
    ece_ci_high: float | None
    ece_corrected: float | None
    """The ECE without the part that sampling noise adds."""
    brier_parts: BrierParts | None
    stances: list[StanceRates]
    """For free-text answers: how many are direct, hedge or abstain, and how often each kind is right."""
    log_loss: float | None
    auroc: float | None
    """The chance that a hit has a higher score than a miss. `null` without one of each."""
    auroc_ci_low: float | None
    auroc_ci_high: float | None
    spearman: float | None
    risk_coverage: list[CoveragePoint]
    """From the highest threshold down. Each point is exact; a long curve lists one for each 1% of coverage."""
    shape: Shape | None
    confusion: Confusion | None
    multiclass: Multiclass | None
    """Where decisions have a probability for each option."""


class Answer(TypedDict):
    why: str
    """The reason for the action, for a person."""
    evidence: Evidence | None
    conformal_set: ConformalSet | None
    """`null` without probabilities, or until enough right answers are known."""
    calibrator_version: int | None
    job_id: str
    """Keep this: the outcome is reported against it."""
    status: Literal["running", "done", "failed", "taught"]
    ref: str | None
    item: str | None
    """The caller's key for the question."""
    choice: str | None
    """The id of the chosen option: its letter, unless it was given one."""
    option: str | None
    """The text of the chosen option."""
    separation: float | None
    """The top probability minus the runner-up's. A claim, not a measurement: obey `action` instead."""
    confidence: float | None
    """The probability claimed for the choice."""
    probabilities: list[float] | None
    rationale: str | None
    answer: str | None
    """The free-text answer."""
    stance: Literal["direct", "hedged", "abstained", "unknown"] | None
    """Whether that is direct, hedged or abstained. `unknown` where its language is not understood."""
    hedged: bool | None
    abstained: bool | None
    groups: list[int] | None
    """The group, by meaning, of the answer, which is 0, and then of each sample."""
    entropy: float | None
    """Of the groups' shares, in nats."""
    category: str
    judge: str | None
    version: str | None
    """The caller's own name for its prompt or release."""
    signal: str | None
    action: Literal["auto", "review", "review_elevated", "refuse"]
    """auto: act alone. review: ask a person. review_elevated: ask, and flag it. refuse: do not act on it."""
    owed: bool
    """Whether an outcome must be reported. One that is owed and never comes counts against `auto`."""
    spot_check: bool
    """True if it would have had `auto`, and was drawn at random for review instead."""
    calibrated: float | None
    """The chance that the choice is right, fitted to outcomes. `null` until there are enough."""
    policy_version: int | None
    judging: Judging | None
    error: Problem | None
    """Why the decision failed."""


class DecisionView(TypedDict):
    """A decision with its input and all that happened since."""

    why: str
    """The reason for the action, for a person."""
    evidence: Evidence | None
    conformal_set: ConformalSet | None
    """`null` without probabilities, or until enough right answers are known."""
    calibrator_version: int | None
    job_id: str
    """Keep this: the outcome is reported against it."""
    status: Literal["running", "done", "failed", "taught"]
    ref: str | None
    item: str | None
    """The caller's key for the question."""
    choice: str | None
    """The id of the chosen option: its letter, unless it was given one."""
    option: str | None
    """The text of the chosen option."""
    separation: float | None
    """The top probability minus the runner-up's. A claim, not a measurement: obey `action` instead."""
    confidence: float | None
    """The probability claimed for the choice."""
    probabilities: list[float] | None
    rationale: str | None
    answer: str | None
    """The free-text answer."""
    stance: Literal["direct", "hedged", "abstained", "unknown"] | None
    """Whether that is direct, hedged or abstained. `unknown` where its language is not understood."""
    hedged: bool | None
    abstained: bool | None
    groups: list[int] | None
    """The group, by meaning, of the answer, which is 0, and then of each sample."""
    entropy: float | None
    """Of the groups' shares, in nats."""
    category: str
    judge: str | None
    version: str | None
    """The caller's own name for its prompt or release."""
    signal: str | None
    action: Literal["auto", "review", "review_elevated", "refuse"]
    """auto: act alone. review: ask a person. review_elevated: ask, and flag it. refuse: do not act on it."""
    owed: bool
    """Whether an outcome must be reported. One that is owed and never comes counts against `auto`."""
    spot_check: bool
    """True if it would have had `auto`, and was drawn at random for review instead."""
    calibrated: float | None
    """The chance that the choice is right, fitted to outcomes. `null` until there are enough."""
    policy_version: int | None
    judging: Judging | None
    error: Problem | None
    """Why the decision failed."""
    task: str | None
    options: list[Option] | None
    metadata: dict[str, Any] | None
    source: Literal["decide", "record", "import", "replay", "historical"]
    role: Literal["member", "shadow"] | None
    """Set where the caller did not get this answer: a cascade went on past this `member`, or it is a `shadow`."""
    parent: str | None
    """For a member or a shadow: the job id of the decision that the caller got, which holds the text."""
    token_name: str
    decided_at: str
    received_at: str
    trace: str | None
    step: int | None
    trace_id: str | None
    latency_ms: int | None
    input_tokens: int | None
    output_tokens: int | None
    samples: list[str] | None
    erased_at: str | None
    taken: Literal["auto_applied", "approved", "edited", "rejected"] | None
    chance: float
    """The chance that it had of owing an outcome."""
    outcome: Literal["pending", "unchecked", "hit", "miss", "void", "abstained"]
    """Until a final one comes: `pending` if it is owed, and `unchecked` if not."""
    history: list[OutcomeEntry]
    grades: list[GradeEntry]


class Report(TypedDict):
    spec: str
    exploratory: bool
    tables: list[ReportTable]
    graders: list[GraderRecord]
    """Each grader against the outcomes, by category."""


class DecisionPage(TypedDict):
    decisions: list[DecisionView]
    next_cursor: str | None
