"""What the server makes of a free-text answer, and how that fills a row."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from hitrate.domain.errors import Invalid
from hitrate.domain.matching import answer_digest
from hitrate.domain.requests import RecordRequest
from hitrate.domain.rows import Decision, Details, OutcomeRecord, Stance

Matches = Mapping[str, Literal["hit", "miss"]]
"""By the `answer_digest` of a reference text: whether the answer means the same. An unsure one is left out."""


class Unsure(Invalid):
    """A reference text that only a person can compare with the answer."""

    def __init__(self) -> None:
        super().__init__("It is not sure whether the answer means what best does. A person must say, with correct.")


@dataclass(frozen=True, slots=True)
class Assessment:
    """The stance and the computed score of an answer. It holds no user's text."""

    stance: Stance
    score: float | None = None
    signal: str | None = None
    groups: list[int] | None = None
    entropy: float | None = None
    matches: Matches = field(default_factory=dict)
    """For the outcomes that came before the decision."""


class AssessedRecord(RecordRequest):
    """A request whose answer has been read, so that a transaction need not wait for a model."""

    assessment: Assessment


def take_answer(row: Decision, details: Details, answer: str, samples: list[str] | None, found: Assessment) -> None:
    """Put an answer and its assessment on a row. A score that the caller gave stands."""
    row.stance, row.answer_digests = found.stance, answer_digest(row, answer)
    details.answer, details.samples, details.groups, details.entropy = answer, samples, found.groups, found.entropy
    if row.scale == "none":
        row.signal = found.signal
        if found.score is not None:
            row.scale, row.score, row.confidence = "confidence", found.score, found.score
    if found.stance == "abstained":
        row.outcome, row.owed = "abstained", False


def resolve_reference(entry: OutcomeRecord, row: Decision, matches: Matches) -> None:
    """Give a result to an entry whose `best` is a reference for the row's answer, or raise `Unsure`."""
    result = "hit" if entry.best_digest == row.answer_digests else matches.get(entry.best_digest or "")
    if result is None:
        raise Unsure
    entry.result = result


_WITHHELD = {
    "abstained": "The answer abstains, so have a person take the task.",
    "unknown": "The answer's language is not understood, so it may be an abstention. Have a person review it. "
    "For such answers to earn auto, send abstained with each, or set the category's agreement_judge.",
}


def withhold_auto(row: Decision, details: Details | None) -> None:
    """Keep a routed answer that abstains, or might, from `auto` and out of every proof."""
    if row.stance is None or row.stance not in _WITHHELD:
        return
    row.provable = False
    abstained = row.stance == "abstained"
    if details is not None and details.routing is not None and (abstained or row.action in ("auto", "review")):
        row.action, row.would_auto, row.spot_check = "review", False, False
        details.routing = details.routing | {"why": _WITHHELD[row.stance]}
    if abstained:
        row.owed, row.chance, row.calibrated = False, 1.0, None
