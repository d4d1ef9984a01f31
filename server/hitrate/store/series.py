"""The series that a project's decisions fall into."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, insert, select

from hitrate.domain.rows import Series
from hitrate.store.bulk import among
from hitrate.store.database import Transaction
from hitrate.store.tables.tallies import series


def list_series(
    tx: Transaction, project: str, category: str | None = None, judge: str | None = None
) -> dict[int, Series]:
    wanted = {"project": project, "category": category, "judge": judge}
    return _select(tx, *(series.c[name] == value for name, value in wanted.items() if value is not None))


def list_projects(tx: Transaction) -> list[str]:
    """The projects that have a decision."""
    return list(tx.execute(select(series.c.project).distinct().order_by(series.c.project)).scalars())


def ensure_series(tx: Transaction, project: str, wanted: Collection[Series]) -> dict[Series, int]:
    """The id of each series, made if it is new."""
    conditions = (series.c.project == project, among(tx, series.c.category, {one.category for one in wanted}))
    ids = {one: series_id for series_id, one in _select(tx, *conditions).items()}
    missing = sorted((c, judge or "", scale, signal or "") for c, judge, scale, signal in set(wanted) - ids.keys())
    if not missing:
        return ids
    tx.execute(insert(series), [dict(zip(Series._fields, one, strict=True), project=project) for one in missing])
    return ensure_series(tx, project, wanted)


def _select(tx: Transaction, *conditions: ColumnElement[bool]) -> dict[int, Series]:
    query = select(series.c.id, series.c.category, series.c.judge, series.c.scale, series.c.signal)
    return {
        series_id: Series(category, judge or None, scale, signal or None)
        for series_id, category, judge, scale, signal in tx.execute(query.where(*conditions))
    }
