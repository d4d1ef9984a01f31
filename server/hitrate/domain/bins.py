"""The bin table: what is asked for, and what is shown."""

from typing import Annotated

from pydantic import AfterValidator, Field

from hitrate.domain.fields import Name, Reply, Text
from hitrate.domain.filters import PeriodFilter
from hitrate.domain.rows import Action, Scale
from hitrate.domain.specs import DECILES

METADATA_PREFIX = "metadata."
_SERIES_SPLITS = ("category", "judge", "version")
_PLAIN_SPLITS = (*_SERIES_SPLITS, "choice", "week", "month", "step")
_MOST_SPLITS = 8


def _check_splits(by: str) -> str:
    splits = list(dict.fromkeys(split.strip() for split in by.split(",")))
    known = all(
        split in _PLAIN_SPLITS or (split.startswith(METADATA_PREFIX) and split != METADATA_PREFIX) for split in splits
    )
    if not known and splits != ["none"]:
        raise ValueError(f"must be none, or a list of {', '.join(_PLAIN_SPLITS)} and metadata.KEY with commas")
    if len(splits) > _MOST_SPLITS:
        raise ValueError(f"is past the limit of {_MOST_SPLITS} splits")
    return ",".join(splits)


def splits_with_columns(by: str) -> tuple[str, dict[str, str]]:
    """Take each name in `by` that is no split for a file's column. Returns the splits, and those columns by field."""
    names = [name.strip() for name in by.split(",")]
    plain = ("", "none", *_PLAIN_SPLITS)
    fields = {
        name: METADATA_PREFIX + name for name in names if name not in plain and not name.startswith(METADATA_PREFIX)
    }
    return ",".join(fields.get(name, name) for name in names), {field: name for name, field in fields.items()}


class BinQuery(PeriodFilter):
    """Which decisions to count, and how to split them into tables."""

    version: Name | None = None
    """Only this version."""
    spec: Name = DECILES.name
    """The name of a declared bin spec."""
    by: Annotated[Text, Field(max_length=1000), AfterValidator(_check_splits)] = "category,judge,version"
    """What gets its own table: any of category, judge, version, choice, week, month, step and metadata.KEY, or none."""
    exploratory: bool = False
    """Also count the decisions that the spec excludes because it was declared after their outcomes."""

    @property
    def splits(self) -> list[str]:
        return [] if self.by == "none" else self.by.split(",")

    @property
    def row_splits(self) -> list[str]:
        """The splits that differ within a series, and so need its rows read."""
        return [split for split in self.splits if split not in _SERIES_SPLITS]


class Rates(Reply):
    """What a group of decisions claimed, and how often it was right."""

    n: int
    """Decisions with an outcome."""
    hits: int
    pending: int
    unchecked: int = 0
    abstained: int = 0
    hit_rate: float | None
    ci_low: float | None
    """With ci_high, the 95% Wilson interval of the hit rate."""
    ci_high: float | None
    mean_confidence: float | None


class Bin(Rates):
    lo: float
    hi: float
    action: Action = "review"
    expected_hit_rate: float | None = None
    """What the calibrator expects of the bin's pending and unchecked decisions."""


class Table(Reply):
    category: str | None
    """`null` where categories are pooled."""
    judge: str | None
    """`null` where judges are pooled, or none was named."""
    scale: Scale
    signal: str | None
    version: str | None = None
    """`null` where versions are pooled, or none was named."""
    split: dict[str, str | None] = {}
    """The value of each further split, such as {"metadata.team": "web"}."""
    n: int
    """Decisions with an outcome."""
    hits: int
    pending: int
    unchecked: int = 0
    """Decisions that owe no outcome and have none."""
    abstained: int = 0
    """Answers that abstain, which are neither hits nor misses."""
    void: int
    excluded: int
    """Decisions left out because the spec was declared after their time."""
    historical: int
    """Of the n, those that were imported or replayed."""
    outside_options: int
    """Of the misses, those whose right answer was never offered."""
    sampled: bool = False
    """Whether only a random part of the decisions owed an outcome. Rates are then weighted, and are not hits / n."""
    effective_n: float | None = None
    """Where `sampled`: how many unweighted outcomes would make the hit rate as sure as it is."""
    hit_rate: float | None
    ci_low: float | None
    ci_high: float | None
    mean_confidence: float | None
    ece: float | None
    brier: float | None
    expected_hit_rate: float | None = None
    """What the calibrator expects of the pending and unchecked decisions, from their scores alone."""
    expected_n: int = 0
    """How many decisions that covers, which leaves out any series with no calibrator yet."""
    bins: list[Bin]

    @property
    def decisions(self) -> int:
        return self.n + self.pending + self.unchecked + self.void


class BinTable(Reply):
    spec: str
    exploratory: bool
    tables: list[Table]


class ShortBinTable(BinTable):
    """The tables that fit an agent's context."""

    left_out: int
    """How many tables did not fit. Those with the most decisions are kept."""
    advice: str | None
    """How to see those that were left out."""
