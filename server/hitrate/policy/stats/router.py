"""From a score and a choice to an action, the reason for it, and the chance of owing an outcome."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from hitrate.domain.rows import Action
from hitrate.domain.specs import Spec
from hitrate.policy.bands import Bands, bands_for
from hitrate.policy.calibrator import Fit
from hitrate.policy.models import BinState
from hitrate.policy.rules import Rules
from hitrate.policy.state import BinProofState, Proof, SeriesPolicyState
from hitrate.policy.stats import reasons
from hitrate.policy.stats.choice_guard import NO_RECORD, Record, errs_too_often, is_cleared, is_narrowly_cleared, unpack
from hitrate.policy.stats.open_proof import WHOLE_BAND, OpenProofs
from hitrate.policy.stats.sequential_test import outcomes_to_go, prover_for

RAISED_SPOT_CHECK = 0.5
QUIET = timedelta(days=7)
"""A proven band that has had no outcome and asked for none in this long asks for the next, so as not to lapse."""
_UNREAD = BinProofState(epoch=0, after_seq=0)
_FOR_WIDER_PROOF = 0.8
_ON_ITS_WAY = 0.9
_SMALL_PART = 0.4
_ANY_CHOICE = 0
"""Stands for the best of a band's choices, to say what the band as a whole gets."""


class Route(NamedTuple):
    action: Action
    why: str
    calibrated: float | None
    earned_in: int | None = None
    """The place of the band whose proof gave `auto`."""


class Drawn(NamedTuple):
    """A decision's route after the draw."""

    action: Action
    why: str
    chance: float
    owed: bool
    would_auto: bool
    spot_check: bool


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
    simulated: OpenProofs | None = None
    """A simulation's proofs, which stand in for the stored ones. Its routes do not say what a proof lacks."""
    bands: Bands = field(init=False)
    _states: list[BinProofState] = field(init=False)
    _fit_rules_key: str = field(init=False)
    _asked: set[int] = field(init=False, default_factory=set)

    def __post_init__(self) -> None:
        self.bands, self._fit_rules_key = bands_for(self.rules, self.spec), self.rules.fit_rules_key
        current = self.policy_state.rules_key == self.rules.proof_rules_key
        self._states = self.policy_state.all_bands if current else []

    @property
    def bins(self) -> int:
        return len(self.spec.edges) - 1

    @property
    def fit(self) -> Fit | None:
        """Returns the calibrator, unless it was fitted under other rules or to too few outcomes."""
        fit = self.policy_state.fit
        return fit if fit and fit.basis == self._fit_rules_key and fit.outcomes >= self.rules.min_outcomes else None

    def bin(self, place: int) -> BinProofState:
        """Returns a band's proof state, which is empty if it was worked out under other rules."""
        return self._states[place] if self._states else _UNREAD

    def state(self, place: int) -> BinState:
        bin_state = self.bin(place)
        proof = bin_state.proof if self.simulated is None else self.simulated[place]
        if proof.proven:
            return "lapsed" if self.now and bin_state.lapses_at and bin_state.lapses_at <= self.now else "proven"
        return "lost" if proof.alarm else "lapsed" if bin_state.after_lapse else "unproven"

    def is_proven(self, place: int) -> bool:
        return self.state(place) == "proven"

    def proof(self, place: int) -> Proof:
        """Returns a band's stored proof, or an empty one if that has lapsed."""
        proof = self.bin(place).proof
        return proof if proof.proven == self.is_proven(place) else Proof()

    def threshold(self, place: int) -> float:
        return self.bands.threshold(place, self.is_proven)

    def outcomes_to_go(self, place: int) -> int | None:
        """Returns about how many more outcomes would prove a band, or `None` if none would at its rate so far."""
        proof, prover = self.proof(place), prover_for(self.bands.all[place].max_error)
        counts = proof.hits, proof.misses, proof.pending, proof.starts
        return 0 if proof.proven else outcomes_to_go(prover, self.threshold(place), *counts)

    def records(self, place: int) -> Mapping[int, Record]:
        return unpack(self.bin(place).proof.records) if self.simulated is None else self.simulated[place].records

    def held_choices(self) -> list[int]:
        """Returns the keys of the choices that err too often in a proven band, and are cleared in none."""
        erring, cleared = set[int](), set[int]()
        for place, band in enumerate(self.bands.all):
            for key, record in self.records(place).items() if self.is_proven(place) else ():
                if errs_too_often(record, band.max_error):
                    erring.add(key)
                elif is_cleared(record, band.max_error):
                    cleared.add(key)
        return sorted(erring - cleared)

    def typical_score(self, place: int) -> float:
        band, fit = self.bands.all[place], self.fit
        typical = fit.typical_scores[band.bin] if fit else None
        if fit and band.upper_part:
            typical = dict(fit.typical_upper_scores).get(band.lo)
        return (band.lo + band.hi) / 2 if typical is None else typical

    def route_bin(self, place: int) -> Route:
        """Routes a decision with the band's typical score and its best choice."""
        return self.route(self.typical_score(place), self.bands.all[place].choice_key or _ANY_CHOICE)

    def could_automate(self, place: int) -> bool:
        """Whether a proof of the band would bring its typical decision `auto`, as far as is known."""
        band, rules = self.bands.all[place], self.rules
        calibrated = self.calibrate(self.typical_score(place), band.choice_key)
        high_enough = calibrated is None or (calibrated > rules.thresholds.auto and calibrated >= 1 - band.max_error)
        pinned = rules.pinned(self.spec.edges[band.bin], self.judge)
        return high_enough and pinned in (None, "auto") and not self._barred(band.choice_key, tie=False)

    def actions_in(self, spec: Spec) -> list[set[Action]]:
        """Returns, for each bin of `spec`, the actions of the policy's bins that overlap it."""
        actions = [self.route_bin(index).action for index in range(self.bins)]
        if spec.edges == self.spec.edges:
            return [{action} for action in actions]
        edges = self.spec.edges
        return [set(actions[bisect_right(edges, lo) - 1 : bisect_left(edges, hi)]) for lo, hi in spec.bins]

    def calibrate(self, score: float, choice_key: int | None) -> float | None:
        """Returns the chance that a decision is right, by the curve that was fitted to choices like its own."""
        if (fit := self.fit) is None:
            return None
        if choice_key is not None and choice_key in self.rules.choice_names:
            return fit.choice_curves.get(self.rules.choice_names[choice_key], fit.curve).at(score)
        held = fit.cleared_curve is not None and choice_key in self.policy_state.held_choices
        return (fit.curve if held else fit.cleared_curve or fit.curve).at(score)

    def route(self, score: float, choice_key: int | None = None, *, tie: bool = False) -> Route:
        """Routes a decision as if there were no spot checks."""
        fit, rules, index = self.fit, self.rules, self.spec.bin_of(score)
        calibrated, places = self.calibrate(score, choice_key), self.bands.holding(score, choice_key)
        barred = self._barred(choice_key, tie=tie)
        if rules.pins and (pinned := rules.pinned(self.spec.edges[index], self.judge)):
            return Route(*self._pinned(pinned, places, barred), calibrated)
        if calibrated is None:
            if self.outcomes >= rules.min_outcomes:
                return Route("review", "The calibrator is being fitted. Until then, have a person review it.", None)
            why = f"{self.outcomes:,} of the {rules.min_outcomes:,} outcomes needed to calibrate"
            return Route("review", why, None)

        cuts, earned_in = rules.thresholds, None
        if calibrated > cuts.auto:
            earned_in, reason = (None, barred) if barred else self._candidate(calibrated, places, choice_key)
            action: Action = "review" if earned_in is None else "auto"
        else:
            doubtful: Action = "review_elevated" if calibrated >= cuts.review_elevated else "refuse"
            action = "review" if calibrated >= cuts.review else doubtful
            reason = " ".join([reasons.ADVICE[action], *reasons.overdue(self.bin(index))])
        if action != "auto" and choice_key in self.policy_state.held_choices:
            reason = f"{reasons.CHOICE_HELD} {reason}"
        rate = "over 99.9%" if calibrated > 0.999 else f"about {calibrated:.1%}"
        if fit and fit.typical_scores[index] is None:
            record = f"This bin has no recent outcome, and the other bins suggest that it is right {rate} of the time."
        else:
            record = f"Scores like this are right {rate} of the time."
        return Route(action, f"{record} {reason}", calibrated, earned_in)

    def draw(self, route: Route, choice_key: int | None, number: float) -> Drawn:
        """Decides by a decision's random number whether it owes an outcome, and so whether it is a spot check."""
        place, rules = route.earned_in, self.rules
        checked = place is not None and rules.spot_check > 0
        chance = rules.spot_check if checked else rules.sample
        if place is not None:
            if checked and self._holds_up_wider_proof(place):
                chance = max(chance, _FOR_WIDER_PROOF)
            elif checked and self._is_in_doubt(place, choice_key):
                chance = max(chance, RAISED_SPOT_CHECK)
            if place not in self._asked and self._is_quiet(place):
                chance = 1.0
            self._asked.add(place)
        owed = number < chance
        if checked and owed:
            return Drawn("review", reasons.SPOT_CHECK, chance, owed=True, would_auto=True, spot_check=True)
        return Drawn(route.action, route.why, chance, owed, place is not None, False)

    def _is_in_doubt(self, place: int, choice_key: int | None) -> bool:
        rising = dict(self.bin(place).proof.rising) if self.simulated is None else self.simulated[place].rising
        record = self.records(place).get(choice_key or _ANY_CHOICE, NO_RECORD)
        narrow = is_narrowly_cleared(record, self.bands.all[place].max_error)
        return WHOLE_BAND in rising or choice_key in rising or narrow

    def _holds_up_wider_proof(self, place: int) -> bool:
        """Whether the band is a small part of one that is on its way, whose proof reads at this band's chance."""
        band, fit = self.bands.all[place], self.fit
        if not band.upper_part or fit is None:
            return False
        wider, shares = self.bands.all[place - 1], dict(fit.upper_shares)
        proof = self.bin(place - 1).proof if self.simulated is None else self.simulated[place - 1]
        on_its_way = not proof.proven and proof.misses < _ON_ITS_WAY * band.max_error * (proof.hits + proof.misses)
        return on_its_way and shares.get(band.lo, 1) < _SMALL_PART * shares.get(wider.lo, 1)

    def _is_quiet(self, place: int) -> bool:
        state = self.bin(place)
        latest = max(filter(None, (state.last_owed_at, state.last_outcome_at)), default=None)
        return self.now is not None and latest is not None and latest + QUIET <= self.now

    def _barred(self, choice_key: int | None, *, tie: bool) -> str | None:
        """Returns the reason why no proof or pin can give this decision `auto`, if there is one."""
        if self.judge is None or tie:
            return reasons.NO_JUDGE if self.judge is None else reasons.TIE
        if not self.rules.allow_auto:
            return reasons.WITHHELD
        return reasons.CHOICE_WITHHELD if choice_key in self.rules.barred_choices else None

    def _pinned(self, action: Action, places: range, barred: str | None) -> tuple[Action, str]:
        if action != "auto":
            return action, f"An admin pinned this bin to {action}."
        if barred:
            return "review", f"An admin pinned this bin to auto. {barred}"
        proven = "it is also proven" if self.is_proven(places[0]) else "it is unproven"
        return "auto", f"An admin pinned this bin to auto, and {proven}."

    def _candidate(self, calibrated: float, places: range, choice_key: int | None) -> tuple[int | None, str]:
        """Returns the band, if any, that gives `auto` to a decision above the `auto` threshold, and the reason."""
        widest = self.bands.all[places[0]]
        if calibrated < 1 - widest.max_error:
            needs = reasons.percent(1 - widest.max_error)
            return None, f"Auto needs {needs} and this falls short, so have a person review it."
        if not (proven := [place for place in places if self.is_proven(place)]):
            return None, self._unproven(places) if self.simulated is None else ""
        if self.unread_score is not None and widest.bin <= self.spec.bin_of(self.unread_score):
            return None, reasons.BEHIND
        for place in proven:
            if self._passes_guard(place, choice_key):
                named, guarded = choice_key not in (None, _ANY_CHOICE), self.policy_state.guarded
                return place, reasons.proven(self.bands.all[place], named=named, guarded=guarded)
        record = self.records(proven[0]).get(choice_key, NO_RECORD) if choice_key else None
        return None, reasons.held_back(self.bin(proven[0]), record)

    def _passes_guard(self, place: int, choice_key: int | None) -> bool:
        if choice_key is None:
            return True
        records, max_error, guarded = self.records(place), self.bands.all[place].max_error, self.policy_state.guarded
        if choice_key == _ANY_CHOICE:
            cleared = (is_cleared(record, max_error) for record in records.values())
            return not guarded or self.bin(place).proof.unnamed or any(cleared)
        record = records.get(choice_key, NO_RECORD)
        return is_cleared(record, max_error) if guarded else not errs_too_often(record, max_error)

    def _unproven(self, places: range) -> str:
        """Explains the proof that is nearest to giving the decision `auto`."""
        to_go = {place: self.outcomes_to_go(place) for place in places}
        lost = [place for place in places if self.state(place) == "lost"]
        place = min(lost or places, key=lambda place: (to_go[place] is None, to_go[place]))
        band = self.bands.all[place]
        return reasons.unproven(band, self.bin(place), self.proof(place), self.state(place), to_go[place])
