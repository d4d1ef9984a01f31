"""One step in updating a project's proofs and calibrators: first all the reading, then one short write."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from hitrate.alerts.models import AlertKind, NewAlert
from hitrate.alerts.queries.alerts import add_alert, close_alert
from hitrate.domain.marks import Mark, Risk, combined
from hitrate.domain.spans import Span
from hitrate.domain.specs import DECILES
from hitrate.domain.tallies import Tally, total
from hitrate.policy.calibrator import Fit
from hitrate.policy.queries.checkpoints import due_spans, save_checkpoints
from hitrate.policy.queries.proof_rows import latest_choice_keys, prefer_series_index, running_decisions
from hitrate.policy.queries.series_state import insert_fit, read_progress, save_progress
from hitrate.policy.queries.versions import insert_restarts, read_policy, read_restarts
from hitrate.policy.state import Checkpoint, Restart, SeriesProgress
from hitrate.policy.stats.choice_guard import KNOWN_CHOICES, LATEST_CHOICES, mostly_new
from hitrate.policy.stats.router import Router
from hitrate.policy.updater.announce import automating, covers, lost_choices, turns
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
    _alerts: list[NewAlert] = field(default_factory=list)
    _alerts_to_close: list[str] = field(default_factory=list)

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
        prefer_series_index(tx)
        policy, specs = read_policy(tx, self.project), read_specs(tx, self.project)
        series, progress_by_series = list_series(tx, self.project), read_progress(tx, by_series.keys())
        running = running_decisions(tx, self.project)
        restarts: dict[int, list[Restart]] = defaultdict(list)
        for restart in read_restarts(tx, by_series.keys()):
            restarts[restart.series_id].append(restart)
        tallies, sizes = dict.fromkeys(by_series, Tally()), dict.fromkeys(by_series, 0)
        for cell, tally in read_tallies(tx, by_series.keys(), DECILES.name).items():
            sizes[cell.series_id] += tally.decisions
            if cell.weight:
                tallies[cell.series_id] = total([tallies[cell.series_id], tally])
        short = read_short_series(tx, sizes)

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
                self._announce(sweep, self.calibrate_series(sweep, tallies[series_id]))

    def calibrate_series(self, sweep: Sweep, tally: Tally) -> Router:
        """Brings the guard and the calibrator in line with a sweep's proofs, and returns the series' router."""
        progress, policy_state = sweep.progress, sweep.progress.policy_state
        router = Router(sweep.rules, sweep.spec, sweep.series.judge, policy_state, outcomes=tally.n)
        proven = [place for place in range(len(sweep.bands.all)) if router.is_proven(place)]
        proven_from = min((sweep.spec.edges[sweep.bands.all[place].bin] for place in proven), default=None)
        policy_state.guarded = not (any(map(router.records, proven)) and _choices_are_mostly_new(sweep))
        held = router.held_choices()
        urgent = set(automating(router)) != set(policy_state.announced)
        if held != policy_state.held_choices and policy_state.fit:
            # Its curves are for other choices, so it is fitted again even with no new outcome.
            policy_state.fit = None
        policy_state.held_choices, progress.proven_from = held, proven_from
        times = [self._calibrate(sweep, tally, urgent=urgent), *(state.lapses_at for state in policy_state.all_bands)]
        progress.wake_at = min(filter(None, times), default=None)
        return router

    def _announce(self, sweep: Sweep, router: Router) -> None:
        series, policy_state, now_automating = sweep.series, router.policy_state, automating(router)

        def add(kind: AlertKind, text: str) -> str:
            key = f"{kind} {self.now.isoformat()} {self._marks[0]} {len(self._alerts)}"
            self._alerts.append(NewAlert(self.project, kind, key, series.category, series.judge, text))
            return key

        for kind, band, text in turns(series, router, now_automating):
            key = add(kind, text)
            if kind == "auto_lost":
                policy_state.open_losses.append((band, key))
        for choice_key, text in lost_choices(series, router, now_automating).items():
            if choice_key not in policy_state.lost_choices:
                policy_state.lost_choices[choice_key] = add("auto_lost", text)
        for choice_key in policy_state.lost_choices.keys() - policy_state.held_choices if now_automating else ():
            self._alerts_to_close.append(policy_state.lost_choices.pop(choice_key))
        for loss in list(policy_state.open_losses):
            if any(covers(band, loss[0]) for band in now_automating):
                policy_state.open_losses.remove(loss)
                self._alerts_to_close.append(loss[1])
        policy_state.announced, policy_state.reworked = list(now_automating), None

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
        for alert in self._alerts:
            add_alert(tx, alert, self.now)
        for key in self._alerts_to_close:
            close_alert(tx, self.project, key, self.now)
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


def _choices_are_mostly_new(sweep: Sweep) -> bool:
    # Most series have few choices, which their latest rows alone show.
    limits = (LATEST_CHOICES, KNOWN_CHOICES)
    return all(mostly_new(latest_choice_keys(sweep.tx, sweep.progress.series_id, limit)) for limit in limits)
