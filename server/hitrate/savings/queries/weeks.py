"""Counting each series' decisions by week."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import func, or_, select

from hitrate.domain.bins import BinQuery
from hitrate.domain.filters import Moment
from hitrate.domain.rows import HISTORICAL_SOURCES
from hitrate.domain.specs import DECILES
from hitrate.policy.calibrator import Fit
from hitrate.policy.stats.expected import Waiting
from hitrate.reports.queries.actions import count_split_actions
from hitrate.reports.queries.waiting import read_waiting_scores
from hitrate.savings.models import Routed
from hitrate.savings.stats.figures import WeekCounts
from hitrate.store.database import Transaction
from hitrate.store.selection import between, group_by_hashing, in_stored_order, split_value
from hitrate.store.tables.decisions import decisions
from hitrate.store.time_order import within


def count_weeks(
    tx: Transaction,
    fits: Mapping[int, Fit | None],
    since: datetime | None,
    until: datetime | None,
    after: Moment | None,
) -> list[WeekCounts]:
    """Count the decisions of the series whose calibrators are given, for each series and week."""
    row, week = decisions.c, split_value(tx, "week").label("week")
    # The rows of a cascade's members and of shadows repeat a decision that is counted already.
    own, times = row.parent.is_(None), [*between(since, until), *within(after)]
    historical = row.source.in_(HISTORICAL_SOURCES).label("historical")
    seen = or_(row.edited, row.taken.in_(["approved", "rejected"]))
    keys = (row.series_id, week, historical, row.action, row.owed, row.spot_check)
    groups = select(*keys, func.count(), func.count().filter(seen)).where(
        *in_stored_order(tx, fits.keys(), *times), own
    )
    group_by_hashing(tx)
    routed: dict[tuple[int, str], list[Routed]] = defaultdict(list)
    for group in tx.execute(groups.group_by(*keys)):
        routed[group.series_id, group.week].append(_routed(*group[2:]))

    automated = {series_id for (series_id, _), parts in routed.items() if any(map(_earned_auto, parts))}
    actions = count_split_actions(tx, automated, [*times, own], week) if automated else {}
    waiting: dict[tuple[int, str], list[Waiting]] = defaultdict(list)
    calibrated = [series_id for series_id, fit in fits.items() if fit]
    weeks = BinQuery(by="week").model_copy(update={"since": since, "until": until})
    for found in read_waiting_scores(tx, calibrated, DECILES, weeks, after):
        scores = Waiting(fits[found.series_id], found.mean_score, found.decisions)
        waiting[found.series_id, found.split[0]].append(scores)
    return [WeekCounts(*key, Routed.total(parts), actions.get(key), waiting[key]) for key, parts in routed.items()]


def _earned_auto(routed: Routed) -> bool:
    return bool(routed.automated or routed.spot_checks)


def _routed(historical: bool, action: str, owed: bool, spot_check: bool, count: int, seen: int) -> Routed:
    if historical:
        return Routed(count, historical=count)
    if action == "auto":
        return Routed(count, automated=count, automated_but_seen=seen, automated_but_owed=count * owed)
    if action == "refuse":
        return Routed(count, refused=count)
    if spot_check:
        return Routed(count, spot_checks=count)
    return Routed(count, reviews=count) if owed else Routed(count, unchecked_reviews=count)
