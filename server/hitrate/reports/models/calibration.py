"""The calibration report. docs/reference/statistics.md defines each figure."""

import re
from collections.abc import Sequence
from typing import Literal

from hitrate.domain.bins import METADATA_PREFIX, Table
from hitrate.domain.fields import Reply
from hitrate.grades.models import GraderRecord
from hitrate.reports.models.multiclass import Multiclass
from hitrate.reports.models.stances import StanceRates

_SAYS_LITTLE = re.compile(r"[\W\d]*.?|true|false|yes|no", re.IGNORECASE)
THIN_BELOW = 30
"""A rate from fewer outcomes is drawn as thin evidence."""
MOST_LABELS = 2_000
"""A series with more different labels than this is answering in free text, and has no confusion matrix."""

VerdictKind = Literal["calibrated", "overconfident", "underconfident", "uneven", "too_few", "no_claim"]
VERDICT_WORDS: dict[VerdictKind, str] = {
    "calibrated": "Calibrated",
    "overconfident": "Overconfident",
    "underconfident": "Underconfident",
    "uneven": "Uneven",
    "too_few": "Too early",
    "no_claim": "No confidence",
}


class TableVerdict(Reply):
    kind: VerdictKind
    """`uneven`: the bins err in ways that the average hides. `no_claim`: there is no confidence to check."""
    text: str
    outcomes_needed: int | None = None
    """For `too_few`: about how many more outcomes it would take to say, if the rates so far hold."""

    @property
    def word(self) -> str:
        return VERDICT_WORDS[self.kind]


class BrierParts(Reply):
    """brier = reliability − resolution + uncertainty + within_bins, over the spec's bins."""

    reliability: float
    resolution: float
    uncertainty: float
    within_bins: float


class AssessedTable(Table):
    """A table with all that its tallies can tell. Every interval is at 95%."""

    verdict: TableVerdict
    gap: float | None = None
    """Mean confidence minus hit rate. Above 0 is overconfident."""
    gap_ci_low: float | None = None
    gap_ci_high: float | None = None
    ece_ci_low: float | None = None
    ece_ci_high: float | None = None
    ece_corrected: float | None = None
    """The ECE without the part that sampling noise adds."""
    brier_parts: BrierParts | None = None


def names_within_category(tables: Sequence[Table]) -> list[str]:
    """Name each of one category's tables by what tells it from the others."""
    measures_differ = len({(table.scale, table.signal) for table in tables}) > 1
    names = []
    for table in tables:
        splits = (_split_name(name, value, len(table.split) == 1) for name, value in table.split.items())
        version = table.version and f"version {table.version}"
        parts = [table.judge, version, *splits, *((table.scale, table.signal) if measures_differ else ())]
        names.append(" · ".join(part for part in parts if part) or "All decisions")
    return names


def _split_name(split: str, value: str | None, is_alone: bool) -> str:
    """Name a table by one split. A metadata key is left out where its value, such as a model's name, says enough."""
    if is_alone and value and split.startswith(METADATA_PREFIX) and not _SAYS_LITTLE.fullmatch(value):
        return value
    return f"{split.removeprefix(METADATA_PREFIX)} {'(none)' if value is None else value}"


class CoveragePoint(Reply):
    """What acting on every score at or above `threshold` would have done."""

    threshold: float
    n: int
    coverage: float
    """The share automated, of the decisions with an outcome."""
    hit_rate: float
    error: float
    error_ci_low: float
    error_ci_high: float


class CommonScore(Reply):
    score: float
    share: float


class ShapeWarning(Reply):
    kind: Literal["high", "narrow", "collapsed"]
    text: str


class Shape(Reply):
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


class Confusion(Reply):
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

    def row_names(self) -> list[str]:
        return [*self.labels, f"({self.other_labels:,} more)"] if self.other_labels else self.labels


class ReportTable(AssessedTable):
    stances: list[StanceRates] = []
    """For free-text answers: how many are direct, hedge or abstain, and how often each kind is right."""
    log_loss: float | None = None
    auroc: float | None = None
    """The chance that a hit has a higher score than a miss. `null` without one of each."""
    auroc_ci_low: float | None = None
    auroc_ci_high: float | None = None
    spearman: float | None = None
    risk_coverage: list[CoveragePoint] = []
    """From the highest threshold down. Each point is exact; a long curve lists one for each 1% of coverage."""
    shape: Shape | None = None
    confusion: Confusion | None = None
    multiclass: Multiclass | None = None
    """Where decisions have a probability for each option."""

    def coverage_steps(self) -> list[CoveragePoint]:
        """Return the risk-coverage curve whole if it has up to ten points, and else the first to reach each tenth."""
        curve = self.risk_coverage
        if len(curve) <= 10:
            return curve
        firsts = {next(i for i, point in enumerate(curve) if point.coverage >= tenth / 10) for tenth in range(1, 11)}
        return [curve[index] for index in sorted(firsts)]


class Report(Reply):
    spec: str
    exploratory: bool
    tables: list[ReportTable]
    graders: list[GraderRecord] = []
    """Each grader against the outcomes, by category."""
