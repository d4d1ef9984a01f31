"""One step of learning in a project: first all the reading and thinking, then one short write."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from hitrate.alerts.models import AlertKind, NewAlert
from hitrate.alerts.queries.alerts import add_alert
from hitrate.domain.marks import Mark, Risk, combined
from hitrate.domain.rows import Series
from hitrate.domain.spans import Span
from hitrate.domain.specs import DECILES
from hitrate.domain.tallies import Tally, total
from hitrate.policy.calibrator import Fit
from hitrate.policy.queries import series_state
from hitrate.policy.queries.checkpoints import due_spans, save_checkpoints
from hitrate.policy.queries.proof_rows import running_decisions
from hitrate.policy.queries.versions import insert_restarts, read_policy, read_restarts
from hitrate.policy.rules import LAPSE
from hitrate.policy.state import Checkpoint, Restart, SeriesProgress
from hitrate.policy.stats.router import percent
from hitrate.policy.updater import refit
from hitrate.policy.updater.proof_sweep import Sweep, read_short_series
from hitrate.store.database import Transaction
from hitrate.store.marks import insert_marks, read_marks, take_marks
from hitrate.store.series import list_series
from hitrate.store.specs import read_specs
from hitrate.store.tallies import read_tallies

_MARKS_AT_ONCE = 20_000
_SERIES_AT_ONCE = 200


@dataclass
class UpdateStep:
    project: str
    now: datetime
    rows_to_fit: float
    """The row budget for refits in this step. When it is spent, those that can wait are put off."""
    unfinished: list[int] = field(default_factory=list)
    """The series that need another step, in the order in which to take them."""
    _marks: list[int] = field(default_factory=list)
    _new_marks: list[tuple[int, Span | None, Risk | None]] = field(default_factory=list)
    _progress: list[SeriesProgress] = field(default_factory=list)
    _checkpoints: list[Checkpoint] = field(default_factory=list)
    _lapses: list[Restart] = field(default_factory=list)
    _fits: list[tuple[int, Fit]] = field(default_factory=list)
    _alerts: list[tuple[Series, AlertKind, str]] = field(default_factory=list)

    def compute(self, tx: Transaction, series_ids: Sequence[int], deadline: float) -> None:
        """Works out the series' updates in the order given, until the deadline, and writes nothing.

        The marks are read before the rows, so a change that this misses keeps its mark.
        """
        first, rest = series_ids[:_SERIES_AT_ONCE], series_ids[_SERIES_AT_ONCE:]
        marks = read_marks(tx, first, _MARKS_AT_ONCE)
        by_series: dict[int, list[Mark]] = defaultdict(list)
        for mark in marks:
            by_series[mark.series_id].append(mark)
        if marks:
            self._study_marked(tx, {key: by_series[key] for key in first if key in by_series}, deadline)
        studied = {progress.series_id for progress in self._progress}
        behind = [progress.series_id for progress in self._progress if progress.backlog is not None]
        unstudied = [key for key in first if key in by_series and key not in studied]
        left = first if len(marks) == _MARKS_AT_ONCE else unstudied
        self.unfinished = list(dict.fromkeys([*left, *rest, *behind]))

    def _study_marked(self, tx: Transaction, by_series: dict[int, list[Mark]], deadline: float) -> None:
        policy, specs = read_policy(tx, self.project), read_specs(tx, self.project)
        series, all_learnt = list_series(tx, self.project), series_state.read_progress(tx, by_series.keys())
        running = running_decisions(tx, self.project)
        restarts: dict[int, list[Restart]] = defaultdict(list)
        for restart in read_restarts(tx, by_series.keys()):
            restarts[restart.series_id].append(restart)
        tallies = dict.fromkeys(by_series, Tally())
        for cell, tally in read_tallies(tx, by_series.keys(), DECILES.name).items():
            tallies[cell.series_id] = total([tallies[cell.series_id], tally])
        short = read_short_series(tx, {key: tally.decisions for key, tally in tallies.items()})

        for series_id, marks in by_series.items():
            if self._progress and time.monotonic() > deadline:
                return
            category, progress = series[series_id].category, all_learnt[series_id]
            touched = [mark.span for mark in marks if mark.span]
            if progress.due_at is not None and progress.due_at <= self.now:
                touched += due_spans(tx, series_id, self.now)
            began_at = progress.backlog.cursor if progress.backlog else 1
            rules, waited_for = policy.rules(category), running.get(category, ())
            sweep = Sweep(
                tx, self.project, series[series_id], rules, specs, self.now, progress, waited_for, short.get(series_id)
            )
            sweep.run(touched, restarts[series_id], deadline)
            self._marks += [mark.id for mark in marks]
            self._progress.append(progress)
            self._checkpoints += sweep.checkpoints.values()
            self._lapses += sweep.lapses
            if progress.backlog is not None:
                self._new_marks += [(series_id, *mark) for mark in _carried(marks, began_at, ended=sweep.ended)]
            if progress.backlog is None or progress.backlog.cursor == 1:
                self._conclude(sweep, tallies[series_id])

    def _conclude(self, sweep: Sweep, tally: Tally) -> None:
        progress, standing = sweep.progress, sweep.progress.standing
        proven = [edges for edges, one in zip(sweep.spec.bins, standing.bins, strict=True) if one.proof.proven]
        turned = sorted(set(proven) ^ set(standing.announced))
        standing.announced = proven
        times = [self._calibrate(sweep, tally, urgent=bool(turned)), *(one.lapses_at for one in standing.bins)]
        progress.wake_at = min(filter(None, times), default=None)
        self._alerts += [(sweep.series, *_announcement(sweep, edges, edges in proven)) for edges in turned]

    def _calibrate(self, sweep: Sweep, tally: Tally, *, urgent: bool) -> datetime | None:
        """Returns when to come back, if a refit is put off."""
        series_id, standing = sweep.progress.series_id, sweep.progress.standing
        if tally.n < sweep.rules.min_outcomes:
            standing.fit = None
            return None
        refit_at = refit.next_refit(standing.fit, tally, sweep.rules, self.now, busy=self.rows_to_fit <= 0)
        if refit_at is None or (refit_at > self.now and not urgent):
            return refit_at
        standing.fit = refit.refit(sweep, tally)
        if standing.fit is not None:
            self._fits.append((series_id, standing.fit))
            self.rows_to_fit -= standing.fit.sample
        return None

    def keep(self, tx: Transaction) -> bool:
        """False, with nothing written, if another process has learnt the same thing first."""
        if not self._marks:
            return True
        if not take_marks(tx, self._marks):
            return False
        save_checkpoints(tx, self._checkpoints)
        series_state.save_progress(tx, self._progress)
        insert_restarts(tx, self._lapses)
        for series_id, fit in self._fits:
            series_state.insert_fit(tx, series_id, fit)
        insert_marks(tx, self._new_marks)
        for place, (series, kind, text) in enumerate(self._alerts):
            key = f"{kind} {self.now.isoformat()} {self._marks[0]} {place}"
            add_alert(tx, NewAlert(self.project, kind, key, series.category, series.judge, text), self.now)
        return True


def _carried(marks: Sequence[Mark], began_at: int, *, ended: bool) -> Iterator[tuple[Span | None, Risk | None]]:
    """The marks that stand for a series' backlog. A risk stays marked until the sweep that covers it has ended.

    The step began at the seq `began_at`, so changes before that wait for the next sweep.
    """
    passed = {mark: mark.span[0] for mark in marks if mark.risk and mark.span and mark.span[0] < began_at}
    yield None, None if ended else combined(mark.risk for mark in marks if mark not in passed)
    if passed:
        seq = min(passed.values())
        yield (seq, seq), combined(mark.risk for mark in passed)


def _announcement(sweep: Sweep, edges: tuple[float, float], earned: bool) -> tuple[AlertKind, str]:
    series, rules, spec = sweep.series, sweep.rules, sweep.spec
    name = f"{series.category} / {series.judge}, {series.scale} {edges[0]:g} to {edges[1]:g}"
    one = sweep.progress.standing.bins[spec.bins.index(edges)] if edges in spec.bins else None
    pinned = one and rules.pinned(edges[0], series.judge)
    pin = f" It is still pinned to {pinned}." if pinned else ""
    if one is not None and earned:
        outcomes = one.proof.hits + one.proof.misses
        withheld = "" if rules.allow_auto else " allow_auto is off, so nothing is automated yet."
        if sweep.progress.standing.fit is None and rules.allow_auto and not pinned:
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
