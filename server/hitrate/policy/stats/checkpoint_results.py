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
    """Advances each bin's proof over the rows of one checkpoint.

    It returns each bin's counts and proof, and when time alone will next change one. It also notes in `bins` when
    outcomes came.
    """
    readings: dict[int, list[Reading]] = defaultdict(list)
    overdue: Counter[int] = Counter()
    repeats: Counter[int] = Counter()
    outcome_times: dict[int, list[tuple[datetime, int]]] = defaultdict(list)
    due_times = []
    starts = [bin_state.after_seq for bin_state in bins]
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
            reading, outcome_at, due_at, late = read_row(row, now, rules.outcome_due)
            readings[index].append(reading)
            if outcome_at:
                outcome_times[index].append((outcome_at, row.seq))
            elif due_at:
                due_times.append(due_at)
            elif late:
                overdue[index] += 1
    for index, outcomes in outcome_times.items():
        _note_outcomes(bins[index], outcomes)

    prover, by_bin = prover_for(rules.max_error, len(bins)), {}
    for index in readings.keys() | entering.keys() | repeats.keys():
        bin_readings = readings[index]
        hits, misses = bin_readings.count(True), bin_readings.count(False)
        proof = prover.advance(entering.get(index, Proof()), bin_readings)
        by_bin[index] = BinCheckpoint(
            epoch=bins[index].epoch,
            proof=proof,
            hits=hits,
            misses=misses,
            pending=len(bin_readings) - hits - misses,
            overdue=overdue[index],
            repeats=repeats[index],
        )
    return by_bin, min(due_times, default=None)


def _note_outcomes(bin_state: BinProofState, outcomes: list[tuple[datetime, int]]) -> None:
    """Notes the time and seq of the bin's latest outcome.

    An outcome that came after the proof lapsed does not revive it, even if nobody was there to see it lapse.
    """
    while outcomes:
        limit = bin_state.lapses_at
        timely = [outcome for outcome in outcomes if limit is None or outcome[0] < limit]
        if not timely:
            return
        latest = max(timely)[0]
        bin_state.last_outcome_at = max(latest, bin_state.last_outcome_at or latest)
        bin_state.last_outcome_seq = max(bin_state.last_outcome_seq, *(seq for _, seq in timely))
        outcomes = [outcome for outcome in outcomes if outcome[0] > latest]
