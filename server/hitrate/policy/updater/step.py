"""One step in updating a project's proofs and calibrators: first all the reading, then one short write."""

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
from hitrate.policy.queries.checkpoints import due_spans, save_checkpoints
from hitrate.policy.queries.proof_rows import running_decisions
from hitrate.policy.queries.series_state import insert_fit, read_progress, save_progress
from hitrate.policy.queries.versions import insert_restarts, read_policy, read_restarts
from hitrate.policy.rules import LAPSE
from hitrate.policy.state import Checkpoint, Restart, SeriesProgress
from hitrate.policy.stats.router import percent
from hitrate.policy.updater.proof_sweep import Sweep, read_short_series
from hitrate.policy.updater.refit import next_refit, refit
from hitrate.store.database import Transaction
from hitrate.store.marks import insert_marks, read_marks, take_marks
from hitrate.store.series import list_series
from hitrate.store.specs import read_specs
from hitrate.store.tallies import read_tallies

_MARKS_AT_ONCE = 20_000
_SERIES_AT_ONCE = 200


@dataclass
class UpdateStep:
    """The updates of some series of one project, which `compute` works out and `save` stores."""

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
            self._compute_marked(tx, {key: by_series[key] for key in first if key in by_series}, deadline)
        computed = {progress.series_id for progress in self._progress}
        behind = [progress.series_id for progress in self._progress if progress.backlog is not None]
        not_reached = [key for key in first if key in by_series and key not in computed]
        left = first if len(marks) == _MARKS_AT_ONCE else not_reached
        self.unfinished = list(dict.fromkeys([*left, *rest, *behind]))

    def _compute_marked(self, tx: Transaction, by_series: dict[int, list[Mark]], deadline: float) -> None:
        policy, specs = read_policy(tx, self.project), read_specs(tx, self.project)
        series, progress_by_series = list_series(tx, self.project), read_progress(tx, by_series.keys())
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
            category, progress = series[series_id].category, progress_by_series[series_id]
            touched = [mark.span for mark in marks if mark.span]
            if progress.due_at is not None and progress.due_at <= self.now:
                touched += due_spans(tx, series_id, self.now)
            began_at = progress.backlog.cursor if progress.backlog else 1
            sweep = Sweep(
                tx=tx,
                project=self.project,
                series=series[series_id],
                rules=policy.rules(category),
                specs=specs,
                now=self.now,
                progress=progress,
                running=running.get(category, ()),
                short=short.get(series_id),
            )
            sweep.run(touched, restarts[series_id], deadline)
            self._marks += [mark.id for mark in marks]
            self._progress.append(progress)
            self._checkpoints += sweep.checkpoints.values()
            self._lapses += sweep.lapses
            if progress.backlog is not None:
                self._new_marks += [(series_id, *mark) for mark in _backlog_marks(marks, began_at, ended=sweep.ended)]
            if progress.backlog is None or progress.backlog.cursor == 1:
                self._refit_and_announce(sweep, tallies[series_id])

    def _refit_and_announce(self, sweep: Sweep, tally: Tally) -> None:
        progress, policy_state = sweep.progress, sweep.progress.policy_state
        proven = [
            edges for edges, bin_state in zip(sweep.spec.bins, policy_state.bins, strict=True) if bin_state.proof.proven
        ]
        flipped = sorted(set(proven) ^ set(policy_state.announced))
        policy_state.announced = proven
        times = [
            self._calibrate(sweep, tally, urgent=bool(flipped)),
            *(bin_state.lapses_at for bin_state in policy_state.bins),
        ]
        progress.wake_at = min(filter(None, times), default=None)
        self._alerts += [(sweep.series, *_announcement(sweep, edges, edges in proven)) for edges in flipped]

    def _calibrate(self, sweep: Sweep, tally: Tally, *, urgent: bool) -> datetime | None:
        """Refits the calibrator if that is due. Returns when to come back, if a refit is put off."""
        series_id, policy_state = sweep.progress.series_id, sweep.progress.policy_state
        if tally.n < sweep.rules.min_outcomes:
            policy_state.fit = None
            return None
        refit_at = next_refit(policy_state.fit, tally, sweep.rules, self.now, busy=self.rows_to_fit <= 0)
        if refit_at is None or (refit_at > self.now and not urgent):
            return refit_at
        policy_state.fit = refit(sweep, tally)
        if policy_state.fit is not None:
            self._fits.append((series_id, policy_state.fit))
            self.rows_to_fit -= policy_state.fit.sample
        return None

    def save(self, tx: Transaction) -> bool:
        """Stores what `compute` worked out. Returns False, and writes nothing, if another process did so first."""
        if not self._marks:
            return True
        if not take_marks(tx, self._marks):
            return False
        save_checkpoints(tx, self._checkpoints)
        save_progress(tx, self._progress)
        insert_restarts(tx, self._lapses)
        for series_id, fit in self._fits:
            insert_fit(tx, series_id, fit)
        insert_marks(tx, self._new_marks)
        for place, (series, kind, text) in enumerate(self._alerts):
            key = f"{kind} {self.now.isoformat()} {self._marks[0]} {place}"
            alert = NewAlert(
                project=self.project, kind=kind, key=key, category=series.category, judge=series.judge, text=text
            )
            add_alert(tx, alert, self.now)
        return True


def _backlog_marks(marks: Sequence[Mark], began_at: int, *, ended: bool) -> Iterator[tuple[Span | None, Risk | None]]:
    """Yields the marks to store for a series' backlog. A risk stays marked until the sweep that covers it ends.

    The step began at the seq `began_at`, so changes before that wait for the next sweep.
    """
    passed = {mark: mark.span[0] for mark in marks if mark.risk and mark.span and mark.span[0] < began_at}
    yield None, None if ended else combined(mark.risk for mark in marks if mark not in passed)
    if passed:
        seq = min(passed.values())
        yield (seq, seq), combined(mark.risk for mark in passed)


def _announcement(sweep: Sweep, edges: tuple[float, float], earned: bool) -> tuple[AlertKind, str]:
    """Returns the kind and text of the alert for a bin that has earned or lost `auto`."""
    series, rules, spec = sweep.series, sweep.rules, sweep.spec
    name = f"{series.category} / {series.judge}, {series.scale} {edges[0]:g} to {edges[1]:g}"
    bin_state = sweep.progress.policy_state.bins[spec.bins.index(edges)] if edges in spec.bins else None
    pinned = bin_state and rules.pinned(edges[0], series.judge)
    pin = f" It is still pinned to {pinned}." if pinned else ""
    if bin_state is not None and earned:
        outcomes = bin_state.proof.hits + bin_state.proof.misses
        withheld = "" if rules.allow_auto else " allow_auto is off, so nothing is automated yet."
        if sweep.progress.policy_state.fit is None and rules.allow_auto and not pinned:
            withheld = f" Nothing is automated until the {rules.min_outcomes:,} outcomes that calibration needs."
        proof = f"{outcomes:,} outcomes prove that it errs at most {percent(rules.max_error)}"
        return "auto_earned", f"{name} has earned auto: {proof}.{withheld}{pin}"
    if bin_state is None:
        cause = "the policy now uses another spec"
    elif bin_state.proof.lost:
        cause = "its misses rose, so its proof starts again"
    elif bin_state.after_lapse and bin_state.last_outcome_at is None:
        cause = f"its proof lapsed after {LAPSE.days} days with no outcome"
    else:
        cause = "its proof no longer stands, after a correction, a restart or a change of policy"
    overdue = ""
    if bin_state and bin_state.overdue:
        overdue = f" Overdue outcomes count as misses, and it has {bin_state.overdue:,}."
    return "auto_lost", f"{name} has lost auto: {cause}.{overdue}{pin}"
