"""What a policy would have done with past decisions, by the code that routes, proves and calibrates live ones."""

import random
from collections import deque
from collections.abc import Sequence
from datetime import datetime

from hitrate.domain.rows import Action, Series
from hitrate.domain.specs import Spec
from hitrate.policy.bands import bands_for
from hitrate.policy.calibrator import SAMPLE_OUTCOMES, Fit, Sampled
from hitrate.policy.models import Backtest
from hitrate.policy.rules import Rules
from hitrate.policy.state import PastRow, ProofRow, SeriesPolicyState
from hitrate.policy.stats.choice_guard import KNOWN_CHOICES, LATEST_CHOICES, mostly_new
from hitrate.policy.stats.fit_curve import fit_curves
from hitrate.policy.stats.open_proof import OpenProofs
from hitrate.policy.stats.router import Router
from hitrate.policy.stats.sequential_test import read_row

# A server refits more often. At that pace a dry run would take minutes.
_REFIT_SHARE = 0.1
_COUNTS = ("decisions", "historical", "automated", "errors", "unknown", "really_automated")


class SeriesSimulation:
    """Simulates one series that starts with no proofs. Each outcome comes `lag` decisions after its own."""

    def __init__(self, series: Series, rules: Rules, spec: Spec, now: datetime, seed: int, lag: int = 0) -> None:
        self._proofs = OpenProofs(bands_for(rules, spec), {})
        self.router = Router(rules, spec, series.judge, SeriesPolicyState(), outcomes=0, simulated=self._proofs)
        self._series, self._now, self._lag, self._random = series, now, lag, random.Random(seed)
        self._unread: deque[tuple[ProofRow, int | None]] = deque()
        self._sample: deque[Sampled] = deque(maxlen=SAMPLE_OUTCOMES)
        self._choices: deque[int | None] = deque(maxlen=KNOWN_CHOICES)
        self._questions: set[int | None] = set()
        self._hits, self._refit_at, self._decisions = 0, rules.min_outcomes, 0

    def take(self, past: PastRow) -> Action:
        """Routes the decision, and then updates the proofs and the calibrator with the outcome that is due."""
        row, router = past.row, self.router
        number = self._random.random() if row.draw is None else row.draw
        drawn = router.draw(router.route(row.score, row.choice_key, tie=past.tie), row.choice_key, number)
        # Outcomes exist only for the rows that were really drawn.
        chance = min(drawn.chance, row.chance)
        row = row._replace(owed=number < chance, chance=chance, draw=number, would_auto=drawn.would_auto)
        self._unread.append((row, past.question_digest))
        if len(self._unread) > self._lag:
            self._read(*self._unread.popleft())
        self._choices.appendleft(row.choice_key)
        self._decisions += 1
        if row.choice_key is not None and self._decisions % (LATEST_CHOICES // 2) == 0:
            router.policy_state.guarded = not mostly_new(list(self._choices))
        return drawn.action

    def _read(self, row: ProofRow, question_digest: int | None) -> None:
        router, changed = self.router, False
        if question_digest is None or question_digest not in self._questions:
            self._questions.add(question_digest)
            hit = read_row(row, self._now, router.rules.outcome_due).hit
            for place in reversed(router.bands.holding(row.score, row.choice_key)):
                proof = self._proofs[place]
                proof.take(row, hit)
                changed, proof.turned = changed or proof.turned, False
            if hit is False and row.choice_key is not None and row.choice_key not in router.policy_state.held_choices:
                changed = changed or (row.would_auto and row.choice_key in router.held_choices())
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
    automated = [past.row for past in ordered if simulation.take(past) == "auto"]
    wrong = [row.outcome == "miss" or row.edited_not_upheld for row in automated]
    return _with_rates(
        decisions=len(rows),
        historical=len(historical),
        automated=len(automated),
        errors=sum(wrong),
        unknown=sum(row.outcome in ("pending", "unchecked", "void") and not row.edited_not_upheld for row in automated),
        really_automated=sum(past.action == "auto" for past in rows),
    )


def summed(results: Sequence[Backtest]) -> Backtest:
    """Adds up the backtests of several series."""
    return _with_rates(**{name: sum(getattr(result, name) for result in results) for name in _COUNTS})


def _with_rates(**counts: int) -> Backtest:
    known = counts["automated"] - counts["unknown"]
    return Backtest(
        **counts,
        share_automated=counts["automated"] / counts["decisions"] if counts["decisions"] else None,
        error_rate=counts["errors"] / known if known else None,
    )
