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
from hitrate.policy.bands import Band, Bands, bands_for
from hitrate.policy.queries.checkpoints import checkpoints_from, first_checkpoints
from hitrate.policy.queries.proof_rows import Survey, later_askings, read_proof_rows, read_whole_series, survey_span
from hitrate.policy.rules import PROOF_METHOD, Rules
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
from hitrate.policy.stats.checkpoint_results import advance_by_counts, evaluate_checkpoint
from hitrate.policy.stats.sequential_test import prover_for
from hitrate.store.database import Transaction

CHECKPOINT_ROWS = 500
_SHORT_ROWS_AT_ONCE = 10_000
_FRESH = Proof()
_NO_ROWS = BinCheckpoint(epoch=0, proof=_FRESH)
BinCheckpoints = dict[int, BinCheckpoint]


class ShortSeries(NamedTuple):
    """All that a sweep reads of a series that fits in one checkpoint."""

    checkpoint: Checkpoint
    survey: Survey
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
        key: ShortSeries(checkpoint=checkpoints[key], survey=survey, rows=rows)
        for key, (survey, rows) in read_whole_series(tx, short).items()
        if checkpoints[key].last_seq == ENDLESS and survey.decisions < CHECKPOINT_ROWS
    }


@dataclass
class Sweep:
    """One pass over the checkpoints of a series, which brings its proofs up to date.

    It changes `progress` in place, and gathers the checkpoints and lapses to be stored with it.
    """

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
        """Reads the `touched` spans and the backlog, and leaves in the backlog what the deadline cuts off."""
        backlog = self.progress.backlog or Backlog(cursor=1, spans=[])
        reset = self._reset_changed_proofs(restarts)
        spans = joined([*backlog.spans, *touched, *reset])
        cursor = min([backlog.cursor, *(first for first, _ in reset)])
        later = [(first, min(last, cursor - 1)) for first, last in spans if first < cursor]
        spans = [(max(first, cursor), last) for first, last in spans if last >= cursor]

        resume = self._sweep(spans, later, deadline)
        self.ended = resume is None
        if resume is not None:
            later += [(resume, resume), *((max(first, resume), last) for first, last in spans if last >= resume)]
        elif not later:
            later = self._reset_lapsed_proofs(restarts)
        self.progress.backlog = Backlog(cursor=resume or 1, spans=joined(later)) if later else None

    @property
    def spec(self) -> Spec:
        return self.specs[self.rules.spec]

    @property
    def bands(self) -> Bands:
        return bands_for(self.rules, self.spec)

    @property
    def _bin_states(self) -> list[BinProofState]:
        return self.progress.policy_state.all_bands

    def _reset_changed_proofs(self, restarts: Sequence[Restart]) -> list[Span]:
        """Resets the proofs whose rules or starting place have changed, and returns the spans to read for them."""
        policy_state, old = self.progress.policy_state, self._bin_states
        epoch = max((bin_state.epoch for bin_state in old), default=0) + 1
        same_rules = policy_state.rules_key == self.rules.proof_rules_key
        if not same_rules and (old or policy_state.announced):
            policy_state.reworked = "rules" if policy_state.rules_key.startswith(PROOF_METHOD) else "upgrade"
        states, spans = [], [] if same_rules else [(1, ENDLESS)]
        for place, band in enumerate(self.bands.all):
            ended = (restart for restart in restarts if self._ends(restart, band))
            last = max(ended, key=lambda restart: restart.after_seq, default=None)
            after_seq = max(self.spec.after_seq, last.after_seq if last else 0)
            if same_rules and old[place].after_seq == after_seq:
                states.append(old[place])
            else:
                lapsed = last is not None and last.reason == "lapse"
                states.append(BinProofState(epoch=epoch, after_seq=after_seq, after_lapse=lapsed))
                spans.append((after_seq + 1, ENDLESS))
        policy_state.rules_key, bins = self.rules.proof_rules_key, len(self.spec.bins)
        policy_state.bins, policy_state.further_bands = states[:bins], states[bins:]
        return spans

    def _ends(self, restart: Restart, band: Band) -> bool:
        """Whether a restart or a lapse puts aside a band's earlier rows."""
        if restart.reason == "lapse" and restart.choice_key != band.choice_key:
            return False
        lo, hi = (0, 1) if restart.bin is None else self.specs[restart.spec or ""].bins[restart.bin]
        if restart.lo is not None and restart.lo > lo:
            return band.lo >= restart.lo
        # By overlap, so that changing the spec does not bring back rows that a restart or a lapse put aside.
        return lo < band.hi and band.lo < hi

    def _reset_lapsed_proofs(self, restarts: Sequence[Restart]) -> list[Span]:
        """Resets the proofs that have lapsed, and returns the spans to read for them."""
        for band, bin_state in zip(self.bands.all, self._bin_states, strict=True):
            if bin_state.lapses_at is None or bin_state.lapses_at > self.now:
                continue
            if not any(self._ends(lapse, band) for lapse in self.lapses):
                self.lapses.append(
                    Restart(
                        series_id=self.progress.series_id,
                        spec=self.spec.name,
                        bin=band.bin,
                        after_seq=bin_state.last_outcome_seq,
                        reason="lapse",
                        token_name=None,
                        restarted_at=bin_state.lapses_at,
                        lo=band.lo if band.upper_part else None,
                        choice_key=band.choice_key,
                    )
                )
        return self._reset_changed_proofs([*restarts, *self.lapses]) if self.lapses else []

    def _sweep(self, spans: list[Span], later: list[Span], deadline: float) -> int | None:
        """Updates the checkpoints that `spans` touch, and the later ones whose proofs change with them.

        It returns the seq to resume from if time ran out, and adds to `later` what the next sweep must read.
        """
        lasts, has_read = [last for _, last in spans], False
        seq = spans[0][0] if spans else None
        while seq is not None:
            stored_before, stored = self._checkpoints_from(seq)
            old_before = new_before = self._of_current_epochs(stored_before)
            old = next(stored)
            while True:
                old.bins = self._of_current_epochs(old.bins)
                place = bisect_left(lasts, old.first_seq)
                touched = not old.decisions or (place < len(spans) and spans[place][0] <= old.last_seq)
                new = None if touched else self._advance_by_counts(old, old_before, new_before)
                if new is None:
                    if has_read and time.monotonic() > deadline:
                        return old.first_seq
                    new, has_read = self._read(old, new_before, later), True
                self._apply(old, new)
                if new.last_seq == ENDLESS:
                    return None
                old_before, new_before = old.bins, new.bins
                if old.last_seq == ENDLESS:
                    old = self.checkpoints[new.last_seq + 1] = Checkpoint(new.series_id, new.last_seq + 1)
                    continue
                place = bisect_left(lasts, new.last_seq + 1)
                if _carried_proofs(old_before) == _carried_proofs(new_before) and (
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

    def _of_current_epochs(self, by_bin: BinCheckpoints) -> BinCheckpoints:
        states = self._bin_states
        return {
            index: bin_checkpoint
            for index, bin_checkpoint in by_bin.items()
            if index < len(states) and bin_checkpoint.epoch == states[index].epoch
        }

    def _advance_by_counts(
        self, old: Checkpoint, old_before: BinCheckpoints, new_before: BinCheckpoints
    ) -> Checkpoint | None:
        """Carries changed proofs through `old` by its counts, or returns `None` if its rows must be read."""
        entered, entering = _carried_proofs(old_before), _carried_proofs(new_before)
        by_bin = dict(old.bins)
        for place in entered.keys() | entering.keys():
            before, after = entered.get(place, _FRESH), entering.get(place, _FRESH)
            if before.proven != after.proven:
                # That changes the thresholds of the bands below it.
                return None
            if before != after:
                bin_checkpoint = by_bin.get(place) or BinCheckpoint(epoch=self._bin_states[place].epoch, proof=_FRESH)
                prover = prover_for(self.bands.all[place].max_error)
                if (proof := advance_by_counts(prover, before, after, bin_checkpoint)) is None:
                    return None
                by_bin[place] = bin_checkpoint._replace(proof=proof)
        return replace(old, bins=by_bin)

    def _read(self, old: Checkpoint, before: BinCheckpoints, later: list[Span]) -> Checkpoint:
        """Works out a checkpoint again from its rows, starting from the proofs in `before`."""
        tx, series_id, is_open = self.tx, old.series_id, old.last_seq == ENDLESS
        short, most = self.short, CHECKPOINT_ROWS if is_open else 2**30
        found = short.survey if short else survey_span(tx, series_id, (old.first_seq, old.last_seq), most)
        last_seq = found.last_seq if is_open and found.decisions == CHECKPOINT_ROWS else old.last_seq
        new = Checkpoint(
            series_id=series_id,
            first_seq=old.first_seq,
            last_seq=last_seq,
            decisions=found.decisions,
            live_outcomes=found.live_outcomes,
            historical_outcomes=found.historical_outcomes,
        )
        span = (old.first_seq, found.last_seq)
        if not is_open and found.decisions > old.decisions:
            # A row that joined late may turn the later askings of its question into repeats.
            later += [(seq, seq) for seq in later_askings(tx, series_id, (old.first_seq, last_seq))]
        rows: list[ProofRow | Running] = []
        if found.provable:
            rows += short.rows if short else read_proof_rows(tx, series_id, span)
        rows += [row for row in self._running_not_overdue() if found.judged_here and span[0] <= row.seq <= span[1]]
        rows.sort(key=attrgetter("seq"))
        new.bins, new.due_at = evaluate_checkpoint(
            rows, _carried_proofs(before), self._bin_states, self.bands, self.rules.outcome_due, self.now
        )
        if self.series.judge is None:
            # Nothing is proven without a judge, but its overdue outcomes still raise an alert.
            new.bins = {index: bin_checkpoint._replace(proof=_FRESH) for index, bin_checkpoint in new.bins.items()}
        return new

    def _running_not_overdue(self) -> list[Running]:
        return [row for row in self.running if row.made_at + self.rules.outcome_due > self.now]

    def _apply(self, old: Checkpoint, new: Checkpoint) -> None:
        """Queues `new` for saving if it differs from `old`, and updates each bin's totals and proof."""
        if new != old:
            self.checkpoints[new.first_seq] = new
        for index, bin_state in enumerate(self._bin_states):
            old_bin, new_bin = old.bins.get(index, _NO_ROWS), new.bins.get(index, _NO_ROWS)
            if new_bin is not old_bin:
                bin_state.overdue += new_bin.overdue - old_bin.overdue
                bin_state.repeats += new_bin.repeats - old_bin.repeats
                bin_state.overdue_spot_checks += new_bin.overdue_spot_checks - old_bin.overdue_spot_checks
            # Only at the end: midway, a proof may be proven and about to be lost.
            if new.last_seq == ENDLESS:
                bin_state.proof = new_bin.proof


def _carried_proofs(by_bin: BinCheckpoints) -> dict[int, Proof]:
    """Returns the proofs that enter the next checkpoint, which depends on nothing else in this one."""
    return {place: bin_checkpoint.proof for place, bin_checkpoint in by_bin.items() if bin_checkpoint.proof != _FRESH}
