"""Alerts for judges that follow another in a category. A few a day are named, and one more sums up the rest."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime

from hitrate.alerts.models import NewAlert
from hitrate.domain.digests import digest
from hitrate.domain.rows import Series
from hitrate.judges.cascades import place_in_cascade
from hitrate.store.database import Transaction
from hitrate.store.saved_state import read_state
from hitrate.store.series import list_series
from hitrate.watchers.common import WatchResult
from hitrate.watchers.queries.watched_rows import shadowed_series

NAMED_A_DAY = 3


def alert_new_judges(
    tx: Transaction, first_seen: Mapping[int, tuple[str, Series]], watch_result: WatchResult, now: datetime
) -> None:
    """Add the alerts to `watch_result`. `first_seen` has the project and name of each newly live series."""
    by_category: dict[tuple[str, str], set[int]] = defaultdict(set)
    for series_id, (project, series) in first_seen.items():
        by_category[project, series.category].add(series_id)
    day = now.date().isoformat()
    for (project, category), series_ids in by_category.items():
        judges = {
            key: series.judge for key, series in sorted(list_series(tx, project, category).items()) if series.judge
        }
        for series_id in _only_shadows(tx, judges.keys(), series_ids):
            del judges[series_id]
        if not (followed := _predecessors(judges, series_ids)):
            continue
        subject = digest("new judges", project, category)
        named_before = (read_state(tx, project, subject) or {}).get(day, 0)
        named = list(followed.items())[: NAMED_A_DAY - named_before]
        watch_result.states[project, subject] = {day: named_before + len(named)}
        watch_result.raised += [_new_judge(project, category, judge, before) for judge, before in named]
        if len(followed) > len(named):
            watch_result.raised.append(_many_judges(project, category, len(set(judges.values())), day))


def _only_shadows(tx: Transaction, series_ids: Collection[int], newly_live: set[int]) -> set[int]:
    """Return the series that have answered no caller, and so neither follow a judge nor are followed by one."""
    shadows = shadowed_series(tx, series_ids, at="last")
    return (shadows & newly_live) | shadowed_series(tx, shadows - newly_live, at="first")


def _predecessors(judges: Mapping[int, str], series_ids: Collection[int]) -> dict[str, str]:
    """Find the judge that came before each of these series' judges, in the same place of a cascade if there is one."""
    by_place: dict[int, dict[int, str]] = defaultdict(dict)
    for series_id, judge in judges.items():
        by_place[place_in_cascade(judge)][series_id] = judge
    return {judge: before for same in by_place.values() for judge, before in _followed(same, series_ids).items()}


def _followed(judges: Mapping[int, str], series_ids: Collection[int]) -> dict[str, str]:
    """Pair each of these series' judges with the one before it. The first follows none."""
    followed: dict[str, str] = {}
    first = next(iter(judges.values()), None)
    current = before = None
    for series_id, judge in judges.items():
        if judge != current:
            before, current = current, judge
        if series_id in series_ids and judge != first and before is not None:
            followed.setdefault(judge, before)
    return followed


def _new_judge(project: str, category: str, judge: str, before: str) -> NewAlert:
    text = (
        f'"{category}" has a new judge, {judge}, after {before}. It must earn auto on a record '
        "of its own. If nobody changed the model or its settings, the provider may have."
    )
    return NewAlert(project, "new_judge", f"new judge {(category, judge)}", category, judge, text)


def _many_judges(project: str, category: str, judges: int, day: str) -> NewAlert:
    text = (
        f'"{category}" has had more than {NAMED_A_DAY} new judges today, and has {judges:,} in all. No more are named '
        "today. Each must earn auto on a record of its own, so check that `judge` holds nothing that changes from "
        "call to call, such as a time or an id."
    )
    return NewAlert(project, "new_judge", f"many judges {(category, day)}", category, None, text)
