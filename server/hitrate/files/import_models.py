"""How a file is fitted to the ledger's fields, and what became of its rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from hitrate.domain.answers import Receipts
from hitrate.domain.errors import HitrateError
from hitrate.domain.fields import Text
from hitrate.domain.requests import OutcomeRequest, OutcomeRules, RecordRequest

DateOrder = Literal["dmy", "mdy", "ymd"]
Overlap = Literal["same", "new", "none"]
"""What rows with no ref are, where they look like only a part of a file that was imported before.

With `none`, the file is no version of another, even of one that it holds whole.
"""


class BadCell(ValueError):
    """A reader's complaint that names an option. Its arguments are the parts of a message, as for `Invalid`."""


@dataclass(frozen=True, slots=True)
class LinearScale:
    """Scores from 0 to `top`, which stands for certainty."""

    top: float


NamedScale = Literal["log", "logit", "sum"]
"""Of one score, its logarithm or its log-odds. Either way, a score for each option goes through softmax.

With `sum`, a score for each option is divided by the row's sum.
"""


@dataclass(frozen=True, slots=True)
class FileOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    """For a field, the column that holds it. An empty name leaves the field out."""
    constants: Mapping[str, str] = field(default_factory=dict)
    """For a field, its value in every row."""
    ref: str | None = None
    """A template such as `{model}:{item}`."""
    percent: bool = False
    dates: DateOrder | None = None
    missing: frozenset[str] = frozenset()
    """Spellings that stand for an empty cell."""
    sheet: str | None = None
    encoding: str | None = None
    outcomes_only: bool = False
    """Ignore the columns of a decision."""
    scale: LinearScale | NamedScale | None = None
    words: Mapping[str, float] = field(default_factory=dict)
    """The score that a word such as `high` stands for."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The new spelling of a choice, an answer or a class, by its old one as that is compared."""
    array: str | None = None
    """Where the file is one JSON object: the key of the array that holds the rows."""
    positive: str | None = None
    """The class, of two, whose chance `confidence` is."""
    index_from: int | None = None
    """The number of the first option, where `best` gives options by number."""
    as_written: bool = False
    """Take labels and scores that look like a mistake."""


@dataclass(frozen=True, slots=True)
class ImportRules:
    """How a file's rows join the ledger."""

    outcomes: OutcomeRules = field(default_factory=OutcomeRules)
    as_evidence: bool = False
    """Let new decisions count toward proofs, in a random order."""
    overlap: Overlap | None = None


@dataclass(slots=True)
class FileRow:
    """A decision, an outcome, both, neither, or the reason why the line could not be read."""

    line: int
    size: int = 0
    """About how many characters it holds."""
    job_id: str | None = None
    ref: str | None = None
    record: RecordRequest | None = None
    outcome: OutcomeRequest | None = None
    correct: bool | None = None
    """Where the row has `correct` beside `best`: what `best` must come to."""
    error_if_new: HitrateError | None = None
    """Why the row is no decision, which is no fault if the ledger has its decision already."""
    unscored: bool = False
    """Whether its score is one that `missing` names, so that it is skipped where `error_if_new` would reject it."""
    error: HitrateError | None = None
    chance: float | None = None
    """With `positive`: the chance of that class, as the file gives it."""
    chose_positive: bool = False
    count: int = 1
    """How many rows it stands for, which differ from it in no label."""
    ref_is_made: bool = False
    """Whether the row has no ref of its own, so that `ref` is made from the file's digest and the line."""
    index_from: int | None = None
    """Where the row has no options and `best` is the number of one of its decision's: the number of the first."""
    recognised: bool = False
    """Whether its decision is stored already, under `ref`, from another version of the file."""
    final_correction: OutcomeRequest | None = None
    """Where the row is a correction that the file corrects again: the last of those corrections."""


@dataclass(slots=True)
class BadRow:
    line: int
    code: str
    message: str


@dataclass(slots=True)
class ImportSummary:
    """Counts an import's rows, each under one of stored, duplicate, held, skipped and rejected."""

    rows: int = 0
    stored: int = 0
    duplicate: int = 0
    held: int = 0
    skipped: int = 0
    rejected: int = 0
    decisions: int = 0
    """How many new decisions the stored rows held."""
    outcomes: int = 0
    """How many new outcomes the stored rows held."""
    blank: int = 0
    """Of the skipped rows, those whose outcome was not filled in."""
    unscored: int = 0
    """Of the skipped rows, those whose score is missing."""
    outside_options: int = 0
    """Of the new outcomes, those whose `best` was never offered, which are misses."""
    recognised: int = 0
    """Rows with no ref whose decisions were taken as already there, from another version of the file."""
    ignored_columns: list[str] = field(default_factory=list)
    bad_rows: list[BadRow] = field(default_factory=list)
    """The first of the rejected rows."""
    dry_run: bool = False


class CsvRules(OutcomeRules):
    map: Text | None = None
    """For CSV: where fields are, such as ref=id,best=gold."""
    dates: DateOrder | None = None
    """For CSV: the order of day, month and year in 01/02/26."""
    missing: Text | None = None
    """For CSV: text, such as NA, to read as an empty cell."""


class CsvReceipts(Receipts):
    """The answer to a CSV body, with one result for each row that is not empty."""

    ignored_columns: list[str]
