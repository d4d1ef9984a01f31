"""When a proof is likely to be won, and what other limits on error would automate."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from hitrate.policy.calibrator import Sampled
from hitrate.policy.models import Alternative, Forecast
from hitrate.policy.state import ProofRow
from hitrate.policy.stats.choice_guard import LEAST_OUTCOMES
from hitrate.policy.stats.router import Router
from hitrate.policy.stats.sequential_test import outcomes_to_go, prover_for, read_row

DAY = timedelta(days=1)
_FARTHEST_DAYS = 3_650
_LAG_STEPS = 100
_MAX_ERRORS = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3)
_LEAST_GAIN = 0.01
_MOST_OUTCOMES = 20_000
"""A limit that would take more outcomes than this to prove is too near the error rate to offer."""


class Pace(NamedTuple):
    """A band's present traffic, and how late its series' outcomes come."""

    decisions_per_day: float
    lags: Sequence[float]
    """In days, at even steps of their distribution."""


def lag_steps(rows: Iterable[ProofRow], now: datetime, outcome_due: timedelta) -> list[float]:
    """Returns the days that owed outcomes take, at even steps of their distribution, or nothing if none has come.

    It is the Kaplan–Meier estimate, since the outcomes that have come so far are the quick ones.
    """
    waits = []
    for row in (row for row in rows if row.owed):
        reading = read_row(row, now, outcome_due)
        if reading.outcome_at or reading.hit is None:
            waits.append((max(0.0, ((reading.outcome_at or now) - row.made_at) / DAY), reading.hit is None))
    waits.sort()
    if all(pending for _, pending in waits):
        return []
    steps, waiting = list[float](), 1.0
    for place, (days, pending) in enumerate(waits):
        waiting *= 1 if pending else 1 - 1 / (len(waits) - place)
        steps += [days] * (round((1 - waiting) * _LAG_STEPS) - len(steps))
    return steps + [waits[-1][0]] * (_LAG_STEPS - len(steps))


def forecast(router: Router, place: int, to_go: int, pace: Pace, now: datetime) -> Forecast | None:
    """Returns when a band that needs `to_go` more outcomes is likely to be proven, or `None` if in over ten years.

    A pending row is read as a miss. So the proof is won on the decisions that are older than some age, at which
    the few that still lack an outcome cost less than waiting for them would.
    """
    proof, share_owed = router.proof(place), router.rules.sample
    per_day, per_straggler = pace.decisions_per_day * share_owed, _outcomes_per_miss(router, place)

    def days_at(age: float) -> float:
        stragglers = per_day * sum(max(0.0, lag - age) for lag in pace.lags) / len(pace.lags)
        return age + (to_go + stragglers * per_straggler - proof.pending) / per_day

    days = max(0.0, min(map(days_at, set(pace.lags))))
    if days > _FARTHEST_DAYS:
        return None
    return Forecast(
        likely_at=now + days * DAY,
        decisions_per_day=pace.decisions_per_day,
        share_owed=share_owed,
        lag_days=pace.lags[len(pace.lags) // 2],
    )


def _outcomes_per_miss(router: Router, place: int) -> int:
    """Returns how many more outcomes a proof needs for each further miss."""
    proof, max_error = router.proof(place), router.bands.all[place].max_error
    # A proof that is on its way in spite of more errors than this is being won from a later start.
    error = min(proof.misses / max(1, proof.hits + proof.misses), 0.6 * max_error)
    prover, target = prover_for(max_error), math.log(router.threshold(place))

    def needed(extra: int) -> int:
        def enough(rows: int) -> bool:
            return prover.log_e_value(rows * (1 - error), rows * error + extra) >= target

        return bisect_left(range(10**10), True, key=enough)

    return needed(1) - needed(0)


def alternatives(router: Router, sample: Sequence[Sampled]) -> list[Alternative]:
    """Returns what the present `max_error`, and each looser one that gains something, would automate once proven."""
    rules, found = router.rules, list[Alternative]()
    whole = sum(1 / row.chance for row in sample)
    by_band: dict[int, list[tuple[Sampled, float]]] = defaultdict(list)
    for row in sample:
        if row.choice_key not in rules.choice_names:
            calibrated = router.calibrate(row.score, row.choice_key) or 0.0
            for place in router.bands.holding(row.score, row.choice_key):
                by_band[place].append((row, calibrated))
    for max_error in (rules.max_error, *(looser for looser in _MAX_ERRORS if looser > rules.max_error)):
        cut = min(rules.thresholds.auto, max(round(1 - max_error, 6), rules.thresholds.review))
        automated = {
            row
            for place, rows in by_band.items()
            if _is_provable(router, place, [row for row, _ in rows], max_error)
            for row in _cleared(rows, max_error, cut, guarded=router.policy_state.guarded)
        }
        weight = sum(1 / row.chance for row in automated)
        share = weight / whole * (1 - rules.spot_check)
        if not found or share >= found[-1].share_automated + _LEAST_GAIN:
            error = sum(1 / row.chance for row in automated if not row.hit) / weight if weight else None
            found.append(Alternative(max_error=max_error, auto_threshold=cut, share_automated=share, error_rate=error))
    return found


def _error(rows: Sequence[Sampled]) -> float:
    return sum(1 / row.chance for row in rows if not row.hit) / sum(1 / row.chance for row in rows)


def _is_provable(router: Router, place: int, rows: Sequence[Sampled], max_error: float) -> bool:
    band, proof = router.bands.all[place], router.proof(place)
    if router.rules.pinned(router.spec.edges[band.bin], router.judge) not in (None, "auto"):
        return False
    if proof.proven or len(rows) < LEAST_OUTCOMES:
        return proof.proven
    # Void, edited and overdue rows count against a proof, and are in no sample.
    counted = proof.hits + proof.misses
    error = max(_error(rows), proof.misses / counted if counted >= len(rows) / 2 else 0)
    misses = round(error * len(rows))
    to_go = outcomes_to_go(prover_for(max_error), router.threshold(place), len(rows) - misses, misses)
    return error < max_error and to_go is not None and to_go <= _MOST_OUTCOMES


def _cleared(rows: Sequence[tuple[Sampled, float]], max_error: float, cut: float, *, guarded: bool) -> list[Sampled]:
    """Returns those of a proven band's decisions whose chance is high enough, and whose choice passes the guard."""
    by_choice: dict[int | None, list[Sampled]] = defaultdict(list)
    for row, _ in rows:
        by_choice[row.choice_key if guarded else None].append(row)
    cleared = {
        key
        for key, own in by_choice.items()
        if key is None or (len(own) >= LEAST_OUTCOMES and _error(own) <= max_error)
    }
    high = (row for row, calibrated in rows if calibrated > cut and calibrated >= 1 - max_error)
    return [row for row in high if not guarded or row.choice_key in cleared]
