"""Remembers how a judge must be asked, so that every process asks the same way and adds to the same record.

The first approach that works is the settled one. It holds for as long as the same model answers, even if the
provider comes to accept more, since another signal or temperature would be a new judge with no record.
A refusal that comes later gives a fallback for an hour, and then the settled approach is tried again.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from hitrate.domain.errors import TryLater
from hitrate.domain.verdict import ModelSignal
from hitrate.judges.protocol import Memory
from hitrate.judges.provider_quirks import ProviderQuirks

FALLBACK_SECONDS = 3_600
CLAIM_SECONDS = 30
_POLL_SECONDS = 0.1
_MODELS_KEPT = 20


class Approach(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    signal: ModelSignal
    quirks: list[ProviderQuirks] = Field(validation_alias="habits", serialization_alias="habits")
    """One for each of the judge's models."""

    def measures_like(self, other: "Approach") -> bool:
        """Whether the same models would get the same fingerprint under both."""
        ours, theirs = (["temperature" in quirks.refused for quirks in side.quirks] for side in (self, other))
        return self.signal == other.signal and ours == theirs


class _Notes(BaseModel):
    settled: Approach | None = None
    fallback: Approach | None = None
    fallback_until: float = 0
    models: list[list[int | None]] = []
    """The models that have answered, so that a name which alternates between two is not taken for new each time."""
    claimed_until: float = 0
    """Until then a decision is finding out what the provider accepts, and the others wait for it."""

    def current(self, now: float) -> Approach | None:
        """The approach to use, or `None` if it must be found out."""
        if self.fallback is None:
            return self.settled
        return self.fallback if now < self.fallback_until else None


@dataclass(frozen=True, slots=True)
class _Start:
    approach: Approach
    origin: Literal["untried", "settled", "fallback"]


class ProviderMemory:
    """Keeps how one judge must be asked. With no `memory`, or while it is down, only this process knows it."""

    def __init__(self, key: int, untried: Approach, memory: Memory | None, clock: Callable[[], float]) -> None:
        self._key = key
        self._untried = untried
        self._memory = memory
        self._clock = clock
        self._latest = _Notes()
        self._lock = threading.Lock()

    @contextmanager
    def approach(self) -> Iterator[Approach]:
        """Yield the approach for one decision to use and change. Unless the block raises, the changes are kept."""
        notes, claim = self._read(), None
        if notes.current(self._clock()) is None:
            notes, claim = self._claim_or_wait()
        start = self._start(notes)
        used = start.approach.model_copy(deep=True)
        try:
            yield used
            if claim or used != start.approach:
                self._update(lambda notes: _record(notes, start, used, self._clock()))
        finally:
            if claim:
                self._update(lambda notes: _release(notes, claim))

    def peek(self) -> Approach:
        """A copy of the approach that a decision would begin with. Changes to it are not kept."""
        return self._start(self._read()).approach.model_copy(deep=True)

    def _start(self, notes: _Notes) -> _Start:
        if notes.settled is None:
            return _Start(self._untried, "untried")
        if current := notes.current(self._clock()):
            return _Start(current, "fallback" if notes.fallback else "settled")
        in_doubt = [quirks.model_copy(update={"model_digest": None}) for quirks in notes.settled.quirks]
        return _Start(Approach(signal=notes.settled.signal, quirks=in_doubt), "settled")

    def _claim_or_wait(self) -> tuple[_Notes, float | None]:
        """Claim the first request to a provider, or wait for its claimant.

        Returns the notes, and when our claim ends.
        """
        claim: float | None = None

        def try_claim(notes: _Notes) -> None:
            nonlocal claim
            now, claim = self._clock(), None
            if notes.current(now) is None and notes.claimed_until <= now:
                claim = notes.claimed_until = now + CLAIM_SECONDS

        notes = self._update(try_claim)
        # One claim is waited for, and no later one, so a provider that is down does not put decisions in a line.
        awaited, give_up_at = notes.claimed_until, time.monotonic() + CLAIM_SECONDS
        while not claim and notes.claimed_until == awaited > self._clock() and time.monotonic() < give_up_at:
            time.sleep(_POLL_SECONDS)
            notes = self._read()
        return notes, claim

    def _read(self) -> _Notes:
        if self._memory:
            with suppress(TryLater):
                self._latest = _Notes.model_validate(self._memory.read(self._key) or {})
        return self._latest

    def _update(self, change: Callable[[_Notes], None]) -> _Notes:
        def changed(stored: JsonValue) -> JsonValue:
            notes = _Notes.model_validate(stored or {})
            change(notes)
            return notes.model_dump(mode="json")

        if self._memory:
            with suppress(TryLater):
                self._latest = notes = _Notes.model_validate(self._memory.update(self._key, changed))
                return notes
        with self._lock:
            self._latest = notes = _Notes.model_validate(changed(self._latest.model_dump(mode="json")))
            return notes


def _record(notes: _Notes, start: _Start, used: Approach, now: float) -> None:
    """Change `notes` to take in an approach that has just worked. Other decisions may have changed them meanwhile."""
    models = [quirks.model_digest for quirks in used.quirks]
    if models not in notes.models:
        # A new model has no record to keep, and may accept what the last one refused.
        notes.models = [*notes.models, models][-_MODELS_KEPT:]
        notes.settled = notes.fallback = None
    if notes.settled is None:
        notes.settled = used if start.origin == "untried" else None
    elif used.measures_like(notes.settled):
        notes.settled, notes.fallback = used, None
    elif start.origin == "settled":
        notes.fallback, notes.fallback_until = used, now + FALLBACK_SECONDS
    elif start.origin == "fallback" and notes.fallback:
        notes.fallback = used


def _release(notes: _Notes, claim: float) -> None:
    if notes.claimed_until == claim:
        notes.claimed_until = 0
