"""Reading and storing each series' proofs and calibrators."""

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
    """Each series' state, and when its first pending row falls due."""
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
def _parsed(state_json: str) -> SeriesPolicyState:
    return SeriesPolicyState.model_validate_json(state_json)


def read_policy_states(
    tx: Transaction, project: str, series_ids: Collection[int], risky_by: datetime | None = None
) -> PolicyStates:
    """Reads all that routing needs of the policy, in one statement. The states are cached, so change none."""
    parameters = {"project": project, "ids": dump_json(list(series_ids)), "risky_by": risky_by}
    rows = tx.execute(_with_version(is_postgres(tx)), parameters).all()
    found = {series_id: (_parsed(state_json), due_at) for _, series_id, state_json, due_at, _ in rows if state_json}
    risks = {series_id: score for _, series_id, _, _, score in rows if score is not None}
    return PolicyStates(policy_version=rows[0].version or 0, by_series=found, unread_risks=risks)


def read_progress(tx: Transaction, series_ids: Collection[int]) -> dict[int, SeriesProgress]:
    """Reads each series' policy state and unfinished work, which are empty for a new one."""
    progress = {series_id: SeriesProgress(series_id) for series_id in series_ids}
    for row in tx.execute(select(standings).where(in_values(tx, standings.c.series_id, series_ids))):
        backlog = Backlog.model_validate_json(row.backlog) if row.backlog else None
        policy_state = SeriesPolicyState.model_validate_json(row.standing)
        progress[row.series_id] = SeriesProgress(
            series_id=row.series_id,
            policy_state=policy_state,
            backlog=backlog,
            due_at=row.due_at,
            proven_from=row.proven_from,
        )
    return progress


def save_progress(tx: Transaction, rows: Sequence[SeriesProgress]) -> None:
    """Stores each series' policy state and unfinished work. Call it after saving their checkpoints."""
    in_rows = in_values(tx, standings.c.series_id, [row.series_id for row in rows])
    tx.execute(delete(standings).where(in_rows))
    values = [
        (
            row.series_id,
            row.wake_at,
            row.policy_state.model_dump_json(exclude_defaults=True),
            row.backlog and row.backlog.model_dump_json(),
            row.proven_from,
        )
        for row in rows
    ]
    insert_rows(tx, standings, ("series_id", "wake_at", "standing", "backlog", "proven_from"), values)
    due = select(func.min(checkpoints.c.due_at)).where(
        checkpoints.c.series_id == standings.c.series_id, checkpoints.c.due_at.is_not(None)
    )
    tx.execute(update(standings).where(in_rows).values(due_at=due.scalar_subquery()))


def last_fit_version(tx: Transaction, series_id: int) -> int:
    query = select(func.max(calibrators.c.version)).where(calibrators.c.series_id == series_id)
    return tx.execute(query).scalar() or 0


def insert_fit(tx: Transaction, series_id: int, fit: Fit) -> None:
    """Stores a version of a series' calibrator, and thins out the old ones.

    It keeps the latest versions, every second one of twice as many before, every fourth before those, and so on.
    """
    tx.execute(insert(calibrators), {"series_id": series_id, "version": fit.version, "fit": fit.model_dump_json()})
    strides = (1 << power for power in range(fit.version.bit_length()))
    thinned = [old for stride in strides if (old := fit.version - _VERSIONS_KEPT * stride) > 1 and old & -old == stride]
    if thinned:
        tx.execute(delete(calibrators).where(calibrators.c.series_id == series_id, calibrators.c.version.in_(thinned)))


def read_fits(tx: Transaction, series_id: int) -> list[Fit]:
    """Reads the stored versions of a series' calibrator, newest first."""
    query = select(calibrators.c.fit).where(calibrators.c.series_id == series_id)
    return [Fit.model_validate_json(fit) for fit in tx.execute(query.order_by(calibrators.c.version.desc())).scalars()]
