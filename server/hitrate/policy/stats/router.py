"""From a score to an action, and the reason for it."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from hitrate.domain.rows import Action
from hitrate.domain.specs import Spec
from hitrate.policy.calibrator import Fit
from hitrate.policy.models import BinState
from hitrate.policy.rules import LAPSE, Rules
from hitrate.policy.state import BinProofState, SeriesPolicyState
from hitrate.policy.stats.sequential_test import Prover, outcomes_to_go, prover_for

_UNREAD = BinProofState(epoch=0, after_seq=0)
_NO_JUDGE = "A decision that names no judge never gets auto. Send judge, with the model and prompt version."
_TIE = "The top options tie, and a tie never gets auto. Have a person choose."
_WITHHELD = "The policy has allow_auto off, so have a person review it."
_BEHIND = "The proof has yet to read outcomes that could count against it. Until then, have a person review it."
_ADVICE: dict[Action, str] = {
    "review": "Have a person review it.",
    "review_elevated": "That is near a coin toss, so have a person review it, and flag it as doubtful.",
    "refuse": "Do not act on it: decide it another way.",
}


class Route(NamedTuple):
    action: Action
    why: str
    calibrated: float | None


def percent(share: float) -> str:
    """Writes a share as a percentage, with enough figures that nothing short of certainty shows as 100%."""
    return f"{share * 100:.3g}%" if share < 0.9995 else f"{share * 100:.6g}%"


@dataclass(slots=True)
class Router:
    """Chooses the actions of one series' decisions, from its rules, proofs and calibrator."""

    rules: Rules
    spec: Spec
    judge: str | None
    policy_state: SeriesPolicyState
    outcomes: int
    now: datetime | None = None
    """A proof that has lapsed by this time gives no `auto`. A simulation, where none lapses, gives `None`."""
    unread_score: float | None = None
    """The highest score at which the proofs are late in reading something that could count against them."""

    @property
    def bins(self) -> int:
        return len(self.spec.edges) - 1

    @property
    def prover(self) -> Prover:
        return prover_for(self.rules.max_error, self.bins)

    @property
    def fit(self) -> Fit | None:
        """Returns the calibrator, unless it was fitted under other rules or to too few outcomes."""
        fit = self.policy_state.fit
        return (
            fit if fit and fit.basis == self.rules.fit_rules_key and fit.outcomes >= self.rules.min_outcomes else None
        )

    def bin(self, index: int) -> BinProofState:
        """Returns the bin's proof state, which is empty if it was worked out under other rules."""
        bins = self.policy_state.bins
        return bins[index] if bins and self.policy_state.rules_key == self.rules.proof_rules_key else _UNREAD

    def state(self, index: int) -> BinState:
        bin_state = self.bin(index)
        if bin_state.proof.proven:
            return "lapsed" if self.now and bin_state.lapses_at and bin_state.lapses_at <= self.now else "proven"
        return "lost" if bin_state.proof.lost else "lapsed" if bin_state.after_lapse else "unproven"

    def route_bin(self, index: int) -> Route:
        """Routes a decision with the bin's typical score."""
        fit, edges = self.fit, self.spec.edges
        typical = fit.typical_scores[index] if fit else None
        return self.route((edges[index] + edges[index + 1]) / 2 if typical is None else typical, index)

    def actions_in(self, spec: Spec) -> list[set[Action]]:
        """Returns, for each bin of `spec`, the actions of the policy's bins that overlap it."""
        actions = [self.route_bin(index).action for index in range(self.bins)]
        if spec.edges == self.spec.edges:
            return [{action} for action in actions]
        edges = self.spec.edges
        return [set(actions[bisect_right(edges, lo) - 1 : bisect_left(edges, hi)]) for lo, hi in spec.bins]

    def route(self, score: float, index: int, *, tie: bool = False) -> Route:
        fit = self.fit
        return self.route_calibrated(fit.curve.at(score) if fit else None, index, tie)

    def route_calibrated(self, calibrated: float | None, index: int, tie: bool) -> Route:
        """Routes a decision in the bin `index` whose score is already calibrated."""
        fit, rules = self.fit, self.rules
        if rules.pins and (pinned := rules.pinned(self.spec.edges[index], self.judge)):
            return Route(*self._pinned(pinned, index, tie), calibrated)
        if calibrated is None:
            if self.outcomes >= rules.min_outcomes:
                return Route("review", "The calibrator is being fitted. Until then, have a person review it.", None)
            why = f"{self.outcomes:,} of the {rules.min_outcomes:,} outcomes needed to calibrate"
            return Route("review", why, None)

        cuts = rules.thresholds
        if calibrated > cuts.auto:
            action, reason = self._candidate(calibrated, index, tie)
        else:
            doubtful: Action = "review_elevated" if calibrated >= cuts.review_elevated else "refuse"
            action = "review" if calibrated >= cuts.review else doubtful
            reason = _ADVICE[action]
        rate = "over 99.9%" if calibrated > 0.999 else f"about {calibrated:.1%}"
        if fit and fit.typical_scores and fit.typical_scores[index] is None:
            record = f"This bin has no recent outcome, and the other bins suggest that it is right {rate} of the time."
        else:
            record = f"Scores like this are right {rate} of the time."
        return Route(action, f"{record} {reason}", calibrated)

    def _barred(self, tie: bool) -> str | None:
        """Returns the reason why no proof or pin can give this decision `auto`, if there is one."""
        return _NO_JUDGE if self.judge is None else _TIE if tie else None if self.rules.allow_auto else _WITHHELD

    def _pinned(self, action: Action, index: int, tie: bool) -> tuple[Action, str]:
        if action != "auto":
            return action, f"An admin pinned this bin to {action}."
        if barred := self._barred(tie):
            return "review", f"An admin pinned this bin to auto. {barred}"
        proven = "it is also proven" if self.state(index) == "proven" else "it is unproven"
        return "auto", f"An admin pinned this bin to auto, and {proven}."

    def _candidate(self, calibrated: float, index: int, tie: bool) -> tuple[Action, str]:
        """Chooses between `auto` and `review` for a decision above the `auto` threshold."""
        max_error = self.rules.max_error
        if barred := self._barred(tie):
            return "review", barred
        if calibrated < 1 - max_error:
            return "review", f"Auto needs {percent(1 - max_error)} and this falls short, so have a person review it."
        if self.state(index) != "proven":
            return "review", self._unproven(index)
        if self.unread_score is not None and index <= self.spec.bin_of(self.unread_score):
            return "review", _BEHIND
        return "auto", f"Outcomes have proven that this bin errs at most {percent(max_error)}."

    def _unproven(self, index: int) -> str:
        """Explains why the bin is not proven, and what would prove it."""
        bin_state, claim = self.bin(index), f"this bin errs at most {percent(self.rules.max_error)}"
        hits, misses = (0, 0) if bin_state.proof.proven else (bin_state.proof.hits, bin_state.proof.misses)
        sentences = {
            "lost": ["This bin lost auto when its misses rose, and its proof began again."],
            "lapsed": [f"This bin's proof lapsed after {LAPSE.days} days with no outcome, and began again."],
        }.get(self.state(index), [])
        so_far = f"{misses:,} of {hits + misses:,} against it so far"
        if (to_go := outcomes_to_go(self.prover, hits, misses)) is None:
            sentences.append(
                f"Outcomes cannot prove that {claim} unless misses become rarer: it has {so_far}. "
                "Void and edited ones count as misses. If a cause has been mended, an admin can restart the proof."
            )
        elif hits + misses:
            sentences.append(f"Outcomes still needed to prove that {claim}: about {to_go:,}, with {so_far}.")
        else:
            sentences.append(
                f"About {to_go:,} outcomes would prove that {claim}. Imported ones count only with --as-evidence."
            )
        if bin_state.overdue:
            sentences.append(
                f"Overdue outcomes count as misses until they come: report the {bin_state.overdue:,} missing."
            )
        if bin_state.repeats:
            sentences.append(f"A question counts once, which leaves out {bin_state.repeats:,} repeated.")
        if bin_state.proof.waiting_on:
            sentences.append(
                f"The proof reads in order, and is waiting for the outcome of {bin_state.proof.waiting_on}. "
                "Later ones that are already reported count only once that has settled or is overdue."
            )
        return " ".join(sentences)
