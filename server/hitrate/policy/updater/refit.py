"""Refitting a series' calibrator, from a sample whose size does not grow with the ledger."""

import math
from collections.abc import Collection
from datetime import datetime, timedelta
from operator import attrgetter

from hitrate.domain.spans import Span
from hitrate.domain.tallies import Tally
from hitrate.policy.calibrator import SAMPLE_OUTCOMES, Fit, Sampled
from hitrate.policy.queries.checkpoints import spans_with_outcomes
from hitrate.policy.queries.proof_rows import answered_rows, sampled_rows
from hitrate.policy.queries.series_state import last_fit_version
from hitrate.policy.rules import Rules
from hitrate.policy.state import Checkpoint
from hitrate.policy.stats.conformal import conformal_floor
from hitrate.policy.updater.proof_sweep import Sweep
from hitrate.store.database import Transaction

_PAUSE = timedelta(seconds=3)
_LONGEST_PAUSE = timedelta(minutes=1)
_LARGE_SHARE = 0.02
_CONFORMAL_OUTCOMES = 1_000
_MOST_CHECKPOINTS = 100


def next_refit(fit: Fit | None, tally: Tally, rules: Rules, now: datetime, *, busy: bool) -> datetime | None:
    """Returns when the curve should be fitted again, or `None` if it is up to date."""
    if fit is None or fit.basis != rules.fit_rules_key or fit.outcomes < rules.min_outcomes:
        return now
    change = abs(tally.hits - fit.hits) + abs(tally.n - tally.hits - fit.misses)
    if not change:
        return None
    if busy:
        return min(now + _PAUSE, fit.fitted_at + _LONGEST_PAUSE)
    return now if change >= int(_LARGE_SHARE * fit.sample) else fit.fitted_at + _PAUSE


def read_sample(tx: Transaction, series_id: int, unsaved: Collection[Checkpoint] = ()) -> list[Sampled]:
    """Reads the outcomes to fit a curve to, newest first.

    They are the latest live ones, and a spread of the imported ones that are no older.
    """

    def spans(live: bool, after_seq: int, limit: int | None) -> list[tuple[Span, int]]:
        found = spans_with_outcomes(tx, series_id, live=live, after_seq=after_seq, limit=limit)
        by_first = {span[0]: (span, count) for span, count in found}
        for checkpoint in unsaved:
            count = checkpoint.live_outcomes if live else checkpoint.historical_outcomes
            by_first[checkpoint.first_seq] = (checkpoint.first_seq, checkpoint.last_seq), count
        wanted = [(span, count) for span, count in by_first.values() if count and span[0] > after_seq]
        return sorted(wanted, reverse=True)[:limit]

    rows: list[Sampled] = []
    after_seq = 0
    for span, _ in spans(True, 0, _MOST_CHECKPOINTS):
        rows += sampled_rows(tx, series_id, span, live=True)
        if len(rows) >= SAMPLE_OUTCOMES:
            after_seq = span[0] - 1
            break
    # The end of a file is no fair sample of it, so these are taken from all over.
    imported = spans(False, after_seq, None)
    step = max(1, math.ceil(len(imported) / _MOST_CHECKPOINTS))
    imported = imported[step // 2 :: step]
    stride = math.ceil(sum(count for _, count in imported) / SAMPLE_OUTCOMES)
    for span, _ in imported:
        rows += sampled_rows(tx, series_id, span, live=False, stride=stride)
    return sorted(rows, key=attrgetter("seq"), reverse=True)


def refit(sweep: Sweep, tally: Tally) -> Fit | None:
    """Fits the next version of the series' calibrator, or returns `None` if it has no outcomes."""
    tx, series_id, rules = sweep.tx, sweep.progress.series_id, sweep.rules
    if not (rows := read_sample(tx, series_id, sweep.checkpoints.values())):
        return None
    # Imported here so that a server with nothing to calibrate never loads NumPy.
    from hitrate.policy.stats.fit_curve import fit_curves

    seqs = [row.seq for row in rows if row.option_count and row.live][:_CONFORMAL_OUTCOMES]
    imported = [row.seq for row in rows if row.option_count and not row.live]
    if wanted := _CONFORMAL_OUTCOMES - len(seqs):
        seqs += imported[:: max(1, math.ceil(len(imported) / wanted))]
    return Fit(
        version=last_fit_version(tx, series_id) + 1,
        fitted_at=sweep.now,
        hits=tally.hits,
        misses=tally.n - tally.hits,
        sample=len(rows),
        **fit_curves(rows, sweep.series.scale, rules, sweep.spec, sweep.progress.policy_state.held_choices),
        conformal_floor=conformal_floor(answered_rows(tx, seqs), rules.coverage) if seqs else None,
        basis=rules.fit_rules_key,
    )
