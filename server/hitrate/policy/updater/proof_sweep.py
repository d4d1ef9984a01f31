"""Bringing the proofs of one series up to date, by reading again only the checkpoints that need it.

A proof is a function of the rows and the time, so it does not matter in what order they commit. A
checkpoint is read again when a write has touched it or a row in it falls due. A change is carried
through the later ones, by their counts where those suffice, until it makes no more difference.
"""

import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from hitrate.domain.rows import Series
from hitrate.domain.spans import ENDLESS, Span, joined
from hitrate.domain.specs import Spec
from hitrate.policy.queries import proof_rows
from hitrate.policy.queries.checkpoints import checkpoints_from, first_checkpoints
from hitrate.policy.rules import Rules
from hitrate.policy.state import (
    Backlog,
    BinCheckpoint,
    BinProofState,
    Checkpoint,
    Proof,
    ProofRow,
    Restart,
    Running,
    SeriesProgress,
)
from hitrate.policy.stats.checkpoint_results import evaluate_checkpoint
from hitrate.policy.stats.sequential_test import BLOCKED, prover_for
from hitrate.store.database import Transaction

CHECKPOINT_ROWS = 500
_SHORT_ROWS_AT_ONCE = 10_000
_FRESH = Proof()
_NO_LEG = BinCheckpoint(0, _FRESH)
BinCheckpoints = dict[int, BinCheckpoint]


class ShortSeries(NamedTuple):
    """All that a sweep reads of a series that fits in one checkpoint."""

    checkpoint: Checkpoint
    survey: proof_rows.Survey
    rows: list[ProofRow]


def read_short_series(tx: Transaction, sizes: Mapping[int, int]) -> dict[int, ShortSeries]:
    """Reads the first short series of `sizes` together, since their round trips would cost more than their rows."""
    short = [key for key, size in sizes.items() if size < CHECKPOINT_ROWS]
    totals = accumulate(sizes[key] for key in short)
    short = [key for key, rows in zip(short, totals, strict=True) if rows <= _SHORT_ROWS_AT_ONCE]
    if len(short) < 2:
        return {}
    checkpoints = first_checkpoints(tx, short)
    return {
        key: ShortSeries(checkpoints[key], survey, rows)
        for key, (survey, rows) in proof_rows.whole_series(tx, short).items()
        if checkpoints[key].last_seq == ENDLESS and survey.decisions < CHECKPOINT_ROWS
    }


@dataclass
class Sweep:
    """Changes `progress` in place, and gathers the checkpoints and lapses to be stored with it."""

    tx: Transaction
    project: str
    series: Series
    rules: Rules
    specs: Mapping[str, Spec]
    now: datetime
    progress: SeriesProgress
    running: Sequence[Running]
    """The category's running decisions. Read them first, so that a job that ends meanwhile is seen twice, not never."""
    short: ShortSeries | None = None
    checkpoints: dict[int, Checkpoint] = field(default_factory=dict)
    lapses: list[Restart] = field(default_factory=list)
    ended: bool = False
    """Whether the sweep reached its end in time."""

    def run(self, touched: Iterable[Span], restarts: Sequence[Restart], deadline: float) -> None:
        backlog = self.progress.backlog or Backlog(cursor=1, spans=[])
        afresh = self._begin_afresh(restarts)
        spans = joined([*backlog.spans, *touched, *afresh])
        cursor = min([backlog.cursor, *(first for first, _ in afresh)])
        later = [(first, min(last, cursor - 1)) for first, last in spans if first < cursor]
        spans = [(max(first, cursor), last) for first, last in spans if last >= cursor]

        resume = self._sweep(spans, later, deadline)
        self.ended = resume is None
        if resume is not None:
            later += [(resume, resume), *((max(first, resume), last) for first, last in spans if last >= resume)]
        elif not later:
            later = self._lapse()
        self.progress.backlog = Backlog(cursor=resume or 1, spans=joined(later)) if later else None

    @property
    def spec(self) -> Spec:
        return self.specs[self.rules.spec]

    @property
    def _bins(self) -> list[BinProofState]:
        return self.progress.standing.bins

    def _begin_afresh(self, restarts: Sequence[Restart]) -> list[Span]:
        """Forget the proofs whose rules or starting place have changed. Returns what must be read for them."""
        standing = self.progress.standing
        epoch = max((one.epoch for one in standing.bins), default=0) + 1
        same_rules = standing.basis == self.rules.proof_basis
        bins, spans = [], [] if same_rules else [(1, ENDLESS)]
        ranges = [(0, 1) if one.bin is None else self.specs[one.spec or ""].bins[one.bin] for one in restarts]
        for index, (lo, hi) in enumerate(self.spec.bins):
            # By overlap, so that changing the spec does not bring back rows that a restart or a lapse put aside.
            own = [one for one, (start, end) in zip(restarts, ranges, strict=True) if start < hi and lo < end]
            last = max(own, key=lambda one: one.after_seq, default=None)
            after_seq = max(self.spec.after_seq, last.after_seq if last else 0)
            if same_rules and standing.bins[index].after_seq == after_seq:
                bins.append(standing.bins[index])
            else:
                lapsed = last is not None and last.reason == "lapse"
                bins.append(BinProofState(epoch=epoch, after_seq=after_seq, after_lapse=lapsed))
                spans.append((after_seq + 1, ENDLESS))
        standing.basis, standing.bins = self.rules.proof_basis, bins
        return spans

    def _lapse(self) -> list[Span]:
        self.lapses = [
            Restart(self.progress.series_id, self.spec.name, index, one.heard_seq, "lapse", None, one.lapses_at)
            for index, one in enumerate(self._bins)
            if one.lapses_at is not None and one.lapses_at <= self.now
        ]
        epoch = max(one.epoch for one in self._bins) + 1
        for lapse in self.lapses:
            self._bins[lapse.bin or 0] = BinProofState(epoch=epoch, after_seq=lapse.after_seq, after_lapse=True)
        return [(lapse.after_seq + 1, ENDLESS) for lapse in self.lapses]

    def _sweep(self, spans: list[Span], later: list[Span], deadline: float) -> int | None:
        """Returns the seq to resume from if time ran out. Adds to `later` what the next sweep must read."""
        lasts, has_read = [last for _, last in spans], False
        seq = spans[0][0] if spans else None
        while seq is not None:
            stored_legs, stored = self._checkpoints_from(seq)
            was = legs = self._current(stored_legs)
            old = next(stored)
            while True:
                old.legs = self._current(old.legs)
                place = bisect_left(lasts, old.first_seq)
                touched = not old.decisions or (place < len(spans) and spans[place][0] <= old.last_seq)
                new = None if touched else self._advance_by_counts(old, was, legs)
                if new is None:
                    if has_read and time.monotonic() > deadline:
                        return old.first_seq
                    new, has_read = self._read(old, legs, later), True
                self._keep(old, new)
                if new.last_seq == ENDLESS:
                    return None
                was, legs = old.legs, new.legs
                if old.last_seq == ENDLESS:
                    old = self.checkpoints[new.last_seq + 1] = Checkpoint(new.series_id, new.last_seq + 1)
                    continue
                place = bisect_left(lasts, new.last_seq + 1)
                if _carried_proofs(was) == _carried_proofs(legs) and (
                    place == len(spans) or spans[place][0] > new.last_seq + 1
                ):
                    seq = spans[place][0] if place < len(spans) else None
                    break
                old = next(stored)
        return None

    def _checkpoints_from(self, seq: int) -> tuple[BinCheckpoints, Iterator[Checkpoint]]:
        if self.short:
            return {}, iter([self.short.checkpoint])
        return checkpoints_from(self.tx, self.progress.series_id, seq)

    def _current(self, legs: BinCheckpoints) -> BinCheckpoints:
        bins = self._bins
        return {index: leg for index, leg in legs.items() if index < len(bins) and leg.epoch == bins[index].epoch}

    def _advance_by_counts(self, old: Checkpoint, was: BinCheckpoints, before: BinCheckpoints) -> Checkpoint | None:
        prover, entered, entering = (
            prover_for(self.rules.max_error, len(self._bins)),
            _carried_proofs(was),
            _carried_proofs(before),
        )
        legs = dict(old.legs)
        for index in entered.keys() | entering.keys():
            if entered.get(index) != entering.get(index):
                leg = legs.get(index) or BinCheckpoint(self._bins[index].epoch, _FRESH)
                if (proof := prover.advance_by_counts(entering.get(index, _FRESH), leg)) is None:
                    return None
                legs[index] = leg._replace(proof=proof)
        return replace(old, legs=legs)

    def _read(self, old: Checkpoint, before: BinCheckpoints, later: list[Span]) -> Checkpoint:
        tx, series_id, is_open = self.tx, old.series_id, old.last_seq == ENDLESS
        short, most = self.short, CHECKPOINT_ROWS if is_open else 2**30
        found = short.survey if short else proof_rows.survey(tx, series_id, (old.first_seq, old.last_seq), most)
        last_seq = found.last_seq if is_open and found.decisions == CHECKPOINT_ROWS else old.last_seq
        new = Checkpoint(series_id, old.first_seq, last_seq, found.decisions, *found[2:4])
        span = (old.first_seq, found.last_seq)
        if not is_open and found.decisions > old.decisions:
            # A row that joined late may turn the later askings of its question into repeats.
            later += [(seq, seq) for seq in proof_rows.later_askings(tx, series_id, (old.first_seq, last_seq))]
        rows: list[ProofRow | Running] = [*(short.rows if short else proof_rows.proof_rows(tx, series_id, span))]
        rows += [row for row in self._awaited() if found.judged_here and span[0] <= row.seq <= span[1]]
        rows.sort(key=attrgetter("seq"))
        new.legs, new.due_at = evaluate_checkpoint(
            rows, _carried_proofs(before), self._bins, self.rules, self.spec, self.now
        )
        if self.series.judge is None:
            # Nothing is proven without a judge, but its overdue outcomes still raise an alert.
            new.legs = {index: leg._replace(proof=_FRESH) for index, leg in new.legs.items()}
        return new

    def _awaited(self) -> list[Running]:
        return [row for row in self.running if row.made_at + self.rules.outcome_due > self.now]

    def _keep(self, old: Checkpoint, new: Checkpoint) -> None:
        if new != old:
            self.checkpoints[new.first_seq] = new
        for index, one in enumerate(self._bins):
            was, leg = old.legs.get(index, _NO_LEG), new.legs.get(index, _NO_LEG)
            if leg is not was:
                one.overdue += leg.overdue - was.overdue
                one.repeats += leg.repeats - was.repeats
            # Only where it stops, or at the end: midway, a proof may be proven and about to be lost.
            if leg.proof.waiting_on or (new.last_seq == ENDLESS and leg.proof != BLOCKED):
                one.proof = leg.proof


def _carried_proofs(legs: BinCheckpoints) -> dict[int, Proof]:
    """All that the next checkpoint depends on."""
    proofs = ((index, leg.proof) for index, leg in legs.items() if leg.proof != _FRESH)
    return {index: proof if proof.waiting_on is None else BLOCKED for index, proof in proofs}
