"""Which rows of a checkpoint each band's proof reads, and what it makes of them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta

from hitrate.policy.bands import LEAST_THRESHOLD, Bands
from hitrate.policy.state import BinCheckpoint, BinProofState, Proof, ProofRow, Running
from hitrate.policy.stats.choice_guard import carried_records
from hitrate.policy.stats.open_proof import OpenProofs
from hitrate.policy.stats.sequential_test import SECOND_START, Prover, read_row


def evaluate_checkpoint(
    rows: Iterable[ProofRow | Running],
    entering: Mapping[int, Proof],
    states: Sequence[BinProofState],
    bands: Bands,
    outcome_due: timedelta,
    now: datetime,
) -> tuple[dict[int, BinCheckpoint], datetime | None]:
    """Advances each band's proof over the rows of one checkpoint.

    It returns each band's counts and proof, and when time alone will next change one. It also notes in `states` when
    outcomes came and were last asked for.
    """
    proofs = OpenProofs(bands, entering)
    results: dict[int, list[bool | None]] = defaultdict(list)
    overdue: Counter[int] = Counter()
    overdue_checks: Counter[int] = Counter()
    repeats: Counter[int] = Counter()
    outcome_times: dict[int, list[tuple[datetime, int]]] = defaultdict(list)
    owed_at: dict[int, datetime] = {}
    due_times = []
    starts = [state.after_seq for state in states]
    for row in rows:
        if isinstance(row, Running):
            # A job that fails leaves no mark, so this is looked at again on every pass until it ends.
            due_times.append(now)
            for place in (place for place, start in enumerate(starts) if row.seq > start):
                results[place].append(None)
                if not proofs[place].proven:
                    proofs[place].count(None, row.job_id)
            continue
        hit, outcome_at, due_at, late = read_row(row, now, outcome_due)
        places, index = bands.holding(row.score, row.choice_key), bands.spec.bin_of(row.score)
        # The spec's bins count every overdue outcome, for the alert, whatever proof its choice belongs to.
        if index not in places and row.seq > starts[index]:
            overdue[index] += late
            due_times += [due_at] if due_at else []
        for place in reversed(places):
            if row.seq <= starts[place]:
                continue
            if (row.asked_before or 0) > starts[place]:
                repeats[place] += 1
                continue
            proofs[place].take(row, hit)
            results[place].append(hit)
            if due_at:
                due_times.append(due_at)
            elif late:
                overdue[place] += 1
                overdue_checks[place] += row.spot_check
            if row.owed:
                owed_at[place] = row.made_at
                if outcome_at:
                    outcome_times[place].append((outcome_at, row.seq))
    for place, outcomes in outcome_times.items():
        _note_outcomes(states[place], outcomes)
    for place, made_at in owed_at.items():
        states[place].last_owed_at = max(made_at, states[place].last_owed_at or made_at)

    by_band = {}
    for place in results.keys() | entering.keys() | repeats.keys() | (+overdue).keys():
        read = results[place]
        by_band[place] = BinCheckpoint(
            epoch=states[place].epoch,
            proof=proofs[place].closed() if read else entering.get(place, Proof()),
            hits=read.count(True),
            misses=read.count(False),
            pending=read.count(None),
            overdue=overdue[place],
            repeats=repeats[place],
            overdue_spot_checks=overdue_checks[place],
            turned=bool(read) and proofs[place].turned,
            first_pending=proofs[place].first_pending if read else None,
        )
    return by_band, min(due_times, default=None)


def advance_by_counts(prover: Prover, entered: Proof, entering: Proof, old: BinCheckpoint) -> Proof | None:
    """Returns what a checkpoint's rows would make of `entering`, from what they made of `entered`.

    It returns `None` if that depends on their order, so that they must be read.
    """
    left = old.proof
    if not (old.hits or old.misses or old.pending):
        return entering
    if old.turned or _without_counts(entered) != _without_counts(entering):
        return None
    only_pending = not (entering.proven or old.hits or old.misses)
    records = carried_records(
        entered.records, entering.records, left.records, prover.max_error, only_pending=only_pending
    )
    if records is None:
        return None
    left = left._replace(records=records)
    if entering.proven:
        if entering.rising != entered.rising and (old.hits or old.misses):
            return None
        rising = left.rising if entering.rising == entered.rising else entering.rising
        return left._replace(
            hits=entering.hits, misses=entering.misses, pending=entering.pending, starts=entering.starts, rising=rising
        )
    hits = entering.hits + left.hits - entered.hits
    misses = entering.misses + left.misses - entered.misses
    pending = entering.pending + left.pending - entered.pending
    against, starts = entering.misses + entering.pending, entering.starts
    if hits + misses + pending >= SECOND_START << len(starts):
        if entering.hits + against != entered.hits + entered.misses + entered.pending:
            return None
        # The later starts are at the same rows as before.
        starts += tuple(before + entered.hits - entering.hits for before in left.starts[len(starts) :])
    if hits > entering.hits:
        best_case = prover.log_e_value(hits, against, entering.starts)
        if starts != entering.starts:
            # Together, the starts among these rows weigh less than a first start would.
            best_case = math.log(2) + max(best_case, prover.log_e_value(hits - entering.hits, 0))
        if best_case >= math.log(LEAST_THRESHOLD):
            return None
    return left._replace(
        hits=hits,
        misses=misses,
        pending=pending,
        starts=starts,
        alarm=entering.alarm,
        waiting_on=entering.waiting_on or old.first_pending,
    )


def _without_counts(proof: Proof) -> Proof:
    return proof._replace(hits=0, misses=0, pending=0, starts=(), rising=(), alarm=None, waiting_on=None, records="")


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
