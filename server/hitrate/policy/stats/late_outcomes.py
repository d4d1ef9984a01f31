"""Hands a simulation's proofs each outcome at the time when it really came."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from heapq import heappop, heappush
from itertools import islice
from typing import NamedTuple

from hitrate.policy.state import Alarm, ProofRow
from hitrate.policy.stats.open_proof import OpenProof, OpenProofs

_LOOK_AHEAD = 40
_MOST_STRAGGLERS = 2


class Passed(NamedTuple):
    """Where a proof stood when it counted a pending row as a miss."""

    alarm: Alarm | None
    starts: int


@dataclass(slots=True)
class Awaited:
    """A decision, and how its proofs will read it."""

    row: ProofRow
    hit: bool | None
    places: Sequence[int]
    """The bands that count it."""
    came: bool = False
    passed_in: dict[int, Passed | None] = field(default_factory=dict)
    """The bands that have gone on without it. `None` where the band was proven, and so did not count it."""


class LateOutcomes:
    """Follows the server, which reads its rows again whenever an outcome comes, while reading each row once.

    A proof that is still to be won reads in order. It waits at a pending row, and passes a lone one as a miss
    until its outcome comes. A proven band's detectors read each outcome as it comes.
    """

    def __init__(self, proofs: OpenProofs) -> None:
        self._proofs = proofs
        self._coming: list[tuple[datetime, int, Awaited]] = []
        self._unread: dict[int, deque[Awaited]] = defaultdict(deque)

    def expect(self, awaited: Awaited, comes_at: datetime | None) -> None:
        """Adds the next decision. `comes_at` is `None` if its outcome is still to come."""
        if comes_at is not None:
            heappush(self._coming, (comes_at, awaited.row.seq, awaited))
        for place in awaited.places:
            if self._proofs[place].proven:
                awaited.passed_in[place] = None
            else:
                self._unread[place].append(awaited)

    def deliver(self, now: datetime) -> Iterator[Awaited]:
        """Gives the proofs the outcomes that have come by `now`, and yields each once they have it."""
        while self._coming and self._coming[0][0] <= now:
            awaited = heappop(self._coming)[2]
            awaited.came = True
            for place in reversed(awaited.places):
                if place in awaited.passed_in:
                    proof = self._proofs[place]
                    _uncount(proof, awaited.passed_in[place], awaited.hit)
                    proof.take(awaited.row, awaited.hit)
                self._read_on(place)
            yield awaited

    def _read_on(self, place: int) -> None:
        proof, unread = self._proofs[place], self._unread[place]
        while unread and (unread[0].came or proof.proven or _is_straggler(unread)):
            if (first := unread.popleft()).came:
                proof.take(first.row, first.hit)
            elif proof.proven:
                first.passed_in[place] = None
            else:
                first.passed_in[place] = Passed(proof.alarm, len(proof.starts))
                proof.count(None, first.row.job_id)


def _uncount(proof: OpenProof, passed: Passed | None, hit: bool | None) -> None:
    """Takes a pending row out of a proof's counts, unless the proof has been won or begun again since."""
    if passed is None or proof.proven or proof.alarm is not passed.alarm:
        return
    proof.pending, proof.test_from_hits = proof.pending - 1, 0
    if hit is not False:
        # The later starts have it among the misses before them, and would otherwise gain a miss's worth.
        earlier, later = proof.starts[: passed.starts], proof.starts[passed.starts :]
        proof.starts = (*earlier, *(before - 1 for before in later))


def _is_straggler(unread: deque[Awaited]) -> bool:
    """Whether nearly all the owed decisions just after the first have their outcomes."""
    missing = owed = 0
    for awaited in islice((awaited for awaited in unread if awaited.row.owed), _LOOK_AHEAD):
        missing, owed = missing + (not awaited.came), owed + 1
        if missing > _MOST_STRAGGLERS:
            return False
    return owed == _LOOK_AHEAD
