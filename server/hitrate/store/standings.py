"""What the policy has learnt of each series, and the work that it still owes."""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import cache, lru_cache
from typing import NamedTuple

from sqlalchemy import Executable, Text, bindparam, delete, exists, func, insert, or_, select, update

from hitrate.domain.calibration import Fit
from hitrate.domain.standing import Backlog, Learnt, Standing
from hitrate.store.bulk import among, among_parameter, insert_rows
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.engines import dump_json
from hitrate.store.tables.policy import calibrators, checkpoints, policies, standings
from hitrate.store.tables.tallies import changes, series

_VERSIONS_KEPT = 20


class Mark(NamedTuple):
    id: int
    series_id: int
    from_seq: int
    to_seq: int


class Standings(NamedTuple):
    policy_version: int
    by_series: dict[int, tuple[Standing, datetime | None]]
    """With each, when its first pending row falls due."""


@cache
def _with_version(postgres: bool) -> Executable:
    version = select(func.max(policies.c.version).label("version")).where(policies.c.project == bindparam("project"))
    latest = version.subquery()
    wanted = among_parameter(postgres, standings.c.series_id, bindparam("ids", type_=Text))
    columns = (latest.c.version, standings.c.series_id, standings.c.standing, standings.c.due_at)
    return select(*columns).select_from(latest.outerjoin(standings, wanted))


@lru_cache(512)
def _parsed(standing: str) -> Standing:
    return Standing.model_validate_json(standing)


def read_standings(tx: Transaction, project: str, series_ids: Collection[int]) -> Standings:
    """All that routing needs of the policy, in one statement. The standings are shared, so change none."""
    rows = tx.execute(_with_version(is_postgres(tx)), {"project": project, "ids": dump_json(list(series_ids))}).all()
    found = {series_id: (_parsed(standing), due_at) for _, series_id, standing, due_at in rows if standing}
    return Standings(rows[0].version or 0, found)


_LEARNT = select(standings.c.standing, standings.c.backlog, standings.c.due_at).where(
    standings.c.series_id == bindparam("series_id")
)


def read_learnt(tx: Transaction, series_id: int) -> tuple[Learnt, datetime | None]:
    """With it, when its first pending row falls due."""
    row = tx.execute(_LEARNT, {"series_id": series_id}).first()
    if row is None:
        return Learnt(series_id), None
    backlog = Backlog.model_validate_json(row.backlog) if row.backlog else None
    return Learnt(series_id, Standing.model_validate_json(row.standing), backlog), row.due_at


def save_learnt(tx: Transaction, rows: Sequence[Learnt]) -> None:
    """Call after saving their checkpoints."""
    mine = among(tx, standings.c.series_id, [row.series_id for row in rows])
    tx.execute(delete(standings).where(mine))
    values = [
        (row.series_id, row.wake_at, row.standing.model_dump_json(), row.backlog and row.backlog.model_dump_json())
        for row in rows
    ]
    insert_rows(tx, standings, ("series_id", "wake_at", "standing", "backlog"), values)
    due = select(func.min(checkpoints.c.due_at)).where(
        checkpoints.c.series_id == standings.c.series_id, checkpoints.c.due_at.is_not(None)
    )
    tx.execute(update(standings).where(mine).values(due_at=due.scalar_subquery()))


_MARKED = series.c.id.in_(select(changes.c.series_id))
_TIMED = series.c.id.in_(
    select(standings.c.series_id).where(
        or_(standings.c.due_at <= bindparam("now"), standings.c.wake_at <= bindparam("now"))
    )
)
_BEHIND = exists().where(standings.c.series_id == series.c.id, standings.c.backlog.is_not(None))
_OWED = select(series.c.project, series.c.id, _MARKED, _BEHIND)
_OWED_ANYWHERE = _OWED.where(_MARKED).union(_OWED.where(_TIMED))
_OWED_HERE = _OWED.where(series.c.project == bindparam("project"), or_(_MARKED, _TIMED))


class Owed(NamedTuple):
    project: str
    series_id: int
    marked: bool
    """False where only the passing of time calls for work."""
    behind: bool
    """A sweep is under way that has already run out of time once."""


def list_owed(tx: Transaction, now: datetime, project: str | None = None) -> list[Owed]:
    rows = tx.execute(_OWED_ANYWHERE if project is None else _OWED_HERE, {"now": now, "project": project})
    return [Owed(*row) for row in rows]


def read_marks(tx: Transaction, series_ids: Collection[int], limit: int) -> list[Mark]:
    """Oldest first."""
    query = select(*(changes.c[name] for name in Mark._fields)).where(among(tx, changes.c.series_id, series_ids))
    return [Mark(*row) for row in tx.execute(query.order_by(changes.c.id).limit(limit))]


def take_marks(tx: Transaction, ids: Collection[int]) -> bool:
    """Delete the marks, unless someone else has taken any of them."""
    mine = among(tx, changes.c.id, ids)
    if tx.execute(select(func.count()).select_from(changes).where(mine)).scalar_one() < len(ids):
        return False
    tx.execute(delete(changes).where(mine))
    return True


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
