"""The series that a project's decisions fall into."""

from collections.abc import Collection
from functools import cache

from sqlalchemy import Executable, Text, bindparam, insert, select

from hitrate.domain.rows import Series
from hitrate.store.bulk import in_parameter
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.engines import dump_json
from hitrate.store.hidden_projects import is_visible
from hitrate.store.tables.tallies import series

_IN_PROJECT = select(*series.c["id", "category", "judge", "scale", "signal"]).where(
    series.c.project == bindparam("project")
)


def list_series(
    tx: Transaction, project: str, category: str | None = None, judge: str | None = None
) -> dict[int, Series]:
    query = _IN_PROJECT
    for name, value in (("category", category), ("judge", judge)):
        if value is not None:
            query = query.where(series.c[name] == value)
    return _select(tx, query, project=project)


def list_projects(tx: Transaction) -> list[str]:
    """The projects that have a decision."""
    return list(
        tx.execute(
            select(series.c.project).where(is_visible(series.c.project)).distinct().order_by(series.c.project)
        ).scalars()
    )


@cache
def _in_categories(postgres: bool) -> Executable:
    return _IN_PROJECT.where(in_parameter(postgres, series.c.category, bindparam("categories", type_=Text)))


def ensure_series(tx: Transaction, project: str, wanted: Collection[Series]) -> dict[Series, int]:
    """The id of each series, made if it is new."""
    categories = dump_json(list({one.category for one in wanted}))
    found = _select(tx, _in_categories(is_postgres(tx)), project=project, categories=categories)
    ids = {one: series_id for series_id, one in found.items()}
    missing = sorted((c, judge or "", scale, signal or "") for c, judge, scale, signal in set(wanted) - ids.keys())
    if not missing:
        return ids
    tx.execute(insert(series), [dict(zip(Series._fields, one, strict=True), project=project) for one in missing])
    return ensure_series(tx, project, wanted)


def _select(tx: Transaction, query: Executable, **parameters: str) -> dict[int, Series]:
    return {
        series_id: Series(category, judge or None, scale, signal or None)
        for series_id, category, judge, scale, signal in tx.execute(query, parameters).all()
    }
