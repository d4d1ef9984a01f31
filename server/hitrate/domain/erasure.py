"""Erasure: what is asked for, and what it removes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Self

from pydantic import model_validator

from hitrate.domain.decisions import options_of
from hitrate.domain.fields import Metadata, Name, Reply, Request, Time
from hitrate.domain.letters import letter_index
from hitrate.domain.matching import answer_digest, digests_to_keep
from hitrate.domain.question import Option
from hitrate.domain.rows import Decision, Details, OutcomeRecord


class ErasureRequest(Request):
    """Which decisions to erase the text of. A decision must match every field that is sent."""

    ref: Name | None = None
    job_id: Name | None = None
    item: Name | None = None
    category: Name | None = None
    metadata: Metadata | None = None
    """Keys and the values that they must have, such as {"user": "u-17"}."""
    since: Time | None = None
    """Only decisions made at or after this time."""
    before: Time | None = None
    """Only decisions made before this time."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not any(value for _, value in self):
            raise ValueError("Say what to erase, with ref, job_id, item, category, metadata, since or before")
        return self


class Erasure(Reply):
    erased: int
    """How many decisions had text removed."""


def erase_text(
    row: Decision, details: Details | None, history: Sequence[OutcomeRecord], now: datetime
) -> Details | None:
    """Remove the text from `row` and `history`, and return a copy of `details` without it, marked as erased.

    Options keep their ids. Digests take the place of the answers' text, so that an outcome means what it would have.
    A placeholder gets no mark, since its decision is yet to be made.
    """
    options = options_of(details)
    blank_outcomes(row, options, history)
    if row.status == "awaited":
        return None
    if row.answer_digests is None and (not options or any(option.description for option in options)):
        row.answer_digests = digests_to_keep(row, options)
    row.choice = _unless_text(row.choice, row, options)
    row.choice_label = _unless_text(row.choice_label, row, options)
    details = details or Details()
    return replace(
        details,
        task=None,
        options=[{"id": option.id, "description": ""} for option in options] or None,
        rationale=None,
        answer=None,
        samples=None,
        # Metadata that outlived an erasure is the ledger's own, such as a replay's link to its original.
        metadata=details.metadata if details.erased_at else None,
        erased_at=details.erased_at or now,
    )


def blank_outcomes(row: Decision, options: Sequence[Option], entries: Sequence[OutcomeRecord]) -> None:
    """Remove the text from `entries`, and from the row's copy of the current one."""
    for entry in entries:
        if entry.best is not None and entry.best_digest is None:
            entry.best_digest = answer_digest(row, entry.best)
        entry.best = entry.note = None
        entry.best_label = _unless_text(entry.best_label, row, options)
    row.best_label = _unless_text(row.best_label, row, options)


def _unless_text(label: str | None, row: Decision, options: Sequence[Option]) -> str | None:
    """Keep a label that is an option's id or, where there are only probabilities, a letter."""
    if options:
        return label if any(label == option.id for option in options) else None
    return label if label and letter_index(label, row.option_count or 0) is not None else None
