"""What a policy would have done with past decisions, by the code that routes, proves and calibrates live ones."""

import random
from collections import deque
from collections.abc import Sequence
from datetime import UTC, datetime
from statistics import fmean

from hitrate.domain.rows import Series
from hitrate.domain.specs import Spec
from hitrate.domain.weights import weighted_rate
from hitrate.policy.bands import bands_for
from hitrate.policy.calibrator import SAMPLE_OUTCOMES, Fit, Sampled
from hitrate.policy.models import Backtest
from hitrate.policy.rules import Rules
from hitrate.policy.state import PastRow, ProofRow, SeriesPolicyState
from hitrate.policy.stats.choice_guard import KNOWN_CHOICES, LATEST_CHOICES, mostly_new
from hitrate.policy.stats.fit_curve import fit_curves
from hitrate.policy.stats.late_outcomes import Awaited, LateOutcomes
from hitrate.policy.stats.open_proof import OpenProofs
from hitrate.policy.stats.router import Drawn, Router
from hitrate.policy.stats.sequential_test import read_row

# A server refits more often. At that pace a dry run would take minutes.
_REFIT_SHARE = 0.1
_AT_ONCE = datetime.min.replace(tzinfo=UTC)
"""The time of an outcome that needs no waiting for. When an imported one really came is not known."""
_COUNTS = ("decisions", "historical", "excluded", "automated", "spot_checks", "errors", "unknown", "really_automated")


class SeriesSimulation:
    """Simulates one series that starts with no proofs. Each outcome comes when it really did."""

    def __init__(self, series: Series, rules: Rules, spec: Spec, now: datetime, seed: int) -> None:
        self._proofs = OpenProofs(bands_for(rules, spec), {})
        self.router = Router(rules, spec, series.judge, SeriesPolicyState(), outcomes=0, simulated=self._proofs)
        self._series, self._now, self._random = series, now, random.Random(seed)
        self._outcomes = LateOutcomes(self._proofs)
        self._sample: deque[Sampled] = deque(maxlen=SAMPLE_OUTCOMES)
        self._choices: deque[int | None] = deque(maxlen=KNOWN_CHOICES)
        self._questions: set[int | None] = set()
        self._hits, self._refit_at, self._decisions = 0, rules.min_outcomes, 0

    def take(self, past: PastRow) -> Drawn:
        """Updates the proofs and the calibrator with the outcomes that have come, and then routes the decision."""
        row, router = past.row, self.router
        for awaited in self._outcomes.deliver(past.received_at if past.live else _AT_ONCE):
            self._learn(awaited)
        number = self._random.random() if row.draw is None else row.draw
        drawn = router.draw(router.route(row.score, row.choice_key, tie=past.tie), row.choice_key, number)
        # Outcomes exist only for the rows that were really drawn.
        chance = min(drawn.chance, row.chance)
        self._expect(past, row._replace(owed=number < chance, chance=chance, draw=number, would_auto=drawn.would_auto))
        self._choices.appendleft(row.choice_key)
        self._decisions += 1
        if row.choice_key is not None and self._decisions % (LATEST_CHOICES // 2) == 0:
            router.policy_state.guarded = not mostly_new(list(self._choices))
        return drawn

    def _expect(self, past: PastRow, row: ProofRow) -> None:
        router, places = self.router, range(0)
        if row.seq > router.spec.after_seq and past.question_digest not in self._questions:
            places = router.bands.holding(row.score, row.choice_key)
            if past.question_digest is not None:
                self._questions.add(past.question_digest)
        hit, outcome_at, _, overdue = read_row(row, self._now, router.rules.outcome_due)
        comes_at: datetime | None = row.made_at + router.rules.outcome_due if overdue else outcome_at or _AT_ONCE
        if not row.owed and past.row.owed:
            # Nobody would have been asked for this outcome.
            hit = None
        if not past.live or hit is None:
            comes_at = None if past.live and row.owed else _AT_ONCE
        self._outcomes.expect(Awaited(row, hit, places), comes_at)

    def _learn(self, awaited: Awaited) -> None:
        router, row, changed = self.router, awaited.row, False
        for proof in map(self._proofs.__getitem__, awaited.places):
            changed, proof.turned = changed or proof.turned, False
        if awaited.hit is False and row.would_auto and row.choice_key not in (None, *router.policy_state.held_choices):
            changed = changed or row.choice_key in router.held_choices()
        if row.owed and row.outcome in ("hit", "miss"):
            sampled = Sampled(row.score, row.outcome == "hit", True, 0, chance=row.chance, choice_key=row.choice_key)
            self._sample.appendleft(sampled)
            self._hits += sampled.hit
            router.outcomes += 1
        if router.outcomes >= self._refit_at or (router.policy_state.fit and changed):
            self._refit()

    def _refit(self) -> None:
        router, size = self.router, len(self._sample)
        self._refit_at = router.outcomes + max(1, int(size * _REFIT_SHARE))
        held = router.policy_state.held_choices = router.held_choices()
        router.policy_state.fit = Fit(
            version=0,
            fitted_at=self._now,
            hits=self._hits,
            misses=router.outcomes - self._hits,
            sample=size,
            **fit_curves(self._sample, self._series.scale, router.rules, router.spec, held),
            conformal_floor=None,
            basis=router.rules.fit_rules_key,
        )


def backtest(rows: Sequence[PastRow], series: Series, rules: Rules, spec: Spec, now: datetime, seed: int) -> Backtest:
    """Counts what `rules` would have automated among `rows`. The historical rows are shuffled by `seed`."""
    historical = [past for past in rows if not past.live]
    random.Random(seed).shuffle(historical)
    shuffled, simulation = iter(historical), SeriesSimulation(series, rules, spec, now, seed)
    ordered = (past if past.live else next(shuffled) for past in rows)
    routed = [(past.row, simulation.take(past)) for past in ordered]
    automated = [row for row, drawn in routed if drawn.action == "auto"]
    # By the rows that really owed an outcome, since the others' outcomes are often only the complaints.
    known = [row for row, drawn in routed if row.owed and (drawn.action == "auto" or drawn.spot_check) and _known(row)]
    error_rate = weighted_rate((1 / row.chance, 1, _wrong(row)) for row in known).value
    return _with_rates(
        error_rate if automated else None,
        decisions=len(rows),
        historical=len(historical),
        excluded=sum(past.row.seq <= spec.after_seq for past in rows),
        automated=len(automated),
        spot_checks=sum(drawn.spot_check for _, drawn in routed),
        errors=sum(map(_wrong, automated)),
        unknown=sum(not _known(row) for row in automated),
        really_automated=sum(past.action == "auto" for past in rows),
    )


def _wrong(row: ProofRow) -> bool:
    return row.outcome == "miss" or row.edited_not_upheld


def _known(row: ProofRow) -> bool:
    return row.outcome == "hit" or _wrong(row)


def summed(results: Sequence[Backtest]) -> Backtest:
    """Adds up the backtests of several series."""
    rates = {place: result.error_rate for place, result in enumerate(results) if result.error_rate is not None}
    error_rate = fmean(rates.values(), [results[place].automated for place in rates]) if rates else None
    return _with_rates(error_rate, **{name: sum(getattr(result, name) for result in results) for name in _COUNTS})


def _with_rates(error_rate: float | None, **counts: int) -> Backtest:
    share = counts["automated"] / counts["decisions"] if counts["decisions"] else None
    return Backtest(**counts, share_automated=share, error_rate=error_rate)
