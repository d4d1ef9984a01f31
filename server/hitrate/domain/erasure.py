"""Erasure: what is asked for, and what it removes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Self

from pydantic import model_validator

from hitrate.domain.decisions import options_of
from hitrate.domain.fields import Metadata, Name, Reply, Request, Time
from hitrate.domain.outcomes import place_held
from hitrate.domain.rows import Decision, Details, Entry


class ErasureRequest(Request):
    """Which decisions to erase the text of. A decision must match every field that is sent."""

    ref: Name | None = None
    job_id: Name | None = None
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
            raise ValueError("Say what to erase, with ref, job_id, category, metadata, since or before")
        return self


class Erasure(Reply):
    erased: int
    """How many decisions had text removed."""


def blank(row: Decision, details: Details | None, history: Sequence[Entry], now: datetime) -> Details | None:
    """Remove the text from `row` and `history`, and return a copy of `details` without it.

    Options keep their ids, as the row keeps its choice: they are the result, and a later `best` can name one.
    """
    ids = [option["id"] for option in details.options] if details and details.options else []
    for entry in history:
        if entry.result is None:
            place_held(entry, options_of(details))
        entry.note = None
        if ids or entry.result is None:
            entry.best = None
        if ids and entry.best_label not in ids:
            entry.best_label = None
    if ids and row.choice_label not in ids:
        row.choice_label = None
    if ids and row.best_label not in ids:
        row.best_label = None
    if details is None:
        return None
    options = [{"id": option_id, "description": ""} for option_id in ids] or None
    erased_at = details.erased_at or now
    return replace(details, task=None, options=options, rationale=None, metadata=None, erased_at=erased_at)
