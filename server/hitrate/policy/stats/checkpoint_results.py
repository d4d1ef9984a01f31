"""Which rows each bin's proof reads, and what it makes of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from hitrate.domain.specs import Spec
from hitrate.policy.rules import Rules
from hitrate.policy.state import BinCheckpoint, BinProofState, Proof, ProofRow, Running
from hitrate.policy.stats.sequential_test import Reading, prover_for, read_row


def evaluate_checkpoint(
    rows: Iterable[ProofRow | Running],
    entering: Mapping[int, Proof],
    bins: Sequence[BinProofState],
    rules: Rules,
    spec: Spec,
    now: datetime,
) -> tuple[dict[int, BinCheckpoint], datetime | None]:
    """Each bin's leg over `rows`, and when time will next change one. Notes in `bins` when outcomes came."""
    readings: dict[int, list[Reading]] = defaultdict(list)
    overdue: Counter[int] = Counter()
    repeats: Counter[int] = Counter()
    heard: dict[int, list[tuple[datetime, int]]] = defaultdict(list)
    due_times = []
    starts = [one.after_seq for one in bins]
    for row in rows:
        if isinstance(row, Running):
            # A job that fails leaves no mark, so this is looked at again on every pass until it ends.
            due_times.append(now)
            for index in (index for index, start in enumerate(starts) if row.seq > start):
                readings[index].append(row)
        elif row.seq > starts[index := spec.bin_of(row.score)]:
            if (row.asked_before or 0) > starts[index]:
                repeats[index] += 1
                continue
            reading, heard_at, due_at, late = read_row(row, now, rules.outcome_due)
            readings[index].append(reading)
            if heard_at:
                heard[index].append((heard_at, row.seq))
            elif due_at:
                due_times.append(due_at)
            elif late:
                overdue[index] += 1
    for index, outcomes in heard.items():
        _note_outcomes(bins[index], outcomes)

    prover, legs = prover_for(rules.max_error, len(bins)), {}
    for index in readings.keys() | entering.keys() | repeats.keys():
        own = readings[index]
        hits, misses = own.count(True), own.count(False)
        proof = prover.advance(entering.get(index, Proof()), own)
        legs[index] = BinCheckpoint(
            bins[index].epoch, proof, hits, misses, len(own) - hits - misses, overdue[index], repeats[index]
        )
    return legs, min(due_times, default=None)


def _note_outcomes(one: BinProofState, outcomes: list[tuple[datetime, int]]) -> None:
    """An outcome that came after the proof lapsed does not revive it, even if nobody was there to see it lapse."""
    while outcomes:
        limit = one.lapses_at
        timely = [outcome for outcome in outcomes if limit is None or outcome[0] < limit]
        if not timely:
            return
        latest = max(timely)[0]
        one.heard_at = max(latest, one.heard_at or latest)
        one.heard_seq = max(one.heard_seq, *(seq for _, seq in timely))
        outcomes = [outcome for outcome in outcomes if outcome[0] > latest]
