"""What a policy would have done with past decisions, by the code that routes, proves and calibrates live ones."""

import random
from collections import deque
from collections.abc import Sequence
from datetime import datetime

from hitrate.domain.rows import Action, Series
from hitrate.domain.specs import Spec
from hitrate.policy.calibrator import SAMPLE_OUTCOMES, Fit, Sampled
from hitrate.policy.models import Backtest
from hitrate.policy.rules import Rules
from hitrate.policy.state import BinProofState, PastRow, SeriesPolicyState
from hitrate.policy.stats.fit_curve import fit_curve, weigh
from hitrate.policy.stats.router import Router
from hitrate.policy.stats.sequential_test import read_row

# A server refits more often. At that pace a dry run would take minutes.
_REFIT_SHARE = 0.1
_COUNTS = ("decisions", "historical", "automated", "errors", "unknown", "really_automated")


class SeriesSimulation:
    """Simulates one series that starts with no proofs, where each outcome comes before the next decision."""

    def __init__(self, series: Series, rules: Rules, spec: Spec, now: datetime) -> None:
        policy_state = SeriesPolicyState(
            rules_key=rules.proof_rules_key, bins=[BinProofState(epoch=1, after_seq=0) for _ in spec.bins]
        )
        self.router = Router(rules=rules, spec=spec, judge=series.judge, policy_state=policy_state, outcomes=0)
        self._series, self._now, self._prover = series, now, self.router.prover
        self._sample: deque[Sampled] = deque(maxlen=SAMPLE_OUTCOMES)
        self._questions: set[int | None] = set()
        self._hits, self._refit_at = 0, rules.min_outcomes

    def take(self, past: PastRow) -> Action:
        """Routes the decision, and then updates the proof and the calibrator with its outcome."""
        row, router = past.row, self.router
        index = router.spec.bin_of(row.score)
        action = router.route(row.score, index, tie=past.tie).action
        bin_state = router.policy_state.bins[index]
        was_proven = bin_state.proof.proven
        if past.question_digest is None or past.question_digest not in self._questions:
            self._questions.add(past.question_digest)
            if bin_state.proof.waiting_on is None:
                reading = read_row(row, self._now, router.rules.outcome_due).reading
                bin_state.proof = self._prover.advance(bin_state.proof, [reading])
        if row.outcome in ("hit", "miss"):
            self._sample.appendleft(Sampled(score=row.score, hit=row.outcome == "hit", live=True, seconds=0))
            self._hits += row.outcome == "hit"
            router.outcomes += 1
            if router.outcomes >= self._refit_at or (router.policy_state.fit and bin_state.proof.proven != was_proven):
                self._refit()
        return action

    def _refit(self) -> None:
        router, size = self.router, len(self._sample)
        self._refit_at = router.outcomes + max(1, int(size * _REFIT_SHARE))
        router.policy_state.fit = Fit(
            version=0,
            fitted_at=self._now,
            hits=self._hits,
            misses=router.outcomes - self._hits,
            sample=size,
            curve=fit_curve(weigh(self._sample), self._series.scale, router.rules),
            typical_scores=[],
            conformal_floor=None,
            basis=router.rules.fit_rules_key,
        )


def backtest(rows: Sequence[PastRow], series: Series, rules: Rules, spec: Spec, now: datetime, seed: int) -> Backtest:
    """Counts what `rules` would have automated among `rows`. The historical rows are shuffled by `seed`."""
    historical = [past for past in rows if not past.live]
    random.Random(seed).shuffle(historical)
    shuffled, simulation = iter(historical), SeriesSimulation(series, rules, spec, now)
    ordered = (past if past.live else next(shuffled) for past in rows)
    automated = [past.row for past in ordered if simulation.take(past) == "auto"]
    wrong = [row.outcome == "miss" or row.edited_not_upheld for row in automated]
    return _with_rates(
        decisions=len(rows),
        historical=len(historical),
        automated=len(automated),
        errors=sum(wrong),
        unknown=sum(row.outcome in ("pending", "void") and not row.edited_not_upheld for row in automated),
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
