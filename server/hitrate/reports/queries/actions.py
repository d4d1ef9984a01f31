"""Counting actions taken against outcomes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, and_, func, or_, select

from hitrate.domain.filters import Moment
from hitrate.policy.queries.proof_rows import EDITED_NOT_UPHELD
from hitrate.reports.models.actions import ActionCounts, SpotChecks
from hitrate.store.database import Transaction
from hitrate.store.selection import between, group_by_hashing, in_series
from hitrate.store.tables.decisions import decisions
from hitrate.store.time_order import within


def count_actions(
    tx: Transaction,
    series_ids: Collection[int],
    since: datetime | None,
    until: datetime | None = None,
    after: Moment | None = None,
) -> dict[int, ActionCounts]:
    """Count each series' actions against its outcomes. A series with no action, `auto` or spot check is left out."""
    counts = count_split_actions(tx, series_ids, [*between(since, until), *within(after)])
    return {series_id: found for (series_id,), found in counts.items()}


def count_split_actions(
    tx: Transaction, series_ids: Collection[int], conditions: Sequence[ColumnElement[bool]], *splits: ColumnElement[Any]
) -> dict[tuple[Any, ...], ActionCounts]:
    """Count actions against outcomes, by the series' id and the value of each split."""
    row = decisions.c
    hit, miss, auto = row.outcome == "hit", row.outcome == "miss", row.action == "auto"
    applied = and_(row.taken.in_(["auto_applied", "approved"]), ~row.edited)
    rejected = or_(row.taken == "rejected", row.edited)
    watched = or_(auto, row.spot_check)
    counted = (
        and_(applied, hit),
        and_(applied, miss),
        and_(rejected, miss),
        and_(rejected, hit),
        and_(row.taken.is_not(None), ~hit, ~miss),
        and_(row.taken == "auto_applied", ~auto),
        auto,
        and_(watched, or_(hit, miss, row.edited)),
        and_(watched, or_(miss, EDITED_NOT_UPHELD)),
        and_(watched, row.settles_as == "hit", ~row.edited),
    )
    keys = (row.owed, row.spot_check, row.chance, row.series_id, *splits)
    rows = select(*keys, *(func.count().filter(condition) for condition in counted)).group_by(*keys)
    rows = rows.where(in_series(tx, series_ids), or_(watched, row.taken.is_not(None)))
    group_by_hashing(tx)
    parts: dict[tuple[Any, ...], list[ActionCounts]] = defaultdict(list)
    for found in tx.execute(rows.where(*conditions)):
        (owed, spot_check, chance, *key), numbers = found[: len(keys)], found[len(keys) :]
        *conduct, automated, settled, wrong, provisional = numbers
        if spot_check:
            part = ActionCounts(*conduct)._replace(spot_checks=(SpotChecks(chance, settled, wrong, provisional),))
        elif owed:
            part = ActionCounts(*numbers)
        else:
            part = ActionCounts(*numbers)._replace(
                auto_provisional=0, unowed=automated, unowed_settled=settled, unowed_escapes=wrong
            )
        parts[tuple(key)].append(part)
    return {key: ActionCounts.total(found) for key, found in parts.items()}
