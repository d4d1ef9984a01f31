"""One step of learning in a project: first all the reading and thinking, then one short write."""

import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from hitrate.domain.calibration import Fit
from hitrate.domain.policy import LAPSE
from hitrate.domain.rows import Series
from hitrate.domain.specs import DECILES
from hitrate.domain.standing import Checkpoint, Learnt, Restart
from hitrate.domain.tallies import Tally, total
from hitrate.ledger import fitting
from hitrate.ledger.proving import Sweep
from hitrate.stats.routing import percent
from hitrate.store import standings
from hitrate.store.alerts import add_alert
from hitrate.store.checkpoints import due_spans, save_checkpoints
from hitrate.store.database import Transaction
from hitrate.store.policies import insert_restarts, read_policy, read_restarts
from hitrate.store.series import list_series
from hitrate.store.specs import read_specs
from hitrate.store.tallies import mark_changes, read_tallies

_MARKS_AT_ONCE = 20_000


@dataclass
class Lesson:
    project: str
    now: datetime
    rows_to_fit: float
    """Once refits have used this up, those that can wait do, so that they slow neither proofs nor writes."""
    unfinished: set[int] = field(default_factory=set)
    """The series that need another step."""
    _marks: list[int] = field(default_factory=list)
    _learnt: list[Learnt] = field(default_factory=list)
    _checkpoints: list[Checkpoint] = field(default_factory=list)
    _lapses: list[Restart] = field(default_factory=list)
    _fits: list[tuple[int, Fit]] = field(default_factory=list)
    _alerts: list[tuple[Series, str, str]] = field(default_factory=list)

    def study(self, tx: Transaction, series_ids: Collection[int], deadline: float) -> None:
        """Writes nothing. The marks are read before the rows, so a change that this misses keeps its mark."""
        marks = standings.read_marks(tx, series_ids, _MARKS_AT_ONCE)
        if len(marks) == _MARKS_AT_ONCE:
            self.unfinished.update(series_ids)
        by_series: dict[int, list[standings.Mark]] = defaultdict(list)
        for mark in marks:
            by_series[mark.series_id].append(mark)
        if not by_series:
            return
        policy, specs = read_policy(tx, self.project), read_specs(tx, self.project)
        series = list_series(tx, self.project)
        restarts: dict[int, list[Restart]] = defaultdict(list)
        for restart in read_restarts(tx, by_series.keys()):
            restarts[restart.series_id].append(restart)

        for series_id, own in by_series.items():
            if self._learnt and time.monotonic() > deadline:
                self.unfinished.add(series_id)
                continue
            rules = policy.rules(series[series_id].category)
            learnt, due_at = standings.read_learnt(tx, series_id)
            touched = [(mark.from_seq, mark.to_seq) for mark in own if mark.to_seq]
            if due_at is not None and due_at <= self.now:
                touched += due_spans(tx, series_id, self.now)
            sweep = Sweep(tx, self.project, series[series_id], rules, specs, self.now, learnt)
            sweep.run(touched, restarts[series_id], deadline)
            self._marks += [mark.id for mark in own]
            self._learnt.append(learnt)
            self._checkpoints += sweep.checkpoints.values()
            self._lapses += sweep.lapses
            if learnt.backlog is not None:
                self.unfinished.add(series_id)
            if learnt.backlog is None or learnt.backlog.cursor == 1:
                self._conclude(sweep)

    def _conclude(self, sweep: Sweep) -> None:
        learnt, standing = sweep.learnt, sweep.learnt.standing
        proven = [edges for edges, one in zip(sweep.spec.bins, standing.bins, strict=True) if one.proof.proven]
        turned = sorted(set(proven) ^ set(standing.announced))
        standing.announced = proven
        times = [self._calibrate(sweep, urgent=bool(turned)), *(one.lapses_at for one in standing.bins)]
        learnt.wake_at = min(filter(None, times), default=None)
        self._alerts += [(sweep.series, *_announcement(sweep, edges, edges in proven)) for edges in turned]

    def _calibrate(self, sweep: Sweep, *, urgent: bool) -> datetime | None:
        """Returns when to come back, if a refit is put off."""
        series_id, standing = sweep.learnt.series_id, sweep.learnt.standing
        tally = total([Tally(), *read_tallies(sweep.tx, [series_id], DECILES.name).values()])
        if tally.n < sweep.rules.min_outcomes:
            standing.fit = None
            return None
        refit_at = fitting.next_refit(standing.fit, tally, sweep.rules, self.now, busy=self.rows_to_fit <= 0)
        if refit_at is None or (refit_at > self.now and not urgent):
            return refit_at
        standing.fit = fitting.refit(sweep, tally)
        if standing.fit is not None:
            self._fits.append((series_id, standing.fit))
            self.rows_to_fit -= standing.fit.sample
        return None

    def keep(self, tx: Transaction) -> bool:
        """False, with nothing written, if another process has learnt the same thing first."""
        if not self._marks:
            return True
        if not standings.take_marks(tx, self._marks):
            return False
        save_checkpoints(tx, self._checkpoints)
        standings.save_learnt(tx, self._learnt)
        insert_restarts(tx, self._lapses)
        for series_id, fit in self._fits:
            standings.insert_fit(tx, series_id, fit)
        mark_changes(tx, [(one.series_id, 0) for one in self._learnt if one.backlog is not None])
        for place, (series, kind, text) in enumerate(self._alerts):
            key = f"{kind} {self.now.isoformat()} {self._marks[0]} {place}"
            add_alert(
                tx, self.project, self.now, kind=kind, key=key, category=series.category, judge=series.judge, text=text
            )
        return True


def _announcement(sweep: Sweep, edges: tuple[float, float], earned: bool) -> tuple[str, str]:
    series, rules, spec = sweep.series, sweep.rules, sweep.spec
    name = f"{series.category} / {series.judge}, {series.scale} {edges[0]:g} to {edges[1]:g}"
    one = sweep.learnt.standing.bins[spec.bins.index(edges)] if edges in spec.bins else None
    pinned = one and rules.pinned(edges[0], series.judge)
    pin = f" It is still pinned to {pinned}." if pinned else ""
    if one is not None and earned:
        outcomes = one.proof.hits + one.proof.misses
        withheld = "" if rules.allow_auto else " allow_auto is off, so nothing is automated yet."
        if sweep.learnt.standing.fit is None and rules.allow_auto and not pinned:
            withheld = f" Nothing is automated until the {rules.min_outcomes:,} outcomes that calibration needs."
        proof = f"{outcomes:,} outcomes prove that it errs at most {percent(rules.max_error)}"
        return "auto_earned", f"{name} has earned auto: {proof}.{withheld}{pin}"
    if one is None:
        cause = "the policy now uses another spec"
    elif one.proof.lost:
        cause = "its misses rose, so its proof starts again"
    elif one.after_lapse and one.heard_at is None:
        cause = f"its proof lapsed after {LAPSE.days} days with no outcome"
    else:
        cause = "its proof no longer stands, after a correction, a restart or a change of policy"
    overdue = f" Overdue outcomes count as misses, and it has {one.overdue:,}." if one and one.overdue else ""
    return "auto_lost", f"{name} has lost auto: {cause}.{overdue}{pin}"
