"""What the policy has learnt of each series."""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import cache, lru_cache
from typing import NamedTuple

from sqlalchemy import Executable, Text, bindparam, delete, func, insert, select, update

from hitrate.policy.calibrator import Fit
from hitrate.policy.state import Backlog, SeriesPolicyState, SeriesProgress
from hitrate.store.bulk import in_parameter, in_values, insert_rows
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.engines import dump_json
from hitrate.store.tables.policy import calibrators, checkpoints, policies, standings
from hitrate.store.tables.tallies import changes

_VERSIONS_KEPT = 20


class PolicyStates(NamedTuple):
    policy_version: int
    by_series: dict[int, tuple[SeriesPolicyState, datetime | None]]
    """With each, when its first pending row falls due."""
    unread_risks: dict[int, float]
    """The highest score among a series' risky changes that were made by `risky_by` and are still unread."""


@cache
def _with_version(postgres: bool) -> Executable:
    version = select(func.max(policies.c.version).label("version")).where(policies.c.project == bindparam("project"))
    latest = version.subquery()
    wanted = in_parameter(postgres, standings.c.series_id, bindparam("ids", type_=Text))
    score = changes.c.risk_score
    risky = select(score).where(
        changes.c.series_id == standings.c.series_id, score.is_not(None), changes.c.risk_since <= bindparam("risky_by")
    )
    unread_risk = risky.order_by(score.desc()).limit(1).scalar_subquery()
    columns = (latest.c.version, standings.c.series_id, standings.c.standing, standings.c.due_at, unread_risk)
    return select(*columns).select_from(latest.outerjoin(standings, wanted))


@lru_cache(512)
def _parsed(standing: str) -> SeriesPolicyState:
    return SeriesPolicyState.model_validate_json(standing)


def read_policy_states(
    tx: Transaction, project: str, series_ids: Collection[int], risky_by: datetime | None = None
) -> PolicyStates:
    """All that routing needs of the policy, in one statement. The standings are shared, so change none."""
    parameters = {"project": project, "ids": dump_json(list(series_ids)), "risky_by": risky_by}
    rows = tx.execute(_with_version(is_postgres(tx)), parameters).all()
    found = {series_id: (_parsed(standing), due_at) for _, series_id, standing, due_at, _ in rows if standing}
    risks = {series_id: score for _, series_id, _, _, score in rows if score is not None}
    return PolicyStates(rows[0].version or 0, found, risks)


def read_progress(tx: Transaction, series_ids: Collection[int]) -> dict[int, SeriesProgress]:
    """What has been learnt of each series, which is nothing for a new one."""
    progress = {series_id: SeriesProgress(series_id) for series_id in series_ids}
    for row in tx.execute(select(standings).where(in_values(tx, standings.c.series_id, series_ids))):
        backlog = Backlog.model_validate_json(row.backlog) if row.backlog else None
        standing = SeriesPolicyState.model_validate_json(row.standing)
        progress[row.series_id] = SeriesProgress(row.series_id, standing, backlog, due_at=row.due_at)
    return progress


def save_progress(tx: Transaction, rows: Sequence[SeriesProgress]) -> None:
    """Stores what has been learnt of each series. Call it after saving their checkpoints."""
    mine = in_values(tx, standings.c.series_id, [row.series_id for row in rows])
    tx.execute(delete(standings).where(mine))
    values = [
        (
            row.series_id,
            row.wake_at,
            row.standing.model_dump_json(),
            row.backlog and row.backlog.model_dump_json(),
            min((lo for lo, _ in row.standing.announced), default=None),
        )
        for row in rows
    ]
    insert_rows(tx, standings, ("series_id", "wake_at", "standing", "backlog", "proven_from"), values)
    due = select(func.min(checkpoints.c.due_at)).where(
        checkpoints.c.series_id == standings.c.series_id, checkpoints.c.due_at.is_not(None)
    )
    tx.execute(update(standings).where(mine).values(due_at=due.scalar_subquery()))


def last_fit_version(tx: Transaction, series_id: int) -> int:
    query = select(func.max(calibrators.c.version)).where(calibrators.c.series_id == series_id)
    return tx.execute(query).scalar() or 0


def insert_fit(tx: Transaction, series_id: int, fit: Fit) -> None:
    """Keeps the latest versions, every second one of twice as many before, every fourth before those, and so on."""
    tx.execute(insert(calibrators), {"series_id": series_id, "version": fit.version, "fit": fit.model_dump_json()})
    strides = (1 << power for power in range(fit.version.bit_length()))
    thinned = [old for stride in strides if (old := fit.version - _VERSIONS_KEPT * stride) > 1 and old & -old == stride]
    if thinned:
        tx.execute(delete(calibrators).where(calibrators.c.series_id == series_id, calibrators.c.version.in_(thinned)))


def read_fits(tx: Transaction, series_id: int) -> list[Fit]:
    """Newest first."""
    query = select(calibrators.c.fit).where(calibrators.c.series_id == series_id)
    return [Fit.model_validate_json(fit) for fit in tx.execute(query.order_by(calibrators.c.version.desc())).scalars()]
