"""Watching live decisions, each once, for new judges and for drift."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from itertools import groupby
from operator import attrgetter

from pydantic import TypeAdapter

from hitrate.alerts.models import OPEN_FOR, NewAlert
from hitrate.domain.digests import digest
from hitrate.domain.rows import Series
from hitrate.ledger.context import Ledger
from hitrate.store.database import Transaction
from hitrate.store.decisions import last_seq
from hitrate.store.saved_state import read_state, read_states
from hitrate.store.series import find_series
from hitrate.watchers.common import WatchResult, series_label, store_watch_result
from hitrate.watchers.new_judges import alert_new_judges
from hitrate.watchers.queries.watched_rows import Traffic, read_traffic, running_seqs
from hitrate.watchers.stats.drift import SCORE_CELLS, DriftComparison, Stream, find_gap, largest_change, mean_score

_CURSOR = digest("traffic")
_SEQS_A_PASS = 500_000
_SLICES, _SMALLEST_SLICE = 50, 50


@dataclass(slots=True)
class _Cursor:
    seq: int = 0
    running: list[int] = field(default_factory=list)
    """The jobs that it has passed, each to be read when it ends."""


@dataclass(slots=True)
class SeriesTraffic:
    """What is remembered of one series' live decisions."""

    scores: Stream = field(default_factory=Stream)
    options: Stream = field(default_factory=Stream)
    automated: bool = False
    """Whether any decision has had `auto`."""


_SERIES_TRAFFIC = TypeAdapter(SeriesTraffic)


def traffic_subject(series_id: int) -> int:
    """Return the subject under which a series' `SeriesTraffic` is saved."""
    return digest("traffic", series_id)


def watch_traffic(ledger: Ledger) -> None:
    """Read the live decisions that came since the last pass, and raise alerts for new judges and drift."""
    now = ledger.clock()
    with ledger.store.reading() as tx:
        watch_result = WatchResult("", _CURSOR, read_state(tx, "", _CURSOR))
        # 0.1.0 stored the seq alone.
        saved = watch_result.previous_state
        previous = _Cursor(**saved) if isinstance(saved, dict) else _Cursor(saved or 0)
        to_seq = max(previous.seq, min(last_seq(tx), previous.seq + _SEQS_A_PASS))
        cursor = _Cursor(to_seq, running_seqs(tx, to_seq))
        if cursor == previous:
            return
        watch_result.states["", _CURSOR] = asdict(cursor)
        ended = set(previous.running) - set(cursor.running)
        slice_size = max(_SMALLEST_SLICE, (to_seq - previous.seq) // _SLICES)
        _check_traffic(tx, read_traffic(tx, previous.seq, to_seq, ended, slice_size, SCORE_CELLS), watch_result, now)
    store_watch_result(ledger, watch_result, now)


def _check_traffic(tx: Transaction, traffic: Sequence[Traffic], watch_result: WatchResult, now: datetime) -> None:
    names = find_series(tx, {group.series_id for group in traffic})
    mix_subjects = {project: digest("mix", project) for project, _ in names.values()}
    stored = read_states(tx, [*map(traffic_subject, names), *mix_subjects.values()])
    watched = {key: _SERIES_TRAFFIC.validate_python(stored.get(traffic_subject(key), {})) for key in names}
    mixes = {project: Stream(**stored.get(subject, {})) for project, subject in mix_subjects.items()}

    first_seen: list[int] = []
    for _, in_slice in groupby(traffic, attrgetter("slice")):
        by_series: dict[int, list[Traffic]] = defaultdict(list)
        for group in in_slice:
            by_series[group.series_id].append(group)
        at = max(group.received_at for groups in by_series.values() for group in groups)
        # The first pass reads a ledger from its start, and changes from long ago need no alert.
        is_news = now - at < OPEN_FOR
        found: list[NewAlert] = []
        categories: dict[str, Counter[str]] = defaultdict(Counter)
        for series_id, groups in by_series.items():
            project, series = names[series_id]
            categories[project][series.category] += sum(group.n for group in groups)
            if is_news and not watched[series_id].scores.seen:
                first_seen.append(series_id)
            found += _series_drift_alerts(watched[series_id], project, series, groups, at)
        for project, counts in categories.items():
            if (comparison := mixes[project].feed(counts, at.timestamp(), ordered=False)) and comparison.shifted:
                found.append(_mix_alert(project, comparison, at))
        watch_result.raised += found if is_news else []

    alert_new_judges(tx, {key: names[key] for key in first_seen}, watch_result, now)
    watch_result.states |= {(names[key][0], traffic_subject(key)): asdict(state) for key, state in watched.items()}
    watch_result.states |= {(project, mix_subjects[project]): asdict(mix) for project, mix in mixes.items()}


def _series_drift_alerts(
    state: SeriesTraffic, project: str, series: Series, groups: Sequence[Traffic], at: datetime
) -> Iterator[NewAlert]:
    def histogram(cell_of: Callable[[Traffic], int | None]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for group in groups:
            if (cell := cell_of(group)) is not None:
                counts[str(cell)] += group.n
        return counts

    def drift(key: str, text: str) -> NewAlert:
        # Stored alerts of a series with no version have keys without one.
        name = tuple(series) if series.version else series[:-1]
        return NewAlert(project, "drift", f"{key} {name}", series.category, series.judge, text)

    state.automated = state.automated or any(group.auto for group in groups)
    comparison = state.scores.feed(histogram(attrgetter("cell")), at.timestamp(), ordered=True)
    if comparison and comparison.shifted:
        cell, before, after = largest_change(comparison)
        lo, hi = SCORE_CELLS.bins[int(cell)]
        yield drift(
            f"scores {at:%F}",
            f"The scores of {series_label(series)} have shifted. Their mean went from about "
            f"{mean_score(comparison.before):.2f} to {mean_score(comparison.after):.2f}, "
            f"and the share from {lo:g} to {hi:g} {_moved(comparison, before, after)}. "
            "If the questions have changed, the record may not hold for them.",
        )
    # In the baseline too, since a block in which the scores moved has two humps as well.
    elif comparison and find_gap(comparison.after) is not None and (gap := find_gap(comparison.before)) is not None:
        yield drift(
            "split",
            f"{series_label(series)} looks like two categories: its scores have one hump below {gap:g} and another "
            "above. If they are different kinds of question, split the category, so that each has its own record. "
            "`hitrate bins --by metadata.KEY` can show what parts them.",
        )
    comparison = state.options.feed(histogram(attrgetter("option_count")), at.timestamp(), ordered=False)
    if comparison and comparison.shifted:
        cell, before, after = largest_change(comparison)
        yield drift(
            f"options {at:%F}",
            f"The number of options in {series_label(series)} has shifted: the share with {cell} options "
            f"{_moved(comparison, before, after)}. A score means something else among more options or fewer.",
        )


def _mix_alert(project: str, comparison: DriftComparison, at: datetime) -> NewAlert:
    category, before, after = largest_change(comparison)
    text = f'The mix of categories has shifted: the share of "{category}" {_moved(comparison, before, after)}.'
    return NewAlert(project, "drift", f"mix {at:%G-%V}", category, None, text)


def _moved(comparison: DriftComparison, before: float, after: float) -> str:
    return f"went from {before:.0%} to {after:.0%} in the last {sum(comparison.after.values()):,} decisions"
